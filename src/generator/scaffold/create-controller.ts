import { join, relative, resolve } from "node:path";
import { apiVersionOf } from "../../core/index.js";
import { Diagnostics } from "../common/diagnostics.js";
import { toPosix } from "../common/paths.js";
import { isInformable } from "../emit/kind.js";
import { planClientset } from "../model/plan.js";
import type { Kind, Model } from "../sources/model.js";
import { declares, readSources, shortGroupOf } from "./apis.js";
import { type Clientset, findClientset, planChange } from "./clientset.js";
import { exampleFor } from "./example.js";
import { checkFree, type Created, createAndReplace, type ScaffoldFile } from "./files.js";
import { groupNameOf } from "./find-kind.js";
import { findSource, type KindRequest } from "./kind-source.js";
import type { Project } from "./project.js";
import { controllerStemOf } from "./templates/api.js";
import { readingControllerFiles } from "./templates/controller.js";

export interface CreateControllerOptions extends KindRequest {
  /** Whether every target is generated next, so that a fault in any of them must stop this. */
  generate: boolean;
}

/** Adds a controller for a kind that exists already, and makes its client generate. Writes all of that or nothing. */
export async function createController(
  project: Project,
  options: CreateControllerOptions,
  diagnostics: Diagnostics,
): Promise<Created | undefined> {
  const clientset = await findClientset(project, options.cwd, diagnostics);
  const source = clientset && (await findSource(options, clientset, diagnostics));
  if (clientset === undefined || source === undefined) return undefined;
  if (!isInformable(source.kind)) {
    return void diagnostics.error({
      message: `${source.kind.kind} cannot be listed and watched, so it can have no controller`,
      fix: "choose a kind whose objects the server stores",
    });
  }
  const destination = { root: project.root, cwd: options.cwd };
  const copies = source.copy === undefined ? [] : [source.copy];
  checkFree(copies, destination, "to use that copy, give it to --from", diagnostics);
  const change = diagnostics.hasErrors
    ? undefined
    : await planChange(clientset, source, options.generate, diagnostics);
  if (change === undefined) return undefined;

  const files = controllerFor(project, clientset, source.kind, change.model, diagnostics);
  checkFree(files, destination, "edit that controller, or move its files away", diagnostics);
  if (diagnostics.hasErrors) return undefined;
  return createAndReplace([...copies, ...files], change.replacements, destination, diagnostics);
}

function controllerFor(
  project: Project,
  { job: { base, target } }: Clientset,
  wanted: Kind,
  model: Model,
  diagnostics: Diagnostics,
): ScaffoldFile[] {
  const { modules } = planClientset(model, target.overrides, new Diagnostics());
  const module = modules.find(({ apiVersion }) => apiVersion === apiVersionOf(wanted));
  const planned = module?.kinds.find(({ kind }) => kind.kind === wanted.kind);
  if (module === undefined || planned === undefined) {
    diagnostics.error({
      message: `the config leaves ${wanted.kind} of ${apiVersionOf(wanted)} out of ${target.output}`,
      fix: "change that target's exclude",
    });
    return [];
  }
  const { kind, name } = planned;
  const stem = stemOf(project, kind);
  const steps = relative(join(project.root, stem, ".."), resolve(base, target.output));
  return readingControllerFiles({
    kind,
    stem,
    generated: toPosix(steps),
    folder: module.folder,
    exportName: name,
    example: exampleFor(project, kind, model),
  });
}

/** Another's kind has its version in the name, which keeps `batch` apart from the project's `batch.example.com`. */
function stemOf(project: Project, { kind, version, group }: Kind): string {
  const shortGroup = shortGroupOf(group, project);
  const isOwn =
    shortGroup !== group &&
    readSources(project).some((source) => source.group === shortGroup && declares(source, kind));
  return isOwn
    ? controllerStemOf({ shortGroup, kind })
    : `src/controllers/${groupNameOf({ group })}/${kind.toLowerCase()}-${version}.controller`;
}
