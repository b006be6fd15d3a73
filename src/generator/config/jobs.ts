import { dirname, resolve } from "node:path";
import type { ClientsetTarget, Config, GeneratorName, Target, Targets } from "./config.js";
import { closest } from "../common/suggest.js";
import type { Diagnostics, Location, Problem } from "../common/diagnostics.js";
import { displayPath, realPath } from "../common/paths.js";
import { withoutUndefined } from "../../runtime/index.js";

/** In the order they run. Others may read generated CRDs, and an update writes the lock once clients are written. */
export const GENERATOR_NAMES: readonly GeneratorName[] = [
  "crd",
  "docs",
  "jsonschema",
  "clientset",
  "runtime",
  "rbac",
  "webhook",
];

/** One target, and the command that builds it. */
export interface Job<Name extends GeneratorName = GeneratorName> {
  command: Name;
  target: Targets[Name];
  /** The target's relative paths start here. */
  base: string;
}

/** Says which targets to build. */
export interface Selection {
  cwd: string;
  /** A config, or the path of its file. Undefined looks for the file. */
  config?: Config | string | undefined;
  /** Undefined means the targets of every command. */
  command?: GeneratorName | undefined;
  /** Names of targets. Undefined means all. */
  targets?: readonly string[] | undefined;
  /** Flags, which take precedence over the config. Their paths are absolute. */
  flags?: Partial<ClientsetTarget> | undefined;
}

export interface Jobs {
  jobs: Job[];
  /** Every target of the config, chosen or not. */
  all?: Job[] | undefined;
  configFile?: string | undefined;
}

export async function selectJobs(selection: Selection, diagnostics: Diagnostics): Promise<Jobs> {
  const { cwd, config } = selection;
  if (typeof config === "object") return jobsOf(config, cwd, selection, reporter(diagnostics));
  const { findConfig, loadConfig } = await import("./load.js");
  const configFile = config === undefined ? findConfig(cwd, diagnostics) : resolve(cwd, config);
  if (configFile === undefined) return { jobs: [] };
  const loaded = await loadConfig(configFile, cwd, diagnostics);
  const report = reporter(diagnostics, { file: displayPath(cwd, configFile) });
  return {
    configFile,
    ...(loaded === undefined ? { jobs: [] } : jobsOf(loaded, dirname(configFile), selection, report)),
  };
}

type Report = (problem: Problem) => void;

function reporter(diagnostics: Diagnostics, location?: Location): Report {
  return (problem) => diagnostics.error({ ...problem, location });
}

function jobsOf(config: Config, base: string, selection: Selection, report: Report): Jobs {
  const { headerFile, format, importExtension, kubernetes } = config;
  const shared = { headerFile, format, importExtension, kubernetes };
  const all = GENERATOR_NAMES.flatMap((command) =>
    (config[command] ?? []).map((target): Job => ({
      command,
      base,
      target: { ...shared, ...withoutUndefined(target), ...flagsFor(target, selection.flags ?? {}) },
    })),
  );
  checkFolders(all, report);
  const jobs = choose(all, selection, report);
  const problems = jobs.flatMap(({ command, target }) => (command === "runtime" ? [] : conflictsIn(target)));
  for (const key of Object.keys(selection.flags ?? {})) {
    if (jobs.length === 0 || jobs.some(({ target }) => key in target)) continue;
    problems.push({ message: `the flag that sets ${key} applies to none of the targets` });
  }
  if (jobs.filter(({ target }) => (target as Target).inputs?.includes("-")).length > 1) {
    problems.push({ message: "only one target can read standard input" });
  }
  problems.forEach(report);
  return { all, jobs: problems.length === 0 ? jobs : [] };
}

/** `--context` is for the targets that read a cluster, and `--package-version` for the packages. */
function flagsFor(target: ClientsetTarget, flags: Partial<ClientsetTarget>): Partial<ClientsetTarget> {
  const { kubeconfig, context, packageVersion, packageExports, ...general } = flags;
  return withoutUndefined({
    ...general,
    ...(target.fromCluster && { kubeconfig, context }),
    ...(target.package !== undefined && { packageVersion, packageExports }),
  });
}

function choose(all: Job[], { command, targets }: Selection, report: Report): Job[] {
  const jobs = all.filter((job) => command === undefined || job.command === command);
  if (jobs.length === 0) {
    const key = command ?? "clientset";
    report({
      message: `the config has no ${command === undefined ? "" : `${command} `}targets`,
      fix: `add some, as in ${key}: [{ ${key === "runtime" ? 'package: "..."' : 'inputs: ["..."]'}, output: "..." }]`,
    });
  }
  if (targets === undefined || jobs.length === 0) return jobs;
  const names = jobs.flatMap(({ target }) => target.name ?? []);
  for (const unknown of targets.filter((name) => !names.includes(name))) {
    const guess = closest(unknown, names);
    const known = names.length === 0 ? 'give the target a "name"' : `the names are ${names.join(", ")}`;
    report({
      message: `no target is named "${unknown}"`,
      fix: guess === undefined ? known : `did you mean "${guess}"?`,
    });
  }
  return jobs.filter(({ target }) => target.name !== undefined && targets.includes(target.name));
}

/** Two targets of one command in one folder would prune each other's files. */
function checkFolders(jobs: readonly Job[], report: Report): void {
  const seen = new Set<string>();
  for (const { command, base, target } of jobs) {
    const key = `${command} ${realPath(resolve(base, target.output))}`;
    if (seen.has(key)) {
      report({
        message: `two ${command} targets write to ${target.output}`,
        fix: "give each its own folder, or list all the inputs in one target",
      });
    }
    seen.add(key);
  }
}

/** Rules that span several keys, which the schema does not express. */
function conflictsIn(target: ClientsetTarget): Problem[] {
  const { inputs = [], builtin = [], fromCluster, output } = target;
  const problems: Problem[] = [];
  const add = (message: string, fix: string): number =>
    problems.push({ message: `${output}: ${message}`, fix });
  if (inputs.length === 0 && builtin.length === 0 && !fromCluster) {
    add("there is nothing to generate it from", "name at least one input");
  }
  if (!fromCluster && (target.kubeconfig ?? target.context) !== undefined) {
    add(
      "a kubeconfig or context is used only to read a cluster",
      "add --from-cluster (fromCluster in a config)",
    );
  }
  const packageSetting = target.packageVersion ?? target.packageJson ?? target.packageExports;
  if (target.package === undefined && packageSetting !== undefined) {
    add("package settings are used only for a package", "add --package <name> (package in a config)");
  }
  const { typesOnly, runtime, standalone, packageExports = [] } = target;
  if (typesOnly && (standalone || runtime !== undefined || packageExports.length > 0)) {
    add(
      "types-only output has no runtime",
      "leave out --standalone, --runtime and --package-exports, or --types-only",
    );
  } else if (runtime === undefined) {
    if (target.package !== undefined && standalone === false && !typesOnly)
      add("a package needs a runtime", "leave standalone out, or name one with --runtime");
  } else if (standalone) {
    add("standalone output has its own runtime", "leave out --standalone or --runtime");
  } else if (packageExports.length > 0) {
    add(
      `${packageExports.join(" and ")} must come from ${runtime}`,
      "leave out --package-exports, which kgen runtime takes",
    );
  } else if (runtime === target.package) {
    add("a package cannot be its own shared runtime", "leave out --runtime");
  }
  return problems;
}
