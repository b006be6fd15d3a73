import { join } from "node:path";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { validateManor } from "../../generated-samples/crd/gen/farm.example.com/v1/schemas.js";
import { portablePattern } from "../../src/schema/json-schema-pattern.js";
import type { Validator } from "../../src/schema/public.js";
import { compile } from "../support/compile.js";
import { crdFor, integer, object, text } from "../support/crds.js";
import { generateInScratch, sampleCrds, scratch, writeFiles } from "../support/generate.js";

const OPTIONS = { strictTypes: false, validateFormats: false };

/** Strict mode refuses any keyword that JSON Schema lacks. */
function checksOf(validate: Validator<unknown>) {
  const { input } = validate["~standard"].jsonSchema;
  const asSaved = (target: string) => JSON.parse(JSON.stringify(input({ target })));
  return [
    new Ajv(OPTIONS).compile(asSaved("draft-07")),
    new Ajv2020(OPTIONS).compile(asSaved("draft-2020-12")),
  ];
}

async function validatorOf(spec: object): Promise<Validator<unknown>> {
  const folder = scratch({ "crd.json": JSON.stringify(crdFor(object({ spec }))) });
  const { load } = await generateInScratch(
    { inputs: [join(folder, "crd.json")], kubernetes: "1.38" },
    folder,
  );
  return (await load("test.example.com/v1/schemas.ts")).validateThing;
}

const thing = (rest: object) => ({
  apiVersion: "test.example.com/v1",
  kind: "Thing",
  metadata: { name: "t" },
  ...rest,
});
const preserves = { "x-kubernetes-preserve-unknown-fields": true };
const list = (items: object, rest = {}) => ({ type: "array", items, ...rest });
const pod = { apiVersion: "v1", kind: "Pod" };
const isType = (type: string) => ({ properties: { type: { enum: [type] } } });

test.each<[string, object, unknown[], unknown[]]>([
  ["unknown fields", object({ a: object({}) }), [{ a: {} }], [{ b: 1 }, { a: { b: 1 } }]],
  [
    "a map",
    { type: "object", additionalProperties: object({ a: text }) },
    [{ k: { a: "" } }],
    [{ k: { b: "" } }],
  ],
  ["preserved fields", object({ a: object({}) }, preserves), [{ b: { c: 1 } }], [{ a: { b: 1 } }]],
  ["a preserved list", list(object({ a: text }), preserves), [[{ b: 1 }]], [[{ a: 1 }]]],
  ["any value", preserves, [1, [], { a: 1 }], []],
  ["nullable", list({ ...text, nullable: true }), [[null, ""]], [[1]]],
  [
    "null for an absent field",
    object(
      {
        a: { ...text, enum: ["a"] },
        b: text,
        c: { ...text, nullable: true },
        d: { type: "object", additionalProperties: text },
      },
      { required: ["b", "c"] },
    ),
    [{ a: null, b: "", c: null, d: { k: null } }],
    [{ b: null, c: "" }],
  ],
  [
    "null under oneOf",
    object({ a: text, b: text }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
    [{ a: null, b: "" }, null],
    [{ a: null }, { a: "", b: "" }],
  ],
  ["not nullable", list(text), [[""]], [[null]]],
  ["a nullable enum", list({ ...text, nullable: true, enum: ["a", null] }), [["a"]], [[null], ["b"]]],
  [
    "int-or-string",
    { "x-kubernetes-int-or-string": true, nullable: true, anyOf: [integer, text] },
    [1, "a", null],
    [1.5, {}],
  ],
  ["bounds", { ...integer, format: "int32", minimum: 0, exclusiveMinimum: true }, [1], [0, 2 ** 31]],
  ["a set", list(text, { "x-kubernetes-list-type": "set" }), [["a", "b"]], [["a", "a"]]],
  [
    "defaults",
    object({ a: { ...text, default: "" }, b: text }, { required: ["a", "b"] }),
    [{ b: "" }],
    [{ a: "" }],
  ],
  [
    "a default under oneOf",
    object(
      { type: { ...text, default: "A" }, b: text },
      { oneOf: [isType("A"), { ...isType("B"), required: ["b"] }] },
    ),
    [{}, { b: "" }, { type: "B", b: "" }],
    [{ type: "B" }],
  ],
  ["formats under oneOf", { ...text, oneOf: [{ format: "ipv4" }, { format: "cidr" }] }, ["192.0.2.1"], []],
  ["a flag under not", { ...text, not: { pattern: "(?i)a" } }, ["b"], []],
  [
    "an embedded object",
    { type: "object", "x-kubernetes-embedded-resource": true, ...preserves },
    [{ ...pod, metadata: { labels: { a: "b" } }, spec: {} }],
    [{}, { ...pod, metadata: { lables: {} } }],
  ],
])("the schema and the validator agree on %s", async (_, spec, good, bad) => {
  const validate = await validatorOf(spec);
  const checks = [(value: unknown) => validate(value).valid, ...checksOf(validate)];
  for (const value of [...good, ...bad]) {
    const verdicts = checks.map((check) => check(thing({ spec: value })));
    expect(verdicts, JSON.stringify(value)).toEqual(checks.map(() => good.includes(value)));
  }
});

test("the schema holds an object to its kind and to ObjectMeta", async () => {
  const [check] = checksOf(await validatorOf(text));
  const metadata = [
    { generateName: "t-", creationTimestamp: null, labels: null },
    {},
    { name: "t", lables: {} },
  ];
  const objects = [
    ...metadata.map((each) => thing({ metadata: each })),
    thing({ kind: "Other" }),
    thing({ sepc: "" }),
  ];
  expect(objects.map((each) => check!(each))).toEqual([true, false, false, false, false]);
});

test("built-in kinds have schemas, recursive ones too, which need no more than a server does", async () => {
  const { load } = await generateInScratch({ inputs: [], builtin: ["apiextensions.k8s.io/v1"] });
  const { validateCustomResourceDefinition } = await load("apiextensions.k8s.io/v1/schemas.ts");
  const crd = (field: object) => ({
    ...crdFor(object({ a: object({ b: field }) })),
    status: { acceptedNames: {} },
  });
  for (const check of checksOf(validateCustomResourceDefinition))
    expect([check(crd(text)), check(crd({ typo: "string" }))]).toEqual([true, false]);
});

test("an output has its defaults, and an unknown target is refused", async () => {
  const validate = await validatorOf(object({ a: { ...text, default: "" } }, { required: ["a"] }));
  const { input, output } = validate["~standard"].jsonSchema;
  expect(output({ target: "draft-07" })).toHaveProperty("properties.spec.required", ["a"]);
  expect(output({ target: "draft-07" })).toHaveProperty("properties.spec.type", "object");
  expect(() => input({ target: "openapi-3.0" })).toThrow('not "openapi-3.0"');
});

test.each([
  ["^[[:alpha:]_][\\w-.]*\\z", "a-b.c", "1a"],
  ["\\A\\_\\:\\-[\\-\\:]{$", "_:-:{", "_:-;{"],
  ["^(?P<first>\\pL)[]a]$", "é]", "1]"],
])("the pattern %s is respelt for both Go and JavaScript", (pattern, good, bad) => {
  const portable = portablePattern(pattern)!;
  for (const compiled of [RE2JS.compile(pattern), RE2JS.compile(portable), new RegExp(portable, "u")])
    expect([compiled.test(good), compiled.test(bad)]).toEqual([true, false]);
});

test("Standard Schema gives the value with its defaults, or issues with paths", async () => {
  const port = object({ port: integer, name: { ...text, default: "http" } }, { required: ["port"] });
  const { validate } = (await validatorOf({ type: "object", additionalProperties: list(port) }))["~standard"];
  expect(validate(thing({ spec: { "a.b": [{ port: 1 }] } }))).toEqual({
    value: thing({ spec: { "a.b": [{ port: 1, name: "http" }] } }),
  });
  expect(validate(thing({ spec: { "a.b": [{}] } }))).toEqual({
    issues: [{ message: "Required value", path: ["spec", "a.b", 0, "port"] }],
  });
  expect(validateManor["~standard"].validate(7).issues).toEqual([{ message: expect.any(String), path: [] }]);
  expect(validate(thing({ metadata: undefined })).issues).toMatchObject([{ path: ["metadata", "name"] }]);
});

test("a validator has the types of both standards", async () => {
  const folder = scratch();
  await generateInScratch({ inputs: [sampleCrds] }, folder);
  writeFiles(folder, {
    "use.ts": `import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
      import { validateManor } from "./gen/farm.example.com/v1/schemas.js";
      export const both: StandardSchemaV1 & StandardJSONSchemaV1 = validateManor;
      // @ts-expect-error
      export const kind: StandardSchemaV1.InferOutput<typeof validateManor>["kind"] = "Barn";`,
  });
  expect(await compile(folder)).toEqual([]);
});
