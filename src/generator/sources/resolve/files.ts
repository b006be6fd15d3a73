import { basename, dirname, join, resolve } from "node:path";
import { findFiles } from "../documents/find.js";
import { readDocumentsOfFile } from "../documents/read.js";
import { statOf } from "../folders.js";
import { noKinds } from "./empty.js";
import { nameOf } from "./names.js";
import { noPackage, packagesAt } from "./packages.js";
import type { Manifest, ResolveContext, Source } from "./source.js";

/** A chart's values and a kustomization never held a CRD. */
const MAY_BE_EMPTY = /^(?:values\b.*|kustomization(?:\..*)?)$/i;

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
    manifests: manifestsOf([...files, ...bareKustomizations([path, ...files.map(dirname)])], context, path),
    folder: path,
    explainEmpty: () => noKinds(name, "CustomResourceDefinition and no annotated package"),
    watchPaths,
  };
}

export function manifestsOf(files: readonly string[], context: ResolveContext, folder?: string): Manifest[] {
  const boundary = context.checkout?.folder;
  return files.map((path) => ({
    id: path,
    name: MAY_BE_EMPTY.test(basename(path)) ? undefined : nameOf(path, context),
    folder,
    read: (diagnostics, shortcut) =>
      readDocumentsOfFile({ name: nameOf(path, context), path, boundary }, diagnostics, shortcut),
  }));
}

/** A kustomization may have no extension, and what it would change must be reported all the same. */
function bareKustomizations(folders: readonly string[]): string[] {
  return [...new Set(folders)]
    .map((folder) => join(folder, "Kustomization"))
    .filter((file) => statOf(file)?.isFile());
}
