import type { GeneratedFile } from "../emit/options.js";
import type { Diagnostics } from "../common/diagnostics.js";
import type { ResolvedInputs } from "../config/sources.js";

export interface Context {
  /** The target's relative paths start here. */
  base: string;
  /** Paths in messages start here. */
  cwd: string;
  /** The output folder, absolute. */
  folder: string;
  /** Resolved beforehand, so that those of all targets are fetched side by side. */
  inputs: ResolvedInputs;
  /** The text of the header file. */
  licence: string | undefined;
  diagnostics: Diagnostics;
  onProgress: (done: number, total: number) => void;
}

interface Product {
  /** Each starts with a header from `renderHeader`. Ignored if there were errors. */
  files: GeneratedFile[];
  kinds: string[];
  skipped: ReadonlyMap<string, number>;
  watchPaths: string[];
}

/** Turns one target into files in memory. Formatting, checking and writing them is the same for all. */
export interface Generator<T> {
  produce(target: T, context: Context): Promise<Product>;
}
