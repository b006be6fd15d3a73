import { join, resolve } from "node:path";
import type { GeneratorName, Targets } from "../config/config.js";
import { Diagnostics } from "../common/diagnostics.js";
import { compareText } from "../../core/index.js";
import type { GeneratedFile } from "../emit/options.js";
import { withPath } from "../output/header.js";
import { mentionsPrettier } from "../output/mentions-prettier.js";
import { displayPath, isInside, realPath } from "../common/paths.js";
import { type Plan, isUpToDate, planOutput } from "../output/plan.js";
import { writePlans } from "../output/write.js";
import { readText } from "../sources/documents/decode.js";
import { Fetches } from "../sources/remote/fetches.js";
import type { Generator } from "./generator.js";
import { GENERATOR_NAMES, type Job, type Selection } from "../config/jobs.js";
import type { Lock } from "../config/lock.js";
import type { GenerateResult, TargetResult } from "./result.js";
import { type ResolvedInputs, resolveTarget } from "../config/sources.js";

const GENERATORS: { [Name in GeneratorName]: () => Promise<Generator<Targets[Name]>> } = {
  crd: async () => (await import("./crd.js")).crdGenerator,
  clientset: async () => (await import("./clientset.js")).clientsetGenerator,
  runtime: async () => (await import("./runtime.js")).runtimeGenerator,
  docs: async () => (await import("./from-plugin.js")).generatorOf((await import("../docs/index.js")).docs),
  jsonschema: async () =>
    (await import("./from-plugin.js")).generatorOf((await import("../jsonschema/index.js")).jsonschema),
  rbac: async () => (await import("./rbac.js")).rbacGenerator,
  webhook: async () => (await import("./webhook.js")).webhookGenerator,
};

export type Progress = { done: number; total: number } & (
  { step: "fetching"; input: string } | { step: "reading" | "formatting"; output: string }
);

export interface RunOptions extends Selection {
  write: boolean;
  onProgress?: ((progress: Progress) => void) | undefined;
}

export interface Run extends GenerateResult {
  failed: boolean;
  /** Files and folders whose change calls for another run. */
  watchPaths: string[];
  /** Absolute. */
  configFile?: string | undefined;
}

/** Called once a command's targets have been generated in memory. An error keeps them from being written. */
export type BeforeWriting = (built: ReadonlyMap<Job, ResolvedInputs>) => Promise<void> | void;

interface Prepared {
  plan: Plan;
  result: TargetResult;
}

export function fetchesOf({ onProgress }: Pick<RunOptions, "onProgress">): Fetches {
  return new Fetches(({ name, done, total }) => onProgress?.({ input: name, step: "fetching", done, total }));
}

export async function runJobs(
  jobs: readonly Job[],
  options: RunOptions & {
    lock?: Lock | undefined;
    fetches?: Fetches;
    beforeWriting?: BeforeWriting | undefined;
  },
  diagnostics: Diagnostics,
): Promise<Run> {
  const resolveOptions = {
    lock: options.lock,
    fetches: options.fetches ?? fetchesOf(options),
    expansion: { added: 0 },
  };
  const watchPaths: string[] = [];
  const targets: TargetResult[] = [];
  let upToDate = true;
  let hasRemoteInputs = false;
  for (const name of GENERATOR_NAMES) {
    const prepared: Prepared[] = [];
    const chosen = jobs.filter(({ command }) => command === name);
    const resolved = new Map(
      await Promise.all(chosen.map(async (job) => [job, await resolveTarget(job, resolveOptions)] as const)),
    );
    for (const [job, inputs] of resolved) {
      hasRemoteInputs ||= inputs.pins.length > 0;
      // Its own collector, so that one target's errors do not keep those of the next from being found.
      const own = new Diagnostics();
      prepared.push(...(await prepare(job, inputs, options, watchPaths, own)));
      for (const diagnostic of own.all) diagnostics.add(diagnostic);
    }
    const plans = prepared.map(({ plan }) => plan);
    checkOverlaps(plans, options.cwd, diagnostics);
    if (options.write && !diagnostics.hasErrors) await options.beforeWriting?.(resolved);
    if (options.write && !diagnostics.hasErrors) writePlans(plans, options.cwd, diagnostics);
    if (diagnostics.hasErrors) continue;
    upToDate &&= plans.every(isUpToDate);
    targets.push(...prepared.map(({ result }) => result));
  }
  const failed = diagnostics.hasErrors;
  // Only now has the run marked all that it needs as used.
  if (hasRemoteInputs && !failed) await (await import("../sources/remote/cache.js")).dropUnusedSources();
  return { failed, upToDate: upToDate && !failed, targets, diagnostics: diagnostics.all, watchPaths };
}

/** Does everything short of writing. Returns nothing if there is an error. */
async function prepare<Name extends GeneratorName>(
  job: Job<Name>,
  inputs: ResolvedInputs,
  { cwd, onProgress }: RunOptions,
  watchPaths: string[],
  diagnostics: Diagnostics,
): Promise<Prepared[]> {
  const { command, target, base } = job;
  const folder = resolve(base, target.output);
  const output = displayPath(cwd, folder);
  const progress = (step: "reading" | "formatting") => (done: number, total: number) =>
    onProgress?.({ output, step, done, total });
  const headerFile = target.headerFile === undefined ? undefined : resolve(base, target.headerFile);
  const licence =
    headerFile === undefined
      ? undefined
      : readText(headerFile, displayPath(cwd, headerFile), "the header file", diagnostics);

  const generator = await GENERATORS[command]();
  const context = { base, cwd, folder, inputs, licence, diagnostics, onProgress: progress("reading") };
  const product = await generator.produce(target, context);
  watchPaths.push(...product.watchPaths, ...(headerFile === undefined ? [] : [headerFile]));
  if (diagnostics.hasErrors) return [];

  let files: readonly GeneratedFile[] = product.files.map(withPath);
  if (target.format ?? mentionsPrettier(folder)) {
    const options = { folder, cwd, format: target.format, onProgress: progress("formatting") };
    files = await (await import("../output/format.js")).formatFiles(files, options, diagnostics);
    if (diagnostics.hasErrors) return [];
  }
  const plan = planOutput({ folder, files, generator: command }, cwd, diagnostics);
  const result: TargetResult = {
    command,
    name: target.name,
    output,
    kinds: product.kinds,
    skipped: Object.fromEntries([...product.skipped].sort(([a], [b]) => compareText(a, b))),
    missing: plan.missing.map(({ path }) => path),
    stale: plan.stale.map(({ path }) => path),
    extra: plan.extra.toSorted(),
    unchanged: plan.unchanged,
  };
  return [{ plan, result }];
}

/** One output may lie inside another, but not in a subfolder that the other writes to. */
function checkOverlaps(plans: readonly Plan[], cwd: string, diagnostics: Diagnostics): void {
  if (plans.length < 2) return;
  const folders = plans.map(({ folder }) => realPath(folder));
  for (const [index, { missing, stale, unchanged }] of plans.entries()) {
    const outer = folders[index]!;
    const paths = [...unchanged, ...[...missing, ...stale].map(({ path }) => path)];
    for (const inner of folders.filter((folder) => folder !== outer && isInside(outer, folder))) {
      if (!paths.some((path) => isInside(inner, join(outer, path)))) continue;
      diagnostics.error({
        location: { file: displayPath(cwd, inner) },
        message: `this output folder is also written to by the target in ${displayPath(cwd, outer)}`,
        fix: "choose another output folder for one of them",
      });
    }
  }
}
