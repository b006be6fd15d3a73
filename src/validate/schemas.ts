import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { configsAbove } from "../config/load.js";
import { type Job, selectJobs } from "../config/jobs.js";
import { loadTargetModel } from "../config/models.js";
import type { Diagnostics } from "../model/diagnostics.js";
import type { Model } from "../model/model.js";
import { displayPath } from "../model/paths.js";
import { loadModel } from "../sources/index.js";

export interface SchemaChoice {
  cwd: string;
  schemas?: readonly string[] | undefined;
  config?: string | undefined;
}

/** The models of `schemas`, else of the config's targets. It is fine to have neither. */
export async function loadSchemas(
  { cwd, schemas, config }: SchemaChoice,
  diagnostics: Diagnostics,
): Promise<Model[]> {
  if (schemas !== undefined) return [(await loadModel({ inputs: schemas, cwd }, diagnostics)).model];
  if (config === undefined && configsAbove(cwd).length === 0) return [];
  const { jobs, configFile } = await selectJobs({ cwd, config }, diagnostics);
  const models: Model[] = [];
  for (const job of jobs) {
    const output = resolve(job.base, job.target.output);
    // The written CRDs are what a server gets, with the target's settings applied.
    if (job.command === "crd" && existsSync(output))
      models.push((await loadModel({ inputs: [displayPath(cwd, output)], cwd }, diagnostics)).model);
    if (job.command === "clientset")
      models.push(
        await loadTargetModel(
          unfiltered(job as Job<"clientset">),
          { cwd, configFile: configFile! },
          diagnostics,
        ),
      );
  }
  return models;
}

/** A kind that needs no client may still be deployed. A cluster is read no further than the config says. */
function unfiltered(job: Job<"clientset">): Job<"clientset"> {
  return job.target.fromCluster
    ? job
    : { ...job, target: { ...job.target, include: undefined, exclude: undefined } };
}
