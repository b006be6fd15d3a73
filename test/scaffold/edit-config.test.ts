import { expect, test } from "vitest";
import { Diagnostics, formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import { editedConfig } from "../../src/generator/scaffold/edit-config.js";
import { project } from "../build/project.js";

async function edit(name: string, content: string | Buffer) {
  const app = project({ [name]: content });
  const diagnostics = new Diagnostics();
  const place = { path: app.path(name), cwd: app.cwd, output: "gen" };
  const bytes = await editedConfig(place, [{ key: "inputs", item: "new" }], diagnostics);
  return bytes ?? diagnostics.all.map(formatDiagnostic).join("\n");
}

const script = (target: string, before = "") => `${before}export default { clientset: [${target}] };`;

// What must be inserted is between « and ».
test.each([
  ["ts", script('{ inputs: ["a"«, "new"»] /* mine */, output: "gen" }')],
  ["ts", script('{ inputs: [«"new"»], output: "gen" }')],
  ["ts", script('{ output: "gen", inputs: [\n  "a", // why a«\n  "new",»\n] }')],
  ["ts", script('{ output: "gen", inputs: [\n  "a"«,» // why a«\n  "new"»\n] }')],
  ["ts", script('{\n  output: "gen",«\n  inputs: ["new"],»\n}')],
  ["ts", script('{ inputs: ["a"], output: "other" }, { inputs: ["a"«, "new"»], output: "gen" }')],
  ["mjs", script('{ inputs«: [...inputs, "new"]», output: "gen" }', "const inputs = [];\n")],
  [
    "ts",
    script(
      '{ inputs: «[...»Date ? ["a"] : []«, "new"]», output: "gen", plugins: [{ name: "p", generate() {} }] }',
    ),
  ],
  [
    "cjs",
    'const a = ["a"];\nmodule.exports = { crd: [{ inputs: a, output: "gen" }], clientset: [{ inputs: «[...»a«, "new"]», output: "gen" }] };',
  ],
  ["json", '{ "clientset": [{ "inputs": ["a"«, "new"»], "output": "gen" }] }'],
  ["json", '{ "clientset": [{\n\t"output": "gen"«,\n\t"inputs": ["new"]»\n}] }'],
  ["yaml", '# inputs: [a]\nclientset:\n  - inputs: [a«, "new"»] # [mine]\n    output: gen\n'],
  ["yaml", 'clientset:\n  - inputs: [«"new"»]\n    output: gen\n'],
  [
    "yaml",
    'clientset:\n  - inputs: [\n      { helm: { chart: c, valuesFiles: [v] } }«, "new"», # why\n    ]\n    output: gen\n',
  ],
  [
    "yaml",
    'clientset:\n- inputs: # mine\n  # first\n  - a # why\n\n  - helm:\n      chart: c«\n  - "new"»\n  # where\n  output: gen\n',
  ],
  [
    "yaml",
    'clientset:\n  - output: gen\n    inputs:\n      - a«\n      - "new"»\n  - output: other\n    inputs:\n      - a\n',
  ],
  ["yml", 'clientset:\n  - «inputs: ["new"]\n    »output: gen\n'],
  ["yaml", 'clientset: [{ «inputs: ["new"], »output: gen }]\n'],
])("a config in %s gains an input and nothing else: %j", async (extension, marked) => {
  const [before, after] = [marked.replaceAll(/«.*?»/gs, ""), marked.replaceAll(/[«»]/g, "")];
  const name = `kgen.config.${extension}`;
  expect(String(await edit(name, before))).toBe(after);
  const windows = (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");
  expect(await edit(name, windows(before))).toEqual(windows(after));
});

test.each([
  ["ts", script('{ ...shared, output: "gen" }', "const shared = { inputs: [] };\n")],
  ["ts", script('...["gen", "other"].map((output) => ({ inputs: ["a"], output }))')],
  ["yaml", "crd:\n  - { inputs: &api [a], output: crds }\nclientset:\n  - { inputs: *api, output: gen }\n"],
])("a config in %s whose inputs are shared is left to its author: %j", async (extension, text) => {
  expect(await edit(`kgen.config.${extension}`, text)).toContain('fix: add "new" to its inputs yourself');
});
