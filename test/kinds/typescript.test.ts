import { describe, expect, test } from "vitest";
import { emitCrds } from "../../src/generator/emit/crd/index.js";
import { Diagnostics } from "../../src/generator/common/diagnostics.js";
import { OBJECT_META } from "../../src/generator/sources/model.js";
import { ownKeywords } from "../../src/generator/sources/named-types.js";
import { loadModel } from "../../src/generator/sources/index.js";
import { mapChildren } from "../../src/schema/type-graph.js";
import { compile } from "../support/compile.js";
import { emit, generateInScratch, root, sampleCrds, scratch } from "../support/generate.js";
import { kubernetes } from "../support/cluster.js";

const DOC = { "api/v1/doc.ts": "// +groupName=zoo.example.com\n" };
const CORE = "k8s.io/api/core/v1";

const read = (files, request = {}) =>
  emit({ inputs: ["api/..."], cwd: scratch({ ...DOC, ...files }), ...request });

/** A kind whose one field, on line 4, has this type. */
const penWith = (type, rest = "") => ({
  "api/v1/types.ts": `import type * as k from "kgen/api";\n// +genclient\nexport interface Pen {\n  field: ${type};\n}\n${rest}`,
});

/** The field's schema, with the package's own types written out. */
async function schemaOf(type, rest = "", files = {}) {
  const { model, messages } = await read({ ...penWith(type, rest), ...files });
  expect(messages).toEqual([]);
  const inline = ({ typeId, ...schema }) =>
    typeId?.startsWith("k8s.io/")
      ? { $ref: typeId, ...(model.types.has(typeId) && ownKeywords({ typeId, ...schema }, model.types)) }
      : mapChildren(schema, inline);
  return inline(model.kinds[0].schema.properties.field);
}

const [string, number, integer] = [{ type: "string" }, { type: "number" }, { type: "integer" }];
const oneOf = (...values) => ({ type: typeof values[0] === "string" ? "string" : "integer", enum: values });
const list = (items) => ({ type: "array", items });
const map = (additionalProperties) => ({ type: "object", additionalProperties });
const object = (properties, ...required) => ({
  type: "object",
  properties,
  ...(required.length > 0 && { required }),
});
const anything = { "x-kubernetes-preserve-unknown-fields": true };
const intOrString = { anyOf: [integer, string], "x-kubernetes-int-or-string": true };
const AB = "interface AB { a: string; b?: number }";

describe("types", () => {
  test.each([
    ["string", "", string],
    ["number", "", number],
    ["k.Integer", "", integer],
    ["k.Int64", "", { ...integer, format: "int64" }],
    ["k.Bytes", "", { ...string, format: "byte" }],
    ["k.Time", "", { ...string, format: "date-time" }],
    ["k.ObjectMeta", "", { $ref: OBJECT_META }],
    [
      "Count",
      "// +kubebuilder:validation:Format=int32\ntype Count = number",
      { ...integer, format: "int32" },
    ],
    ["Count", "// +kubebuilder:validation:Type=integer\ntype Count = number", integer],
    ["true | false", "", { type: "boolean" }],
    ["unknown", "", anything],
    ["Record<string, unknown>", "", { type: "object", ...anything }],
    ["{ a: string; [key: string]: unknown }", "", { ...object({ a: string }, "a"), ...anything }],
    ["{ [key: string]: never }", "", { type: "object" }],
    ["string | number", "", intOrString],
    ["string | null", "", { ...string, nullable: true }],
    ["`${number}s`", "", string],
    ['"a" | "b" | (string & {})', "", string],
    ['Small | "c"', 'type Small = "a" | "b"', oneOf("a", "b", "c")],
    ["-1 | 2", "", oneOf(-1, 2)],
    ["Colour", 'enum Colour { Red = "red", Blue = "blue" }', oneOf("red", "blue")],
    ["Colour.Blue", 'enum Colour { Red = "red", Blue = "blue" }', oneOf("blue")],
    ["Level", "enum Level { Low = 3, High }", oneOf(3, 4)],
    ["(typeof SIZES)[number]", 'const SIZES = ["s", "m"] as const', oneOf("s", "m")],
    ["(typeof Size)[keyof typeof Size]", 'const Size = { S: "s", M: "m" } as const', oneOf("s", "m")],
    ["keyof AB", AB, oneOf("a", "b")],
    ['Exclude<"a" | "b", "a">', "", oneOf("b")],
    ["readonly string[][]", "", list(list(string))],
    ["ReadonlyArray<Array<number>>", "", list(list(number))],
    ["Record<string, string[]>", "", map(list(string))],
    ["{ [key: string]: number }", "", map(number)],
    ['Partial<Record<"a" | "b", string>>', "", object({ a: string, b: string })],
    ['{ [K in "a"]: string }', "", object({ a: string }, "a")],
    ['{ "x-y": string | undefined; readonly z: number }', "", object({ "x-y": string, z: number }, "z")],
    [
      "C",
      `${AB}; interface C extends AB { a: "x"; c?: string }`,
      object({ a: oneOf("x"), b: number, c: string }, "a"),
    ],
    ["AB & { c: string }", AB, object({ a: string, b: number, c: string }, "a", "c")],
    ["Partial<AB>", AB, object({ a: string, b: number })],
    ["Required<Readonly<AB>>", AB, object({ a: string, b: number }, "a", "b")],
    ['Pick<AB, "b">', AB, object({ b: number })],
    ["C", `${AB}; interface C extends Omit<AB, "b"> {}`, object({ a: string }, "a")],
    ['NonNullable<AB["b"]>', AB, number],
    ["Box<Box<string>>", "interface Box<T> { v?: T }", object({ v: object({ v: string }) })],
    ["Pair<number>", "type Pair<A, B = A[]> = { a?: A; b?: B }", object({ a: number, b: list(number) })],
    ['Pick<Box<string>, "v">', "interface Box<T> { v?: T; w: T }", object({ v: string })],
  ])("%s %s", async (type, rest, expected) => {
    expect(await schemaOf(type, rest)).toEqual(expected);
  });

  test.each([
    ["Date", "a Date", 'Time from "kgen/api"'],
    ["bigint", "a bigint", "Int64"],
    ["Map<string, string>", "a Map", "Record"],
    ["[string, number]", "a tuple", "MinItems"],
    ["() => void", "a function", "only data"],
    ["{ a: string } | { b: string }", "no literal field tells apart", "ExactlyOneOf"],
    ["{ a: string; [key: string]: string }", "a typed index signature", "a field of its own"],
    ["string extends number ? 1 : 2", "a conditional type", "interface"],
    ["Missing", "neither declares nor imports", "import it"],
    ["k.Int23", "kgen/api has no type Int23", "did you mean Int32?"],
    ['import("kgen/api/core/v1").Contianer', "no type Contianer", "did you mean Container?"],
    ['import("kgen/api/networking.k8s.io/v1").IPBlock', "no module", "did you mean kgen/api/networking/v1?"],
    ['import("./nowhere.js").A', 'cannot find the module "./nowhere.js"', "correct the path"],
  ])("%s is refused", async (type, cause, fix) => {
    const { messages } = await read(penWith(type));
    expect(messages).toEqual([expect.stringMatching(/^api\/v1\/types\.ts:4: error: /)]);
    expect(messages[0].split("\n  fix: ")).toEqual([
      expect.stringContaining(cause),
      expect.stringContaining(fix),
    ]);
  });

  test.each([
    ["class A {}", "a class"],
    ["interface A { run(): void }", "a function"],
    ["interface A {}\ninterface A {}", "declared twice"],
    ["type A = Partial<A>", "computed from"],
    ["enum A { X = 1 << 2 }", "not all literals"],
    ["interface A { a: string", "syntax error"],
  ])("%s is refused", async (rest, cause) => {
    const { messages } = await read(penWith("A", rest));
    expect(messages).toEqual([
      expect.stringMatching(new RegExp(`^api/v1/types\\.ts:[67]: error: .*${cause}`)),
    ]);
  });

  test("what no kind reaches may be anything", async () => {
    expect(await schemaOf("string", "export class Helper {}\nexport type Callback = () => Date;")).toEqual(
      string,
    );
  });
});

describe("comments", () => {
  test("give markers and descriptions in every style", async () => {
    const type = `{
      // A line.
      // +kubebuilder:validation:MinLength=1
      a?: string; // Not of the next field.
      /**
       * A block.
       *
       * +kubebuilder:validation:MinLength=2
       */
      // eslint-disable-next-line
      b?: string;
      // +kubebuilder:validation:MinLength=3

      /** Past a blank line. */
      c?: string;
      d?: { /** +kubebuilder:validation:MinLength=4 */ e?: string };
    }`.replaceAll("\n", "\r\n");
    expect((await schemaOf(type)).properties).toEqual({
      a: { ...string, minLength: 1, description: "A line." },
      b: { ...string, minLength: 2, description: "A block." },
      c: { ...string, minLength: 3, description: "Past a blank line." },
      d: object({ e: { ...string, minLength: 4 } }),
    });
  });

  test("a misspelt marker in an imported file is reported too", async () => {
    const shared = { "shared.ts": "// +kubebuilder:validation:Minimun=1\nexport type A = number;" };
    const { messages } = await read({ ...penWith('import("../../shared.js").A'), ...shared });
    expect(messages).toEqual([expect.stringMatching(/^shared\.ts:1: error: .*Minimum/s)]);
  });

  test("a misspelt marker is reported on its own line", async () => {
    const { messages } = await read(
      penWith("A", "/**\n * A.\n * +kubebuilder:validation:Minimun=1\n */\ntype A = number;"),
    );
    expect(messages).toEqual([expect.stringMatching(/^api\/v1\/types\.ts:8: error: .*Minimum/s)]);
  });
});

describe("imports", () => {
  const shared = {
    "shared/units.ts": "export type Metres = number;\nexport default interface Size { m: Metres }",
  };

  test.each([
    ['import { type Metres as A } from "../../shared/units.js"', {}],
    [
      'import type { Metres as A } from "../../shared"',
      { "shared/index.ts": 'export * from "./index";\nexport * from "./units"' },
    ],
    [
      'import type { A } from "./other.ts"',
      { "api/v1/other.ts": 'export type { Metres as A } from "../../shared/units.js"' },
    ],
    ['import type Size from "../../shared/units.js"; type A = Size["m"]', {}],
    [
      'import type { all } from "../../all.js"; type A = all.Metres',
      { "all.ts": 'export * as all from "./shared/units.js"' },
    ],
    [
      'import type { Metres as A } from "@/units"',
      { "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./shared/*"] } } }' },
    ],
    ['import type { A } from "sizes"', { "node_modules/sizes/index.d.ts": "export type A = number" }],
  ])("%s", async (statement, files) => {
    expect(await schemaOf("A", statement, { ...shared, ...files })).toEqual(number);
  });

  test.each(["kgen/api/core/v1", "../../gen/core/v1/index.js"])(
    "built-in types come from %s before any output exists",
    async (specifier) => {
      expect(await schemaOf("Container", `import type { Container } from "${specifier}"`)).toEqual({
        $ref: `${CORE}.Container`,
      });
    },
  );

  test("a package of built-in and shared types compiles, as does its output, and stays the same once that exists", async () => {
    const cwd = scratch({
      ...DOC,
      "api/v1/types.ts": `
        import type { KubernetesObject } from "kgen/runtime";
        import type { Container } from "kgen/api/core/v1";
        import type { Condition, Time } from "kgen/api/meta/v1";
        import type { Affinity } from "../../gen/core/v1/index.js";
        import type { Feed } from "../v2/types.js";
        // +genclient
        export interface Pen extends KubernetesObject {
          kind: "Pen";
          spec: { keeper: Omit<Container, "name">; affinity?: Affinity; feed: Feed; tree?: Tree };
          status?: { conditions?: Condition[]; fed?: Time };
        }
        export interface Tree { branches?: Tree[] }`,
      "api/v2/types.ts": "// +groupName=zoo.example.com\nexport interface Feed { grams: number }",
      "use.ts": `
        import type { Pen as Declared } from "./api/v1/types.js";
        import type { Pen } from "./gen/zoo.example.com/v1/index.js";
        import type { Feed } from "./gen/zoo.example.com/v2/index.js";
        export const spec = (pen: Declared): Pen["spec"] => pen.spec;
        export const feed = (pen: Pen): Feed => pen.spec.feed;`,
    });
    const request = {
      inputs: ["api/..."],
      cwd,
      header: "// Code generated by kgen clientset (format 1). DO NOT EDIT.\n",
    };
    const { files, messages } = await generateInScratch(request, cwd);
    expect([messages, await compile(cwd)]).toEqual([[], []]);
    expect((await emit({ ...request, inputs: ["./..."] })).files).toEqual(files);
  });
});

describe("inputs", () => {
  test.each(["api/v1", "api/v1/doc.ts", "api/...", "./..."])("%s names the package", async (input) => {
    const decoy = "// +genclient\nexport interface Decoy {}";
    const files = { ...penWith("string"), "api/v1/pen.test.ts": decoy, "node_modules/x/v1/doc.ts": decoy };
    const { model, messages } = await read(files, { inputs: [input] });
    expect([messages, model.kinds]).toMatchObject([
      [],
      [{ group: "zoo.example.com", version: "v1", plural: "pens" }],
    ]);
  });

  test("a package without a version is reported, and +versionName gives it one", async () => {
    const inputs = ["zoo"];
    const doc = "\uFEFF// +groupName=zoo.example.com\n";
    const types = { "zoo/types.ts": penWith("string")["api/v1/types.ts"] };
    const { messages } = await read({ ...types, "zoo/doc.ts": doc }, { inputs });
    expect(messages[0]).toMatch(/^zoo: error: .*no version.*\+versionName/s);
    const beside = await read({ ...penWith("string"), ...types, "zoo/doc.ts": doc }, { inputs: ["./..."] });
    expect(beside.messages).toEqual([expect.stringMatching(/^zoo: error: .*not a version/)]);
    const { model } = await read({ ...types, "zoo/doc.ts": `${doc}// +versionName=v3` }, { inputs });
    expect(model.kinds).toMatchObject([{ group: "zoo.example.com", version: "v3" }]);
  });

  test.each([
    ["empty/...", /^empty\/\.\.\.: error: holds no annotated Go or TypeScript package/],
    ["api", /^error: no kind found in the packages of api/],
  ])("%s holds no kind, and the error says what one needs", async (input, message) => {
    const { messages } = await read({ "empty/README.md": "" }, { inputs: [input] });
    expect(messages).toEqual([expect.stringMatching(message)]);
  });

  test("--allow-unresolved types a missing import as unknown", async () => {
    const { model, messages } = await read(penWith('import("absent").A'), { allowUnresolved: true });
    expect(messages).toEqual([expect.stringMatching(/types\.ts:4: warning: .*"absent"/)]);
    expect(model.kinds[0].schema.properties.field).toEqual(anything);
  });
});

test("the sample's CRDs give the same clients as the ones written as YAML", async () => {
  const diagnostics = new Diagnostics();
  const inputs = ["generated-samples/typescript/api/farm/v1"];
  const { model } = await loadModel({ inputs, cwd: root, purpose: "crds" }, diagnostics);
  const crds = emitCrds(model, { header: "", kubernetes }, diagnostics).map(({ path, text }) => [path, text]);
  expect(diagnostics.all).toEqual([]);
  const written = await emit({ inputs: [scratch(Object.fromEntries(crds))] });
  const expected = await emit({ inputs: [sampleCrds], include: ["farm.example.com"] });
  const types = ({ files }) => Object.entries(files).filter(([path]) => !path.endsWith("schemas.ts"));
  expect(types(written)).toEqual(types(expected));
  expect(types(written).length).toBeGreaterThan(4);
});
