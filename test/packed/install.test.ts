import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { describeWithCluster } from "../support/cluster.js";
import type { Folder } from "../support/folder.js";
import { root, sampleCrds } from "../support/paths.js";
import { COMPILER_OPTIONS, emptyProject, program, tarball } from "./projects.js";
import { node } from "./runtimes.js";

describeWithCluster("a newcomer's first client", { crds: sampleCrds }, (cluster) => {
  // Git installs what is committed, not the working tree.
  test.each([
    ["git", 20],
    ["git", 24],
    ["a tarball", 20],
    ["a tarball", 24],
  ])("from %s on Node %i", async (from, major) => {
    const app = emptyProject({ node: (await node(major))[0], kubeconfig: cluster.kubeconfig });
    expect(await app.run("node", "--version")).toMatch(`v${major}.`);
    app.write({
      "package.json": { private: true, type: "module" },
      "tsconfig.json": { compilerOptions: { ...COMPILER_OPTIONS, outDir: "out" }, files: ["main.ts"] },
      "main.ts": program("first-client.ts.txt"),
    });
    await app.run("npm", "install", from === "git" ? `git+${pathToFileURL(root).href}` : tarball);
    await app.run("npx", "--no", "kgen", "clientset", sampleCrds, "-o", "gen");
    await app.tool("tsc");
    expect(await app.run("node", "out/main.js")).toBe("ADDED, scaled to 3");
    if (from === "git") return;
    await checkOtherSources(app, cluster.kubeconfig);
    if (major === 24) await checkTypeStripping(app);
  });
});

/** Each needs a file that the tarball must bring along: the snapshot, the Go grammar, a compiler. */
async function checkOtherSources(app: Folder, kubeconfig: string): Promise<void> {
  const samples = join(root, "generated-samples");
  const clientset = [
    { builtin: ["apps/v1"], output: "other/builtin" },
    { inputs: [`${samples}/go/...`], output: "other/go" },
    { inputs: [`${samples}/typescript/api/...`], output: "other/typescript" },
  ];
  app.write({
    "kgen.config.ts": `import { defineConfig } from "kgen";\nexport default defineConfig(${JSON.stringify({ clientset })});`,
    "check.cjs":
      'require("kgen").generate({ check: true }).then((run) => console.log(run.upToDate, run.targets.length));',
  });
  await app.run("npx", "--no", "kgen", "clientset");
  expect(await app.run("node", "check.cjs")).toBe("true 3");

  const cluster = ["--from-cluster", "--kubeconfig", kubeconfig, "--context", "kgen-test"];
  const report = await app.run(
    "npx",
    "--no",
    "kgen",
    "clientset",
    ...cluster,
    "--include",
    "At",
    "-o",
    "other/cluster",
  );
  expect(report).toMatch(/1 kind in 1 API version/);
}

async function checkTypeStripping(app: Folder): Promise<void> {
  const generate = ["--no", "kgen", "clientset", sampleCrds, "-o", "gen", "--import-extension", ".ts"];
  const main = program("first-client.ts.txt").replace("./gen/index.js", "./gen/index.ts");
  app.write({ "main.ts": main });
  await app.run("npx", ...generate);
  expect(await app.run("node", "main.ts")).toBe("ADDED, scaled to 3");

  app.write({ "main.ts": main.replace("kgen/runtime", "./gen/runtime/index.ts") });
  await app.run("npx", ...generate, "--standalone");
  rmSync(join(app.path, "node_modules/kgen"), { recursive: true });
  expect(await app.run("node", "main.ts")).toBe("ADDED, scaled to 3");
}
