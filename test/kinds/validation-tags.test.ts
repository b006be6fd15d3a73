// Breaks each `+k8s:` tag that a create can reach, and expects a refusal from a real server, the validators and the fake.
import { describe, expect, test } from "vitest";
import { placesIn, sampleOf, structAt } from "../../hack/builtin/required-fields/places.js";
import { FORBIDDEN_PLACES, NAMES } from "../../hack/builtin/required-fields/samples.js";
import { resourcePath } from "../../src/runtime/client/paths.js";
import { checkDeclared } from "../../src/schema/declared-validations.js";
import { validatorFor } from "../../src/schema/public.js";
import { FakeServer } from "../../src/testing/index.js";
import { describeWithCluster, kubernetes, kubernetesMinor } from "../support/cluster.js";
import { generateInScratch } from "../support/generate.js";

const { schemas } = await (await generateInScratch({ builtin: ["all"] })).load("schemas.ts");
/** As the server is, with the fields that a sample has for other versions. */
const lenient = { unknownFields: "drop" } as const;
const apiServerFlags = ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"];

/** Values that break a field's tags. `valid` is one that does not. */
function* violations(rules, valid) {
  if (rules.required) yield undefined;
  if (rules.minimum !== undefined && typeof valid === "number") yield rules.minimum - 1;
  if (rules.maximum !== undefined) yield rules.maximum + 1;
  if (rules.format) yield "no/t a n/ame";
  if (rules.maxLength ?? rules.maxBytes) yield "a".repeat((rules.maxLength ?? rules.maxBytes) + 1);
  if (rules.maxItems) yield Array.from({ length: rules.maxItems + 1 }, () => valid[0]);
  if (rules.uniqueBy) yield [valid[0], valid[0]];
  if (rules.eachKey) yield { "not a name": valid.a };
  if (rules.eachVal?.format) yield ["not a name"];
  if (rules.unionMember) yield undefined;
  if (rules.dependentRequired) yield valid;
}

/** For each place with tags, a sample and those changes to it that kgen's reading of the tags refuses. */
function* trialsOf(schema) {
  const [{ apiVersion, kind, verbs }, shape] = [schema.descriptor, schema.shape()];
  if (verbs?.includes("create") === false) return;
  for (const { fields, struct } of placesIn(shape, ({ declared }) => declared !== undefined)) {
    if (fields[0] === "status" || FORBIDDEN_PLACES.test(`${kind}.${fields.join(".")}`)) continue;
    const sample = { ...(sampleOf(shape, kubernetes, fields) as any), apiVersion, kind };
    sample.metadata = { name: (NAMES[kind] ?? "a") || undefined };
    const before = checkDeclared(sample, undefined, shape, kind);
    const broken = Object.entries(struct.declared!).flatMap(([field, rules]) =>
      [...violations(rules, sampleOf(struct.properties!.get(field)!, kubernetes))].flatMap((value) => {
        const object = structuredClone(sample);
        structAt(object, shape, fields)![field] = value;
        const faults = checkDeclared(JSON.parse(JSON.stringify(object)), undefined, shape, kind);
        return faults.length > before.length
          ? [{ object, name: `${field}=${JSON.stringify(value)?.slice(0, 40)}` }]
          : [];
      }),
    );
    yield { name: `${apiVersion} ${kind} ${fields.join(".")}`, sample, before, broken };
  }
}

describeWithCluster("validation tags", { apiServerFlags }, (cluster) => {
  test.runIf(kubernetesMinor >= 34)("are broken exactly where a real server refuses", async () => {
    const fake = new FakeServer({ schemas });
    const disagreements: string[] = [];
    let compared = 0;
    for (const schema of schemas) {
      const { descriptor } = schema;
      const path = resourcePath(descriptor, descriptor.scope === "Namespaced" ? "default" : undefined);
      const takes = (transport, body) =>
        transport.request({ method: "POST", path, body, query: { dryRun: "All" } }).then(
          () => true,
          (error) => (expect([400, 403, 404, 422, 501]).toContain(error.code), false),
        );
      for (const { name, sample, before, broken } of trialsOf(schema)) {
        if (!(await takes(cluster.transport, sample))) continue;
        if (before.length > 0) disagreements.push(`${name}: the server takes ${JSON.stringify(before)}`);
        const { faults } = validatorFor(schema)(sample, lenient);
        if (before.length === 0 && sample.metadata.name && faults.length > 0)
          disagreements.push(`${name}: the validator finds ${JSON.stringify(faults)}`);
        for (const each of broken) {
          compared++;
          const verdicts = {
            server: await takes(cluster.transport, each.object),
            fake: await takes(fake.transport, each.object),
            validator: validatorFor(schema)(each.object, lenient).valid,
          };
          if (Object.values(verdicts).includes(true))
            disagreements.push(`${name} ${each.name}: ${JSON.stringify(verdicts)}`);
        }
      }
    }
    expect(disagreements).toEqual([]);
    expect(compared).toBeGreaterThan(kubernetesMinor === 34 ? 1 : 300);
  });
});

describe("on an update", async () => {
  const { load } = await generateInScratch({ builtin: ["storage/v1", "discovery/v1"], kubernetes: "1.38" });
  const { validateStorageClass } = await load("storage.k8s.io/v1/schemas.ts");
  const { validateEndpointSlice } = await load("discovery.k8s.io/v1/schemas.ts");
  const sent = {
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: "a" },
    provisioner: "a.example.com",
    parameters: { a: "1" },
  };
  const old = { ...sent, reclaimPolicy: "Delete" };

  test.each([
    [{ provisioner: "b.example.com" }, ["provisioner"]],
    [{ parameters: { a: "1", b: "2" } }, ["parameters"]],
    [{ reclaimPolicy: "Retain" }, ["reclaimPolicy"]],
    // The server's code gives it the default again.
    [{}, []],
  ])("an immutable field refuses %j", async (change, paths) => {
    const body = { ...sent, ...change };
    expect(validateStorageClass(body, { old }).faults.map(({ path }) => path)).toEqual(paths);
    const { transport } = new FakeServer({ objects: [old] });
    const refusal = await transport
      .request({ method: "PUT", path: "/apis/storage.k8s.io/v1/storageclasses/a", body })
      .then(
        () => [],
        ({ status }) => status.details.causes,
      );
    expect(refusal.map(({ field }) => field)).toEqual(paths);
  });

  test("a fault in a part that did not change is let through", () => {
    const slice = {
      apiVersion: "discovery.k8s.io/v1",
      kind: "EndpointSlice",
      metadata: { name: "a" },
      addressType: "IPv4",
      endpoints: [{ addresses: [] }],
    };
    expect(validateEndpointSlice(slice).faults).toMatchObject([{ path: "endpoints[0].addresses" }]);
    const longer = { ...slice, endpoints: [{ addresses: ["192.0.2.1"] }, ...slice.endpoints] };
    expect(validateEndpointSlice(longer, { old: slice }).faults).toEqual([]);
  });
});
