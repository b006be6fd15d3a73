import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import {
  connect,
  DynamicClient,
  isApiError,
  type Transport,
  type Unstructured,
} from "../../src/runtime/public.js";
import { readManifests } from "../../src/testing/cluster/manifests.js";
import { FakeServer } from "../../src/testing/index.js";
import { hasCluster, kubernetes, useCluster } from "../support/cluster.js";
import { generateSchemas, hasCorpus, projects } from "../support/corpus.js";
import { corpus } from "../support/paths.js";

type Named = Unstructured & { metadata: { name: string } };

const API_VERSION = "gateway.networking.k8s.io/v1";
const crdFiles = ["gateways", "httproutes"].map((plural) =>
  join(corpus, "gateway-api/crds", `gateway.networking.k8s.io_${plural}.yaml`),
);

function read(sources: string | string[], ...kinds: string[]): Promise<Unstructured[]> {
  return readManifests<Unstructured>(sources, kinds, "the corpus");
}

/** What a write gave, without what two correct servers disagree on. */
async function outcomeOf(
  write: Promise<unknown>,
): Promise<{ spec?: unknown; status?: unknown; causes?: string[] }> {
  try {
    const { spec, status } = (await write) as Unstructured;
    return { spec, status };
  } catch (error) {
    if (!isApiError(error)) throw error;
    const causes = error.status.details?.causes?.map(
      ({ field, reason, message }) => `${field} ${reason} ${message}`,
    );
    return { causes: causes?.sort() ?? [`${error.code} ${error.status.message}`] };
  }
}

/** The one test. Nothing in it knows which server it is talking to. It returns all that it was answered. */
async function gatewayTest(transport: Transport, examples: readonly Unstructured[]): Promise<unknown[]> {
  const client = new DynamicClient(transport);
  const clientFor = async (kind: string): Promise<ReturnType<DynamicClient["resource"]>> =>
    client.resource(await client.mapper.resourceFor({ apiVersion: API_VERSION, kind }), "default");
  const [gateways, routes] = [await clientFor("Gateway"), await clientFor("HTTPRoute")];
  const outcomes: unknown[] = [];
  const check = async (write: Promise<unknown>, refusal?: RegExp): Promise<void> => {
    const outcome = await outcomeOf(write);
    outcomes.push(outcome);
    if (refusal) expect(String(outcome.causes)).toMatch(refusal);
    else expect(outcome.causes).toBeUndefined();
  };
  const manifest = (kind: string, spec: object): Named => ({
    apiVersion: API_VERSION,
    kind,
    metadata: { name: "web" },
    spec,
  });

  const http = { name: "http", port: 80, protocol: "HTTP" };
  const gateway = (...listeners: object[]): Named =>
    manifest("Gateway", { gatewayClassName: "public", listeners });
  await check(
    gateways.create(gateway({ ...http, tls: { mode: "Passthrough" } })),
    /tls must not be specified/,
  );
  await check(gateways.create(gateway(http)));
  await check(gateways.apply(gateway(http, { ...http, name: "twin" }), { force: true }), /must be unique/);
  await check(
    gateways.patch("web", { merge: { spec: { listeners: [{ ...http, hostname: "example.com" }] } } }),
  );

  const route = (rule: object): Unstructured =>
    manifest("HTTPRoute", { parentRefs: [{ name: "web" }], rules: [rule] });
  await check(routes.create(route({ backendRefs: [{ name: "shop" }] })), /port for Service/);
  await check(routes.create(route({ backendRefs: [{ name: "shop", port: 8080 }] })));
  const relative = route({ matches: [{ path: { value: "cart" } }] });
  await check(routes.update({ ...(await routes.get("web")), spec: relative["spec"] }), /absolute path/);

  for (const example of examples) {
    const object = { ...example, apiVersion: API_VERSION, metadata: { name: "example" } };
    await check((example.kind === "Gateway" ? gateways : routes).create(object, { dryRun: true }));
  }
  return outcomes;
}

describe.skipIf(!hasCorpus || !hasCluster)("the fake answers as a real server does", () => {
  const cluster = useCluster();
  let real: Transport;
  beforeAll(async () => {
    real = await connect({ kubeconfig: cluster.kubeconfig, fieldManager: "kgen-test", onWarning: () => {} });
    return () => real.close();
  });

  test("to each CRD of the corpus", async () => {
    const all = await read(
      projects.map((project) => join(project, "crds")),
      "CustomResourceDefinition",
    );
    const crds = all.filter(({ apiVersion }) => apiVersion === "apiextensions.k8s.io/v1");
    expect(crds).not.toEqual([]);
    const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
    const fake = new FakeServer({ kubernetes }).transport;
    for (const body of crds) {
      const tryOn = (transport: Transport) =>
        outcomeOf(
          transport
            .request({ method: "POST", path, query: { dryRun: "All" }, body })
            .then((answer) => answer.body),
        );
      const [expected, actual] = await Promise.all([tryOn(real), tryOn(fake)]);
      if (!expected.causes || !actual.causes) expect.soft(actual, body.metadata.name).toEqual(expected);
    }
  });

  test("about Gateways and HTTPRoutes, given their CRDs as writes or as generated schemas", async () => {
    const crds = await read(crdFiles, "CustomResourceDefinition");
    const examples = await read(join(corpus, "gateway-api/examples/objects.yaml"), "Gateway", "HTTPRoute");
    const installAndTest = async (transport: Transport): Promise<unknown[]> => {
      await new DynamicClient(transport).applyAll(crds);
      return gatewayTest(transport, examples);
    };
    const expected = await installAndTest(real);
    expect(await installAndTest(new FakeServer({ kubernetes }).transport)).toEqual(expected);
    const schemas = await generateSchemas(crdFiles, kubernetes);
    expect(await gatewayTest(new FakeServer({ kubernetes, schemas }).transport, examples)).toEqual(expected);
  });
});
