import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crdFor, object, text, withSpec } from "../support/crds.js";
import { emit, scratch } from "../support/generate.js";

const valid = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.test.example.com
spec:
  group: test.example.com
  scope: Namespaced
  names:
    kind: Thing
    plural: things
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            size:
              type: integer
`;
const read = (files: Record<string, string | Uint8Array>, inputs = ["."]) =>
  emit({ cwd: scratch(files), inputs });
const changed = (from: string, to: string) => valid.replace(from, to);
const doubling = (levels: number, level: (index: number) => string) =>
  Array.from({ length: levels }, (_, index) => level(index + 1));

test.each<[string, string | Buffer, RegExp]>([
  ["broken YAML", changed("kind: Thing", 'kind: "Thing" x'), /^crd.yaml:9: error: invalid YAML/],
  ["broken JSON", '{\n  "kind": "a"\n  "spec": {}\n}', /^crd.yaml:3: error: invalid JSON/],
  ["a tab", changed("    plural", "\tplural"), /^crd.yaml:10: error: .*tab/],
  [
    "a non-breaking space",
    changed("    plural", "\u00a0\u00a0\u00a0\u00a0plural"),
    /^crd.yaml:10: error: .*non-breaking/,
  ],
  [
    "a non-breaking space after a key",
    changed("apiVersion: ", "apiVersion:\u00a0"),
    /^crd.yaml:1: error: .*non-breaking/,
  ],
  [
    "a non-breaking space in a last line",
    changed("type: integer", "type:\u00a0integer"),
    /^crd.yaml:19: error: [^]*non-breaking/,
  ],
  ["a Markdown fence", `\`\`\`yaml\n${valid}\`\`\`\n`, /^crd.yaml:1: error: .*Markdown/],
  ["a comment in JSON", '{\n  // note\n  "kind": "a"\n}', /^crd.yaml:2: error: .*comment/],
  ["a merge conflict", changed("  scope", "<<<<<<< HEAD\n  scope"), /^crd.yaml:7: error: .*merge conflict/],
  [
    "a Helm condition",
    `{{- if .Values.crds }}\n${valid}{{- end }}\n`,
    /^crd.yaml:1: error: .*Helm[^]*helm template/,
  ],
  [
    "a Helm value that parses",
    changed("things.test.example.com", "{{ .Values.name }}"),
    /^crd.yaml:4: error: .*Helm/,
  ],
  [
    "a quoted Helm value",
    changed("group: test.example.com", 'group: "{{ .Values.group }}"'),
    /^crd.yaml:6: error: .*Helm/,
  ],
  [
    "a repeated key",
    changed("type: integer", "type: string\n              type: integer"),
    /^crd.yaml:21: error: "type" appears twice with different values/,
  ],
  ["a missing ---", valid + valid, /^crd.yaml:21: error: .*second "apiVersion"[^]*---/],
  [
    "a capital in a key",
    changed("  properties:", "  Properties:"),
    /^crd.yaml:18: error: .*"Properties"[^]*write "properties"/,
  ],
  ["a capital in kind", changed("kind: Custom", "Kind: Custom"), /^crd.yaml:2: error: .*"Kind"/],
  [
    "a lower-case scope",
    changed("Namespaced", "namespaced"),
    /^crd.yaml:7: error: spec.scope must be[^]*write "Namespaced"/,
  ],
  ["curly quotes", changed("integer", "\u201cinteger\u201d"), /^crd.yaml:20: error: [^]*curly quotes/],
  ["an unknown type", changed("integer", "int"), /^crd.yaml:20: error: .*size.type must be one of/],
  ["a quoted boolean", changed("served: true", 'served: "true"'), /^crd.yaml:13: error: [^]*without quotes/],
  [
    "a missing plural",
    changed("    plural: things\n", ""),
    /^crd.yaml:8: error: spec.names.plural is missing/,
  ],
  ["an unknown apiVersion", changed("k8s.io/v1", "k8s.io/v2"), /^crd.yaml:1: error: apiVersion must be/],
  [
    "a group that is a path",
    changed("group: test", "group: ../../test"),
    /^crd.yaml:6: error: .*does not allow/,
  ],
  ["a version that is a path", changed("name: v1", "name: ../v1"), /^crd.yaml:12: error: .*does not allow/],
  [
    "nothing served",
    changed("served: true", "served: false"),
    /^crd.yaml:12: error: no version .* is served/,
  ],
  ["a dangling $ref", changed("type: integer", '$ref: "#/nope"'), /^crd.yaml:20: error: .*points at nothing/],
  [
    "a remote $ref",
    changed("type: integer", "$ref: http://127.0.0.1:1/a"),
    /^crd.yaml:20: error: .*not local/,
  ],
  [
    "a $ref to itself",
    changed("type: integer", '$ref: "#/properties/size"'),
    /^crd.yaml:20: error: .*only to itself/,
  ],
  ["no CRD", "kind: Deployment\n", /^error: no CustomResourceDefinition found .*1 Deployment/],
  ["deep YAML", `a: ${"[".repeat(100_000)}`, /^crd.yaml:1: error: .*256 levels/],
  ["deep JSON", "[".repeat(100_000) + "]".repeat(100_000), /^crd.yaml:1: error: .*256 levels/],
  ["an alias of itself", "a: &a { b: *a }", /^crd.yaml:1: error: .*contain themselves/],
  [
    "an alias bomb",
    ["a0: &a0 [x]", ...doubling(60, (n) => `a${n}: &a${n} [*a${n - 1}, *a${n - 1}]`)].join("\n"),
    /aliases expand to more than/,
  ],
  [
    "a $ref bomb",
    JSON.stringify(
      crdFor({
        ...object({ spec: { $ref: "#/$defs/40" } }),
        $defs: {
          0: text,
          ...Object.fromEntries(
            doubling(40, String).map((n) => [
              n,
              object({ a: { $ref: `#/$defs/${+n - 1}` }, b: { $ref: `#/$defs/${+n - 1}` } }),
            ]),
          ),
        },
      }),
    ),
    /\$refs of Thing expand to more than/,
  ],
])("reports %s", async (_, content, message) => {
  const { messages, failed } = await read({ "crd.yaml": content });
  expect(messages).toEqual([expect.stringMatching(message)]);
  expect(messages[0]).toContain("\n  fix: ");
  expect(failed).toBe(true);
});

test.each([
  [
    "an unknown keyword",
    changed("type: integer", "type: integer\n              minimun: 1"),
    /^crd.yaml:21: warning: .*minimun/,
  ],
])("warns about %s", async (_, content, message) => {
  const { messages, files } = await read({ "crd.yaml": content });
  expect(messages).toEqual([expect.stringMatching(message)]);
  expect(files["test.example.com/v1/things.ts"]).toContain("size?: number");
});

test("reports every fault of every document and input in one run", async () => {
  const files = {
    "a.yaml": `a: [\n---\n${changed("integer", "int").replace("Namespaced", "Global")}`,
    "b.json": "{]",
  };
  const { messages } = await read(files, ["a.yaml", "b.json", "missing.yaml", "*.yml"]);
  const places = messages.map((message) => message.split(": ")[0]);
  expect(places.sort()).toEqual(["*.yml", "a.yaml:2", "a.yaml:22", "a.yaml:9", "b.json:1", "missing.yaml"]);
});

test("finds the line inside a list", async () => {
  const item = changed("integer", "int").trimEnd().replaceAll("\n", "\n  ");
  const { messages } = await read({ "list.yaml": `kind: List\nitems:\n- kind: Service\n- ${item}\n` });
  expect(messages).toEqual([expect.stringMatching(/^list.yaml:23: /)]);
});

test.each([
  [
    changed("integer", "string"),
    /b.yaml:12: error: Thing.test.example.com has two different .* a.yaml:12; they differ in v1.schema.properties.size.type/,
  ],
  [changed("name: v1", "name: v2"), /they differ in their versions/],
  [changed("kind: Thing", "kind: Other"), /Other and Thing \(a.yaml:12\) have the same plural/],
])("refuses two definitions that disagree", async (other, message) => {
  expect((await read({ "a.yaml": valid, "b.yaml": other })).messages).toEqual([
    expect.stringMatching(message),
  ]);
});

test("refuses a file past the size limit", async () => {
  const cwd = scratch({ "huge.yaml": "" });
  truncateSync(join(cwd, "huge.yaml"), 129 * 2 ** 20);
  expect((await emit({ cwd, inputs: ["."] })).messages).toEqual([
    expect.stringContaining("limit of 128 MiB"),
  ]);
});

test("does not take braces in a description for a template", async () => {
  const crd = crdFor(withSpec({ a: { ...text, description: "Such as\n{{ .name }}", default: "{{x}}" } }));
  expect((await read({ "crd.json": JSON.stringify(crd) })).messages).toEqual([]);
});
