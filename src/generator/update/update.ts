// `kgen update`: resolve again, compare, regenerate, and only then write the lock.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { LockedTarget } from "../config/lock-file.js";
import type { ApiDiff } from "../diff/index.js";
import { type Diagnostic, Diagnostics, formatLocation } from "../common/diagnostics.js";
import { displayPath } from "../common/paths.js";
import type { Fetches } from "../sources/remote/fetches.js";
import type { Pin } from "../sources/remote/pins.js";
import { type Job, selectJobs } from "../config/jobs.js";
import { identityOf, isFor, Lock } from "../config/lock.js";
import { modelOf } from "../config/models.js";
import { compareModels, hasMoved, lockedModel, type Move, pairPins } from "./moves.js";
import { type NewerRelease, newerReleases } from "./newer-releases.js";
import type { TargetResult } from "../generate/result.js";
import { fetchesOf, type RunOptions, runJobs } from "../generate/run-jobs.js";
import {
  configuredVersion,
  ConfigVersions,
  type VersionChange,
  versionChangeOf,
  writtenVersion,
} from "./sdk-version.js";
import { hasModel, type NewestInputs, resolveNewest } from "../config/sources.js";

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
  /** Releases outside the ranges that the config asks for. */
  newer: NewerRelease[];
  /** What regenerating did. */
  targets: TargetResult[];
  diagnostics: Diagnostic[];
}

interface Context {
  cwd: string;
  fetches: Fetches;
  lock: Lock;
  versions: ConfigVersions;
  /** Those of the lock that the config no longer has. */
  orphans: Set<LockedTarget>;
  diagnostics: Diagnostics;
}

export async function update(options: UpdateOptions): Promise<Update> {
  const { cwd } = options;
  const diagnostics = new Diagnostics();
  const outcome = (rest: Partial<Update> = {}): Update => ({
    updates: [],
    newer: [],
    targets: [],
    ...rest,
    failed: diagnostics.hasErrors,
    diagnostics: diagnostics.all,
  });
  const { jobs, all = [], configFile } = await selectJobs(options, diagnostics);
  if (configFile === undefined) return outcome();
  const lock = Lock.beside(configFile, all, cwd, diagnostics);
  if (lock === undefined || diagnostics.hasErrors) return outcome();

  const fetches = fetchesOf(options);
  const versions = new ConfigVersions(configFile, all);
  const configName = displayPath(cwd, configFile);
  const locked = lock.targets;
  const orphans = new Set(locked.filter((target) => !all.some((job) => isFor(job, target))));
  const kept = locked.filter((target) => !orphans.has(target) && !jobs.some((job) => isFor(job, target)));
  const fresh = await Promise.all(jobs.filter(hasModel).map((job) => resolveNewest(job, fetches)));
  const updates = new Map<Job, TargetUpdate>();
  for (const target of fresh) {
    const found = await examine(target, { cwd, fetches, lock, versions, orphans, diagnostics });
    if (found !== undefined) updates.set(target.job, found);
  }
  for (const [job, { version }] of updates) {
    if (version === undefined || versions.plan(job, version.to)) continue;
    diagnostics.error({
      location: { file: configName },
      message: `${version.package} must become ${version.to}, but the config computes its version, ${configuredVersion(job.target)}`,
      fix: `${writtenVersion(job) ? "" : "run `kgen generate` once, then "}raise it there and update again, or leave it out so that the package's own package.json holds it`,
    });
  }
  if (diagnostics.hasErrors) return outcome();

  const next = lock.with([...kept, ...fresh.map(({ job, pins }) => ({ ...identityOf(job), inputs: pins }))]);
  const changesLock = next.text !== lock.text;
  const dropped = [...orphans].map(({ output, inputs }) => ({ output, inputs: pairPins(inputs, []) }));
  const report = {
    updates: [...updates.values(), ...dropped],
    newer: await newerReleases(fresh, fetches),
    lockFile: changesLock ? lock.file : undefined,
  };
  if (!options.write) return outcome(report);

  const raised = jobs.map((job) => withVersion(job, updates.get(job)?.version));
  // The lock says where each version started before any is raised, so a second attempt counts from there.
  const beforeWriting = (built: ReadonlyMap<Job, unknown>): void => {
    const isPackageStep = [...built.keys()].some(({ command }) => command === "clientset");
    const begun = withStarts(lock, updates);
    if (!isPackageStep || begun === undefined || !begun.write(diagnostics)) return;
    if (!versions.write(configName, diagnostics)) lock.write(diagnostics);
  };
  const { targets } = await runJobs(raised, { ...options, lock: next, fetches, beforeWriting }, diagnostics);
  // Roles and webhooks come later. If only they fail, the lock must still follow the clients that were written.
  if (targets.filter(hasModel).length < fresh.length) return outcome();
  if (changesLock) next.write(diagnostics);
  return outcome({ ...report, targets });
}

/** The old pins, and the version that each package is raised from. Undefined if none is. */
function withStarts(lock: Lock, updates: ReadonlyMap<Job, TargetUpdate>): Lock | undefined {
  const rising = [...updates].filter(([, { version }]) => version !== undefined);
  if (rising.length === 0) return undefined;
  return lock.with([
    ...lock.targets.filter((target) => !rising.some(([job]) => isFor(job, target))),
    ...rising.map(([job, { version }]) => ({
      ...identityOf(job),
      updatingFrom: version?.from,
      inputs: lock.pinsOf(job),
    })),
  ]);
}

/** Undefined if the target's pins stay as they are. */
async function examine(inputs: NewestInputs, context: Context): Promise<TargetUpdate | undefined> {
  const { job, pins, isRemote } = inputs;
  const { cwd, fetches, lock, versions, diagnostics } = context;
  const own = lock.pinsOf(job);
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
  if (before.length === 0 && (lock.targets.length === 0 || !existsSync(folder))) return target;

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
  // The user raises a computed version by hand, before the update that asks for it.
  const isComputed = configuredVersion(job.target) !== undefined && versions.placeOf(job) === undefined;
  const start = lock.entryOf(job)?.updatingFrom ?? (isComputed ? writtenVersion(job) : undefined);
  return { ...target, diff, version: versionChangeOf(job, diff.bump, start) };
}

/** A target that has moved to another folder keeps its past. */
function formerPins(pins: readonly Pin[], orphans: Set<LockedTarget>): readonly Pin[] {
  const former = [...orphans].find(({ inputs }) =>
    inputs.some((old) => pins.some(({ source }) => source === old.source)),
  );
  return former !== undefined && orphans.delete(former) ? former.inputs : [];
}

function withVersion(job: Job, version: VersionChange | undefined): Job {
  return version === undefined ? job : { ...job, target: { ...job.target, packageVersion: version.to } };
}
