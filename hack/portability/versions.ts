import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../packaging/folder.js";

const VERSIONS = ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"];

const QUICK_SUITES = [
  "test/client/verbs.test.ts",
  "test/cache/features.test.ts",
  "test/dynamic/cluster.test.ts",
  "test/streams/cluster.test.ts",
];
/** The fake and the validators copy 1.34, so their comparisons with a server are not here. */
const SUITES = [
  ...QUICK_SUITES,
  "test/rest/cluster.test.ts",
  "test/cache/faults.test.ts",
  "test/cache/wait.test.ts",
  "test/kinds/server.test.ts",
  "test/controller/operator.test.ts",
];

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: "boolean" } },
});
const unknown = positionals.find((version) => !VERSIONS.includes(version));
if (unknown !== undefined) throw new Error(`"${unknown}" is not one of ${VERSIONS.join(", ")}`);
const suites = values.quick ? QUICK_SUITES : SUITES;
// vitest takes them as filters, and would pass over one that has moved.
const missing = suites.find((suite) => !existsSync(join(root, suite)));
if (missing !== undefined) throw new Error(`there is no ${missing}`);

const results = (positionals.length > 0 ? positionals : VERSIONS).map((version) => {
  console.log(`\n== Kubernetes ${version}`);
  const { status } = spawnSync(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...suites], {
    cwd: root,
    stdio: "inherit",
    // Under CI, a server that cannot be had is a failure and not a skip.
    env: { ...process.env, CI: "true", KGEN_KUBERNETES_VERSION: version },
  });
  if (status !== 0) process.exitCode = 1;
  return `${status === 0 ? "ok    " : "FAILED"}  Kubernetes ${version}`;
});
console.log(results.join("\n"));
