import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect, parseArgs } from "node:util";
import { startTestCluster } from "../../src/testing/index.js";
import { Folder } from "./folder.js";
import { checkInstall, checkOwnPackage, packKgen } from "./install.js";
import { findNode } from "./nodes.js";
import { checkSdks, SDK_CRDS } from "./sdks.js";
import { type Bench, sampleCrds } from "./bench.js";
import { checkWorkspace } from "./workspace.js";

/** The longest first, so that the two lanes end together. */
const CHECKS: Record<string, (bench: Bench) => Promise<void>> = {
  "SDKs from ESM, require() and Jest": checkSdks,
  "install from git on Node 20": (bench) => checkInstall(bench, "git", 20),
  "install from git on Node 24": (bench) => checkInstall(bench, "git", 24),
  "publint and attw on kgen": checkOwnPackage,
  "install from a tarball on Node 20": (bench) => checkInstall(bench, "tarball", 20),
  "install from a tarball on Node 24": (bench) => checkInstall(bench, "tarball", 24),
  "npm workspace": checkWorkspace,
};

/** Other checks still install from git, and still run on Node 24. */
const LEFT_OUT_OF_QUICK = "install from git on Node 24";

async function runChecks(bench: Bench, queue: string[]): Promise<void> {
  for (let name = queue.shift(); name !== undefined; name = queue.shift()) {
    const started = Date.now();
    try {
      await CHECKS[name]!(bench);
      console.log(`ok      ${name} (${Math.round((Date.now() - started) / 1000)} s)`);
    } catch (error) {
      process.exitCode = 1;
      console.error(`FAILED  ${name}\n${inspect(error)}`);
    }
  }
}

const { positionals: words, values } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: "boolean" } },
});
const queue = Object.keys(CHECKS)
  .filter((name) => words.length === 0 || words.some((word) => name.includes(word)))
  .filter((name) => !(values.quick && name === LEFT_OUT_OF_QUICK));
if (queue.length === 0) throw new Error(`no check matches; they are: ${Object.keys(CHECKS).join("; ")}`);

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kgen-packaging-")));
const cluster = await startTestCluster({ crds: [...new Set([sampleCrds, SDK_CRDS])] });
try {
  const nodes = { 20: await findNode(20), 24: await findNode(24) };
  const bench: Bench = {
    tarball: await packKgen(scratch),
    folder: (name, major = 20) =>
      new Folder(join(scratch, name), { node: nodes[major], kubeconfig: cluster.kubeconfig }),
  };
  await Promise.all([runChecks(bench, queue), runChecks(bench, queue)]);
} finally {
  await cluster.stop();
  if (process.exitCode === 1) console.error(`The projects are kept in ${scratch}`);
  else rmSync(scratch, { recursive: true, force: true });
}
