import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Environment, findProgram, foldersOf, messageOf } from "../../runtime/index.js";
import { installationFolder, installOnce } from "./installation.js";

const INSTALL_TIMEOUT_MS = 600_000;

/** Where `installFromConda` puts the programs of an installation. */
export function condaBinFolder(name: string, env: Environment = process.env): string {
  const prefix = installationFolder(name, env);
  return process.platform === "win32" ? join(prefix, "Library", "bin") : join(prefix, "bin");
}

/**
 * Installs packages from conda-forge into kgen's cache folder, once for each name, and returns the folder of
 * their programs. Callers may race.
 */
export async function installFromConda(
  name: string,
  packages: readonly string[],
  env: Environment = process.env,
): Promise<string> {
  const prefix = installationFolder(name, env);
  const listed = packages.join(" ");
  await installOnce(prefix, async (target, scratch) => {
    const micromamba = findProgram("micromamba", foldersOf(env["PATH"])) ?? env["MAMBA_EXE"];
    if (micromamba === undefined) throw new Error(`micromamba is not on PATH to install ${listed}`);
    process.stderr.write(`kgen/testing: installing ${listed} from conda-forge into ${prefix}\n`);
    const create = ["create", "--yes", "--quiet", "--prefix", target];
    await promisify(execFile)(
      micromamba,
      [...create, "--override-channels", "-c", "conda-forge", ...packages],
      {
        // A package cache of its own, which no other micromamba is writing to.
        env: { ...env, CONDA_PKGS_DIRS: join(scratch, "packages") },
        timeout: INSTALL_TIMEOUT_MS,
      },
    ).catch((cause: unknown) => {
      throw new Error(`installing ${listed} failed: ${messageOf(cause)}`, { cause });
    });
  });
  return condaBinFolder(name, env);
}
