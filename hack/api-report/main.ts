// Writes docs/api-report.txt. With --check it writes nothing, and fails if that file is stale or if the API is not
// that of the release (released.txt) and more. At a release, copy the report there and empty reviewed.txt.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { breaksOf } from "./growth.js";
import { reportOf } from "./report.js";

const HEADER =
  "# The public API. Each line is a promise to users: add freely, and change or remove nothing.\n# Written by `npx tsx hack/api-report/main.ts`.\n";

const root = fileURLToPath(new URL("../..", import.meta.url));
const read = (path: string): string => readFileSync(join(root, path), "utf8");
const report = HEADER + (await reportOf(root));

if (!process.argv.includes("--check")) {
  writeFileSync(join(root, "docs/api-report.txt"), report);
} else if (read("docs/api-report.txt") !== report) {
  console.error("The API report is stale. Run `npx tsx hack/api-report/main.ts`.");
  process.exitCode = 1;
}

const breaks = breaksOf(read("hack/api-report/released.txt"), report, read("hack/api-report/reviewed.txt"));
if (breaks.length > 0) {
  console.error(
    `The released API has lost these lines (-), or gained required members (+):\n${breaks.join("\n")}`,
  );
  console.error("Undo that, or say in hack/api-report/reviewed.txt why no program breaks.");
  process.exitCode = 1;
}
