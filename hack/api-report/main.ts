// Writes docs/api-report.txt. With --check it writes nothing, and fails if that file is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { reportOf } from "./report.js";

const HEADER = "# The public API.\n# Written by `npx tsx hack/api-report/main.ts`.\n";

const root = fileURLToPath(new URL("../..", import.meta.url));
const read = (path: string): string => readFileSync(join(root, path), "utf8");
const report = HEADER + (await reportOf(root));

if (!process.argv.includes("--check")) {
  writeFileSync(join(root, "docs/api-report.txt"), report);
} else if (read("docs/api-report.txt") !== report) {
  console.error("The API report is stale. Run `npx tsx hack/api-report/main.ts`.");
  process.exitCode = 1;
}
