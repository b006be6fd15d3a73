// Saved documents of an aggregated API. Those of Kubernetes itself are in server.test.ts.
import { expect, test } from "vitest";
import { compile } from "../support/compile.js";
import { emit, scratch, writeFiles } from "../support/generate.js";

const PACKAGE = "com.example.weather.pkg.apis.sky.v1";
const ROOT = "/apis/sky.example.com/v1";
const gvk = (kind) => ({ group: "sky.example.com", version: "v1", kind });
const ref = (name) => ({ $ref: `#/components/schemas/${name.includes(".") ? name : `${PACKAGE}.${name}`}` });
const body = (name) => ({ content: { "application/json": { schema: ref(name) } } });
const operation = (kind, reply = kind) => ({
  "x-kubernetes-group-version-kind": gvk(kind),
  responses: { 200: body(reply) },
});
const kindSchema = (kind, properties = {}) => ({
  type: "object",
  properties,
  "x-kubernetes-group-version-kind": [gvk(kind)],
});

const sky = () => ({
  openapi: "3.0.0",
  paths: {
    [`${ROOT}/clouds`]: { get: operation("Cloud", "CloudList") },
    [`${ROOT}/namespaces/{namespace}/clouds`]: { get: operation("Cloud", "CloudList") },
    [`${ROOT}/namespaces/{namespace}/clouds/{name}`]: { get: operation("Cloud") },
    [`${ROOT}/namespaces/{namespace}/clouds/{name}/rain-gauge`]: { get: operation("Reading") },
    [`${ROOT}/namespaces/{namespace}/clouds/{name}/seed`]: {
      post: { ...operation("Reading"), requestBody: body("Reading") },
    },
  },
  components: {
    schemas: {
      [`${PACKAGE}.Cloud`]: kindSchema("Cloud", {
        metadata: { default: {}, allOf: [ref("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta")] },
        name: { type: "string", default: "" },
        height: { type: "integer", default: 2000 },
        water: { description: "How much.", allOf: [ref("io.k8s.apimachinery.pkg.api.resource.Quantity")] },
        parts: { type: "array", items: { default: {}, allOf: [ref("Cloud")] } },
      }),
      [`${PACKAGE}.CloudList`]: kindSchema("CloudList"),
      [`${PACKAGE}.Reading`]: kindSchema("Reading", { millimetres: { type: "number" } }),
    },
  },
});

async function read(...documents) {
  const files = documents.map((document, index) => [`${index}.json`, JSON.stringify(document, undefined, 1)]);
  const cwd = scratch(Object.fromEntries(files));
  return { cwd, ...(await emit({ inputs: ["."], cwd })) };
}

test("paths give the plural, scope, verbs and methods", async () => {
  const { cwd, model, messages, files } = await read(sky());
  expect(messages).toEqual([]);
  const reading = { type: "example.com/weather/pkg/apis/sky/v1.Reading" };
  expect(model.kinds).toMatchObject([
    {
      plural: "clouds",
      scope: "Namespaced",
      verbs: ["get", "list"],
      methods: [
        { name: "createSeed", subresource: "seed", input: reading, result: reading },
        { name: "getRainGauge", subresource: "rain-gauge", result: reading },
      ],
    },
  ]);
  writeFiles(cwd, files);
  expect(await compile(cwd)).toEqual([]);
});

test("Go's zero values are not defaults", async () => {
  const { name, height, water } = (await read(sky())).model.kinds[0].schema.properties;
  expect([name, height]).toEqual([{ type: "string" }, { type: "integer", default: 2000 }]);
  expect(water).toMatchObject({ description: "How much.", "x-kubernetes-int-or-string": true });
});

test("discovery adds short names, and untyped clients for kinds without a schema", async () => {
  const resources = [
    { name: "clouds", kind: "Cloud", namespaced: true, shortNames: ["cl"], verbs: ["get", "list", "watch"] },
    { name: "winds", kind: "Wind", namespaced: false, verbs: ["get"] },
  ];
  const { model, messages } = await read(sky(), {
    kind: "APIResourceList",
    groupVersion: "sky.example.com/v1",
    resources,
  });
  expect(model.kinds).toMatchObject([
    { shortNames: ["cl"], verbs: ["get", "list", "watch"] },
    { kind: "Wind", scope: "Cluster", schema: { "x-kubernetes-preserve-unknown-fields": true } },
  ]);
  expect(messages).toEqual([expect.stringContaining("1.json: warning: no OpenAPI v3 schema describes Wind")]);
});

test.each([
  ["whose kind has no schema", "Wind", /^0\.json: error: the paths of winds .* name no kind/],
  ["that serves another's kind", "Cloud", /^0\.json: error: .* served as both clouds and winds/],
])("a resource %s is an error, until it is excluded", async (_, kind, message) => {
  const document = sky();
  document.paths[`${ROOT}/winds/{name}`] = { get: operation(kind) };
  const { cwd, messages } = await read(document);
  expect(messages).toEqual([expect.stringMatching(message)]);
  const rest = await emit({ inputs: ["."], cwd, exclude: [/--exclude ([\w./]+)/.exec(messages[0])[1]] });
  expect([rest.messages, rest.files]).toEqual([[], (await read(sky())).files]);
});

test("a type that the document lacks is unknown, with a warning", async () => {
  const document = sky();
  document.components.schemas[`${PACKAGE}.Cloud`].properties.shape = ref("Shape");
  const { model, messages } = await read(document);
  expect(model.kinds[0].schema.properties.shape).toEqual({ "x-kubernetes-preserve-unknown-fields": true });
  expect(messages).toEqual([
    expect.stringMatching(/^0\.json: warning: the document does not define .*Shape/),
  ]);
});

test.each([
  [
    { openapi: "3.0.0", components: { schemas: { A: { items: null } } } },
    /^0\.json:\d+: error: components\.schemas\.A\.items must be a map/,
  ],
  [{ openapi: "3.0.0", paths: [] }, /^0\.json:3: error: paths must be a map/],
  [{ kind: "APIResourceList" }, /error: groupVersion must be a string/],
  [{ swagger: "2.0" }, /OpenAPI v2.*\/openapi\/v3/s],
  [{ openapi: "3.0.0", paths: { "/pets": {} } }, /no path of a Kubernetes resource/],
])("%j is explained", async (document, message) => {
  const { messages, failed } = await read(document);
  expect([failed, messages[0]]).toEqual([true, expect.stringMatching(message)]);
});
