// `kgen update`: resolve again, compare, regenerate, and only then write the lock.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type LockedTarget, renderLock, writeLock } from "../config/lock-file.js";
import type { ApiDiff } from "../diff/index.js";
import { type Diagnostic, Diagnostics, formatLocation } from "../model/diagnostics.js";
import { causeOf } from "../output/errors.js";
import { displayPath } from "../output/paths.js";
import type { Fetches } from "../sources/remote/fetches.js";
import { type Pin, Pins } from "../sources/remote/pins.js";
import { type Job, selectJobs } from "../config/jobs.js";
import { identityOf, isFor, Lock, lockPathOf } from "../config/lock.js";
import { modelOf } from "../config/models.js";
import { compareModels, hasMoved, lockedModel, type Move, pairPins } from "./moves.js";
import type { TargetResult } from "../generate/result.js";
import { fetchesOf, type RunOptions, runJobs } from "../generate/run.js";
import { configuredVersion, ConfigVersions, type VersionChange, versionChangeOf } from "./sdk-version.js";
import { hasModel, type ResolvedInputs, resolveTarget } from "../config/sources.js";

export interface UpdateOptions extends Pick<RunOptions, "cwd" | "targets" | "write" | "onProgress"> {
  config?: string | undefined;
}

/** A target whose pins change. */
export interface TargetUpdate {
  name?: string | undefined;
  /** Relative to the working directory. */
  output: string;
  inputs: Move[];
  /** Absent if nothing was locked to compare with. */
  diff?: ApiDiff | undefined;
  version?: VersionChange | undefined;
}

export interface Update {
  failed: boolean;
  /** Absent if the lock stays as it is. */
  lockFile?: string | undefined;
  updates: TargetUpdate[];
  /** What regenerating did. */
  targets: TargetResult[];
  diagnostics: Diagnostic[];
}

interface Fresh {
  job: Job;
  inputs: ResolvedInputs;
  pins: readonly Pin[];
  isRemote: boolean;
}

interface Context {
  cwd: string;
  fetches: Fetches;
  lock: Lock | undefined;
  /** Those of the lock that the config no longer has. */
  orphans: Set<LockedTarget>;
  diagnostics: Diagnostics;
}

export async function update(options: UpdateOptions): Promise<Update> {
  const { cwd } = options;
  const diagnostics = new Diagnostics();
  const outcome = (rest: Partial<Update> = {}): Update => ({
    updates: [],
    targets: [],
    ...rest,
    failed: diagnostics.hasErrors,
    diagnostics: diagnostics.all,
  });
  const { jobs, all = [], configFile } = await selectJobs(options, diagnostics);
  const lock = await Lock.beside(configFile, cwd, diagnostics);
  if (configFile === undefined || diagnostics.hasErrors) return outcome();

  const fetches = fetchesOf(options);
  const locked = lock?.targets ?? [];
  const orphans = new Set(locked.filter((target) => !all.some((job) => isFor(job, target))));
  const kept = locked.filter((target) => !orphans.has(target) && !jobs.some((job) => isFor(job, target)));
  const fresh = await Promise.all(jobs.filter(hasModel).map((job) => resolveAfresh(job, fetches)));
  const updates = new Map<Job, TargetUpdate>();
  for (const target of fresh) {
    const found = await examine(target, { cwd, fetches, lock, orphans, diagnostics });
    if (found !== undefined) updates.set(target.job, found);
  }
  if (diagnostics.hasErrors) return outcome();

  const versions = planVersions(updates, configFile, all, cwd, diagnostics);
  const lockPath = lockPathOf(configFile);
  const lockFile = displayPath(cwd, lockPath);
  const next = new Lock(
    [...kept, ...fresh.map(({ job, pins }) => ({ ...identityOf(job), inputs: pins }))],
    lockFile,
  );
  const changesLock = renderLock(next.targets) !== renderLock(locked);
  const dropped = [...orphans].map(({ output, inputs }) => ({ output, inputs: pairPins(inputs, []) }));
  const report = { updates: [...updates.values(), ...dropped], lockFile: changesLock ? lockFile : undefined };
  if (!options.write) return outcome(report);

  const raised = jobs.map((job) => withVersion(job, updates.get(job)?.version));
  const { targets } = await runJobs(raised, { ...options, lock: next }, diagnostics);
  // Roles and webhooks come later. If only they fail, the lock must still follow the clients that were written.
  if (targets.filter(hasModel).length < fresh.length) return outcome();
  try {
    versions.write();
    if (changesLock) writeLock(lockPath, next.targets);
  } catch (error) {
    diagnostics.error({
      location: { file: lockFile },
      message: `the output is regenerated, but the lock or the config cannot be written: ${causeOf(error)}`,
      fix: "restore the output from Git, and run `kgen update` again",
    });
  }
  return outcome({ ...report, targets });
}

async function resolveAfresh(job: Job, fetches: Fetches): Promise<Fresh> {
  let isRemote = false;
  const pins = new Pins(() => void (isRemote = true));
  // Standard input is left for the build.
  const inputs = job.target.inputs?.filter((input) => input !== "-") ?? [];
  const resolved = await resolveTarget({ ...job, target: { ...job.target, inputs } }, { pins, fetches });
  return { job, inputs: resolved, pins: pins.used, isRemote };
}

/** Undefined if the target's pins stay as they are. */
async function examine(
  { job, inputs, pins, isRemote }: Fresh,
  context: Context,
): Promise<TargetUpdate | undefined> {
  const { cwd, fetches, lock, diagnostics } = context;
  const own = lock?.pinsOf(job) ?? [];
  const before = own.length > 0 ? own : formerPins(pins, context.orphans);
  // The build reports on a local target, whose inputs another target may have yet to write.
  if (!isRemote && before.length === 0) return undefined;
  const moves = pairPins(before, pins);
  if (!moves.some(hasMoved) && !inputs.diagnostics.hasErrors) return undefined;

  const found = new Diagnostics();
  const after = await modelOf(job, inputs, cwd, found);
  for (const diagnostic of found.all) diagnostics.add(diagnostic);
  if (found.hasErrors) return undefined;
  const folder = resolve(job.base, job.target.output);
  const target = { name: job.target.name, output: displayPath(cwd, folder), inputs: moves.filter(hasMoved) };
  if (before.length === 0 && (lock === undefined || !existsSync(folder))) return target;

  const past = new Diagnostics();
  const locked = await lockedModel(job, moves, cwd, fetches, past);
  const obstacle = past.all.find(({ severity }) => severity === "error");
  if (obstacle !== undefined && before.length === 0) return target;
  if (obstacle !== undefined) {
    const place = obstacle.location === undefined ? "" : `${formatLocation(obstacle.location)}: `;
    diagnostics.warn({
      location: { file: target.output },
      message: `the locked API cannot be read, so the change counts as major: ${place}${obstacle.message}`,
      fix: "review the changes to the generated code",
    });
  }
  const diff: ApiDiff =
    obstacle === undefined ? compareModels(job, locked, after) : { bump: "major", changes: [] };
  return { ...target, diff, version: versionChangeOf(job, diff.bump) };
}

/** A target that has moved to another folder keeps its past. */
function formerPins(pins: readonly Pin[], orphans: Set<LockedTarget>): readonly Pin[] {
  const former = [...orphans].find(({ inputs }) =>
    inputs.some((old) => pins.some(({ source }) => source === old.source)),
  );
  return former !== undefined && orphans.delete(former) ? former.inputs : [];
}

/** A version that the config states, but that cannot be raised there, is left to the user. */
function planVersions(
  updates: ReadonlyMap<Job, TargetUpdate>,
  configFile: string,
  all: readonly Job[],
  cwd: string,
  diagnostics: Diagnostics,
): ConfigVersions {
  const versions = new ConfigVersions(configFile, all);
  for (const [job, target] of updates) {
    const { version } = target;
    if (version === undefined || configuredVersion(job.target) === undefined || versions.plan(job, version))
      continue;
    target.version = undefined;
    diagnostics.warn({
      location: { file: displayPath(cwd, configFile) },
      message: `${version.package} should become ${version.to}, but the config computes its version, ${version.from}`,
      fix: "raise it there, or leave it out so that the package's own package.json holds it",
    });
  }
  return versions;
}

function withVersion(job: Job, version: VersionChange | undefined): Job {
  return version === undefined ? job : { ...job, target: { ...job.target, packageVersion: version.to } };
}
