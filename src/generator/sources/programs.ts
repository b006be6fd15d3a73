// Runs the user's git, helm and kustomize. There is no shell, so an argument is only ever one argument.
import { execFile } from "node:child_process";
import { isAbsolute } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { findProgram, foldersOf } from "../../runtime/index.js";
import { MAX_INPUT_BYTES } from "./documents/limits.js";
import { SourceError } from "./resolve/source.js";

const DEFAULT_TIMEOUT_SECONDS = 300;
const MAX_WORDS = 2000;

export interface ProgramOptions {
  cwd?: string | undefined;
  /** Laid over the process's own. `undefined` removes a variable. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Standard input. Default: none. */
  input?: string | undefined;
}

/** The message is a sentence about the program, which ends in the program's own words. */
export class ProgramError extends Error {
  readonly reason: "missing" | "timeout" | "failed";
  /** What the program printed on standard output. */
  readonly output: Buffer;

  constructor(reason: ProgramError["reason"], message: string, output: Buffer = Buffer.of()) {
    super(message);
    this.reason = reason;
    this.output = output;
  }
}

export function timeoutSeconds(): number {
  const seconds = Number(process.env["KGEN_PROGRAM_TIMEOUT"]);
  return seconds > 0 ? Math.min(seconds, 86_400) : DEFAULT_TIMEOUT_SECONDS;
}

/** Never from the working directory, where Windows would look first and a fetched file might lie. */
export function programPath(name: string): string | undefined {
  return findProgram(name, foldersOf(process.env["PATH"]).filter(isAbsolute));
}

/** Resolves to the program's standard output. */
export function runProgram(
  name: string,
  args: readonly string[],
  options: ProgramOptions = {},
): Promise<Buffer> {
  const path = programPath(name);
  if (path === undefined) return Promise.reject(new ProgramError("missing", `${name} is not on PATH`));
  const seconds = timeoutSeconds();
  const settings = {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    encoding: "buffer",
    maxBuffer: MAX_INPUT_BYTES,
    timeout: Math.ceil(seconds * 1000),
    killSignal: "SIGKILL",
    windowsHide: true,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(path, args, settings, (error, stdout, stderr) => {
      if (error === null) return resolve(stdout);
      const words = wordsOf(stderr.toString());
      if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
        reject(new ProgramError("failed", `${name} printed more than ${MAX_INPUT_BYTES / 2 ** 20} MiB`));
      } else if (error.killed) {
        reject(new ProgramError("timeout", `${name} timed out after ${seconds} s${words && `: ${words}`}`));
      } else {
        // Not error.message, which repeats the arguments and so a URL's password.
        const end = error.signal ? `was ended by ${error.signal}` : `failed with ${error.code}`;
        reject(new ProgramError("failed", words ? `${name} says: ${words}` : `${name} ${end}`, stdout));
      }
    });
    // A program that fails early does not read its input, and its exit says why.
    child.stdin?.on("error", () => {}).end(options.input);
  });
}

/** For a `catch`: makes a program's failure that of the input `name`. `fix` is for when the program did run. */
export function explainProgram(name: string, what: string, fix: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ProgramError)) throw error;
    const fixes = {
      missing: "install it, or add its folder to PATH",
      timeout: "try again, or allow more seconds with KGEN_PROGRAM_TIMEOUT",
      failed: fix,
    };
    throw new SourceError(name, `${what}: ${error.message}`, fixes[error.reason]);
  };
}

/** What a program printed, fit for a message. */
export function wordsOf(printed: string): string {
  const lines = stripVTControlCharacters(printed).split(/[\r\n]+/);
  const words = withoutLogins(lines.filter((line) => line.trim() !== "").join("\n  "));
  return words.length > MAX_WORDS ? `...${words.slice(-MAX_WORDS)}` : words;
}

/** Text with the logins and queries of its URLs left out, since either may hold a token. */
function withoutLogins(text: string): string {
  return text.replaceAll(/:\/\/[^/\s]*@/g, "://").replaceAll(/(https?:\/\/[^\s?"']*)\?[^\s"']*/g, "$1");
}
