import { Diagnostics } from "../common/diagnostics.js";
import type { Created } from "../scaffold/files.js";
import { checkName } from "../scaffold/names.js";
import { findProject, type Project } from "../scaffold/project.js";
import { EXIT, type Flags, type FlagValues, UsageError } from "./command.js";
import { printDiagnostics, printReport } from "./report.js";
import { printable } from "./terminal.js";

/** The value of a flag that must be given, and be a valid name of its sort. */
export function requireName(flag: Parameters<typeof checkName>[0], value: string | undefined): string {
  const problem = checkName(flag, value);
  if (problem === undefined && value !== undefined) return value;
  throw new UsageError(problem?.message ?? "", problem?.fix);
}

/** The flags that every `create` command has. */
export const createFlags = {
  group: { type: "string", description: "The API group, without the project's domain (required)" },
  version: { type: "string", description: "The API version, such as v1 or v1alpha1 (required)" },
  kind: { type: "string", description: "The kind, such as Manor (required)" },
  generate: { type: "boolean", description: "--no-generate leaves `kgen generate` for later" },
} as const satisfies Flags;

/** For the commands that also take a built-in kind. */
export const existingGroupFlag = {
  type: "string",
  mayBeEmpty: true,
  description: "The API group, such as farm, apps, networking or core (required)",
} as const satisfies Flags[string];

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

/** What every `create` command does around its own work. Returns the exit code. */
export async function runCreate(
  generate: boolean,
  create: (project: Project, diagnostics: Diagnostics) => Promise<Created | undefined> | Created,
): Promise<number> {
  const cwd = process.cwd();
  const diagnostics = new Diagnostics();
  const project = findProject(cwd, diagnostics);
  const {
    files = [],
    updated = [],
    note,
    steps = [],
  } = (project && (await create(project, diagnostics))) ?? {};
  if (!printCreated(files, diagnostics)) return EXIT.failed;
  for (const file of updated) process.stdout.write(`updated ${printable(file)}\n`);
  if (note !== undefined) process.stdout.write(`${note}\n`);
  const code = generate ? await generateProject(cwd) : EXIT.ok;
  const items = steps.map((step, index) => `${index + 1}. ${printable(step)}\n`);
  if (items.length > 0) process.stdout.write(`\nThis is left for you:\n\n${items.join("")}`);
  return code;
}

async function generateProject(cwd: string): Promise<number> {
  const { run } = await import("../generate/run.js");
  const result = await run({ cwd, write: true });
  printReport(result, { mode: "write", quiet: false, json: false, remedy: "kgen generate" });
  return result.failed ? EXIT.failed : EXIT.ok;
}
