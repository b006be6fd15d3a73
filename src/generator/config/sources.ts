import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ClientsetTarget, Target } from "./config.js";
import { type Diagnostic, Diagnostics } from "../common/diagnostics.js";
import type { Kind } from "../sources/model.js";
import { apiVersionOf } from "../../core/index.js";
import { displayPath } from "../common/paths.js";
import { kubernetesOf, readSources } from "../sources/index.js";
import { type Pin, Pins } from "../sources/remote/pins.js";
import type { LoadedModel, SourceRequest } from "../sources/request.js";
import { resolveInputs } from "../sources/resolve/index.js";
import type { Source } from "../sources/resolve/source.js";
import type { Job } from "./jobs.js";
import type { Lock } from "./lock.js";
import { type KubernetesVersion, NEWEST_KUBERNETES } from "../../schema/index.js";

/** A target's inputs as sources, and what went wrong on the way. */
export interface ResolvedInputs {
  sources: readonly Source[];
  /** The target's own, else its cluster's, else the newest. */
  kubernetes: KubernetesVersion;
  /** What its remote inputs resolved to. A URL has a pin only if there is a lock to hold it. */
  pins: readonly Pin[];
  expansion?: SourceRequest["expansion"];
  diagnostics: Diagnostics;
}

interface ReadContext extends Pick<SourceRequest, "onProgress"> {
  /** The target's relative paths start here. */
  base: string;
  /** Paths in messages start here. */
  cwd: string;
  inputs: ResolvedInputs;
  diagnostics: Diagnostics;
}

/** `pins` take precedence over the lock. */
export type ResolveOptions = Pick<SourceRequest, "pins" | "fetches" | "home" | "expansion"> & {
  lock?: Lock | undefined;
};

/** The other commands scan their inputs for markers. */
export function hasModel({ command }: Pick<Job, "command">): boolean {
  return ["clientset", "crd", "docs", "jsonschema"].includes(command);
}

export function purposeOf({ command }: Job): SourceRequest["purpose"] {
  return command === "crd" ? "crds" : "clients";
}

export async function resolveTarget(job: Job, { lock, ...options }: ResolveOptions): Promise<ResolvedInputs> {
  const diagnostics = new Diagnostics();
  if (!hasModel(job)) return { sources: [], kubernetes: NEWEST_KUBERNETES, pins: [], diagnostics };
  const pins = options.pins ?? lock?.pinsFor(job) ?? new Pins();
  const request = {
    ...options,
    ...supplementsOf(job.target, job.base),
    kubernetes: (job.target as Target).kubernetes,
    inputs: (job.target as Target).inputs ?? [],
    cwd: job.base,
    purpose: purposeOf(job),
    pins,
  };
  const kubernetes = await kubernetesOf(request, diagnostics);
  const sources = await resolveInputs({ ...request, kubernetes }, diagnostics);
  if (!diagnostics.hasErrors) lock?.checkUsed(job, pins, diagnostics);
  return { sources, kubernetes, pins: pins.used, expansion: options.expansion, diagnostics };
}

export interface NewestInputs extends ResolvedInputs {
  job: Job;
  /** True even if fetching failed. */
  isRemote: boolean;
}

/** A target's inputs at their newest versions, for the lock. Standard input is left for the build. */
export async function resolveNewest(job: Job, fetches: SourceRequest["fetches"]): Promise<NewestInputs> {
  let isRemote = false;
  const pins = new Pins(() => void (isRemote = true));
  const inputs = (job.target as Target).inputs?.filter((input) => input !== "-") ?? [];
  const resolved = await resolveTarget({ ...job, target: { ...job.target, inputs } }, { pins, fetches });
  return { ...resolved, job, isRemote };
}

/** What a clientset takes besides its inputs. */
export function supplementsOf(
  { builtin, fromCluster, kubeconfig, context }: ClientsetTarget,
  base: string,
): Partial<SourceRequest> {
  return {
    builtin,
    cluster: fromCluster ? { kubeconfig: kubeconfig && resolve(base, kubeconfig), context } : undefined,
  };
}

/** Loads a target's model and hands it to `use`, unless the inputs have errors. */
export async function withModel<T>(
  target: Target,
  request: Partial<SourceRequest>,
  context: ReadContext,
  use: (loaded: LoadedModel, diagnostics: Diagnostics) => Promise<T[]> | T[],
): Promise<LoadedModel & { files: T[] }> {
  const { inputs = [], include, exclude, allowUnresolved, allowIgnoredMarkers } = target;
  const { base: cwd, onProgress } = context;
  const { sources, kubernetes, expansion, diagnostics } = context.inputs;
  const loaded = await readSources(
    sources,
    {
      inputs,
      include,
      exclude,
      allowUnresolved,
      allowIgnoredMarkers,
      cwd,
      kubernetes,
      expansion,
      onProgress,
      ...request,
    },
    diagnostics,
  );
  const files = diagnostics.hasErrors ? [] : await use(loaded, diagnostics);
  for (const diagnostic of diagnostics.all) context.diagnostics.add(relocate(diagnostic, context));
  return { ...loaded, files };
}

export function kindNames(kinds: readonly Kind[]): string[] {
  return kinds.map((kind) => `${apiVersionOf(kind)}/${kind.kind}`).sort();
}

/** Sources give paths from the config's folder, and the user may be in another. */
function relocate(diagnostic: Diagnostic, { base, cwd }: ReadContext): Diagnostic {
  const { location } = diagnostic;
  if (location === undefined || base === cwd) return diagnostic;
  const [, file = "", note = ""] = /^(.*?)( \((?:rendered|built)\))?$/s.exec(location.file) ?? [];
  const path = resolve(base, file);
  return existsSync(path)
    ? { ...diagnostic, location: { ...location, file: displayPath(cwd, path) + note } }
    : diagnostic;
}
