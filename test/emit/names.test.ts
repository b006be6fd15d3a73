import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Overrides } from "../../src/generator/emit/options.js";
import { generate } from "../../src/generator/index.js";
import { compile, compileSnippets } from "../support/compile.js";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";
import { emit, generateInScratch, sampleCrds, scratch } from "../support/generate.js";

const from = (crds: object[], overrides?: Overrides) => ({
  cwd: scratch({ "crds.json": JSON.stringify(crds) }),
  inputs: ["."],
  overrides,
});
const exportsOf = (files: Record<string, string>) =>
  Object.values(files).flatMap((code) =>
    [...code.matchAll(/^export (?:interface|type \{ \w+ as|type|const|class) (\w+)/gm)].map(
      (match) => match[1],
    ),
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
  expect(files["test.example.com/v1/types.ts"]).toContain("export type { SpecA as ThingSpecA };");
  expect(files[things]).toContain("export type ThingSpecB = SpecA;");
  expect(files[things]).toContain("export interface ThingSpecC {");
  expect(files["test.example.com/v1/zones.ts"]).toContain("export type ZoneSpecD = SpecA;");
});

test("declares a deep type under a brief name, and exports its path's", async () => {
  const steps = ["authenticationProviders", "externalIdentityBroker", "tokenExchange", "retryPolicy"];
  const deep = steps.reduceRight(
    (inner, name) => object({ [name]: inner }),
    object({ a: { ...text, default: "" } }),
  );
  const endless = { ["veryLong".repeat(12)]: probe, ["veryLong".repeat(13)]: object({ b: text }) };
  const { files } = await emit(from([crdFor(withSpec({ ...deep.properties, ...endless }))]));
  const path = "ThingSpecAuthenticationProvidersExternalIdentityBrokerTokenExchangeRetryPolicy";
  expect(files[things]).toContain("retryPolicy?: ThingRetryPolicy ");
  expect(exportsOf(files)).toEqual(expect.arrayContaining([path, `Stored${path}`]));
  const lengths = [...files[things]!.matchAll(/interface (\w+)/g)].map(([, name]) => name!.length);
  expect(Math.max(...lengths)).toBeLessThanOrEqual(64);
});

test.each([
  ["basicAuth", "basicAuth", "BasicAuth"],
  ["topicSelector", "bucketSelector", "SharedSelector"],
  ["zoneFilter", "zoneFilter", "SpecZoneFilter"],
  ["podAffinity", "podAffinity", "SpecPodAffinity"],
])("a type that two kinds share as %s and %s is %s", async (first, second, name) => {
  const crds = [
    crdFor(withSpec({ [first]: probe, a: text })),
    crdFor(withSpec({ [second]: probe }), { kind: "Zone" }),
  ];
  const { files } = await emit(from(crds));
  expect(files[things]).toContain(`${first}?: ${name} `);
  expect((await emit(from(crds.toReversed()))).files).toEqual(files);
});

test.each(["5.9", "7"] as const)(
  "TypeScript %s declares a library that returns stored parts",
  async (typescript) => {
    const retry = object({ times: { ...integer, default: 1 } });
    const crds = ["Thing", "Zone"].map((kind) => crdFor(withSpec({ retry }), { kind }));
    const folder = scratch({
      "package.json": '{ "type": "module" }',
      "node_modules/sdk/package.json":
        '{ "name": "sdk", "type": "module", "exports": "./gen/test.example.com/v1/index.ts" }',
      "library.ts": `import type { StoredZone, StoredZoneSpecRetry } from "sdk";
      export const parts = (zone: StoredZone) => [zone.spec, zone.spec?.retry] as const;
      export const times = (retry: StoredZoneSpecRetry): number => retry.times;`,
    });
    await generate({
      inputs: [from(crds).cwd],
      output: join(folder, "node_modules/sdk/gen"),
      typesOnly: true,
    });
    const options = { typescript, compilerOptions: { declaration: true }, include: ["library.ts"] };
    expect(await compile(folder, options)).toEqual([]);
  },
);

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

  test("a wildcard reaches every place that fits, and an exact key wins", async () => {
    const spec = withSpec({
      timeout: text,
      size: text,
      steps: { type: "array", items: object({ timeout: text }) },
    });
    const overrides = {
      types: {
        "test.example.com/v1/Zone.spec.timeout": { type: "number" },
        "*/*/*.**.timeout": { type: "`${number}s` | Date" },
        "test.example.com/*/Thing.*.size": { type: '"small"' },
        "test.example.com/v1/*.spec.*[]": { name: "Step" },
      },
    };
    const { folder } = await generateInScratch(
      from([crdFor(spec), crdFor(spec, { kind: "Zone" })], overrides),
    );
    const prelude = 'import type { Step, ThingSpec, ZoneSpec } from "./gen/test.example.com/v1/index.js";';
    const errors = await compileSnippets(folder, prelude, {
      fine: `const step: Step = { timeout: new Date() };
        const thing: ThingSpec = { timeout: "1s", size: "small", steps: [step] };
        const zone: ZoneSpec = { timeout: 1, size: "large", steps: [step] };`,
      deep: 'const zone: ZoneSpec = { steps: [{ timeout: "soon" }] };',
      size: 'const thing: ThingSpec = { size: "large" };',
    });
    expect(errors).toEqual({
      fine: [],
      deep: [expect.stringContaining("soon")],
      size: [expect.stringContaining("large")],
    });
  });

  test("a wildcard ends in a type that holds itself", async () => {
    const overrides = { types: { "*/*/*.**.pattern": { type: "`^${string}`" } } };
    const { files } = await emit({ builtin: ["apiextensions.k8s.io/v1"], overrides });
    expect(files["apiextensions.k8s.io/v1/types.ts"]).toContain("pattern?: (`^${string}`) | undefined;");
  });

  test("an inline type keeps the global that it names", async () => {
    const crds = ["Thing", "Zone"].map((kind) => crdFor(withSpec({ requestInit: probe, a: text }), { kind }));
    const { files } = await emit(from(crds, { types: { "*/*/*.spec.a": { type: "RequestInit" } } }));
    expect(files["test.example.com/v1/types.ts"]).toContain("requestInit?: SpecRequestInit ");
  });

  test.each([
    ["string |", /not one TypeScript type: Type expected/],
    ["string); type U = (number", /not one TypeScript type/],
    ["string // any", /not one TypeScript type/],
    ['import("./a.js").A', /relative path/],
  ])("refuse the inline type %s", async (type, message) => {
    const overrides = { types: { "*/*/*.spec.a": { type } } };
    const { cwd } = from([crdFor(withSpec({ a: text }))]);
    const output = join(cwd, "gen");
    await expect(generate({ inputs: [join(cwd, "crds.json")], output, overrides })).rejects.toThrow(message);
    expect(existsSync(output)).toBe(false);
  });

  test.each(["core/v1", "v1"])("the core group may be written %s", async (apiVersion) => {
    const overrides = { types: { [`${apiVersion}/Pod.spec.containers[]`]: { name: "Box" } } };
    const { files } = await emit({ builtin: ["core/v1"], include: ["Pod"], overrides });
    expect(files["core/v1/types.ts"]).toContain("containers: Box[];");
  });

  test.each<[Overrides, RegExp]>([
    [{ types: { "test.example.com/v1/Thnig.spec": { name: "B" } } }, /such as test.example.com\/v1\/Thing$/],
    [{ types: { "*/*/*.**.b": { type: "1" } } }, /matches nothing/],
    [{ types: { "*/*/*.**.a": { name: "A" } } }, /written in place/],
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
