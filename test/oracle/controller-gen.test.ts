// Runs kgen and the pinned controller-gen on the same packages, and compares what they write.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Folder } from "../support/folder.js";
import { scratch, writeFiles } from "../support/generate.js";
import { buildGoProgram } from "../support/go.js";
import { root } from "../support/paths.js";
import { differences, readFolder } from "./compare.js";
import { pluralsPackage } from "./plurals.js";

const goModule = new Folder(import.meta.dirname);
/** Inside the module, so that the package of plurals can import apimachinery. */
const WORK = join(goModule.path, `.tmp/oracle-${process.pid}`);
const CONTROLLER_GEN = join(WORK, "controller-gen");

/** Where fixtures/different must differ, and nowhere else. docs/crd.md gives the reasons. */
const DELIBERATE: readonly RegExp[] = [
  /_quotednumbers\.yaml .* count (type|format)$/,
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

function markersAsTypeScript(folder: string): string {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".go"),
  );
  const markers = files.flatMap(
    (name) => readFileSync(join(folder, name), "utf8").match(/\+kubebuilder:.*/g) ?? [],
  );
  return markers.map((marker) => `// ${marker}\n`).join("");
}

beforeAll(async () => {
  writeFiles(WORK, {
    "v1/types.go": pluralsPackage(),
    "operator.ts": markersAsTypeScript(join(goModule.path, "fixtures/operator")),
  });
  await buildGoProgram(goModule.path, "sigs.k8s.io/controller-tools/cmd/controller-gen", CONTROLLER_GEN);
});
afterAll(() => rmSync(WORK, { recursive: true, force: true }));

const CASES: Case[] = [
  { command: "crd", name: "every marker", packages: "./fixtures/same/...", kgen: AS_CONTROLLER_GEN },
  {
    command: "crd",
    name: "options",
    packages: "./fixtures/same/schemas/v1",
    kgen: ["--allow-ignored-markers", "--max-description-length", "40"],
    controllerGen: ",generateEmbeddedObjectMeta=true,maxDescLen=40",
    expected: [MORE_METADATA],
  },
  { command: "crd", name: "plurals", packages: join(WORK, "v1") },
  {
    command: "crd",
    name: "deliberate differences",
    packages: "./fixtures/different/...",
    expected: DELIBERATE,
  },
  ...(["rbac", "webhook"] as const).flatMap((command) => [
    { command, name: "every argument", packages: "./fixtures/operator/..." },
    {
      command,
      name: "the same in TypeScript",
      packages: "./fixtures/operator/...",
      input: join(WORK, "operator.ts"),
    },
  ]),
  { command: "webhook", name: "named configurations", packages: "./fixtures/named" },
];

test.each(CASES)("kgen $command agrees with controller-gen: $name", async (given) => {
  const { command, packages, input = packages, kgen = [], controllerGen = "", expected = [] } = given;
  const [ours, theirs] = [scratch(), scratch()];
  // First, because it downloads the modules whose descriptions kgen then reads.
  const generator = GENERATORS[command] + controllerGen;
  await goModule.run(CONTROLLER_GEN, generator, `paths=${packages}`, `output:${command}:dir=${theirs}`);
  await goModule.run("node", join(root, "dist/kgen.cjs"), command, input, "-o", ours, ...kgen);

  expect(readFolder(theirs)).not.toEqual({});
  const found = differences(readFolder(ours), readFolder(theirs));
  expect(found.filter(({ path }) => !expected.some((pattern) => pattern.test(path)))).toEqual([]);
  const unmatched = expected.filter((pattern) => !found.some(({ path }) => pattern.test(path)));
  expect(unmatched, "no longer differs").toEqual([]);
});
