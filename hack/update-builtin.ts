// Rewrites data/builtin from Kubernetes' Go modules, with kgen's own Go reader. Go is needed only to
// download them. Then it asks a real server which of the required fields it does without.
// With --check, it writes nothing and fails if either is stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Diagnostics, formatDiagnostic } from "../src/generator/common/diagnostics.js";
import { readGoPackages } from "../src/generator/sources/go/index.js";
import { moduleFolder } from "./builtin/go-module.js";
import { askAboutRequiredFields } from "./builtin/required-fields/ask.js";
import { tableModule } from "./builtin/required-fields/table.js";
import { snapshotFiles } from "./builtin/snapshot-files.js";

/** The release of the kube-apiserver that the tests check the snapshot against. */
const VERSION = "v0.34.3";

const PACKAGES: Readonly<Record<string, readonly string[]>> = {
  "k8s.io/api": ["..."],
  "k8s.io/apimachinery": [
    "pkg/apis/meta/v1",
    "pkg/types",
    "pkg/runtime/schema",
    "pkg/api/resource",
    "pkg/fields",
    "pkg/labels",
    "pkg/selection",
    "pkg/util/sets",
    "pkg/version",
  ],
  "k8s.io/apiextensions-apiserver": ["pkg/apis/apiextensions/v1", "pkg/apis/apiextensions/v1beta1"],
  "k8s.io/kube-aggregator": ["pkg/apis/apiregistration/v1"],
};

const folder = fileURLToPath(new URL("../data/builtin", import.meta.url));

async function readSnapshot(): Promise<Map<string, string>> {
  const inputs = Object.entries(PACKAGES).flatMap(([module, packages]) => {
    const root = moduleFolder(module, VERSION);
    return packages.map((path) => join(root, path));
  });
  const diagnostics = new Diagnostics();
  const { model } = await readGoPackages(
    inputs,
    { cwd: process.cwd(), allTypes: true, snapshot: false },
    diagnostics,
  );
  for (const diagnostic of diagnostics.all) console.error(formatDiagnostic(diagnostic));
  if (diagnostics.hasErrors) process.exit(1);
  return snapshotFiles(model, VERSION);
}

const isCheck = process.argv.includes("--check");
const files = await readSnapshot();
if (isCheck) {
  const current = (name: string): string | undefined =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : undefined;
  const stale = [...new Set([...files.keys(), ...readdirSync(folder)])].filter(
    (name) => current(name) !== files.get(name),
  );
  for (const name of stale)
    console.error(`data/builtin/${name} is stale; run npx tsx hack/update-builtin.ts`);
  process.exitCode = stale.length === 0 ? 0 : 1;
} else {
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder)) if (!files.has(name)) rmSync(join(folder, name));
  for (const [name, text] of files) writeFileSync(join(folder, name), text);
}

const TABLE = "src/schema/optional-on-write-table.ts";
const tableFile = fileURLToPath(new URL(`../${TABLE}`, import.meta.url));
const verdicts = await askAboutRequiredFields();
const table = await tableModule(verdicts, tableFile);
const spared = verdicts.filter(({ isRequired }) => !isRequired).length;
console.log(`The server did without a required field in ${spared} of ${verdicts.length} places.`);
if (!isCheck) writeFileSync(tableFile, table);
else if (readFileSync(tableFile, "utf8") !== table) {
  console.error(`${TABLE} is stale; run npx tsx hack/update-builtin.ts`);
  process.exitCode = 1;
}
