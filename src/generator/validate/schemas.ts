import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { configsAbove } from "../config/load.js";
import { type Job, selectJobs } from "../config/jobs.js";
import { loadTargetModel } from "../config/models.js";
import { Diagnostics } from "../common/diagnostics.js";
import type { Model } from "../sources/model.js";
import { displayPath } from "../common/paths.js";
import { loadModel } from "../sources/index.js";

export interface SchemaChoice {
  cwd: string;
  schemas?: readonly string[] | undefined;
  config?: string | undefined;
  ignoreMissingSchemas?: boolean | undefined;
  /** For packages among `schemas`. A config's targets have their own. */
  allowUnresolved?: boolean | undefined;
  allowIgnoredMarkers?: boolean | undefined;
}

/** How the sources say that a part has no schema. A client can do without one, but any value would pass here. */
const UNTYPED = /, so .*(?:typed as unknown|have no types)$/;

/** The models of `schemas`, else of the config's targets. It is fine to have neither. */
export async function loadSchemas(choice: SchemaChoice, diagnostics: Diagnostics): Promise<Model[]> {
  const found = new Diagnostics();
  const models = await loadModels(choice, found);
  for (const each of found.all) {
    if (choice.ignoreMissingSchemas || !UNTYPED.test(each.message)) diagnostics.add(each);
    else
      diagnostics.error({
        ...each,
        fix: `${each.fix}. Or let any value pass there with --ignore-missing-schemas`,
      });
  }
  return models;
}

async function loadModels(
  { cwd, schemas, config, allowUnresolved, allowIgnoredMarkers }: SchemaChoice,
  diagnostics: Diagnostics,
): Promise<Model[]> {
  if (schemas !== undefined) {
    const request = { inputs: schemas, cwd, allowUnresolved, allowIgnoredMarkers };
    return [(await loadModel(request, diagnostics)).model];
  }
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
