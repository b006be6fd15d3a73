import { describe, expect, test } from "vitest";
import type { Overrides } from "../../src/generator/emit/options.js";
import { compileSnippets } from "../support/compile.js";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";
import { emit, generateInScratch, sampleCrds, scratch } from "../support/generate.js";

const from = (crds: object[], overrides?: Overrides) => ({
  cwd: scratch({ "crds.json": JSON.stringify(crds) }),
  inputs: ["."],
  overrides,
});
const exportsOf = (files: Record<string, string>) =>
  Object.values(files).flatMap((code) =>
    [...code.matchAll(/^export (?:interface|type|const|class) (\w+)/gm)].map((match) => match[1]),
  );
const things = "test.example.com/v1/things.ts";
const probe = object({ path: text });

test("names nested types after their paths", async () => {
  const schema = withSpec({
    ports: { type: "array", items: object({ a: text }) },
    limits: { type: "object", additionalProperties: { type: "array", items: object({ b: text }) } },
    "max-mode": { type: "string", enum: ["a"] },
  });
  const names = exportsOf((await emit(from([crdFor(schema)]))).files);
  expect(names).toEqual(
    expect.arrayContaining([
      "ThingSpec",
      "ThingSpecPortsItem",
      "ThingSpecLimitsValueItem",
      "ThingSpecMaxMode",
    ]),
  );
});

test("declares equal shapes once, unless their documentation differs", async () => {
  const described = object({ path: { ...text, description: "Where." } });
  const { files } = await emit(
    from([
      crdFor(withSpec({ a: probe, b: probe, c: described })),
      crdFor(withSpec({ d: probe }), { kind: "Zone" }),
    ]),
  );
  expect(files[things]).toContain("export type ThingSpecB = ThingSpecA;");
  expect(files[things]).toContain("export interface ThingSpecC {");
  expect(files["test.example.com/v1/zones.ts"]).toContain("export type ZoneSpecD = ThingSpecA;");
});

test("removes no name when a field or a CRD is added", async () => {
  const before = exportsOf((await emit(from([crdFor(withSpec({ m: probe }))]))).files);
  const after = exportsOf(
    (
      await emit(
        from([crdFor(withSpec({ a: probe, m: probe })), crdFor(withSpec({ m: probe }), { kind: "Aa" })]),
      )
    ).files,
  );
  expect(after).toEqual(expect.arrayContaining(before));
});

test("lets a kind keep a name that another kind's client wants", async () => {
  const { files, messages } = await emit(from([crdFor(probe), crdFor(probe, { kind: "ThingClient" })]));
  expect(files[things]).toContain("export type ThingClient_2 =");
  expect(files["test.example.com/v1/thingclients.ts"]).toContain("export interface ThingClient {");
  expect(messages).toEqual([expect.stringContaining("another kind needs the name ThingClient")]);
});

test.each([
  ["NetworkPolicy", "networkpolicies", "networkPolicies"],
  ["HTTPRoute", "httproutes", "httpRoutes"],
  ["VPC", "vpcs", "vpcs"],
  ["IPAddress", "ipaddresses", "ipAddresses"],
  ["S3Bucket", "s3buckets", "s3Buckets"],
  ["Then", "then", "then_2"],
])("the accessor of %s (%s) is %s", async (kind, plural, accessor) => {
  const { files } = await emit(from([crdFor(probe, { kind, plural })]));
  expect(files["test.example.com/v1/client.ts"]).toContain(`\n  ${accessor}(namespace: string)`);
});

test("marks a deprecated version", async () => {
  const crd = crdFor(probe);
  Object.assign(crd.spec.versions[0]!, { deprecated: true, deprecationWarning: "Use v2 */" });
  const { files } = await emit(from([crd]));
  expect(files[things]).toContain("/** @deprecated Use v2 *\\/ */\nexport interface Thing {");
  expect(files["test.example.com/v1/client.ts"]).toContain("@deprecated Use v2");
});

test("documents descriptions, bounds, rules and defaults", async () => {
  const size = {
    ...integer,
    description: "How many.\n@internal",
    minimum: 1,
    default: 2,
    "x-kubernetes-validations": [{ rule: "self % 2 == 0", message: "must be even" }],
  };
  const { files } = await emit(from([crdFor(withSpec({ size }))]));
  const comment = [
    "/**",
    " * How many.",
    " * \\@internal",
    " *",
    " * - minimum: 1",
    " * - rule: must be even",
    " *",
    " * @default 2",
    " */",
  ];
  expect(files[things]).toContain(comment.map((line) => `  ${line}\n`).join(""));
});

describe("overrides", () => {
  test("rename groups and types, and import a type", async () => {
    const overrides = {
      groups: { "farm.example.com": "estate" },
      types: {
        "farm.example.com/v1/Barn": { name: "Shed" },
        "farm.example.com/v1/Manor.spec.ports[]": { name: "Port" },
        "farm.example.com/v1/Manor.spec.image": { import: "Image", from: "../image.js" },
      },
    };
    const { folder } = await generateInScratch(
      { inputs: [sampleCrds], overrides },
      scratch({ "image.ts": "export type Image = `${string}:${string}`;" }),
    );
    const prelude =
      'import type { Clientset } from "./gen/index.js"; import type { ManorSpec, Port, ShedSpec, EstateV1Client } from "./gen/farm.example.com/v1/index.js";';
    const errors = await compileSnippets(folder, prelude, {
      renamed:
        "declare const c: Clientset; const e: EstateV1Client = c.estateV1(); const p: Port = { port: 1 }; const s: ShedSpec = {};",
      imported: 'const spec: ManorSpec = { image: "untagged" };',
    });
    expect(errors).toEqual({ renamed: [], imported: [expect.stringContaining("${string}:${string}")] });
  });

  test.each(["core/v1", "v1"])("the core group may be written %s", async (apiVersion) => {
    const overrides = { types: { [`${apiVersion}/Pod.spec.containers[]`]: { name: "Box" } } };
    const { files } = await emit({ builtin: ["core/v1"], include: ["Pod"], overrides });
    expect(files["core/v1/types.ts"]).toContain("containers: Box[];");
  });

  test.each<[Overrides, RegExp]>([
    [{ types: { "test.example.com/v1/Thnig.spec": { name: "B" } } }, /such as test.example.com\/v1\/Thing$/],
    [{ groups: { "nope.example.com": "a" } }, /matches nothing[^]*test.example.com/],
    [{ groups: { "test.example.com": "a-b" } }, /not an identifier/],
    [
      { types: { "test.example.com/v1/Thing.spec.b": { name: "B" } } },
      /after test.example.com\/v1\/Thing.spec comes one of: .a/,
    ],
    [{ types: { "test.example.com/v1/Thing.spec.a": { name: "A" } } }, /written in place/],
    [{ types: { "test.example.com/v1/Thing": { import: "M", from: "m" } } }, /every kind must have/],
  ])("refuse %j", async (overrides, message) => {
    expect((await emit(from([crdFor(withSpec({ a: text }))], overrides))).messages).toEqual([
      expect.stringMatching(message),
    ]);
  });
});
