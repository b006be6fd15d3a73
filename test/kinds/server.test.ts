// The snapshot, and the readers of OpenAPI and clusters, against a server with every API switched on.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { apiVersionOf } from "../../src/core/api-version.js";
import { resourcePath } from "../../src/runtime/client/paths.js";
import { columnsOf } from "../../src/runtime/public.js";
import { descriptorOf } from "../../src/generator/emit/kind.js";
import { builtinSchema, builtinType } from "../../src/schema/builtin/snapshot.js";
import { wellKnownSchema } from "../../src/generator/sources/markers/well-known.js";
import { typeIdOf } from "../../src/generator/sources/openapi/type-ids.js";
import { describeWithCluster, kubernetes, kubernetesMinor } from "../support/cluster.js";
import { compile } from "../support/compile.js";
import { crdFor } from "../support/crds.js";
import { emit, sampleCrds, scratch, writeFiles } from "../support/generate.js";
import { generate } from "../../src/generator/index.js";

const apiServerFlags = ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"];

const isSnapshotVersion = kubernetes === `1.${kubernetesMinor}`;
// 1.30 cannot select by a CRD's fields yet, but it stores and publishes them.
const storesSelectableFields = kubernetesMinor >= 30;
const selectableFields = storesSelectableFields ? ["spec.image"] : [];

const nameOf = (kind) => `${apiVersionOf(kind)}/${kind.kind}`;
const byName = (kinds, describe) => Object.fromEntries(kinds.map((kind) => [nameOf(kind), describe(kind)]));
const pathOf = (apiVersion) => (apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`);
const sorted = (names = []) => names.toSorted((a, b) => (a < b ? -1 : 1));

/** What a type says about the wire, with the names of scalars and maps written out as OpenAPI has them. */
function outline(given) {
  const { allOf: [wrapped] = [], ...beside } = given;
  let schema = { $ref: given.typeId, ...wrapped, ...beside };
  while (schema.$ref !== undefined) {
    const { $ref, ...own } = schema;
    const id = $ref.startsWith("#") ? typeIdOf($ref.split("/").at(-1)) : $ref;
    const target = wellKnownSchema(id) ?? builtinType(id, kubernetes)?.schema;
    if (target === undefined || target.properties !== undefined) return id;
    schema = { ...target, ...own };
  }
  const { properties, items, additionalProperties: values } = schema;
  const isZero = ["{}", '""', "0", "false"].includes(JSON.stringify(schema.default));
  return {
    type: schema.type,
    format: schema.type === "number" ? undefined : schema.format,
    required: sorted(schema.required),
    enum: sorted(schema.enum),
    default: isZero ? undefined : schema.default,
    list: items && [schema["x-kubernetes-list-type"], schema["x-kubernetes-list-map-keys"]],
    patch: [schema["x-kubernetes-patch-strategy"], schema["x-kubernetes-patch-merge-key"]],
    items: items && outline(items),
    values: values && outline(values),
    fields: Object.fromEntries(
      Object.entries(properties ?? {}).map(([name, field]) => [name, outline(field)]),
    ),
  };
}

function differences(ours, theirs, path) {
  if (JSON.stringify(ours) === JSON.stringify(theirs)) return [];
  // Servers leave out the enums that sit behind a Go alias or a kubebuilder marker.
  if (path.endsWith(".enum") && theirs.length === 0) return [];
  const comparable = [ours, theirs].every((value) => value?.constructor === Object);
  if (!comparable) return [`${path}: ${JSON.stringify(ours)}, but the server has ${JSON.stringify(theirs)}`];
  return Object.keys({ ...ours, ...theirs }).flatMap((key) =>
    differences(ours[key], theirs[key], `${path}.${key}`),
  );
}

describeWithCluster("a real server", { crds: sampleCrds, apiServerFlags }, (cluster) => {
  const get = async (path, query?) => (await cluster.transport.request({ method: "GET", path, query })).body;
  const post = (path, body) => cluster.transport.request({ method: "POST", path, body });
  const fromCluster = (request = {}) => emit({ cluster: { kubeconfig: cluster.kubeconfig }, ...request });
  const published = new Map();
  let builtin;
  let live;

  beforeAll(async () => {
    [builtin, live] = [await emit({ builtin: ["all"] }), await fromCluster()];
    const { groups } = await get("/apis");
    const custom = new Set(["farm.example.com", "cnat.programming-kubernetes.info"]);
    const versions = groups.filter(({ name }) => !custom.has(name)).flatMap((group) => group.versions);
    for (const apiVersion of ["v1", ...versions.map(({ groupVersion }) => groupVersion)]) {
      const path = pathOf(apiVersion);
      published.set(apiVersion, { discovery: await get(path), document: await get(`/openapi/v3${path}`) });
    }
  });

  describe.runIf(isSnapshotVersion)("the snapshot", () => {
    test("has the kinds, names, scopes and subresources of discovery", () => {
      const served = [...published].flatMap(([apiVersion, { discovery }]) => {
        const has = (name) => discovery.resources.some((resource) => resource.name === name);
        return discovery.resources
          .filter(({ name }) => !name.includes("/"))
          .map(({ name, kind, singularName, namespaced, shortNames = [], categories = [] }) => [
            `${apiVersion}/${kind}`,
            [
              name,
              singularName,
              namespaced,
              shortNames,
              categories,
              has(`${name}/status`),
              has(`${name}/scale`),
            ],
          ]);
      });
      const known = byName(builtin.model.kinds, ({ subresources: { status = false, scale }, ...kind }) => [
        kind.plural,
        kind.singular,
        kind.scope === "Namespaced",
        kind.shortNames,
        kind.categories,
        status,
        scale !== undefined,
      ]);
      expect(known).toEqual(Object.fromEntries(served));
    });

    test("has the fields, types, defaults, enums and list keys of OpenAPI", () => {
      const schemas = new Map(
        [...published.values()]
          .flatMap(({ document }) => Object.entries(document.components.schemas))
          .map(([name, schema]) => [typeIdOf(name), schema]),
      );
      const structs = [...builtin.model.types].filter(([, { schema }]) => schema.properties !== undefined);
      expect(structs.length).toBeGreaterThan(500);
      const found = structs.flatMap(([id, { schema }]) =>
        differences(
          // The model also requires what upstream once did, and still always writes.
          outline({
            ...schema,
            typeId: undefined,
            required: schema.required?.filter((name) =>
              builtinSchema(id, kubernetes).required?.includes(name),
            ),
          }),
          outline(schemas.get(id) ?? {}),
          id.replace("k8s.io/api/", ""),
        ),
      );
      expect(found).toEqual([]);
    });

    test("has the verbs and methods that the server's paths give", () => {
      const client = ({ verbs, methods, listKind }) => ({ verbs, methods, listKind });
      const builtinLive = live.model.kinds.filter((kind) => kind.builtin);
      expect(byName(builtin.model.kinds, client)).toEqual(byName(builtinLive, client));
    });

    test("names only field selectors that the server takes", async () => {
      const selectable = builtin.model.kinds.filter(({ selectableFields }) => selectableFields.length > 0);
      expect(selectable.length).toBeGreaterThan(10);
      for (const kind of selectable) {
        const path = resourcePath(kind);
        await get(path, { fieldSelector: kind.selectableFields.map((field) => `${field}=x`).join() });
        await expect(get(path, { fieldSelector: "spec.other=x" })).rejects.toMatchObject({ code: 400 });
      }
    });

    test("promises a spec and a status only where Go always writes them", () => {
      for (const kind of builtin.model.kinds) {
        const { schemas } = published.get(apiVersionOf(kind)).document.components;
        const [, { properties }] = Object.entries(schemas).find(([name]) => typeIdOf(name) === kind.typeId);
        for (const field of ["spec", "status"].filter((name) => kind.schema.properties[name]?.default)) {
          expect(properties[field].default, `${nameOf(kind)}.${field}`).toEqual({});
        }
      }
    });
  });

  describe("--from-cluster", () => {
    test.skipIf(isSnapshotVersion)("compiles on an older server", async () => {
      expect(live.messages).toEqual([]);
      expect(live.model.kinds.map(nameOf)).toContain("apps/v1/Deployment");
      expect(await compile(scratch(live.files))).toEqual([]);
    });

    test.runIf(isSnapshotVersion)(
      "compiles, as does --builtin all, and their kinds are interchangeable",
      async () => {
        expect([live.messages, builtin.messages]).toEqual([[], []]);
        const folder = scratch({
          "same.ts": `
          import type * as live from "./live/index.js";
          import type * as builtin from "./builtin/index.js";
          export const to = (kinds: live.Kinds): builtin.Kinds => kinds;
          export const from = (kinds: builtin.Kinds): Pick<live.Kinds, keyof builtin.Kinds> => kinds;`,
        });
        writeFiles(join(folder, "live"), live.files);
        writeFiles(join(folder, "builtin"), builtin.files);
        expect(await compile(folder)).toEqual([]);
      },
    );

    test.runIf(isSnapshotVersion)("names types as the snapshot does, and describes them", () => {
      expect(sorted([...live.model.types.keys()])).toEqual(sorted([...builtin.model.types.keys()]));
      const described = ({ types }) =>
        types.get("k8s.io/api/core/v1.Container").schema.properties.image.description;
      expect([typeof described(live.model), described(builtin.model)]).toEqual(["string", undefined]);
    });

    test("gives custom resources the output of their CRD files", async () => {
      const { files } = await fromCluster({ include: ["farm.example.com", "At"] });
      const stored = JSON.stringify(await get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions"));
      // An older server drops selectableFields from the CRD.
      const inputs = [storesSelectableFields ? sampleCrds : scratch({ "stored.json": stored })];
      expect(files).toEqual((await emit({ inputs })).files);
    });

    test("generates for the cluster's release, unless another is chosen", async () => {
      const cwd = scratch();
      const clientset = [
        { fromCluster: true, kubeconfig: cluster.kubeconfig, include: ["At"], output: "gen" },
      ];
      const written = () =>
        readFileSync(join(cwd, "gen/cnat.programming-kubernetes.info/v1alpha1/schemas.ts"), "utf8");
      await generate({ cwd, config: { clientset } });
      expect(written()).toContain(`"${kubernetes}");`);
      await generate({ cwd, config: { clientset, kubernetes: "1.35" } });
      expect(written()).toContain('"1.35");');
    });

    test("yields to a kind that the inputs define, and --builtin yields to it", async () => {
      const request = { inputs: [sampleCrds], builtin: ["apps/v1"], include: ["Manor", "Deployment"] };
      const { model, messages } = await fromCluster(request);
      expect(messages).toEqual([]);
      expect(model.kinds.map(({ location }) => location.file)).toEqual([
        "<cluster>/openapi/v3/apis/apps/v1",
        "generated-samples/crd/crds/farm.yaml",
      ]);
    });

    test("refuses custom resources to a user who may not list CRDs, and reads them from a saved document", async () => {
      await expect.poll(() => get("/openapi/v3/apis/farm.example.com/v1"), { timeout: 60_000 }).toBeDefined();
      const kubeconfig = cluster.kubeconfigFor({ name: "visitor" });
      const refused = await emit({ cluster: { kubeconfig }, include: ["Manor"] });
      expect(refused.messages).toEqual([expect.stringContaining("error: cannot list CRDs")]);
      expect((await emit({ cluster: { kubeconfig }, include: ["Pod"] })).messages).toEqual([]);

      const saved = scratch({
        "farm.json": JSON.stringify(await get("/openapi/v3/apis/farm.example.com/v1")),
        "discovery.json": JSON.stringify(await get("/apis/farm.example.com/v1")),
      });
      const { model, messages } = await emit({ inputs: [saved], include: ["Manor"] });
      expect(messages).toEqual([]);
      expect(model.kinds).toMatchObject([
        {
          builtin: false,
          shortNames: ["mn"],
          selectableFields,
          subresources: { status: true, scale: {} },
        },
      ]);
      expect(() => columnsOf(descriptorOf(model.kinds[0]))).toThrow("generated from OpenAPI");
      expect(model.kinds[0].schema.properties.spec.properties.size.default).toBe(1);
    });

    test("reports a context that does not exist", async () => {
      const { messages } = await emit({ cluster: { kubeconfig: cluster.kubeconfig, context: "nope" } });
      expect(messages).toEqual([expect.stringMatching(/^error: cannot read the cluster: .*nope/s)]);
    });

    test("reads a CRD whose names came to clash under those that the server accepted", async () => {
      const crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
      const conditionOf = async (plural, wanted) =>
        (await get(`${crds}/${plural}.clash.example.com`)).status?.conditions?.find(
          ({ type }) => type === wanted,
        )?.status;
      const create = async (kind, plural, isServed) => {
        await post(crds, crdFor({ type: "object" }, { group: "clash.example.com", kind, plural }));
        onTestFinished(async () => {
          await cluster.transport.request({ method: "DELETE", path: `${crds}/${plural}.clash.example.com` });
          await expect
            .poll(async () => JSON.stringify((await get(crds)).items.map(({ spec }) => spec.names.plural)), {
              timeout: 60_000,
            })
            .not.toContain(plural);
        });
        await expect.poll(() => conditionOf(plural, "Established"), { timeout: 60_000 }).toBe(isServed);
      };
      await create("Ant", "ants", "True");
      await create("Bee", "bees", "True");
      await create("Ant", "emmets", "False");
      const bees = await get(`${crds}/bees.clash.example.com`);
      bees.spec.names.shortNames = ["ants"];
      await cluster.transport.request({ method: "PUT", path: `${crds}/${bees.metadata.name}`, body: bees });
      await expect.poll(() => conditionOf("bees", "NamesAccepted"), { timeout: 60_000 }).toBe("False");

      const { model, messages } = await fromCluster({ include: ["clash.example.com"] });
      expect(messages).toEqual([expect.stringMatching(/emmets.*warning: .*does not serve this CRD/)]);
      expect(model.kinds).toMatchObject([{ plural: "ants" }, { plural: "bees", shortNames: [] }]);
    });

    test("stops at an aggregated API that is down, until it is excluded", async () => {
      const spec = {
        group: "metrics.example.com",
        version: "v1",
        service: { namespace: "default", name: "absent" },
      };
      await post("/apis/apiregistration.k8s.io/v1/apiservices", {
        metadata: { name: "v1.metrics.example.com" },
        spec: { ...spec, groupPriorityMinimum: 100, versionPriority: 100 },
      });
      const groups = async () => (await get("/apis")).groups.map(({ name }) => name);
      await expect.poll(groups, { timeout: 60_000 }).toContain(spec.group);
      expect((await fromCluster()).messages).toEqual([
        expect.stringMatching(/error: cannot read metrics.*--exclude metrics.example.com\/v1/s),
      ]);
      const { model, messages } = await fromCluster({ exclude: ["metrics.example.com/v1"] });
      expect(messages).toEqual([]);
      expect(model.kinds.map(nameOf)).toEqual(live.model.kinds.map(nameOf));
    });
  });

  test("saved documents, without discovery, give the output of the live cluster", async () => {
    const saved = [...published.values()].map(({ document }, index) => [
      `${index}.json`,
      JSON.stringify(document),
    ]);
    // Short names and categories come from the snapshot, which lacks the versions that 1.34 has dropped.
    const include = isSnapshotVersion ? undefined : ["Pod", "Deployment", "At"];
    const inputs = [scratch(Object.fromEntries(saved)), sampleCrds];
    const { files, messages } = await emit({ inputs, include });
    expect(messages).toEqual([]);
    expect(files).toEqual((include ? await fromCluster({ include }) : live).files);
  });
});
