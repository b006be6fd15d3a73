import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";

/** A path as the user would type it in `cwd`. */
export function displayPath(cwd: string, path: string): string {
  const short = relative(cwd, path) || ".";
  return toPosix(short.startsWith(`..${sep}..${sep}`) && path.length < short.length ? path : short);
}

export function toPosix(path: string): string {
  return path.split(sep).join("/");
}

/** True for the folder itself too. */
export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps !== ".." && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}

/** Resolves the links in a path that need not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** A folder and those above it, up to the repository's root: what lies beyond differs between machines. */
export function* projectFolders(start: string): Generator<string> {
  for (let folder = start; ; folder = dirname(folder)) {
    yield folder;
    if (dirname(folder) === folder || existsSync(join(folder, ".git"))) return;
  }
}
