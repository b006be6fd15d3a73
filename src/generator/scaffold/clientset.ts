// The target that generates a project's clients, and the changes to the config and the lock that give it another kind.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Diagnostics } from "../common/diagnostics.js";
import { displayPath, isInside } from "../common/paths.js";
import type { ClientsetTarget } from "../config/config.js";
import { type Job, selectJobs } from "../config/jobs.js";
import { identityOf, isFor, Lock, lockPathOf } from "../config/lock.js";
import { modelOf } from "../config/models.js";
import { hasModel, resolveNewest, resolveTarget } from "../config/sources.js";
import { runJobs } from "../generate/run-jobs.js";
import type { Kind, Model } from "../sources/model.js";
import { Fetches } from "../sources/remote/fetches.js";
import { contentKeyOf, type Pin } from "../sources/remote/pins.js";
import type { Addition } from "./config-insertions.js";
import { editedConfig, withAdditions } from "./edit-config.js";
import type { Replacement, ScaffoldFile } from "./files.js";
import { groupNameOf } from "./find-kind.js";
import type { Project } from "./project.js";
import { isChosen } from "./setup.js";

export interface Clientset {
  root: string;
  cwd: string;
  configFile: string;
  job: Job<"clientset">;
  /** Every target of the config, this one too. */
  jobs: readonly Job[];
  lock: Lock;
  fetches: Fetches;
}

/** Where a kind is defined. */
export interface KindSource {
  kind: Kind;
  /** Absent if the target has the kind already. */
  addition?: Addition | undefined;
  /** What a remote input resolved to. */
  pins?: readonly Pin[];
  /** The CRD, if it came from where a later build could not read it again. `addition` names it. */
  copy?: ScaffoldFile;
}

export async function findClientset(
  { root }: Project,
  cwd: string,
  diagnostics: Diagnostics,
): Promise<Clientset | undefined> {
  const { jobs, configFile } = await selectJobs({ cwd }, diagnostics);
  if (configFile === undefined || diagnostics.hasErrors) return undefined;
  const folderOf = ({ base, target }: Job): string => resolve(base, target.output);
  const candidates = jobs
    .filter((job): job is Job<"clientset"> => job.command === "clientset")
    .filter((job) => !job.target.typesOnly && job.target.package === undefined)
    .filter((job) => isInside(join(root, "src"), folderOf(job)));
  const job = candidates.find((each) => folderOf(each) === join(root, "src/gen")) ?? candidates[0];
  if (job === undefined) {
    return void diagnostics.error({
      location: { file: displayPath(cwd, configFile) },
      message: "no clientset target writes clients into src, for a controller to import",
      fix: 'add one, as in clientset: [{ builtin: ["core/v1"], output: "src/gen" }]',
    });
  }
  const lock = Lock.beside(configFile, jobs, cwd, diagnostics);
  lock?.checkTargets(jobs, diagnostics);
  lock?.checkFinished(jobs, diagnostics);
  if (lock === undefined || diagnostics.hasErrors) return undefined;
  return { root, cwd, configFile, job, jobs, lock, fetches: new Fetches() };
}

/** Writes nothing. Returns the new config and lock, and the target's model, if a dry run with them succeeds. */
export async function planChange(
  clientset: Clientset,
  source: KindSource,
  triesAllTargets: boolean,
  diagnostics: Diagnostics,
): Promise<{ replacements: Replacement[]; model: Model } | undefined> {
  const { job, jobs, cwd, configFile, fetches } = clientset;
  const additions = additionsFor(job, source);
  const replacements: Replacement[] = [];
  if (additions.length > 0) {
    const content = await editedConfig(
      { path: configFile, cwd, output: job.target.output },
      additions,
      diagnostics,
    );
    if (content === undefined) return undefined;
    replacements.push({ path: configFile, content });
  }
  const lock = await lockWith(clientset, source.pins ?? [], diagnostics);
  if (lock.text !== clientset.lock.text)
    replacements.push({ path: lockPathOf(configFile), content: lock.text });

  const found = new Diagnostics();
  const model = await withCopyOnDisk(withAdditions(job.target, additions), source, async (target) => {
    const changed = { ...job, target };
    const tried = triesAllTargets ? jobs.map((each) => (each === job ? changed : each)) : [changed];
    await runJobs(tried, { cwd, write: false, lock, fetches }, found);
    return modelOf(changed, await resolveTarget(changed, { lock, fetches }), cwd, found);
  });
  diagnostics.addErrorsOf(found);
  return diagnostics.hasErrors ? undefined : { replacements, model };
}

function additionsFor({ target }: Job<"clientset">, { kind, addition }: KindSource): Addition[] {
  const { include = [] } = target;
  const pattern = `${groupNameOf(kind)}/${kind.version}/${kind.kind}`;
  const wanted: Addition[] = [
    ...(addition === undefined ? [] : [addition]),
    ...(include.length === 0 || isChosen(kind, include) ? [] : [{ key: "include", item: pattern } as const]),
  ];
  return wanted.filter(({ key, item }) => !target[key]?.includes(item));
}

/** Moves no pin. A first lock must hold the remote inputs of all targets, or their next build would fail. */
async function lockWith(
  { job, jobs, lock, fetches }: Clientset,
  pins: readonly Pin[],
  diagnostics: Diagnostics,
): Promise<Lock> {
  if (pins.length === 0) return lock;
  const targets = [...lock.targets];
  for (const each of targets.length === 0 ? jobs.filter(hasModel) : []) {
    const newest = await resolveNewest(each, fetches);
    if (newest.isRemote) diagnostics.addErrorsOf(newest.diagnostics);
    targets.push({ ...identityOf(each), inputs: newest.pins });
  }
  const all = [...lock.with(targets).pinsOf(job), ...pins];
  const inputs = [...new Map(all.map((pin) => [contentKeyOf(pin), pin])).values()];
  return lock.with([...targets.filter((target) => !isFor(job, target)), { ...identityOf(job), inputs }]);
}

/** The project has no copy of the CRD yet, so `use` gets a target that reads a temporary one. */
async function withCopyOnDisk<T>(
  target: ClientsetTarget,
  { copy, addition }: KindSource,
  use: (target: ClientsetTarget) => Promise<T>,
): Promise<T> {
  if (copy === undefined) return use(target);
  const folder = mkdtempSync(join(tmpdir(), "kgen-crd-"));
  const path = join(folder, basename(copy.path));
  try {
    writeFileSync(path, copy.content);
    return await use({
      ...target,
      inputs: target.inputs?.map((input) => (input === addition?.item ? path : input)),
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
