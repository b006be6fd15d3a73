import { resolve } from "node:path";
import { clientsetKeys } from "../../config/schema.js";
import type { TargetDiff } from "../../diff/against.js";
import { type ApiDiff, type Bump, highestBump, reaches } from "../../diff/change.js";
import { compareApis } from "../../diff/index.js";
import { renderMarkdown, renderText } from "../diff-report.js";
import { loadSides } from "../../diff/sides.js";
import { Diagnostics } from "../../common/diagnostics.js";
import type { SourceRequest } from "../../sources/request.js";
import { EXIT, type Flags, type FlagValues, UsageError, defineCommand, flagName } from "../command.js";
import { kubernetesFlag, runFlags, targetFlags } from "../flags.js";
import { printDiagnostics } from "../report.js";
import { painterFor, printable } from "../terminal.js";

const INPUT = "Input:";
const REPORT = "Report:";

const diffFlags = {
  against: {
    type: "string",
    group: INPUT,
    description: "Compare the config's targets, or one input, with what they were at this Git ref",
  },
  config: { ...runFlags.config, group: INPUT },
  target: {
    ...runFlags.target,
    group: INPUT,
    description: "Compare only the config's targets of these names",
  },
  fromCluster: { type: "boolean", group: INPUT, description: "Take a live cluster as the old side" },
  kubeconfig: { type: "string", group: INPUT, description: "The kubeconfig for a side that is a cluster" },
  context: { type: "string", group: INPUT, description: "Its context (default: the current one)" },
  include: { ...targetFlags.include, description: "Compare only the kinds that match one of these patterns" },
  exclude: targetFlags.exclude,
  kubernetes: targetFlags.kubernetes,
  allowUnresolved: {
    type: "boolean",
    group: INPUT,
    description: clientsetKeys.allowUnresolved.description ?? "",
  },
  allowIgnoredMarkers: {
    type: "boolean",
    group: INPUT,
    description: clientsetKeys.allowIgnoredMarkers.description ?? "",
  },
  format: {
    type: "string",
    group: REPORT,
    description: "How to print the report (default: text)",
    choices: ["text", "markdown", "json"],
  },
  json: { type: "boolean", group: REPORT, description: "Print the report as one line of JSON" },
  failOn: {
    type: "string",
    group: REPORT,
    description: "Exit 1 if the changes call for this version bump, or a greater one",
    choices: ["major", "minor", "patch"],
  },
} as const satisfies Flags;

type DiffFlags = FlagValues<typeof diffFlags>;

interface Report extends ApiDiff {
  targets?: TargetDiff[];
}

export const diff = defineCommand({
  summary: "Show what changed between two APIs, and what it breaks",
  positionals: {
    name: "inputs",
    description: "The old API and the new one. Each is any one input, or cluster: or cluster:<context>",
  },
  flags: diffFlags,
  examples: [
    ["kgen diff old/crds new/crds", "Two releases"],
    ["kgen diff cluster: config/crd", "What applying these CRDs would change"],
    ["kgen diff --against origin/main --fail-on major", "Fail if this branch breaks a target of the config"],
    ["kgen diff --against v1.2.0 api/... --format markdown", "Release notes"],
  ],
  async run(inputs, flags) {
    checkFlags(inputs, flags);
    const format = flags.json ? "json" : (flags.format ?? "text");
    const diagnostics = new Diagnostics();
    const report = await compare(flags.fromCluster ? [CLUSTER, ...inputs] : inputs, flags, diagnostics);
    if (report === undefined && format === "json") {
      process.stdout.write(`${JSON.stringify({ ok: false, diagnostics: diagnostics.all })}\n`);
    } else printDiagnostics(diagnostics.all);
    if (report === undefined) return EXIT.failed;
    process.stdout.write(render(report, format));
    return flags.failOn !== undefined && reaches(report.bump, flags.failOn as Bump) ? EXIT.failed : EXIT.ok;
  },
});

const CLUSTER = "cluster:";

function checkFlags(inputs: readonly string[], flags: DiffFlags): void {
  for (const key of ["format", "failOn"] as const) {
    const choices: readonly string[] = diffFlags[key].choices;
    const value = flags[key];
    if (value !== undefined && !choices.includes(value)) {
      throw new UsageError(`--${flagName(key)} cannot be "${value}"`, `use one of ${choices.join(", ")}`);
    }
  }
  if (flags.json && (flags.format ?? "json") !== "json") {
    throw new UsageError(`--json and --format ${flags.format} exclude each other`);
  }
  const sides = inputs.length + Number(flags.fromCluster === true);
  if (flags.against === undefined ? sides !== 2 : sides > 1) {
    throw new UsageError(
      `kgen diff compares two inputs, or at most one with --against, but got ${sides}`,
      "write `kgen diff <old> <new>` and quote any glob, or `kgen diff --against <git ref>`",
    );
  }
  const refuse = (keys: readonly (keyof DiffFlags)[], reason: string): void => {
    const key = keys.find((name) => flags[name] !== undefined);
    if (key !== undefined) throw new UsageError(`--${flagName(key)} ${reason}`);
  };
  const readsCluster = flags.fromCluster === true || inputs.some((input) => input.startsWith(CLUSTER));
  if (sides === 0)
    refuse(
      ["include", "exclude", "kubernetes", "allowUnresolved", "allowIgnoredMarkers"],
      "is set in the config, for each target",
    );
  else refuse(["config", "target"], "needs --against and no inputs");
  if (!readsCluster) refuse(["kubeconfig", "context"], "is used only for a side that is a cluster");
  if (readsCluster || inputs.includes("-")) refuse(["against"], "needs an input that is in the repository");
  if (inputs.filter((input) => input === "-").length > 1) {
    throw new UsageError("only one side can be standard input");
  }
}

async function compare(
  inputs: readonly string[],
  flags: DiffFlags,
  diagnostics: Diagnostics,
): Promise<Report | undefined> {
  const { against, config, target, include, exclude } = flags;
  const [first, second] = inputs.map((input) => requestFor(input, flags));
  if (against === undefined) {
    const sides = await loadSides([first!, second!], { include, exclude }, [diagnostics, diagnostics]);
    return sides && compareApis({ model: sides[0] }, { model: sides[1] });
  }
  const { diffInputAgainst, diffTargetsAgainst } = await import("../../diff/against.js");
  if (first !== undefined) return diffInputAgainst(against, first, { include, exclude }, diagnostics);
  const targets = await diffTargetsAgainst(
    against,
    { cwd: process.cwd(), config, targets: target },
    diagnostics,
  );
  if (targets === undefined) return undefined;
  // Several targets may hold one kind.
  const changes = new Map(
    targets.flatMap((one) => one.changes).map((change) => [JSON.stringify(change), change]),
  );
  return { bump: highestBump(targets), changes: [...changes.values()], targets };
}

function requestFor(input: string, flags: DiffFlags): SourceRequest {
  const { kubeconfig, context, allowUnresolved, allowIgnoredMarkers } = flags;
  const [cwd, kubernetes] = [process.cwd(), kubernetesFlag(flags.kubernetes)];
  if (!input.startsWith(CLUSTER))
    return { inputs: [input], cwd, kubernetes, allowUnresolved, allowIgnoredMarkers };
  const cluster = {
    kubeconfig: kubeconfig && resolve(kubeconfig),
    context: input.slice(CLUSTER.length) || context,
  };
  return { inputs: [], cwd, kubernetes, cluster };
}

function render(report: Report, format: string): string {
  if (format === "json") return `${JSON.stringify(report)}\n`;
  const paint = painterFor(process.stdout);
  const { targets = [] } = report;
  if (targets.length < 2) return format === "markdown" ? renderMarkdown(report) : renderText(report, paint);
  const sections = targets.map((target) =>
    format === "markdown"
      ? renderMarkdown(target, `API changes in ${target.output}`)
      : `${paint("cyan", `== ${printable(target.output)}`)}\n${renderText(target, paint)}`,
  );
  return sections.join("\n");
}
