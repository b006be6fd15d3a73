import { resolve } from "node:path";
import { Diagnostics } from "../../common/diagnostics.js";
import { isRecursive } from "../folders.js";
import { forwardFindings } from "../markers/ignored.js";
import { buildModel, type BuildRequest } from "../markers/index.js";
import type { LoadedModel, SourceRequest } from "../request.js";
import { goPackagesOf } from "./discover.js";
import { Loader, type LoaderOptions } from "./loader.js";
import { loadParser } from "./parser.js";

export type GoOptions = LoaderOptions &
  Pick<BuildRequest, "allowUnresolved" | "allTypes"> &
  Pick<SourceRequest, "allowIgnoredMarkers">;

/** Reads Go packages, each named as `dir` or `dir/...`, with no Go toolchain. */
export async function readGoPackages(
  inputs: readonly string[],
  options: GoOptions,
  diagnostics: Diagnostics,
): Promise<LoadedModel> {
  const folders = inputs.flatMap((input) =>
    isRecursive(input) ? (goPackagesOf(input, options.cwd) ?? []) : resolve(options.cwd, input),
  );
  const found = new Diagnostics();
  const loader = new Loader(folders, await loadParser(), options, found);
  for (const problem of loader.roots.flatMap((root) => root.faults)) found.error(problem);
  // What follows from a broken declaration would only bury the cause.
  const roots = found.hasErrors ? [] : loader.roots.map((root) => root.declaration);
  const model = buildModel({ ...options, roots, find: (path, name) => loader.find(path, name) }, found);
  forwardFindings(found, diagnostics, options.allowIgnoredMarkers);
  return { model, skipped: new Map(), watchPaths: [...loader.watchPaths] };
}
