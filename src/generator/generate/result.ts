import type { GeneratorName } from "../config/config.js";
import { type Diagnostic, formatDiagnostic } from "../common/diagnostics.js";

/** One output folder, as the run found it. File paths are relative to `output`. */
export interface TargetResult {
  command: GeneratorName;
  /** The name that the config gives the target. */
  name?: string | undefined;
  /** Relative to the working directory. */
  output: string;
  /** Each as `farm.example.com/v1/Manor`. */
  kinds: string[];
  /** How many documents of each other kind the inputs held. */
  skipped: Record<string, number>;
  /** Files that did not exist: created, unless the run is a check or a dry run. */
  missing: string[];
  /** Files that were out of date: replaced, likewise. */
  stale: string[];
  /** Generated files that are no longer needed: removed, likewise. */
  extra: string[];
  unchanged: string[];
}

export interface GenerateResult {
  /** True if no file was missing, stale or extra. */
  upToDate: boolean;
  targets: TargetResult[];
  /** The warnings. */
  diagnostics: Diagnostic[];
}

/** What `generate` rejects with when inputs, config or output folder are at fault. */
export interface GenerateError extends Error {
  name: "GenerateError";
  /** Every error and warning of the run. */
  diagnostics: Diagnostic[];
}

export function generateError(diagnostics: Diagnostic[]): GenerateError {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const error = new Error(errors.map(formatDiagnostic).join("\n"));
  return Object.assign(error, { name: "GenerateError" as const, diagnostics });
}

export function isGenerateError(error: unknown): error is GenerateError {
  return (error as Partial<Error> | null | undefined)?.name === "GenerateError";
}
