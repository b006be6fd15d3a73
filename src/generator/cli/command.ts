export interface Flag {
  /** A `list` may be repeated, and takes commas. A `boolean` also has a `--no-` form. */
  type: "string" | "boolean" | "integer" | "list";
  description: string;
  short?: string;
  /** The values that completion offers. */
  choices?: readonly string[] | undefined;
  /** Whether `-` is a value of it. */
  readsStdin?: boolean;
  /** Whether `""` is a value of it. */
  mayBeEmpty?: boolean;
  /** The heading that --help lists it under. */
  group?: string;
}

/** Keyed in camel case: `dryRun` is `--dry-run`. */
export type Flags = Readonly<Record<string, Flag>>;

interface FlagTypes {
  string: string;
  boolean: boolean;
  integer: number;
  list: string[];
}

/** Holds only the flags that were given. */
export type FlagValues<F extends Flags> = { [Name in keyof F]?: FlagTypes[F[Name]["type"]] };

export interface Command<F extends Flags = Flags> {
  summary: string;
  /** Absent for a command that takes none. With `choices` it takes one at most. */
  positionals?: { name: string; description: string; choices?: readonly string[] };
  flags: F;
  /** Pairs of a command line and what it does. */
  examples: readonly (readonly [string, string])[];
  /** Returns the exit code. */
  run(positionals: string[], flags: FlagValues<F>): Promise<number>;
}

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

/** What yargs' scripts call the command with. */
export const COMPLETION_FLAG = "--get-yargs-completions";

/** A mistake in the command line itself. */
export class UsageError extends Error {
  readonly fix: string | undefined;

  constructor(message: string, fix?: string) {
    super(message);
    this.fix = fix;
  }
}

export function defineCommand<const F extends Flags>(command: Command<F>): Command<F> {
  return command;
}

export function flagName(key: string): string {
  return key.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
