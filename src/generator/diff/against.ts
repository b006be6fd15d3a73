// `kgen diff --against`: a project as it was at a Git ref, and as it is.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type Job, type Selection, selectJobs } from "../config/jobs.js";
import { loadTargetModel, type Project } from "../config/models.js";
import { type Diagnostic, Diagnostics } from "../common/diagnostics.js";
import { toPosix } from "../common/paths.js";
import type { SourceRequest } from "../sources/request.js";
import { asCrdsOfTarget } from "./as-crds.js";
import { withCheckout } from "./checkout.js";
import { type Api, type ApiDiff, compareApis } from "./index.js";
import { type Filter, loadSides } from "./sides.js";

export interface TargetDiff extends ApiDiff {
  name?: string | undefined;
  /** From the config's folder. */
  output: string;
}

interface Target extends Api, Pick<TargetDiff, "name" | "output"> {
  command: Job["command"];
}

const NOTHING: Api = { model: { kinds: [], types: new Map() } };

/** A commit cannot be changed, and a marker that was misspelt in it had no effect. */
const FOR_THE_PAST = { allowIgnoredMarkers: true };

/** One input, then and now. */
export function diffInputAgainst(
  ref: string,
  request: SourceRequest,
  filter: Filter,
  diagnostics: Diagnostics,
): Promise<ApiDiff | undefined> {
  return withCheckout(ref, request.cwd, diagnostics, async (cwd) => {
    const past = new Diagnostics();
    // An absolute path would lead back to today's files.
    const inputs = request.inputs.map((input) =>
      typeof input === "string" && input.startsWith(request.cwd)
        ? relative(request.cwd, input) || "."
        : input,
    );
    const former = { ...request, ...FOR_THE_PAST, inputs, cwd, home: request.cwd };
    const sides = await loadSides([former, request], filter, [past, diagnostics]);
    reportPast(past, ref, diagnostics);
    return sides && compareApis({ model: sides[0] }, { model: sides[1] });
  });
}

/** Each `clientset` and `crd` target, by the config and the lock of its own time. */
export async function diffTargetsAgainst(
  ref: string,
  selection: Pick<Selection, "cwd" | "targets"> & { config: string | undefined },
  diagnostics: Diagnostics,
): Promise<TargetDiff[] | undefined> {
  const { jobs, configFile } = await selectJobs(selection, diagnostics);
  if (configFile === undefined || diagnostics.hasErrors) return undefined;
  const isSelected = ({ name }: Pick<Target, "name">): boolean =>
    selection.targets?.includes(name ?? "") ?? true;

  const before = await withCheckout(ref, dirname(configFile), diagnostics, async (cwd) => {
    const config = formerConfig(cwd, basename(configFile));
    if (config === undefined) {
      // The API may be older than its config, or the config may have moved.
      return void diagnostics.error({
        message: `there was no ${basename(configFile)} here at ${ref}, so there is no telling what the API was`,
        fix: `name the input to compare, as in \`kgen diff --against ${ref} config/crd\``,
      });
    }
    const past = new Diagnostics();
    const outputs = new Set(jobs.map(outputOf));
    const former = (await selectJobs({ cwd, config }, past)).jobs
      .filter((job) => isSelected(job.target) || outputs.has(outputOf(job)))
      .map((job) => ({ ...job, target: { ...job.target, ...FOR_THE_PAST } }));
    const targets = await loadTargets(former, { cwd, configFile: config, home: dirname(configFile) }, past);
    reportPast(past, ref, diagnostics);
    return targets;
  });
  if (before === undefined) return undefined;
  const after = await loadTargets(jobs, { cwd: selection.cwd, configFile }, diagnostics);
  return diagnostics.hasErrors ? undefined : pairUp(before, after);
}

/** The config may have been written in another language then. */
function formerConfig(folder: string, name: string): string | undefined {
  const isUsual = (file: string): boolean => /^kgen\.config\.(?:[cm]?[jt]s|json|ya?ml)$/.test(file);
  const found = existsSync(join(folder, name))
    ? name
    : isUsual(name)
      ? readdirSync(folder).find(isUsual)
      : undefined;
  return found && join(folder, found);
}

function outputOf({ base, target }: Job): string {
  return toPosix(relative(base, resolve(base, target.output))) || ".";
}

async function loadTargets(
  jobs: readonly Job[],
  project: Project,
  diagnostics: Diagnostics,
): Promise<Target[]> {
  const targets: Target[] = [];
  for (const job of jobs.filter(({ command }) => command === "clientset" || command === "crd")) {
    const model = await loadTargetModel(job, project, diagnostics);
    if (diagnostics.hasErrors) continue;
    const api =
      job.command === "crd"
        ? { model: asCrdsOfTarget(model, (job as Job<"crd">).target) }
        : { model, overrides: (job as Job<"clientset">).target.overrides };
    targets.push({ command: job.command, name: job.target.name, output: outputOf(job), ...api });
  }
  return targets;
}

/** A target is the same one if it has kept its folder, or else its name. */
function pairUp(before: readonly Target[], after: readonly Target[]): TargetDiff[] {
  const unpaired = new Set(before);
  const take = (target: Target, key: "output" | "name"): Target | undefined => {
    const old = [...unpaired].find((other) => other.command === target.command && other[key] === target[key]);
    return old && target[key] !== undefined && unpaired.delete(old) ? old : undefined;
  };
  const byOutput = after.map((target) => take(target, "output"));
  const diff = ({ name, output }: Target, old: Api, now: Api): TargetDiff => ({
    name,
    output,
    ...compareApis(old, now),
  });
  const kept = after.map((target, index) =>
    diff(target, byOutput[index] ?? take(target, "name") ?? NOTHING, target),
  );
  return [...kept, ...[...unpaired].map((target) => diff(target, target, NOTHING))];
}

/** Names files as `git show` takes them. Warnings about the past are of no use to anyone. */
function reportPast(past: Diagnostics, ref: string, diagnostics: Diagnostics): void {
  const dated = ({ location, ...rest }: Diagnostic): Diagnostic => ({
    ...rest,
    location: { ...location, file: location === undefined ? ref : `${ref}:${location.file}` },
  });
  for (const diagnostic of past.all) if (diagnostic.severity === "error") diagnostics.add(dated(diagnostic));
}
