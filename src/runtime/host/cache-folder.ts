import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "../rest/options.js";

/** Where kgen keeps what it can fetch again. The folder may not exist yet. */
export function cacheFolder(env: Environment = process.env): string {
  return resolve(env["KGEN_CACHE_DIR"] || join(env["XDG_CACHE_HOME"] || join(homedir(), ".cache"), "kgen"));
}
