import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, sampleCrds } from "../support/paths.js";
import { COMPILER_OPTIONS, emptyProject, KGEN, tarball } from "./projects.js";

const CONFIG = `import { defineConfig } from "kgen";

export default defineConfig({
  clientset: ["farm", "at"].map((name) => ({
    name,
    inputs: [\`crds/\${name}.yaml\`],
    output: \`packages/\${name}/src/gen\`,
  })),
});
`;

test("the packages of a monorepo run kgen as the first step of their builds", async () => {
  const repo = emptyProject();
  repo.write({
    "package.json": {
      private: true,
      workspaces: ["packages/*"],
      scripts: { verify: "kgen clientset --check" },
    },
    "kgen.config.ts": CONFIG,
    ".prettierrc": '{ "singleQuote": true }\n',
  });
  for (const name of ["farm", "at"]) {
    const build = `kgen clientset --target ${name} && node ${JSON.stringify(join(root, "node_modules/typescript/bin/tsc"))}`;
    repo.write({
      [`crds/${name}.yaml`]: readFileSync(join(sampleCrds, `${name}.yaml`), "utf8"),
      [`packages/${name}/package.json`]: { name: `@acme/${name}`, type: "module", scripts: { build } },
      [`packages/${name}/tsconfig.json`]: {
        compilerOptions: { ...COMPILER_OPTIONS, rootDir: "src", outDir: "dist" },
      },
    });
  }
  await repo.run("npm", "install", "--save-dev", tarball);
  await repo.run("npm", "run", "build", "--workspaces");
  await repo.run("npm", "run", "verify");
  await repo.run("npx", "--no", "--", "prettier", "--check", "packages/*/src/**/*.ts");

  repo.write({ "crds/at.yaml": repo.read("crds/at.yaml").replace("phase: {", "stage: {") });
  const { code, stderr } = await repo.attempt("npm", "run", "verify");
  expect(code).toBe(1);
  expect(stderr).toMatch(/^stale +packages\/at\/src\/gen\/\S+\/ats\.ts$/m);
  expect(stderr).not.toMatch(/packages\/farm/);
  await repo.run("npm", "run", "build", "--workspace", "@acme/at");
  await repo.run("npm", "run", "verify");
});

test("SDKs build beside the runtime that they share, in one npm install", async () => {
  const repo = emptyProject();
  const main = `import { Clientset } from "@acme/farm";
    import { connect } from "@acme/kube";
    export const main = async (): Promise<number> =>
      (await new Clientset(await connect()).farmV1().manors("a").get("b")).spec.size;`;
  repo.write({
    "package.json": { private: true, workspaces: ["packages/*"] },
    "kgen.config.json": {
      clientset: [
        { inputs: [sampleCrds], output: "packages/farm", package: "@acme/farm", runtime: "@acme/kube" },
      ],
      runtime: [{ output: "packages/kube", package: "@acme/kube" }],
    },
    "main.mts": main,
    "main.cts": main,
    "tsconfig.json": {
      compilerOptions: { ...COMPILER_OPTIONS, verbatimModuleSyntax: false },
      files: ["main.mts", "main.cts"],
    },
  });
  await repo.run(KGEN, "generate");
  await repo.run("npm", "install");
  await repo.run(KGEN, "generate", "--check");
  await repo.tool("tsc");
  await repo.run("node", "main.mjs");
  await repo.run("node", "--no-experimental-require-module", "main.cjs");
  await repo.lintPackage(join(repo.path, await repo.run("npm", "pack", "--silent", "-w", "@acme/kube")));
});
