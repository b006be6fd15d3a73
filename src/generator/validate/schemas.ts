import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { configsAbove } from "../config/load.js";
import { type Job, selectJobs } from "../config/jobs.js";
import { loadTargetModel } from "../config/models.js";
import { Diagnostics } from "../common/diagnostics.js";
import type { Model } from "../sources/model.js";
import { displayPath } from "../common/paths.js";
import { kubernetesOf, loadModel } from "../sources/index.js";
import { type KubernetesVersion, NEWEST_KUBERNETES, newestOf } from "../../schema/index.js";
import { supplementsOf } from "../config/sources.js";
import type { ClientsetTarget } from "../config/config.js";

export interface SchemaChoice {
  cwd: string;
  schemas?: readonly string[] | undefined;
  config?: string | undefined;
  /** Default: the newest that a target of the config names or finds in its cluster, else that kgen knows. */
  kubernetes?: KubernetesVersion | undefined;
  ignoreMissingSchemas?: boolean | undefined;
  /** For packages among `schemas`. A config's targets have their own. */
  allowUnresolved?: boolean | undefined;
  allowIgnoredMarkers?: boolean | undefined;
}

interface Schemas {
  models: Model[];
  kubernetes: KubernetesVersion;
}

/** The models of `schemas`, else of the config's targets. It is fine to have neither. */
export async function loadSchemas(choice: SchemaChoice, diagnostics: Diagnostics): Promise<Schemas> {
  const found = new Diagnostics();
  const schemas = await loadModels(choice, found);
  for (const each of found.all) {
    // A client can do without a schema, but here any value would pass.
    if (choice.ignoreMissingSchemas || !each.untyped) diagnostics.add(each);
    else
      diagnostics.error({
        ...each,
        fix: `${each.fix}. Or let any value pass there with --ignore-missing-schemas`,
      });
  }
  return schemas;
}

async function loadModels(
  { cwd, schemas, config, kubernetes, allowUnresolved, allowIgnoredMarkers }: SchemaChoice,
  diagnostics: Diagnostics,
): Promise<Schemas> {
  if (schemas !== undefined) {
    const request = { inputs: schemas, cwd, kubernetes, allowUnresolved, allowIgnoredMarkers };
    return {
      models: [(await loadModel(request, diagnostics)).model],
      kubernetes: kubernetes ?? NEWEST_KUBERNETES,
    };
  }
  if (config === undefined && configsAbove(cwd).length === 0)
    return { models: [], kubernetes: kubernetes ?? NEWEST_KUBERNETES };
  const { jobs, configFile } = await selectJobs(
    { cwd, config, flags: kubernetes && { kubernetes } },
    diagnostics,
  );
  const models: Model[] = [];
  const named: KubernetesVersion[] = [];
  for (const job of jobs as Job<"clientset" | "crd">[]) {
    const { fromCluster } = job.target as ClientsetTarget;
    const release = await kubernetesOf(
      { inputs: [], cwd, ...supplementsOf(job.target, job.base), kubernetes: job.target.kubernetes },
      diagnostics,
    );
    if (job.target.kubernetes !== undefined || fromCluster) named.push(release);
    const output = resolve(job.base, job.target.output);
    // The written CRDs are what a server gets, with the target's settings applied.
    if (job.command === "crd" && existsSync(output))
      models.push((await loadModel({ inputs: [displayPath(cwd, output)], cwd }, diagnostics)).model);
    if (job.command === "clientset")
      models.push(
        await loadTargetModel(
          unfiltered({ ...job, command: "clientset", target: { ...job.target, kubernetes: release } }),
          { cwd, configFile: configFile! },
          diagnostics,
        ),
      );
  }
  return { models, kubernetes: newestOf(named) };
}

/** A kind that needs no client may still be deployed. A cluster is read no further than the config says. */
function unfiltered(job: Job<"clientset">): Job<"clientset"> {
  return job.target.fromCluster
    ? job
    : { ...job, target: { ...job.target, include: undefined, exclude: undefined } };
}
