// A target's model without its files, for the commands that compare or validate.
import type { Diagnostics } from "../common/diagnostics.js";
import type { Model } from "../sources/model.js";
import type { Job } from "./jobs.js";
import { Lock } from "./lock.js";
import { purposeOf, type ResolvedInputs, resolveTarget, supplementsOf, withModel } from "./sources.js";

export interface Project {
  /** Paths in messages start here. */
  cwd: string;
  /** The lock lies beside it. */
  configFile: string | undefined;
  /** The config's real folder, if `configFile` is in a copy of the project. */
  home?: string | undefined;
}

/** The model that a `clientset` or `crd` target is generated from, with the versions of the lock. */
export async function loadTargetModel(
  job: Job,
  { cwd, configFile, home }: Project,
  diagnostics: Diagnostics,
): Promise<Model> {
  const lock = configFile === undefined ? undefined : Lock.beside(configFile, [job], cwd, diagnostics);
  return modelOf(job, await resolveTarget(job, { lock, home }), cwd, diagnostics);
}

export async function modelOf(
  job: Job,
  inputs: ResolvedInputs,
  cwd: string,
  diagnostics: Diagnostics,
): Promise<Model> {
  const { target, base } = job;
  const request = { ...supplementsOf(target, base), purpose: purposeOf(job) };
  return (await withModel(target, request, { base, cwd, inputs, diagnostics }, () => [])).model;
}
