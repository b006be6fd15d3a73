import type { Diagnostics } from "../common/diagnostics.js";
import { checkName } from "../scaffold/names.js";
import { EXIT, type Flags, type FlagValues, UsageError } from "./command.js";
import { printDiagnostics, printReport } from "./report.js";
import { printable } from "./terminal.js";

/** The value of a flag that must be given, and be a valid name of its sort. */
export function requireName(flag: Parameters<typeof checkName>[0], value: string | undefined): string {
  const problem = checkName(flag, value);
  if (problem === undefined && value !== undefined) return value;
  throw new UsageError(problem?.message ?? "", problem?.fix);
}

/** The flags that both `create` commands have. */
export const createFlags = {
  group: { type: "string", description: "The API group, without the project's domain (required)" },
  version: { type: "string", description: "The API version, such as v1 or v1alpha1 (required)" },
  kind: { type: "string", description: "The kind, such as Manor (required)" },
  generate: { type: "boolean", description: "--no-generate leaves `kgen generate` for later" },
} as const satisfies Flags;

export function requireKind(
  flags: FlagValues<typeof createFlags>,
): Record<"group" | "version" | "kind", string> {
  return {
    group: requireName("group", flags.group),
    version: requireName("version", flags.version),
    kind: requireName("kind", flags.kind),
  };
}

/** Returns false if there were errors. */
export function printCreated(files: readonly string[], diagnostics: Diagnostics): boolean {
  printDiagnostics(diagnostics.all);
  for (const file of files) process.stdout.write(`created ${printable(file)}\n`);
  return !diagnostics.hasErrors;
}

/** Does what `kgen generate` does, and returns the exit code. */
export async function generateProject(cwd: string): Promise<number> {
  const { run } = await import("../generate/run.js");
  const result = await run({ cwd, write: true });
  printReport(result, { mode: "write", quiet: false, json: false, remedy: "kgen generate" });
  return result.failed ? EXIT.failed : EXIT.ok;
}
