import { existsSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import type { FSWatcher } from "chokidar";
import { isInside } from "../common/paths.js";

/** Editors and `git checkout` change files in bursts. Longer than the 50 ms in which chokidar drops repeats. */
const SETTLE_MS = 80;
/** A log that is written into a watched folder must not cause run after run. */
const SOURCE_FILE = /\.(?:ya?ml|json|go|mod|work|[cm]?tsx?)$/i;

/** Waits for changes to a set of files and folders, which need not exist yet. */
export class Changes {
  paths: string[] = [];
  readonly #onError: (error: unknown) => void;
  readonly #changed = new Set<string>();
  #watcher: FSWatcher | undefined;
  #settling: NodeJS.Timeout | undefined;
  #stopped = false;
  #wake = (): void => {};

  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
  }

  /** What was saved after `since`, but before the watch could begin, counts as a change too. */
  async follow(paths: readonly string[], since: number): Promise<void> {
    const wanted = [...new Set(paths)].sort();
    if (wanted.join("\0") === this.paths.join("\0")) return;
    this.paths = wanted;
    if (wanted.length === 0) return;
    // The folder above each, so that a path which is deleted and made again is still seen.
    const parents = [...new Set(wanted.map(existingParent))];
    const { watch } = await import("chokidar");
    const watcher = watch(parents, { alwaysStat: true, ignored: (path) => !leadsTo(path, wanted) });
    let ready = false;
    watcher.on("all", (_, path, stats) => {
      const isSource = wanted.includes(path) ? stats?.isDirectory() !== true : SOURCE_FILE.test(path);
      if (isSource && (ready || (stats?.ctimeMs ?? 0) >= since)) this.#record(path);
    });
    watcher.on("error", this.#onError);
    await new Promise<void>((resolve) => watcher.once("ready", resolve));
    ready = true;
    await this.#watcher?.close();
    this.#watcher = watcher;
  }

  /** True after a change to anything but the `ignored` files, false once stopped. */
  async next(ignored: ReadonlySet<string>): Promise<boolean> {
    while (!this.#stopped) {
      if (this.#settling === undefined) {
        const matters = [...this.#changed].some((path) => !ignored.has(path));
        this.#changed.clear();
        if (matters) return true;
      }
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    return false;
  }

  stop(): void {
    this.#stopped = true;
    this.#wake();
  }

  async close(): Promise<void> {
    clearTimeout(this.#settling);
    await this.#watcher?.close();
  }

  #record(path: string): void {
    this.#changed.add(path);
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = undefined;
      this.#wake();
    }, SETTLE_MS);
  }
}

function existingParent(path: string): string {
  const parent = dirname(path);
  return existsSync(parent) || parent === path ? parent : existingParent(parent);
}

/** True for what lies above a root, and for what lies below it where kgen would look. */
function leadsTo(path: string, roots: readonly string[]): boolean {
  const isSkipped = (name: string): boolean => name === "node_modules" || name.startsWith(".");
  return roots.some(
    (root) =>
      isInside(path, root) || (isInside(root, path) && !relative(root, path).split(sep).some(isSkipped)),
  );
}
