import { dirname, join, resolve } from "node:path";
import type { Problem } from "../../common/diagnostics.js";
import { isInside } from "../../common/paths.js";
import { isGlob, manifestsAmong, matchesOf, noMatch } from "../documents/find.js";
import { isRecursive, statOf } from "../folders.js";
import { fromImportPath } from "../go/discover.js";
import { noKinds } from "./empty.js";
import { manifestsOf } from "./files.js";
import { nameOf } from "./names.js";
import { combinePackages, noPackage, packagesAt } from "./packages.js";
import type { Resolver } from "./source.js";

const SOURCE_FILE = /\.(?:go|[cm]?ts)$/;

/** The manifests among the matches. A match that is a package is read as one. */
export const resolveGlob: Resolver = async (input, context) => {
  if (typeof input !== "string" || !isGlob(input)) return undefined;
  const { cwd, checkout, packagesOnly, diagnostics } = context;
  const pattern = fromImportPath(input, cwd);
  const path = resolve(cwd, pattern);
  const recursive = isRecursive(pattern);
  // A path that exists wins over a glob, since folder names may hold brackets.
  if (statOf(recursive ? dirname(path) : path) !== undefined) return undefined;

  const found = await matchesOf(recursive ? dirname(pattern) : pattern, cwd);
  const matches = found.matches.filter((match) => checkout === undefined || isInside(checkout.folder, match));
  const places = new Set(matches.map((match) => (SOURCE_FILE.test(match) ? dirname(match) : match)));
  const byPlace = new Map(
    [...places].map((place) => [place, packagesAt(recursive ? join(place, "...") : place)]),
  );
  const hasPackages = [...byPlace.values()].some((packages) => packages !== undefined);
  const source = { type: "glob", packages: combinePackages([...byPlace.values()]) } as const;
  const name = checkout === undefined ? pattern : nameOf(path, context);
  if (recursive || packagesOnly) {
    if (!hasPackages) diagnostics.error(noPackage(name, packagesOnly).problem);
    return { ...source, watchPaths: [found.root] };
  }

  const others = matches.filter((match) => byPlace.get(match) === undefined && !SOURCE_FILE.test(match));
  const files = manifestsAmong(others, pattern);
  if (files.length === 0 && !hasPackages) diagnostics.error(noMatch(name, checkout?.name ?? cwd));
  const explainEmpty = hasPackages ? undefined : (): Problem => noKinds(name);
  return { ...source, manifests: manifestsOf(files, context), explainEmpty, watchPaths: [found.root] };
};
