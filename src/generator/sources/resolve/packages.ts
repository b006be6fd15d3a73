import { dirname, resolve } from "node:path";
import { isRecursive } from "../folders.js";
import { fromImportPath, goPackagesOf } from "../go/discover.js";
import { typeScriptPackagesOf } from "../typescript/discover.js";
import { nameOf } from "./names.js";
import { type Packages, type Resolver, SourceError } from "./source.js";

/** `dir`, `dir/...`, one of a package's files, or a Go import path. */
export const resolvePackages: Resolver = (input, context) => {
  if (typeof input !== "string") return undefined;
  const { cwd, checkout, packagesOnly } = context;
  const local = fromImportPath(input, cwd);
  const path = resolve(cwd, local);
  const packages = packagesAt(path);
  // A new package may appear anywhere below.
  const watchPaths = isRecursive(path) ? [dirname(path)] : [];
  if (packages !== undefined) return { type: "packages", packages, watchPaths };
  if (!isRecursive(path)) return undefined;
  context.diagnostics.error(noPackage(checkout ? nameOf(path, context) : local, packagesOnly).problem);
  return { type: "packages", watchPaths };
};

/** Undefined if an absolute `dir` or `dir/...` holds none. */
export function packagesAt(path: string): Packages | undefined {
  const go = goPackagesOf(path, ".") ?? [];
  const typescript = typeScriptPackagesOf(path, ".") ?? [];
  return go.length + typescript.length > 0 ? { go, typescript } : undefined;
}

export function combinePackages(all: readonly (Packages | undefined)[]): Packages {
  return {
    go: [...new Set(all.flatMap((packages) => packages?.go ?? []))],
    typescript: [...new Set(all.flatMap((packages) => packages?.typescript ?? []))],
  };
}

export function noPackage(name: string, packagesOnly: boolean): SourceError {
  const reason = packagesOnly ? "CRDs are written from packages only, and " : "check the path; ";
  return new SourceError(
    name,
    "holds no annotated Go or TypeScript package",
    `${reason}a package needs +groupName, or a type that is marked as a kind`,
  );
}
