import { homedir } from "node:os";
import { join, resolve } from "node:path";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where kgen keeps what it can fetch again. The folder may not exist yet. */
export function cacheFolder(env: Environment = process.env): string {
  return resolve(env["KGEN_CACHE_DIR"] || join(env["XDG_CACHE_HOME"] || join(homedir(), ".cache"), "kgen"));
}
