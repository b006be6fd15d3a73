import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  rmdirSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Diagnostics } from "../common/diagnostics.js";
import { retryWhileBusy } from "../common/busy-files.js";
import { causeOf } from "../common/file-errors.js";
import { displayPath, isInside, realPath } from "../common/paths.js";
import type { Plan } from "./plan.js";
import { isAbandoned, temporaryName } from "./temporary.js";

/** A plan's work. Scaffolding also writes bytes. */
interface Changes extends Pick<Plan, "folder" | "extra" | "abandoned"> {
  missing: readonly { path: string; text: string | Uint8Array }[];
  stale: Plan["stale"];
}

/** In characters. Every file system takes a name of this length. */
const SHORT_NAME = 64;

/**
 * Writes every file under a temporary name first, and renames them only once all are on disk. So a full disk
 * or a missing permission changes nothing, and a killed run leaves each file either old or new.
 * Synchronous, which for small files is several times faster than the thread pool.
 */
export function writePlans(plans: readonly Changes[], cwd: string, diagnostics: Diagnostics): void {
  const transaction = new Transaction();
  try {
    for (const plan of plans) transaction.stage(plan);
    transaction.commit(plans);
  } catch (error) {
    transaction.discard();
    const location = { file: displayPath(cwd, transaction.current) };
    diagnostics.error({ location, message: `cannot write here: ${causeOf(error)}` });
  }
}

/**
 * For a file that cannot be made again, such as a config: whatever happens, it is whole, old or new.
 * It keeps its permissions, and a link to it stays a link.
 */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const destination = realPath(path);
  const folder = dirname(destination);
  for (const name of readdirSync(folder).filter(isAbandoned)) rmSync(join(folder, name), { force: true });
  const mode = statSync(destination, { throwIfNoEntry: false })?.mode;
  const temporary = join(folder, temporaryName());
  try {
    writeFileSync(temporary, content, { flag: "wx", flush: true, mode });
    if (mode !== undefined) chmodSync(temporary, mode);
    retryWhileBusy(() => renameSync(temporary, destination));
  } finally {
    rmSync(temporary, { force: true });
  }
}

class Transaction {
  /** The path being worked on, for the message if that fails. */
  current = "";
  /** Temporary file → destination. */
  readonly #staged = new Map<string, string>();
  readonly #readyFolders = new Set<string>();
  readonly #madeFolders: string[] = [];

  stage({ folder, missing, stale, extra }: Changes): void {
    for (const { path, text } of [...missing, ...stale]) {
      // The plan's paths are already normal, and path.join would cost as much as the writing.
      this.current = `${folder}/${path}`;
      const parent = this.current.slice(0, this.current.lastIndexOf("/"));
      this.#ensureFolder(parent);
      // Throws for a name that is too long, which the rename would do only after others had succeeded.
      if (this.current.length - parent.length > SHORT_NAME)
        lstatSync(this.current, { throwIfNoEntry: false });
      const temporary = `${parent}/${temporaryName()}`;
      this.#staged.set(temporary, this.current);
      // "wx" follows no link that waits under this name.
      writeFileSync(temporary, text, { flag: "wx" });
    }
    for (const path of extra) {
      this.current = join(folder, path);
      accessSync(dirname(this.current), constants.W_OK);
    }
  }

  commit(plans: readonly Changes[]): void {
    // Pruning comes first: where case is ignored, an extra file may be a new one under its old spelling.
    for (const { folder, extra, abandoned } of plans) {
      for (const path of [...extra, ...abandoned]) {
        this.current = join(folder, path);
        retryWhileBusy(() => rmSync(this.current, { force: true }));
        removeEmptyFolders(dirname(this.current), (parent) => parent !== folder && isInside(folder, parent));
      }
    }
    for (const [temporary, destination] of this.#staged) {
      this.current = destination;
      retryWhileBusy(() => renameSync(temporary, destination));
    }
  }

  discard(): void {
    for (const temporary of this.#staged.keys()) {
      try {
        rmSync(temporary, { force: true });
      } catch {
        // The next run removes it.
      }
    }
    for (const made of this.#madeFolders.toReversed()) removeEmptyFolders(made, (folder) => folder === made);
  }

  /** One level at a time, to know exactly which to remove again. */
  #ensureFolder(folder: string): void {
    if (this.#readyFolders.has(folder)) return;
    if (!existsSync(folder) && dirname(folder) !== folder) {
      this.#ensureFolder(dirname(folder));
      // `recursive`, because a run beside this one may make a shared parent first.
      mkdirSync(folder, { recursive: true });
      this.#madeFolders.push(folder);
    }
    this.#readyFolders.add(folder);
  }
}

function removeEmptyFolders(leaf: string, mayRemove: (folder: string) => boolean): void {
  try {
    for (let folder = leaf; mayRemove(folder); folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // Not empty.
  }
}
