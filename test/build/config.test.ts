import { existsSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import fc from "fast-check";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { loadConfig } from "../../src/generator/config/load.js";
import { type ConfigSchema, configSchema } from "../../src/generator/config/schema.js";
import { validate } from "../../src/generator/config/validate.js";
import { Diagnostics } from "../../src/generator/common/diagnostics.js";
import { crd, errorsOf, project } from "./project.js";

const target = { inputs: ["crds"], output: "gen" };
const json = JSON.stringify({ clientset: [target] });

describe("a config file", () => {
  test.each([
    [
      "ts",
      `import { type Config, defineConfig } from "kgen";\nenum E { A }\nconst config: Config = ${json};\nexport default defineConfig(config);`,
    ],
    ["mts", `export default await Promise.resolve(${json} as object);`],
    ["js", `import { defineConfig } from "kgen";\nexport default defineConfig(${json});`],
    ["js", `module.exports = require("kgen").defineConfig(${json});`],
    ["cjs", `module.exports = ${json};`],
    ["mjs", `export default ${json};`],
    ["json", `\uFEFF${json}`],
    ["yaml", "clientset:\r\n  - inputs: [crds]\r\n    output: gen\r\n"],
    ["yml", Buffer.from(`\uFEFF${json}`, "utf16le")],
  ])("may end in .%s, and is found from a subfolder", async (extension, text) => {
    const app = project({ [`kgen.config.${extension}`]: text, "packages/a/.keep": "" });
    const { targets } = await app.run({ cwd: app.path("packages/a") });
    expect(targets.map(({ kinds }) => kinds)).toEqual([["demo.example.com/v1/Widget"]]);
    expect(existsSync(app.path("gen/index.ts"))).toBe(true);
  });

  test.each(["ts", "js", "mjs", "cjs"])(
    "of .%s is read afresh by each run, with what it imports",
    async (extension) => {
      const text = `import { output } from "./shared.js";\nexport default { clientset: [{ inputs: ["crds"], output }] };`;
      const app = project({
        [`kgen.config.${extension}`]: text,
        "shared.ts": 'export const output: string = "a";',
      });
      await app.run();
      app.write({ "shared.ts": 'export const output: string = "b";' });
      expect((await app.run()).targets[0]?.output).toBe("b");
    },
  );

  test.each([
    [
      "kgen.config.ts",
      "export default {\n  a: ,\n};",
      /^kgen\.config\.ts:2: error: cannot load the config: .*Unexpected token/,
    ],
    ["kgen.config.ts", "\nthrow new Error('no');", /^kgen\.config\.ts:2: error: cannot load the config: no$/],
    ["kgen.config.ts", "export const config = {};", /no default export/],
    ["kgen.config.js", "export default () => ({});", /the config must be an object, not a function/],
    ["kgen.config.js", 'import "absent";\nexport default {};', /Cannot find module 'absent'/],
    [
      "kgen.config.ts",
      'export default {\n  clientset: [{\n    inputs: [], ouptut: "a" }] };',
      /^kgen\.config\.ts:3: error: clientset\[0\]\.ouptut is an unknown key\n {2}fix: did you mean "output"\?$/,
    ],
    [
      "kgen.config.yaml",
      "clientset:\n  - output: a\n    inputs: crds\n",
      /^kgen\.config\.yaml:3: error: clientset\[0\]\.inputs must be a list/,
    ],
    ["kgen.config.yaml", "output: a\n", /move it into an entry of "crd" or "clientset"/],
    ["kgen.config.yaml", "importExtension: ts\n", /did you mean "\.ts"/],
    ["kgen.config.yaml", "clientset: [\n", /^kgen\.config\.yaml:\d+: error/],
    ["kgen.config.yaml", "# nothing\n", /the config is empty/],
    ["kgen.config.json", "{}", /the config has no targets/],
    ["kgen.config.json", '{"clientset": [{"output": "a"}]}', /nothing to generate it from/],
    [
      "kgen.config.json",
      JSON.stringify({ clientset: [target, { ...target, output: "./gen/" }] }),
      /two clientset targets write to/,
    ],
    ["kgen.config.json", JSON.stringify({ clientset: [{ ...target, context: "a" }] }), /add --from-cluster/],
    [
      "kgen.config.json",
      JSON.stringify({ headerFile: "absent", clientset: [target] }),
      /^absent: error: cannot read the header file/,
    ],
    ["other.json", "{}", /there is no kgen\.config\.ts/],
  ])("%s with %j is refused", async (name, text, message) => {
    const app = project({ [name]: text });
    expect(await errorsOf(app.run())).toEqual([expect.stringMatching(message)]);
    expect(existsSync(app.path("gen"))).toBe(false);
  });

  test("with every released key is read whole", async () => {
    const text = readFileSync(new URL("../sources/fixtures/released.config.yaml", import.meta.url), "utf8");
    const app = project({ "kgen.config.yaml": text });
    const diagnostics = new Diagnostics();
    const config = await loadConfig(app.path("kgen.config.yaml"), app.cwd, diagnostics);
    expect([diagnostics.all, config]).toEqual([[], load(text)]);
  });

  test("may not have a twin", async () => {
    const app = project({ "kgen.config.json": json, "kgen.config.yaml": json });
    expect(await errorsOf(app.run())).toEqual([expect.stringContaining("more than one config")]);
    expect((await app.run({ config: "kgen.config.json" })).targets).toHaveLength(1);
  });
});

describe("several targets", () => {
  const config = {
    headerFile: "LICENSE",
    importExtension: ".ts",
    clientset: [
      { name: "one", inputs: ["crds"], output: "one" },
      { name: "two", inputs: ["more"], output: "two", importExtension: "none" },
    ],
  };
  const files = { "kgen.config.json": JSON.stringify(config), LICENSE: "MIT\n", "more/a.yaml": crd("A") };

  test("share the config's settings, unless they have their own", async () => {
    const app = project(files);
    await app.run();
    expect(app.read("one/index.ts")).toMatch(/^\/\/ MIT\n[^]*v1\/index\.ts"/);
    expect(app.read("two/index.ts")).toMatch(/^\/\/ MIT\n[^]*v1\/index"/);
  });

  test("can be chosen by name", async () => {
    const app = project(files);
    expect((await app.run({ targets: ["two"] })).targets.map(({ output }) => output)).toEqual(["two"]);
    expect(await errorsOf(app.run({ targets: ["tow"] }))).toEqual([
      expect.stringContaining('did you mean "two"'),
    ]);
  });

  test("report all their errors, by paths from the working directory, and write nothing", async () => {
    const clientset = [...config.clientset, { inputs: ["absent"], output: "three" }];
    const app = project({
      ...files,
      "kgen.config.json": JSON.stringify({ clientset }),
      "more/bad.yaml": "a: b: c",
    });
    const before = app.snapshot();
    const errors = await errorsOf(app.run({ cwd: app.path("more") }));
    expect(errors).toEqual([expect.stringMatching(/^bad\.yaml:1/), expect.stringMatching(/^absent: error/)]);
    expect(app.snapshot()).toEqual(before);
  });
});

describe("overrides", () => {
  const overrides = {
    groups: { "demo.example.com": "shop" },
    types: {
      "demo.example.com/v1/Widget.spec": { name: "Recipe" },
      "demo.example.com/v1/Widget.spec.owner": { import: "Person", from: "./lib/people.js" },
    },
  };

  test("rename, and import from a path relative to the config", async () => {
    const app = project();
    await app.clientset({ output: "src/gen", overrides });
    expect(app.read("src/gen/index.ts")).toContain("shopV1()");
    const widgets = app.read("src/gen/demo.example.com/v1/widgets.ts");
    expect(widgets).toContain("interface Recipe");
    expect(widgets).toContain('"../../../../lib/people.js"');
  });

  test("of a package may import only what is published with it", async () => {
    const app = project();
    expect(await errorsOf(app.clientset({ package: "sdk", overrides }))).toEqual([
      expect.stringContaining("move that file into gen/src"),
    ]);
  });
});

test("generate() checks its options as a config's are checked", async () => {
  const app = project();
  expect(await errorsOf(app.run({ input: ["crds"], out: "gen" }))).toEqual([
    'error: options.input is an unknown key\n  fix: did you mean "inputs"?',
    'error: options.out is an unknown key\n  fix: did you mean "output"?',
  ]);
  expect(await errorsOf(app.run({ config: { clientset: target } }))).toEqual([
    "error: options.config.clientset must be a list, not an object\n  fix: put it in square brackets",
  ]);
});

test("the JSON Schema admits exactly what kgen does", () => {
  const junk = fc.constantFrom<unknown>(
    null,
    1,
    "",
    "Not valid",
    [],
    {},
    { name: "a", import: "b", from: "c" },
  );
  const near = (schema: ConfigSchema): fc.Arbitrary<unknown> =>
    fc.oneof({ arbitrary: fitting(schema), weight: 60 }, { arbitrary: junk, weight: 1 });
  const fitting = (schema: ConfigSchema): fc.Arbitrary<unknown> => {
    if (schema.oneOf) return fc.oneof(...schema.oneOf.map(near));
    if (schema.items) return fc.array(near(schema.items), { maxLength: 1 });
    if (schema.type === "integer") return fc.constantFrom(0, 7, 7, 7, -1, 0.5);
    if (schema.type === "boolean") return fc.boolean();
    if (schema.type === "string") return fc.constantFrom(...(schema.enum ?? ["a", "1.2.3"]));
    if (schema.additionalProperties) return fc.record({ key: near(schema.additionalProperties) });
    const entries = Object.entries(schema.properties ?? {}).map(([key, inner]) => [key, near(inner)]);
    return fc.record(Object.fromEntries(entries), { requiredKeys: [...(schema.required ?? [])] });
  };
  const admits = new Ajv({ keywords: ["patternErrorMessage"] }).compile(configSchema);
  const configs = fc.sample(near(configSchema), { seed: 5, numRuns: 3000 });
  const verdicts = configs.map((config) => admits(config));
  expect(
    configs.filter((config, index) => (validate(config, configSchema).length === 0) !== verdicts[index]),
  ).toEqual([]);
  expect(
    Math.min(verdicts.filter(Boolean).length, verdicts.filter((verdict) => !verdict).length),
  ).toBeGreaterThan(200);
});
