import { resolve } from "node:path";
import type { Diagnostics } from "../model/diagnostics.js";
import type { Model } from "../model/model.js";
import { loadModel } from "../sources/index.js";
import type { Job } from "./jobs.js";

/** The model that a target's clientset is generated from. */
export async function loadTargetModel(
  { base, target }: Job<"clientset">,
  _where: { cwd: string; configFile: string },
  diagnostics: Diagnostics,
): Promise<Model> {
  const {
    inputs = [],
    include,
    exclude,
    allowUnresolved,
    builtin,
    fromCluster,
    kubeconfig,
    context,
  } = target;
  const cluster = fromCluster ? { kubeconfig: kubeconfig && resolve(base, kubeconfig), context } : undefined;
  const request = { inputs, include, exclude, allowUnresolved, builtin, cluster, cwd: base };
  return (await loadModel(request, diagnostics)).model;
}
