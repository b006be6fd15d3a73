import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Problem } from "../../model/diagnostics.js";
import { findFiles } from "../documents/find.js";
import { MAX_INPUT_BYTES } from "../documents/limits.js";
import { readDocumentsOfFile } from "../documents/read.js";
import { statOf } from "../folders.js";
import { nameOf } from "./names.js";
import { noPackage, packagesAt } from "./packages.js";
import type { Manifest, ResolveContext, Source } from "./source.js";

/** A file, or every manifest under a folder, as it is written. */
export async function resolveFiles(input: string, context: ResolveContext): Promise<Source> {
  const { cwd, checkout, diagnostics } = context;
  const path = resolve(cwd, input);
  const name = checkout === undefined ? input : nameOf(path, context);
  const { files, roots: watchPaths } = await findFiles(input, cwd, diagnostics);
  const stats = statOf(path);
  if (context.packagesOnly) {
    const packages = packagesAt(join(path, "..."));
    if (stats !== undefined && packages === undefined) diagnostics.error(noPackage(name, true).problem);
    return { type: "packages", packages, watchPaths };
  }
  if (stats?.isDirectory() !== true)
    return { type: "files", manifests: manifestsOf(files, context), watchPaths };
  return {
    type: "files",
    manifests: manifestsOf([...files, ...bareKustomizations([path, ...files.map(dirname)])], context),
    folder: path,
    explainEmpty: (): Problem => ({
      location: { file: name },
      message: "holds no CustomResourceDefinition and no annotated package",
      fix: "check the path, or remove it from the inputs",
    }),
    watchPaths,
  };
}

export function manifestsOf(files: readonly string[], context: ResolveContext): Manifest[] {
  const boundary = context.checkout?.folder;
  return files.map((path) => ({
    id: path,
    content: () => (isPlainFile(path) ? readFileSync(path) : undefined),
    read: (diagnostics, shortcut) =>
      readDocumentsOfFile({ name: nameOf(path, context), path, boundary }, diagnostics, shortcut),
  }));
}

function isPlainFile(path: string): boolean {
  const stats = statOf(path);
  return stats?.isFile() === true && stats.size <= MAX_INPUT_BYTES;
}

/** A kustomization may have no extension, and what it would change deserves a warning all the same. */
function bareKustomizations(folders: readonly string[]): string[] {
  return [...new Set(folders)]
    .map((folder) => join(folder, "Kustomization"))
    .filter((file) => statOf(file)?.isFile());
}
