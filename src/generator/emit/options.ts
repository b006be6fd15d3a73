import type { Overrides, TypeOverride } from "../model/overrides.js";
import type { KubernetesVersion } from "../../schema/index.js";

export type { Overrides, TypeOverride };

/** A file in memory. */
export interface GeneratedFile {
  /** Relative to the output folder, with forward slashes. */
  path: string;
  text: string;
}

/** In the output folder, without extension. */
export const META_FILE = "meta";

export type ImportExtension = ".js" | ".ts" | "none";

export interface EmitOptions {
  /** Starts every file. Already written as comments, and ends with a newline. */
  header: string;
  importExtension: ImportExtension;
  /** The release whose verdicts the validators give. */
  kubernetes: KubernetesVersion;
  /** The folder, relative to the output, that holds a copy of the runtime. Undefined imports it from kgen. */
  runtimeFolder?: string | undefined;
  /** Leaves out all that needs the runtime. The types of metadata are then expected in `META_FILE`. */
  typesOnly?: boolean | undefined;
  overrides?: Overrides | undefined;
}
