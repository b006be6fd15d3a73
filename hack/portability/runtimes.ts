import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { CertificateAuthority } from "../../src/testing/cluster/certificates.js";
import { installFromConda } from "../../src/testing/cluster/conda.js";
import type { TestCluster } from "../../src/testing/index.js";
import { startClusterWithNode } from "../../test/streams/kubelet.js";
import { sampleCrds } from "../packaging/bench.js";
import { Folder, root } from "../packaging/folder.js";

interface Runtime {
  version: string;
  /** Returns the program's path. */
  install(version: string, scratch: string): Promise<string>;
  flags: string[];
}

const RUNTIMES: Record<string, Runtime> = {
  bun: {
    version: "1.5.0",
    // From its makers' package, since conda-forge's is too old for connect().
    async install(version, scratch) {
      const folder = new Folder(join(scratch, "bun"));
      const name = `@oven/bun-${process.platform}-${process.arch === "arm64" ? "aarch64" : process.arch}`;
      folder.write({ "package.json": { private: true } });
      await folder.run("npm", "install", `${name}@${version}`);
      return join(folder.path, "node_modules", name, "bin/bun");
    },
    flags: ["run", "--no-install"],
  },
  deno: {
    version: "2.8.0",
    install: async (version) => join(await installFromConda(`deno-${version}`, [`deno=${version}`]), "deno"),
    flags: ["run", "--allow-all"],
  },
};
const STEPS = 4;
const TIMEOUT_MS = 180_000;

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(RUNTIMES);
const unknown = chosen.find((name) => !Object.hasOwn(RUNTIMES, name));
if (unknown !== undefined) throw new Error(`"${unknown}" is not one of ${Object.keys(RUNTIMES).join(", ")}`);

async function projectWithSdk(scratch: string): Promise<Folder> {
  const sdk = new Folder(join(scratch, "sdk"));
  const flags = ["--builtin", "core/v1", "--package", "farm-sdk", "-o", "."];
  await sdk.run("node", join(root, "dist/kgen.cjs"), "clientset", sampleCrds, ...flags);
  await sdk.run("npm", "install");
  const app = new Folder(join(scratch, "app"));
  const tour = readFileSync(new URL("sdk-tour.mjs", import.meta.url), "utf8");
  app.write({ "package.json": { private: true }, "tour.mjs": tour });
  await app.run("npm", "install", await sdk.pack());
  return app;
}

/** Returns what the tour has checked. */
async function tour(name: string, app: Folder, cluster: TestCluster): Promise<string[]> {
  const { version, flags } = RUNTIMES[name]!;
  const program = await RUNTIMES[name]!.install(version, scratch);
  await cluster.transport.request({
    method: "POST",
    path: "/api/v1/namespaces",
    body: { metadata: { name } },
  });
  const kubeconfig = cluster.kubeconfigFor({ name, groups: ["system:masters"] });
  const otherAuthority = btoa(new CertificateAuthority().cert);
  app.write({ stranger: readFileSync(kubeconfig, "utf8").replace(btoa(cluster.ca), otherAuthority) });
  const settings = {
    kubeconfig,
    strangerKubeconfig: join(app.path, "stranger"),
    namespace: name,
    restartedFile: join(app.path, `restarted-${name}`),
  };
  const child = spawn(program, [...flags, "tour.mjs", JSON.stringify(settings)], {
    cwd: app.path,
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" },
    timeout: TIMEOUT_MS,
  });
  const ended = once(child, "exit");
  const checked: string[] = [];
  for await (const line of createInterface(child.stdout)) {
    if (line.startsWith("ok ")) checked.push(line.slice(3));
    if (line !== "restart") continue;
    await cluster.restartApiServer();
    writeFileSync(settings.restartedFile, "");
  }
  assert.deepEqual(await ended, [0, null], `${name} did not end well, after: ${checked.join("; ")}`);
  assert.equal(checked.length, STEPS);
  return checked;
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kgen-runtimes-")));
const node = await startClusterWithNode();
const { cluster } = node;
try {
  await cluster.installCrds(sampleCrds);
  await node.addPod("web");
  const app = await projectWithSdk(scratch);
  for (const name of chosen) {
    try {
      console.log(
        `ok      ${name} ${RUNTIMES[name]!.version}: ${(await tour(name, app, cluster)).join("; ")}`,
      );
    } catch (error) {
      process.exitCode = 1;
      console.error(`FAILED  ${name}: ${(error as Error).message}`);
    }
  }
} finally {
  await node.stop();
  rmSync(scratch, { recursive: true, force: true });
}
