import { expect, test } from "vitest";
import { compile } from "../support/compile.js";
import { generateInScratch, scratch } from "../support/generate.js";
import { apiFile, kind, readFiles, readSpec } from "./support.js";

const ref = (name: string) => ({ $ref: `example.com/m/api/v1.${name}` });
const STRING = { type: "string" };
const MARSHALS = "func (Span) MarshalJSON() ([]byte, error) { return nil, nil }";
const ANY = { "x-kubernetes-preserve-unknown-fields": true };

test.each([
  ["*uint32", { type: "integer", format: "int32" }],
  ["float64", { type: "number" }],
  ["[]byte", { type: "string", format: "byte" }],
  ["[2]byte", { type: "array", items: { type: "integer" } }],
  ["map[int][]*string", { type: "object", additionalProperties: { type: "array", items: STRING } }],
  ["interface{}", ANY],
  ["json.RawMessage", ANY],
  ["time.Duration", { type: "integer", format: "int64" }],
  ["metav1.Duration", STRING],
  ["*metav1.Time", { type: "string", format: "date-time" }],
  ["struct{ A string }", { type: "object", properties: { A: STRING }, required: ["A"] }],
  ["metav1.ObjectMeta", { $ref: "k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta" }],
])("%s", async (type, schema) => {
  const result = await readSpec(`F ${type} ´json:"f"´`, "", {}, '"time"; "encoding/json"');
  expect(result.messages).toEqual([]);
  expect(result.type("Spec")?.properties).toEqual({ f: schema });
});

test("tags decide keys, presence and quoting", async () => {
  const { type, messages } = await readSpec(`
    Untagged, Second string
    hidden string ´json:"hidden"´
    Skipped chan int ´json:"-"´
    Dash string ´json:"-,"´
    Unnamed string ´yaml:"x" json:",omitzero"´
    Escaped string "json:\\"escaped,omitempty\\""
    Proto string ´json:"__proto__,omitempty"´
    // +kubebuilder:default=5
    Count int64 ´json:"count,omitempty,string"´`);
  expect(messages).toEqual([]);
  expect(Object.keys(type("Spec")!.properties!)).toEqual([
    "Untagged",
    "Second",
    "-",
    "Unnamed",
    "escaped",
    "__proto__",
    "count",
  ]);
  expect(type("Spec")?.required).toEqual(["Untagged", "Second", "-"]);
  expect(type("Spec")?.properties?.count).toEqual({ type: "string", default: "5" });
});

test("of embedded fields the shallowest wins, then the tagged one, and ties vanish", async () => {
  const { type, messages } = await readSpec(
    'left\n*Right\nLabels\nlower\nRight2 ´json:"nested"´\nShallow bool ´json:"shallow"´',
    `type left struct { Shallow string ´json:"shallow"´; Tie string; Tagged string; *Spec }
     type Right struct { Tie string; Other int32 ´json:"Tagged"´ }
     type Right2 = Right
     type lower string
     type Labels map[string]string`,
  );
  expect(type("Spec")?.properties).toEqual({
    Tagged: { type: "integer", format: "int32" },
    Labels: ref("Labels"),
    nested: ref("Right2"),
    shallow: { type: "boolean" },
  });
  expect(messages).toEqual([expect.stringContaining('two fields with the key "Tie"')]);
});

test("a built-in struct lends its fields", async () => {
  const { type, model } = await readSpec(
    'corev1.Probe ´json:",inline"´',
    "",
    {},
    'corev1 "k8s.io/api/core/v1"',
  );
  expect(type("Spec")?.properties?.httpGet?.$ref).toBe("k8s.io/api/core/v1.HTTPGetAction");
  expect(model.types.get("k8s.io/api/core/v1.HTTPGetAction")).toMatchObject({
    builtin: true,
    home: { group: "", version: "v1" },
  });
});

test("each instance of a generic type is a type", async () => {
  const { type, messages } = await readSpec(
    'A Range[int32] ´json:"a"´\nB Pair[string, Range[[]string]] ´json:"b"´\nRange[bool]',
    `type Range[T any] struct { Min *T ´json:"min"´ }
     type Pair[K comparable, V any] struct { Values map[K]V ´json:"values"´; Next *Pair[K, V] ´json:"next"´ }`,
  );
  expect(messages).toEqual([]);
  expect(type("Spec")?.properties).toEqual({
    a: ref("RangeOfInt32"),
    b: ref("PairOfStringAndRangeOfStringList"),
    min: { type: "boolean" },
  });
  expect(type("PairOfStringAndRangeOfStringList")?.properties).toEqual({
    values: { type: "object", additionalProperties: ref("RangeOfStringList") },
    next: ref("PairOfStringAndRangeOfStringList"),
  });
});

test("methods decide the form, and only aliases and embedding pass them on", async () => {
  const { type, messages } = await readSpec(
    "A Text\nB Typed\nC Opaque\nD Alias\nE Defined\nF Wrapper",
    `type Text struct { X int }
     func (t *Text) MarshalText() ([]byte, error) { return nil, nil }
     // +kubebuilder:validation:Type=number
     type Typed struct { x int }
     func (Typed) MarshalJSON() ([]byte, error) { return nil, nil }
     type Opaque int
     func (o Opaque) MarshalJSON() ([]byte, error) { return nil, nil }
     type Alias = Text
     type Defined Text
     type Wrapper struct { metav1.Duration }`,
  );
  expect(["Text", "Typed", "Opaque", "Alias", "Wrapper"].map(type)).toEqual([
    STRING,
    { type: "number" },
    ANY,
    ref("Text"),
    STRING,
  ]);
  expect(type("Defined")?.properties).toHaveProperty("X");
  expect(messages).toEqual([
    expect.stringContaining("warning: Opaque has its own MarshalJSON, so it is typed as unknown"),
  ]);
});

test("+enum collects constants however they are written", async () => {
  const { type } = await readSpec(
    "P Phase",
    `// +enum
     type Phase string
     const prefix = "Pre"
     const (B Phase = prefix + "B"; A, C = Phase("A"), "untyped")
     var V Phase = "variable"`,
  );
  expect(type("Phase")?.enum).toEqual(["A", "PreB"]);
});

test.each([
  ["func()", "a function"],
  ["[]chan int", "a channel"],
  ["map[bool]string", "a map whose keys are neither strings nor integers"],
])("%s is an error", async (type, what) => {
  const { messages } = await readSpec(`F ${type}`);
  expect(messages).toEqual([
    expect.stringContaining(`api/v1/types.go:6: error: field Spec.F has no JSON form: it is ${what}`),
  ]);
});

test("the client of recursive, generic and awkwardly named types compiles, and holds their names", async () => {
  const folder = scratch({
    "go.mod": "module example.com/m\n",
    "api/v1/types.go": apiFile(
      `// +genclient
       // +genclient:method=Harvest,verb=create,subresource=harvest,input=Request,result=k8s.io/apimachinery/pkg/apis/meta/v1.Status
       ${kind("Tree", 'Spec Node ´json:"spec"´')}
       ${kind("Request", 'Ripe bool ´json:"ripe"´')}
       // Node is a */ branch.
       type Node struct {
         Children Forest ´json:"children,omitempty"´
         Index Record ´json:"index,omitempty"´
         Size Box[int64] ´json:"size,omitempty"´
         Parent *Tree ´json:"parent,omitempty"´
         Env []corev1.EnvVar ´json:"env,omitempty"´
       }
       type Forest []Node
       type Record map[string]Record
       type Box[T any] struct { Value T ´json:"value"´ }`,
      'corev1 "k8s.io/api/core/v1"',
    ),
    "use.ts": `import type { Clientset } from "./gen/index.js";
      import type { Node } from "./gen/test.example.com/v1/index.js";
      export const node: Node = { children: [{ size: { value: 1 }, index: { a: { b: {} } }, env: [{ name: "A" }] }] };
      // @ts-expect-error
      export const wrong: Node = { children: [{ size: { value: "1" } }] };
      export const harvest = (c: Clientset) => c.testV1().trees("a").harvest("oak", { ripe: true });`,
  });
  const { messages } = await generateInScratch({ inputs: ["api/v1"], cwd: folder }, folder);
  expect(messages).toEqual([]);
  expect(await compile(folder)).toEqual([]);
});

test("a slice of a named byte is base64, unless the byte writes itself", async () => {
  const others = "type B byte\ntype L uint8\nfunc (L) MarshalText() ([]byte, error)";
  const { type } = await readSpec("Named []B\nArray [2]B\nLevels []L", others);
  expect(type("Spec")?.properties).toMatchObject({
    Named: { type: "string", format: "byte" },
    Array: { type: "array" },
    Levels: { type: "array" },
  });
});

test.each(["int64", "time.Duration", "bool", "[]string", "map[string]string"])(
  "a CRD does not guess how MarshalJSON writes your own %s",
  async (structure) => {
    const files = {
      "api/v1/types.go": apiFile(kind("Thing", "Wait units.Span"), '"example.com/m/units"'),
      "units/span.go": `package units\nimport "time"\ntype Span ${structure}\n${MARSHALS}`,
    };
    expect((await readFiles(files, { purpose: "crds" })).messages).toEqual([
      expect.stringContaining("units/span.go:3: error: type Span: it has its own MarshalJSON"),
    ]);
    const allowed = await readFiles(files, { purpose: "crds", allowUnresolved: true });
    expect([allowed.failed, allowed.type("Span")]).toEqual([false, ANY]);
  },
);

test("in a CRD, another module's number with MarshalJSON takes any value", async () => {
  const { type, messages } = await readFiles(
    {
      "go.mod": "module example.com/m\nrequire example.com/units v1.0.0\n",
      "api/v1/types.go": apiFile(kind("Thing", "Wait units.Span"), '"example.com/units"'),
      "cache/example.com/units@v1.0.0/span.go": `package units\ntype Span int64\n${MARSHALS}`,
    },
    { purpose: "crds" },
  );
  expect(type("Span")).toEqual(ANY);
  expect(messages).toEqual([expect.stringContaining("warning: Span has its own MarshalJSON")]);
});

test("a bound on a number that is written as a string is an error", async () => {
  const { messages } = await readSpec('// +kubebuilder:validation:Minimum=1\nF int64 ´json:"f,string"´');
  expect(messages).toEqual([expect.stringContaining("error: +kubebuilder:validation:Minimum has no effect")]);
});
