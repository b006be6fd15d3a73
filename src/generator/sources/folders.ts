// `dir`, `dir/...` and `dir/file`, which mean the same for Go and for TypeScript.
import { type Dirent, readdirSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { compareText } from "../../core/index.js";

const SKIPPED_FOLDER = /^(?:[._].*|node_modules|testdata|vendor)$/;

/** Undefined for a path that cannot be examined. The reader of manifests says what is wrong with it. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Sorted. Empty for what is not a readable folder. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  } catch {
    return [];
  }
}

export function isRecursive(input: string): boolean {
  return basename(input) === "...";
}

/** The folders that an input names. A file whose name matches `source` stands for its folder. */
export function foldersOf(input: string, cwd: string, source: RegExp): string[] {
  const path = resolve(cwd, input);
  if (isRecursive(path)) return foldersUnder(dirname(path));
  const stats = statOf(path);
  if (stats?.isDirectory() === true) return [path];
  return stats !== undefined && source.test(path) ? [dirname(path)] : [];
}

/** As Go's `...`, except that it enters nested modules: API types often have one of their own. */
function foldersUnder(folder: string): string[] {
  const children = entriesOf(folder).filter(
    (entry) => entry.isDirectory() && !SKIPPED_FOLDER.test(entry.name),
  );
  return [folder, ...children.flatMap(({ name }) => foldersUnder(join(folder, name)))];
}
