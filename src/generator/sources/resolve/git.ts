import { dirname, join } from "node:path";
import { isGlob } from "../documents/find.js";
import { isRecursive, statOf } from "../folders.js";
import { refuseOmitted } from "../remote/git-omitted.js";
import { kustomizationFileIn } from "../render/kustomization.js";
import { nameOf } from "./names.js";
import { type ResolveContext, type Resolver, SourceError } from "./source.js";

export function isGitInput(input: string): boolean {
  return /^git\+[a-z]+:/i.test(input);
}

/** `git+https://host/repository.git//path?ref=v1`. The path is then resolved as a local input would be. */
export const resolveGit: Resolver = async (input, context) => {
  if (typeof input !== "string" || !isGitInput(input)) return undefined;
  const inner = await enterRepository(input, context);
  const source = await context.resolve(inner.path, inner.context);
  // A commit does not change.
  return { ...source, type: "git", checkout: inner.context.checkout, watchPaths: [] };
};

/** Fetches a Git input, and gives its path with the context in which that has its meaning. */
export async function enterRepository(
  input: string,
  outer: ResolveContext,
): Promise<{ path: string; context: ResolveContext }> {
  const { fetchGit } = await import("../remote/git.js");
  const { checkout, path, scope } = await fetchGit(input, outer);
  const context = { ...outer, cwd: checkout.folder, checkout };
  const place = join(checkout.folder, path);
  // A kustomization says which of the files below it count.
  refuseOmitted(checkout, join(checkout.folder, scope), kustomizationFileIn(place) ? "path" : "below");
  if (!isGlob(path) && statOf(isRecursive(place) ? dirname(place) : place) === undefined) {
    const fix = "check the path after //, and the ref";
    throw new SourceError(nameOf(place, context), "the repository has no such file or folder", fix);
  }
  // With the dot, no path can pass for `-` or a URL.
  return { path: `./${path}`, context };
}
