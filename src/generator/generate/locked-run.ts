import { existsSync } from "node:fs";
import type { Diagnostics } from "../common/diagnostics.js";
import type { Job } from "../config/jobs.js";
import { identityOf, Lock, lockPathOf } from "../config/lock.js";
import { hasModel, type ResolvedInputs, resolveNewest } from "../config/sources.js";
import type { Fetches } from "../sources/remote/fetches.js";
import { type BeforeWriting, fetchesOf, type Run, runJobs, type RunOptions } from "./run-jobs.js";

/** Runs some of a config's targets, with the versions that its lock pins. */
export async function runLocked(
  { jobs, all, configFile }: { jobs: readonly Job[]; all: readonly Job[]; configFile: string },
  options: RunOptions,
  diagnostics: Diagnostics,
): Promise<Run> {
  const lock = Lock.beside(configFile, all, options.cwd, diagnostics);
  if (jobs.length > 0) lock?.checkTargets(all, diagnostics);
  lock?.checkFinished(jobs, diagnostics);
  const fetches = fetchesOf(options);
  const beforeWriting =
    lock?.targets.length === 0 ? firstLocker(lock, jobs, all, fetches, diagnostics) : undefined;
  // With a lock that cannot be read, there is no telling which versions to fetch.
  const result = await runJobs(
    lock === undefined ? [] : jobs,
    { ...options, lock, fetches, beforeWriting },
    diagnostics,
  );
  const own = [configFile, ...[lockPathOf(configFile)].filter(existsSync)];
  return { ...result, configFile, watchPaths: [...own, ...result.watchPaths] };
}

/** Writes a first lock before the last `jobs` that can have remote inputs. Later builds want `all` targets in it. */
function firstLocker(
  lock: Lock,
  jobs: readonly Job[],
  all: readonly Job[],
  fetches: Fetches,
  diagnostics: Diagnostics,
): BeforeWriting {
  const last = jobs.findLast(hasModel);
  const built = new Map<Job, ResolvedInputs>();
  return async (step) => {
    for (const [job, inputs] of step) built.set(job, inputs);
    if (last === undefined || !step.has(last) || [...built.values()].every(({ pins }) => pins.length === 0))
      return;
    const targets = await Promise.all(
      all.map(async (job) => {
        const inputs = built.get(job) ?? (await resolveNewest(job, fetches));
        if ("isRemote" in inputs && inputs.isRemote && inputs.diagnostics.hasErrors)
          for (const diagnostic of inputs.diagnostics.all) diagnostics.add(diagnostic);
        return { ...identityOf(job), inputs: inputs.pins };
      }),
    );
    if (!diagnostics.hasErrors) lock.with(targets).write(diagnostics);
  };
}
