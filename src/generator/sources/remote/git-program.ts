import { devNull } from "node:os";
import { withRetries } from "../documents/retry.js";
import { type ProgramOptions, runProgram, timeoutSeconds } from "../programs.js";
import type { GitAddress } from "./git-address.js";

/** Git sets these for a hook, and they would point kgen's own commands at the user's repository. */
const REPOSITORY_VARIABLES = [
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_PREFIX",
  "GIT_COMMON_DIR",
  "GIT_OBJECT_DIRECTORY",
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_SHALLOW_FILE",
  "GIT_GRAFT_FILE",
  "GIT_NAMESPACE",
  "GIT_QUARANTINE_PATH",
];

/** Runs the user's git with their credentials and settings, but none of their hooks. */
export async function git(args: readonly string[], { cwd, env }: ProgramOptions = {}): Promise<string> {
  const settings = [
    `core.hooksPath=${devNull}`,
    "core.fsmonitor=false",
    "core.longpaths=true",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "protocol.ext.allow=never",
    "gc.auto=0",
    "maintenance.auto=false",
    // Ends the helper that holds a stalled connection, which outlives a git that is killed.
    "http.lowSpeedLimit=1",
    `http.lowSpeedTime=${Math.ceil(timeoutSeconds()) + 1}`,
  ];
  const output = await runProgram("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], {
    cwd,
    env: {
      ...Object.fromEntries(REPOSITORY_VARIABLES.map((name) => [name, undefined])),
      // Fetches run side by side, so their questions would be mixed up.
      GIT_TERMINAL_PROMPT: process.env["GIT_TERMINAL_PROMPT"] ?? "0",
      ...env,
    },
  });
  return output.toString();
}

/** A credential helper that answers from the environment. */
const HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$KGEN_GIT_USERNAME" "$KGEN_GIT_PASSWORD"; }; f`;

/** Runs a command that talks to the repository. Its login goes to its own origin, and no helper stores it. */
export function gitRemote(
  { login }: GitAddress,
  args: readonly string[],
  options: ProgramOptions,
): Promise<string> {
  if (login === undefined) return withRetries(() => git(args, options));
  const env = { ...options.env, KGEN_GIT_USERNAME: login.username, KGEN_GIT_PASSWORD: login.password };
  const run = (...flags: string[]): Promise<string> =>
    withRetries(() => git([...flags, ...args], { ...options, env }));
  const key = `credential.${login.origin}`;
  return run("-c", `${key}.helper=`, "-c", `${key}.helper=${HELPER}`).catch((error: Error) =>
    // A name alone is a token, or else the account whose password the user's own helper has.
    login.password === "" && /Authentication failed|error: 40[13]/.test(error.message)
      ? run(`--config-env=${key}.username=KGEN_GIT_USERNAME`)
      : Promise.reject(error),
  );
}

export interface IndexEntry {
  kind: "file" | "link" | "submodule";
  object: string;
  path: string;
}

/** Reads what `git ls-files --stage -z` prints. */
export function parseIndex(listing: string): IndexEntry[] {
  return [...listing.matchAll(/(\d+) (\w+) \d\t([^\0]*)\0/g)].map(([, mode, object = "", path = ""]) => ({
    kind: mode === "120000" ? "link" : mode === "160000" ? "submodule" : "file",
    object,
    path,
  }));
}
