import { join } from "node:path";
import { expect, test } from "vitest";
import { root, sampleCrds } from "../support/generate.js";
import { errorsOf, execute, project } from "./project.js";

const prettier = join(root, "node_modules/prettier/bin/prettier.cjs");
const singleQuotes = '{ "singleQuote": true }\n';

test.each([
  ["no configuration", {}, undefined, false],
  ["a .prettierrc", { ".prettierrc": singleQuotes }, undefined, true],
  ["a key in package.json", { "package.json": `{ "prettier": ${singleQuotes} }` }, undefined, true],
  [
    "only a dependency on it",
    { "package.json": '{ "devDependencies": { "prettier": "3" } }' },
    undefined,
    false,
  ],
  ["a script", { "src/prettier.config.mjs": `export default ${singleQuotes}` }, undefined, true],
  ["--no-format", { ".prettierrc": singleQuotes }, false, false],
  ["a .prettierignore", { ".prettierrc": singleQuotes, ".prettierignore": "src/gen/\n" }, undefined, false],
  ["a .gitignore", { ".prettierrc": singleQuotes, "src/.gitignore": "/gen\n" }, undefined, false],
  [
    "an ignore file for others",
    { ".prettierrc": singleQuotes, ".prettierignore": "/gen\n" },
    undefined,
    true,
  ],
  ["--format over an ignore file", { ".prettierrc": singleQuotes, ".prettierignore": "gen\n" }, true, true],
])("with %s", async (_, files, format, formatted) => {
  const app = project(files);
  await app.clientset({ output: "src/gen", format });
  expect(app.read("src/gen/index.ts").includes("'kgen/runtime'")).toBe(formatted);
});

test("a configuration above the repository plays no part", async () => {
  const app = project({ ".prettierrc": singleQuotes, "inner/.git/HEAD": "" });
  await app.clientset({ output: "inner/gen" });
  expect(app.read("inner/gen/index.ts")).toContain('"kgen/runtime"');
});

test("the project's prettier --check passes on a whole package, and kgen still knows its files", async () => {
  const app = project({
    ".prettierrc":
      '{ "semi": false, "endOfLine": "crlf", "overrides": [{ "files": "*.md", "options": { "proseWrap": "always" } }] }',
    ".editorconfig": "[*]\nindent_style = tab\nmax_line_length = 60\n",
    // Only to save time.
    ".prettierignore": "gen/src/runtime/*/\n",
    LICENSE: "Copyright A\n\nMIT\n",
  });
  const options = { inputs: [sampleCrds], headerFile: "LICENSE" };
  await app.clientset({ ...options, package: "sdk" });
  expect(await execute([prettier, "--list-different", "gen"], app)).toEqual({
    code: 0,
    stdout: "",
    stderr: "",
  });

  await app.clientset({ ...options, format: false });
  const plain = project({ LICENSE: app.read("LICENSE") });
  await plain.clientset(options);
  expect(app.snapshot("gen")).toEqual(plain.snapshot("gen"));
});

test("the project's own prettier is preferred, and run until it changes nothing more", async () => {
  const own = `module.exports = {
    clearConfigCache() {},
    resolveConfigFile: () => require("node:path").join(__dirname, "../../.prettierrc"),
    resolveConfig: () => ({}),
    format: (text) => (text.endsWith("//2") ? text : text + (text.endsWith("//1") ? "//2" : "//1")),
  };`;
  const app = project({ ".prettierrc": "{}", "node_modules/prettier/index.js": own });
  await app.clientset();
  expect(app.read("gen/index.ts")).toMatch(/\/\/1\/\/2$/);
  expect((await app.clientset()).upToDate).toBe(true);
});

test("a broken configuration is an error", async () => {
  const app = project({ ".prettierrc": '{ "plugins": ["absent"] }' });
  expect(await errorsOf(app.clientset())).toEqual([
    expect.stringMatching(/^gen: error: prettier failed: .*absent[^]*--no-format/),
  ]);
});

test("a run without a prettier configuration loads nothing heavy", async () => {
  const app = project();
  // Node names each package that it loads, by require or by import.
  const packagesOf = async (args: string) => {
    const { stderr } = await app.kgen(args, { env: { NODE_DEBUG: "module,esm" } });
    return [...new Set(stderr.match(/(?<=node_modules\/)[\w-]+(?=\/)/g))];
  };
  expect((await packagesOf("clientset crds -o gen")).filter((name) => name !== "js-yaml")).toEqual([]);
  expect(await packagesOf("clientset crds -o gen --format")).toContain("prettier");
});
