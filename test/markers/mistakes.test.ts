import { describe, expect, test } from "vitest";
import { read, readSpec } from "../go/support.js";
import { emit, scratch } from "../support/generate.js";

async function messagesFor(body: string) {
  const cwd = scratch({
    "v1/doc.ts": "// +groupName=zoo.example.com\n\n// +genclient\nexport interface First { spec: string }",
    "v1/types.ts": body,
  });
  return (await emit({ cwd, inputs: ["v1"] })).messages;
}

const pen = (fields: string) => `// +genclient\nexport interface Pen {\n${fields}\n}`;

describe("a TypeScript package reports", () => {
  test.each([
    ["a marker after a field", pen("a: string; // +optional\nb: string;"), /:3: error: \+optional has no/],
    ["one after the last field", pen("a: string;\n// +optional"), /:4: error: \+optional has no effect/],
    [
      "one after a description",
      pen("/** A size. +kubebuilder:default=1 */\na: number;"),
      /:3: .*:default has no/,
    ],
    ["one in a namespace", `namespace N {\n${pen("")}\n}`, /:2: error: \+genclient has no effect/],
    ["one on a union's member", pen('a:\n// +optional\n| "x" | "y"'), /:4: error: \+optional has no/],
    ["a kind with no marker", "interface Pen { metadata: {}; spec: {} }", /:1: error: Pen looks like a kind/],
    [
      "another kind's name",
      pen('kind: "Cage";'),
      /:2: error: type Pen declares kind as "Cage", but it is "Pen"/,
    ],
    ["another apiVersion", pen('apiVersion: "zoo.example.com/v2";'), /error: .* it is "zoo.example.com\/v1"/],
    [
      "a scalar's type on an array, after three slashes",
      pen("/// +kubebuilder:validation:Type=integer\na: number[];"),
      /:3: error: .* is an array\n.*items:Type=integer/,
    ],
    [
      "a type from the wrong module",
      `import type { Condition } from "kgen/runtime";\n${pen("a: Condition")}`,
      /fix: import Condition from "kgen\/api\/meta\/v1"/,
    ],
  ])("%s", async (_, body, message) => {
    expect(await messagesFor(body)).toEqual([expect.stringMatching(message)]);
  });

  test("nothing that is read, commented out or for another tool", async () => {
    const fields = [
      "// +optional\n\n/** One +1, or a +b. */\na: { /** +optional */ b: string };",
      "// // +optional\nc: Template; // +kubebuilder:scaffold:fields",
    ];
    const template = "interface Template { metadata: {}; spec: {} }";
    expect(await messagesFor(`${pen(fields.join("\n"))}\n${template}`)).toEqual([]);
  });
});

describe("a Go package reports", () => {
  test("a marker after a field", async () => {
    const { messages } = await readSpec('A string ´json:"a"´ // +optional\nB int ´json:"b"´ // +1 or more');
    expect(messages).toEqual([expect.stringMatching(/types.go:6: error: \+optional has no effect where/)]);
  });

  test.each([
    ["+ optional", "string", /error: optional is not read as a marker/],
    ["kubebuilder:validation:Minimum=1", "int", /warning: .*\n.*write \+kubebuilder:validation:Minimum,/],
    ["+kubebuilder:default=1.5", "int", /error: .*default: 1.5 is not of type integer/],
    ["+kubebuilder:default=C", "Letter", /error: .*default: "C" is not one of its type's values/],
    ["+kubebuilder:default=c\n// +kubebuilder:validation:Enum=a;b", "string", /error: .*=c contradicts/],
  ])("%s on %s", async (comment, type, message) => {
    const letter = "// +kubebuilder:validation:Enum=A;B\ntype Letter string";
    const { messages } = await readSpec(`// ${comment}\nA ${type} ´json:"a"´`, letter);
    expect(messages).toEqual([expect.stringMatching(message)]);
  });

  test("nothing above a declaration that is commented out, or on a list that repeats its kind's tags", async () => {
    const disabled =
      "// +kubebuilder:validation:Enum=a\n//type Old string\n\n// Prose.\n\n// More.\nconst A = 1";
    expect((await read(`${disabled}\n// +genclient:nonNamespaced\ntype AList struct{}`)).messages).toEqual(
      [],
    );
  });

  test("a type that is declared twice", async () => {
    const { messages } = await read("type A int\ntype A string\ntype _ int\ntype _ int");
    expect(messages).toEqual([expect.stringMatching(/:6: error: A is also declared at .*types.go:5/)]);
  });

  test("a kind's marker on a type that is none", async () => {
    const { messages } = await read("// +kubebuilder:resource:scope=Cluster\ntype Spec struct{}");
    expect(messages).toEqual([expect.stringMatching(/:5: error: .*no effect, because Spec is not a kind/)]);
  });
});
