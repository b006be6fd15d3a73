// Runs kgen and the pinned controller-gen on the same packages, and compares what they write.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildGoProgram } from "../../test/support/go.js";
import { type Difference, differences, formatDifference, readFolder } from "./compare.js";
import { pluralsPackage } from "./plurals.js";

const TOOLS = fileURLToPath(new URL("../tools", import.meta.url));
const KGEN = fileURLToPath(new URL("../../dist/kgen.cjs", import.meta.url));

/** Where fixtures/different must differ, and nowhere else. docs/crd.md gives the reasons. */
const DELIBERATE: readonly RegExp[] = [
  /_quotednumbers\.yaml .* count (type|format)$/,
  /_recursivetypes\.yaml .* children items /,
  /_narrowedenums\.yaml .* colour enum /,
  /_computedconstants\.yaml .* size enum /,
  /_unstructuredfields\.yaml .* object x-kubernetes-preserve-unknown-fields$/,
  /_requiredtimes\.yaml .* at (minLength|minProperties)$/,
  /_clientgenind(exes|ices)\.yaml$/,
];

/** The fields of nested metadata that controller-gen never keeps. */
const MORE_METADATA =
  / properties (generateName|ownerReferences|uid|resourceVersion|generation|(creation|deletion)Timestamp|deletionGracePeriodSeconds|selfLink|managedFields)$/;

/** What kgen must be told in order to go on where controller-gen does, and to lose what it loses. */
const AS_CONTROLLER_GEN = ["--no-embedded-object-meta", "--allow-ignored-markers", "--allow-unconverted"];

/** What controller-gen must be told in order to do as kgen does. */
const GENERATORS = {
  crd: "crd:allowDangerousTypes=true,omitToolVersion=true",
  rbac: "rbac:roleName=manager-role",
  webhook: "webhook",
};

interface Case {
  command: keyof typeof GENERATORS;
  name: string;
  packages: string;
  /** What kgen reads instead of the packages. */
  input?: string;
  kgen?: string[];
  controllerGen?: string;
  expected?: readonly RegExp[];
}

function run(command: string, args: readonly string[]): void {
  const { status, error, stderr } = spawnSync(command, args, { cwd: TOOLS, encoding: "utf8" });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${error?.message ?? stderr}`);
}

function check(
  { command, name, packages, input = packages, kgen = [], controllerGen = "", expected = [] }: Case,
  scratch: string,
): boolean {
  const output = mkdtempSync(join(scratch, "out-"));
  const [ours, theirs] = [join(output, "kgen"), join(output, "controller-gen")];
  // First, because it downloads the modules whose descriptions kgen then reads.
  const generator = GENERATORS[command] + controllerGen;
  run(join(scratch, "controller-gen"), [generator, `paths=${packages}`, `output:${command}:dir=${theirs}`]);
  run(process.execPath, [KGEN, command, input, "-o", ours, ...kgen]);

  const files = readFolder(theirs);
  const found = differences(readFolder(ours), files);
  const matches = (pattern: RegExp, { path }: Difference): boolean => pattern.test(path.join(" "));
  const problems = [
    ...found.filter((one) => !expected.some((pattern) => matches(pattern, one))).map(formatDifference),
    ...expected
      .filter((pattern) => !found.some((one) => matches(pattern, one)))
      .map((pattern) => `no longer differs: ${pattern.source}`),
  ];
  const count = Object.values(files).flat().length;
  console.log(`${problems.length === 0 ? "ok    " : "FAILED"} kgen ${command}, ${name}: ${count} objects`);
  for (const problem of problems.slice(0, 40)) console.log(problem);
  return problems.length === 0;
}

function markersAsTypeScript(folder: string): string {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".go"),
  );
  const markers = files.flatMap(
    (name) => readFileSync(join(folder, name), "utf8").match(/\+kubebuilder:.*/g) ?? [],
  );
  return markers.map((marker) => `// ${marker}\n`).join("");
}

// Inside the module, so that the package of plurals can import apimachinery.
mkdirSync(join(TOOLS, ".tmp"), { recursive: true });
const scratch = mkdtempSync(join(TOOLS, ".tmp", "oracle-"));
try {
  await buildGoProgram(
    TOOLS,
    "sigs.k8s.io/controller-tools/cmd/controller-gen",
    join(scratch, "controller-gen"),
  );
  mkdirSync(join(scratch, "v1"));
  writeFileSync(join(scratch, "v1", "types.go"), pluralsPackage());
  const typescript = join(scratch, "operator.ts");
  writeFileSync(typescript, markersAsTypeScript(join(TOOLS, "fixtures/operator")));
  const cases: Case[] = [
    { command: "crd", name: "every marker", packages: "./fixtures/same/...", kgen: AS_CONTROLLER_GEN },
    {
      command: "crd",
      name: "options",
      packages: "./fixtures/same/schemas/v1",
      kgen: ["--allow-ignored-markers", "--max-description-length", "40"],
      controllerGen: ",generateEmbeddedObjectMeta=true,maxDescLen=40",
      expected: [MORE_METADATA],
    },
    { command: "crd", name: "plurals", packages: join(scratch, "v1") },
    {
      command: "crd",
      name: "deliberate differences",
      packages: "./fixtures/different/...",
      expected: DELIBERATE,
    },
    ...(["rbac", "webhook"] as const).flatMap((command) => [
      { command, name: "every argument", packages: "./fixtures/operator/..." },
      { command, name: "the same in TypeScript", packages: "./fixtures/operator/...", input: typescript },
    ]),
    { command: "webhook", name: "named configurations", packages: "./fixtures/named" },
  ];
  if (cases.map((one) => check(one, scratch)).includes(false)) process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
