import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

function go(...args: string[]): { stdout: string; stderr: string } {
  const env = { ...process.env, GOTOOLCHAIN: "local" };
  const result = spawnSync("go", args, { cwd: tmpdir(), encoding: "utf8", env });
  if (result.error) throw result.error;
  return result;
}

/** Downloads a Go module, and returns its folder in the module cache. */
export function moduleFolder(module: string, version: string): string {
  // Go fails on a module that needs a newer Go, but only after it has checked and unpacked it.
  const { stdout, stderr } = go("mod", "download", "-json", `${module}@${version}`);
  const folder = join(go("env", "GOMODCACHE").stdout.trim(), `${module}@${version}`);
  if (!existsSync(folder)) throw new Error(`Cannot download ${module}@${version}: ${stderr}${stdout}`);
  return folder;
}
