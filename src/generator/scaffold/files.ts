import { existsSync, lstatSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Diagnostics } from "../common/diagnostics.js";
import { displayPath } from "../common/paths.js";
import { save } from "../config/save.js";
import { isAbandoned } from "../output/temporary.js";
import { writePlans } from "../output/write.js";
import { entriesOf } from "../sources/folders.js";

export interface ScaffoldFile {
  /** From the project's root, with forward slashes. */
  path: string;
  content: string | Uint8Array;
  /** If one exists already, it serves as well as this one would. */
  optional?: boolean;
}

export interface Destination {
  root: string;
  /** Paths in messages start here. */
  cwd: string;
}

/** A new config or lock. */
export interface Replacement {
  /** Absolute. */
  path: string;
  content: string | Buffer;
}

/** What a `create` command did. */
export interface Created {
  files: string[];
  updated?: string[];
  note?: string | undefined;
  /** What the user must still do. */
  steps?: string[];
}

/** Reports every file that is in the way, with what to do about it. */
export function checkFree(
  files: readonly ScaffoldFile[],
  { root, cwd }: Destination,
  fix: string,
  diagnostics: Diagnostics,
): void {
  const taken = files.filter(({ path, optional }) => !optional && exists(join(root, path)));
  for (const file of taken) {
    const location = { file: displayPath(cwd, join(root, file.path)) };
    diagnostics.error({
      location,
      message: "already exists, so nothing was written",
      fix: file === taken.at(-1) ? fix : undefined,
    });
  }
}

/** Creates all the files or none, each of them whole. Returns those that it created. Call `checkFree` first. */
export function createFiles(
  files: readonly ScaffoldFile[],
  { root, cwd }: Destination,
  diagnostics: Diagnostics,
): string[] {
  const missing = files.flatMap(({ path, content }) =>
    exists(join(root, path)) ? [] : { path, text: content },
  );
  const abandoned = [...new Set(missing.map(({ path }) => dirname(path)))].flatMap((folder) =>
    entriesOf(join(root, folder)).flatMap(({ name }) => (isAbandoned(name) ? join(folder, name) : [])),
  );
  writePlans([{ folder: root, missing, stale: [], extra: [], abandoned }], cwd, diagnostics);
  return diagnostics.hasErrors ? [] : missing.map(({ path }) => displayPath(cwd, join(root, path)));
}

/** As `createFiles`. If anything fails, what was replaced gets its old bytes back. */
export function createAndReplace(
  files: readonly ScaffoldFile[],
  replacements: readonly Replacement[],
  destination: Destination,
  diagnostics: Diagnostics,
): Created | undefined {
  const done: { path: string; file: string; old: Buffer | undefined }[] = [];
  for (const { path, content } of replacements) {
    const file = displayPath(destination.cwd, path);
    const old = existsSync(path) ? readFileSync(path) : undefined;
    if (!save(path, content, file, diagnostics)) break;
    done.push({ path, file, old });
  }
  const created = diagnostics.hasErrors ? [] : createFiles(files, destination, diagnostics);
  if (!diagnostics.hasErrors) return { files: created, updated: done.map(({ file }) => file) };
  for (const { path, file, old } of done) {
    if (old === undefined) rmSync(path);
    else save(path, old, file, diagnostics);
  }
  return undefined;
}

/** True for a link that leads nowhere too. */
function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // Creating it will fail too, and say why.
    return false;
  }
}
