import type { Diagnostics, Problem } from "../common/diagnostics.js";
import type { Model } from "../sources/model.js";
import { type Module, planClientset } from "../model/plan.js";
import { findStoredForms } from "../model/stored-forms.js";
import { emitClientFile, hasClient } from "./client-file.js";
import { emitModuleIndex, emitRootIndex } from "./index-files.js";
import { Comments } from "./jsdoc.js";
import type { EmitOptions, GeneratedFile } from "./options.js";
import { emitSchemas } from "./schemas.js";
import { emitTypeFiles } from "./type-files.js";
import type { EmitContext } from "./type-printer.js";

export type { EmitOptions, GeneratedFile };

/** The whole clientset, as files in memory, and the modules that they hold. */
export function emitClientset(
  model: Model,
  options: EmitOptions,
  diagnostics: Diagnostics,
): { files: GeneratedFile[]; modules: Module[] } {
  const plan = planClientset(model, options.overrides, diagnostics);
  if (!plan.modules.some(hasClient) && !diagnostics.hasErrors) diagnostics.error(nothingServed(model));
  const context: EmitContext = {
    plan,
    options,
    storedForms: findStoredForms(plan),
    comments: new Comments(),
  };
  const moduleFiles = plan.modules.flatMap((module) => [
    emitModuleIndex(options, module),
    ...emitTypeFiles(context, module),
    hasClient(module) && !options.typesOnly ? emitClientFile(options, module) : [],
  ]);
  const files = [
    emitRootIndex(options, plan.modules),
    ...moduleFiles.flat(),
    ...(options.typesOnly ? [] : emitSchemas(model, options, plan.modules)),
  ];
  return { files, modules: plan.modules };
}

export function nothingServed({ kinds }: Model): Problem {
  return {
    location: kinds[0]?.location,
    message: "no version of any kind is served, so there is nothing to generate",
    fix: "set served: true on a version",
  };
}
