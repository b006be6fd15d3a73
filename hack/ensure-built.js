// Lets `npm start` and `npm test` work alone on a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

// .ci/run builds once, for all its steps.
if (process.env.KGEN_IS_BUILT === "true") process.exit();

const installed = existsSync(new URL("../node_modules/typescript/package.json", import.meta.url));
// `npm ci` builds too, through the prepare script.
const command = installed ? "npm run --silent build" : "npm ci --include=dev";
const { status } = spawnSync(command, { cwd: new URL("..", import.meta.url), shell: true, stdio: "inherit" });
process.exitCode = status ?? 1;
