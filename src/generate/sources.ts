import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Target } from "../config/config.js";
import { type Diagnostic, Diagnostics } from "../model/diagnostics.js";
import type { Kind } from "../model/model.js";
import { apiVersionOf } from "../runtime/api-version.js";
import { displayPath } from "../output/paths.js";
import { loadModel } from "../sources/index.js";
import type { LoadedModel, SourceRequest } from "../sources/request.js";
import type { Context } from "./generator.js";

/** Loads a target's model and hands it to `use`, unless the inputs have errors. */
export async function withModel<T>(
  target: Target,
  request: Partial<SourceRequest>,
  context: Context,
  use: (loaded: LoadedModel, diagnostics: Diagnostics) => Promise<T[]> | T[],
): Promise<LoadedModel & { files: T[] }> {
  const { inputs = [], include, exclude, allowUnresolved } = target;
  const { base: cwd, onProgress } = context;
  const diagnostics = new Diagnostics();
  const loaded = await loadModel(
    { inputs, include, exclude, allowUnresolved, cwd, onProgress, ...request },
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
function relocate(diagnostic: Diagnostic, { base, cwd }: Context): Diagnostic {
  const { location } = diagnostic;
  if (location === undefined || base === cwd) return diagnostic;
  const path = resolve(base, location.file);
  return existsSync(path)
    ? { ...diagnostic, location: { ...location, file: displayPath(cwd, path) } }
    : diagnostic;
}
