import type { Overrides, TypeOverride } from "../model/overrides.js";
import type { KubernetesVersion } from "../../schema/index.js";

export type { Overrides, TypeOverride };

/** A file in memory. */
export interface GeneratedFile {
  /** Relative to the output folder, with forward slashes. */
  path: string;
  text: string;
  /** The name of the plugin that emitted it. */
  plugin?: string | undefined;
}

/** In the output folder, without extension. */
export const META_FILE = "meta";

/** What generated code imports, as `kgen/<name>`. */
export type Library = "runtime" | "validation" | "cel";

export type ImportExtension = ".js" | ".ts" | "none";

export interface EmitOptions {
  /** Starts every file. Already written as comments, and ends with a newline. */
  header: string;
  importExtension: ImportExtension;
  /** The release whose verdicts the validators give. */
  kubernetes: KubernetesVersion;
  /** Where to import them from, if not from kgen. A path starts with a dot, at the output folder. */
  libraries?: Partial<Record<Library, string>> | undefined;
  /** Leaves out all that needs the runtime. The types of metadata are then expected in `META_FILE`. */
  typesOnly?: boolean | undefined;
  overrides?: Overrides | undefined;
}

/** Of the three names that kustomize knows, the one that `kubectl apply -f folder` passes over. */
export const KUSTOMIZATION = "Kustomization";
