import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { generate } from "../../src/generator/index.js";
import { compile } from "../support/compile.js";
import { root, sampleCrds, scratch, writeFiles } from "../support/generate.js";
import { crd, errorsOf, execute, project } from "./project.js";

const RUNTIME_PACKAGES = ["@exodus/bytes", "js-yaml", "re2js"];

const WITH_A_RULE = crd("Widget").replace(
  "{ type: integer }",
  '{ type: integer, x-kubernetes-validations: [{ rule: "self > 0" }] }',
);

describe("--standalone", () => {
  test.concurrent.each([
    [".js", "7", "nodenext"],
    [".ts", "5.9", "nodenext"],
    ["none", "7", "bundler"],
  ] as const)(
    "with %s imports compiles on TypeScript %s (%s)",
    async (importExtension, typescript, resolution) => {
      // A package of its own, in which the name kgen does not resolve.
      const cwd = scratch({ "package.json": '{ "type": "module" }', "ruled.yaml": WITH_A_RULE });
      await generate({
        cwd,
        inputs: [sampleCrds, "ruled.yaml"],
        output: "gen",
        standalone: true,
        importExtension,
        format: false,
      });
      const compilerOptions = { allowImportingTsExtensions: importExtension === ".ts" };
      expect(await compile(cwd, { typescript, resolution, compilerOptions })).toEqual([]);
    },
  );

  test("its schemas suit kgen's own fake server, which has another copy of the runtime", async () => {
    const cwd = scratch({
      "main.ts": `import { FakeServer } from "kgen/testing";
        import { schemas } from "./gen/schemas.js";
        new FakeServer({ schemas });`,
    });
    await generate({ cwd, inputs: [sampleCrds], output: "gen", standalone: true, format: false });
    expect(await compile(cwd, { compilerOptions: { skipLibCheck: true } })).toEqual([]);
  });

  test("gives every relative import the chosen extension, and imports nothing from kgen", async () => {
    const app = project({ "crds/widget.yaml": WITH_A_RULE });
    await app.clientset({ standalone: true, importExtension: ".ts" });
    const code = Object.values(app.snapshot("gen"))
      .join("\n")
      .replaceAll(/^\s*(?:\/?\*|\/\/).*$/gm, "");
    const specifiers = [...code.matchAll(/(?:from |import ?\(?)"([^"]+)"/g)].map((match) => match[1]!);
    expect(code).not.toContain("kgen/package.json");
    expect(specifiers.length).toBeGreaterThan(100);
    expect(new Set(specifiers.filter((name) => !/^node:|^\..*\.ts$/.test(name)))).toEqual(
      new Set(["@exodus/bytes/encoding-lite.js", "@marcbachmann/cel-js", "js-yaml", "re2js", "ws"]),
    );
  });

  test("names the packages that the project has yet to list", async () => {
    const app = project({ "package.json": '{ "dependencies": { "re2js": "*" } }' });
    const { diagnostics } = await app.clientset({ standalone: true });
    expect(diagnostics.map(({ fix }) => fix)).toEqual([
      "npm install @exodus/bytes@1 js-yaml@4 && npm install -D @types/node@20",
    ]);

    app.write({
      "package.json":
        '{ "dependencies": { "re2js": "*", "js-yaml": "*", "@exodus/bytes": "*" }, "devDependencies": { "@types/node": "*" } }',
    });
    expect((await app.clientset({ standalone: true })).diagnostics).toEqual([]);
  });
});

describe("--package", () => {
  const manifestOf = (app: ReturnType<typeof project>) => JSON.parse(app.read("gen/package.json"));

  test("exports each GroupVersion, its schemas and the runtime, and does not depend on kgen", async () => {
    const app = project();
    await app.clientset({ package: "@acme/demo" });
    const { exports, dependencies, devDependencies, sideEffects } = manifestOf(app);
    expect(Object.keys(exports)).toEqual([
      ".",
      "./demo.example.com/v1",
      "./demo.example.com/v1/schemas",
      "./schemas",
      "./runtime",
      "./validation",
      "./package.json",
    ]);
    for (const { import: esm } of Object.values<any>(exports).slice(0, -1)) {
      const source = app.path(esm.default.replace("./dist/esm", "gen/src"));
      expect([source, source.replace(/js$/, "ts")].filter(existsSync)).toHaveLength(1);
    }
    expect(Object.keys({ ...dependencies, ...devDependencies })).toEqual([
      ...RUNTIME_PACKAGES,
      "@types/node",
      "esbuild",
      "typescript",
    ]);
    expect(sideEffects).toBe(false);
    expect(app.read("gen/README.md")).toMatch(
      /\| `Widget` +\| `demo.example.com\/v1` +\| Namespaced \| `demoV1\(\).widgets\(\)` \|/,
    );
  });

  test("has at most 40 files for two kinds", async () => {
    const { targets } = await project().clientset({
      inputs: [join(sampleCrds, "farm.yaml")],
      package: "demo",
    });
    expect(targets[0]!.missing.length).toBeLessThanOrEqual(40);
  });

  test("depends on the CEL parser only with rules, and on ws only with pods", async () => {
    const app = project({ "ruled/widget.yaml": WITH_A_RULE });
    const extraPackages = async (options: object) => {
      await app.clientset({ package: "demo", ...options });
      return Object.keys(manifestOf(app).dependencies).filter((name) => !RUNTIME_PACKAGES.includes(name));
    };
    expect(await extraPackages({ inputs: ["ruled"] })).toEqual(["@marcbachmann/cel-js"]);
    expect(await extraPackages({ builtin: ["core/v1"] })).toEqual(["ws"]);
    expect(await extraPackages({})).toEqual([]);
    expect(manifestOf(app).peerDependenciesMeta).toEqual({ ws: { optional: true } });
    expect(existsSync(app.path("gen/src/runtime/validation/cel"))).toBe(false);
  });

  test("carries the controller and testing libraries on request, and drops them again", async () => {
    const app = project();
    await app.clientset({ package: "demo" });
    const plain = app.snapshot("gen");
    await app.clientset({ package: "demo", packageExports: ["controller"] });
    expect(manifestOf(app).exports).toHaveProperty(["./controller"]);
    expect(manifestOf(app).exports).not.toHaveProperty(["./testing"]);
    expect(manifestOf(app).dependencies).toHaveProperty("prom-client");
    await app.clientset({ package: "demo", packageExports: ["testing", "controller"] });
    expect(app.read("gen/README.md")).toContain("`demo/testing`");
    expect(manifestOf(app).peerDependencies).not.toHaveProperty("react");
    await app.clientset({ package: "demo", packageExports: ["react"] });
    expect(manifestOf(app)).toMatchObject({
      exports: { "./react": {} },
      peerDependencies: { react: "^18.0.0 || ^19.0.0" },
      peerDependenciesMeta: { react: { optional: true } },
    });
    await app.clientset({ package: "demo" });
    expect(app.snapshot("gen")).toEqual(plain);
    await app.clientset();
    await app.clientset({ output: "fresh" });
    expect(app.snapshot("gen")).toEqual(app.snapshot("fresh"));
  });

  test("builds with those libraries, and runs a controller on the fake from both kinds of module", async () => {
    const program = readFileSync(join(root, "test/packed/programs/whole-sdk.cjs"));
    const cwd = scratch({ "whole-sdk.cjs": program });
    const packageExports = ["testing", "controller"] as const;
    await generate({
      cwd,
      inputs: [sampleCrds],
      output: ".",
      package: "second",
      packageExports,
      format: false,
    });
    expect(await execute(["build.js"], { cwd })).toMatchObject({ code: 0, stderr: "" });
    for (const [load, ...flags] of [
      ["(name) => import(name)"],
      ["require", "--no-experimental-require-module"],
    ]) {
      writeFiles(cwd, { "main.cjs": `require("./whole-sdk.cjs")(${load}).then(console.log);` });
      expect(await execute([...flags, "main.cjs"], { cwd })).toMatchObject({
        stdout: "reconciled\n",
        stderr: "",
      });
    }
  });

  test("keeps the version that a release gave it, unless told another", async () => {
    const app = project();
    await app.clientset({ package: "demo" });
    app.write({ "gen/package.json": app.read("gen/package.json").replace('"0.1.0"', '"1.4.0"') });
    expect((await app.clientset({ package: "demo" })).upToDate).toBe(true);
    await app.clientset({ package: "demo", packageVersion: "2.0.0-rc.1" });
    expect(manifestOf(app).version).toBe("2.0.0-rc.1");
  });

  test("takes further fields without losing its own", async () => {
    const app = project();
    await app.clientset({
      package: "demo",
      packageJson: { license: "MIT", dependencies: { a: "1" }, "//": "mine" },
    });
    expect(manifestOf(app).license).toBe("MIT");
    expect(Object.keys(manifestOf(app).dependencies)).toEqual(["@exodus/bytes", "a", "js-yaml", "re2js"]);
    await app.clientset({ package: "demo" });
    expect(manifestOf(app).license).toBeUndefined();
  });

  test("does not take over a package that someone wrote", async () => {
    const app = project({ "gen/package.json": '{ "name": "mine" }', "gen/README.md": "# Mine\n" });
    expect(await errorsOf(app.clientset({ package: "demo" }))).toEqual([
      expect.stringMatching(/^gen\/README.md: error: refusing/),
      expect.stringMatching(/^gen\/package.json: error: refusing/),
    ]);
  });

  test("prunes a group that is gone from its sources, and leaves what npm and the compiler made", async () => {
    const app = project({ "crds/old.yaml": crd("Old", { group: "old.io" }) });
    await app.clientset({ package: "demo" });
    const built = {
      "gen/dist/esm/index.js": app.read("gen/src/index.ts"),
      "gen/dist/esm/index.d.ts": app.read("gen/src/index.ts"),
    };
    app.write(built);
    app.remove("crds/old.yaml");
    await app.clientset({ package: "demo" });
    expect(existsSync(app.path("gen/src/old.io"))).toBe(false);
    expect(app.snapshot()).toMatchObject(built);
  });
});
