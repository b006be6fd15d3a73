// Rewrites all that kgen knows of built-in kinds from Kubernetes' Go modules, and then asks real servers which of
// the required fields they do without.
//
//   update-builtin.ts v0.39.0   adds that release of k8s.io/api, or moves its pin
//   update-builtin.ts --check   writes nothing, and fails if anything is stale
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { format, resolveConfig } from "prettier";
import type { SnapshotIndex } from "../src/schema/builtin/snapshot-format.js";
import { KUBERNETES_VERSIONS, nearestKubernetesVersion } from "../src/schema/kubernetes-version.js";
import { goEncodingFile } from "./builtin/go-encoding.js";
import { knownTypesModule } from "./builtin/known-types.js";
import { readRelease, type Release, releaseOf } from "./builtin/release.js";
import { askAboutRequiredFields } from "./builtin/required-fields/ask.js";
import { contradictions, tableModule } from "./builtin/required-fields/table.js";
import { snapshotFiles } from "./builtin/snapshot-files.js";
import { ValidationTags } from "./builtin/validation-tags.js";
import { pinnedRelease } from "../src/testing/cluster/go-build.js";

const { values, positionals } = parseArgs({
  options: { check: { type: "boolean" } },
  allowPositionals: true,
});
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const TABLE = "src/schema/optional-on-write-table.ts";

function reportStale(what: string): void {
  console.error(`${what} is stale; run npx tsx hack/update-builtin.ts`);
  process.exitCode = 1;
}

/** Undefined removes the file. */
async function update(path: string, given: string | undefined): Promise<void> {
  const text =
    given && path.endsWith(".ts")
      ? await format(given, { ...(await resolveConfig(path)), filepath: path })
      : given;
  if (text === (existsSync(path) ? readFileSync(path, "utf8") : undefined)) return;
  if (values.check) reportStale(path);
  else if (text === undefined) rmSync(path);
  else writeFileSync(path, text);
}

const index = JSON.parse(readFileSync("data/builtin/index.json", "utf8")) as SnapshotIndex;
const pins = new Map([...index.modules, ...positionals].map((version) => [releaseOf(version), version]));
const modules = [...pins.values()].toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
const names = modules.map(releaseOf);
await update(
  "src/schema/known-versions.ts",
  `// Written by hack/update-builtin.ts. Do not edit.

/** The releases of Kubernetes that kgen knows, oldest first. */
export const KUBERNETES_VERSIONS = ${JSON.stringify(names)} as const;
`,
);

if (names.join() !== KUBERNETES_VERSIONS.join() && !values.check) {
  // This process has loaded the older list. The samples name the newest release too.
  execFileSync("npx", ["tsx", "hack/update-builtin.ts", ...positionals], { stdio: "inherit" });
  execFileSync(fileURLToPath(new URL("update-codegen", import.meta.url)), { stdio: "inherit" });
} else {
  const releases: Release[] = [];
  for (const version of modules) releases.push(await readRelease(version));
  const tags = new ValidationTags(releases);
  const files = snapshotFiles(releases, modules, tags);
  for (const name of new Set([...files.keys(), ...readdirSync("data/builtin")]))
    await update(`data/builtin/${name}`, files.get(name));
  await update("data/go-encoding.json", goEncodingFile(releases));
  await update("src/generator/model/known-types-table.ts", knownTypesModule());
  console.log(`Validation tags that kgen does not check: ${[...tags.unread].toSorted().join(", ")}.`);
  // Test clusters run the pinned release and the oldest. The check asks only the first, to stay quick.
  const verdicts = await askAboutRequiredFields(nearestKubernetesVersion(pinnedRelease(process.env).version));
  if (values.check)
    for (const { kind, place, field } of contradictions(verdicts))
      reportStale(`${TABLE}, on ${field} in ${kind} ${place},`);
  else
    await update(
      TABLE,
      tableModule([...(await askAboutRequiredFields(KUBERNETES_VERSIONS[0])), ...verdicts]),
    );
}
