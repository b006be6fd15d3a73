import { expect, test } from "vitest";
import { generate } from "../../src/generator/index.js";
import { compile } from "../support/compile.js";
import { sampleCrds, scratch } from "../support/generate.js";
import { crd, errorsOf, execute, project } from "./project.js";

test("types-only output compiles where kgen does not resolve", async () => {
  const cwd = scratch({
    "package.json": '{ "type": "module" }',
    "odd.yaml": crd("Object").replace("size:", "constructor:"),
    "main.ts": `import type { Kinds, ObjectMeta } from "./gen/index.js";
      import { Manor, type ManorList } from "./gen/farm.example.com/v1/index.js";
      export const plural: "manors" = Manor.plural;
      export const sizeOf = ({ items }: ManorList): number => items[0]!.spec.size;
      export const metaOf = (pod: Kinds["v1"]["Pod"]): ObjectMeta => pod.metadata;
      // @ts-expect-error: misspelt
      export const spec: Manor["spec"] = { image: "nginx", szie: 1 };`,
  });
  const inputs = [sampleCrds, "odd.yaml"];
  const builtin = ["core/v1", "apps/v1"];
  const result = await generate({ cwd, inputs, builtin, output: "gen", typesOnly: true, format: false });
  expect(result.diagnostics).toEqual([]);
  expect(await compile(cwd)).toEqual([]);
});

test("it replaces a clientset, and imports only its own files", async () => {
  const app = project();
  await app.clientset({});
  await app.clientset({ typesOnly: true });
  const files = app.snapshot("gen");
  expect(Object.keys(files).filter((path) => /client|schemas/.test(path))).toEqual([]);
  expect(Object.values(files).join("")).not.toMatch(/from "[^.]/);
});

test("as a package it has no dependencies, and loads from both kinds of module", async () => {
  const app = project();
  await app.clientset({ typesOnly: true, package: "demo" });
  const { dependencies = {}, peerDependencies, exports } = JSON.parse(app.read("gen/package.json"));
  expect([dependencies, peerDependencies]).toEqual([{}, undefined]);
  expect(Object.keys(exports)).toEqual([".", "./demo.example.com/v1", "./package.json"]);

  const cwd = scratch({
    "main.cjs": `const name = "demo/farm.example.com/v1";
      import(name).then(({ Barn }) => console.log(Barn.plural, require(name).Manor.plural));`,
  });
  await generate({ cwd, inputs: [sampleCrds], output: ".", typesOnly: true, package: "demo", format: false });
  expect(await execute(["build.js"], { cwd })).toMatchObject({ code: 0, stderr: "" });
  expect(await execute(["main.cjs"], { cwd })).toMatchObject({ stdout: "barns manors\n" });
});

test("it cannot also carry the runtime", async () => {
  expect(await errorsOf(project().clientset({ typesOnly: true, standalone: true }))).toEqual([
    expect.stringContaining("types-only output has no runtime"),
  ]);
});
