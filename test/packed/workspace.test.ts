import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, sampleCrds } from "../support/paths.js";
import { COMPILER_OPTIONS, emptyProject, tarball } from "./projects.js";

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
