import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { cacheFolder, type Environment, findProgram, foldersOf, messageOf } from "../../runtime/index.js";

const INSTALL_TIMEOUT_MS = 600_000;

/** Where `installFromConda` puts the programs of an installation. */
export function condaBinFolder(name: string, env: Environment = process.env): string {
  const prefix = prefixOf(name, env);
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
  const prefix = prefixOf(name, env);
  if (!existsSync(prefix)) {
    const micromamba = findProgram("micromamba", foldersOf(env["PATH"])) ?? env["MAMBA_EXE"];
    if (micromamba === undefined)
      throw new Error(`micromamba is not on PATH to install ${packages.join(" ")}`);
    await install(micromamba, prefix, packages, env);
  }
  return condaBinFolder(name, env);
}

function prefixOf(name: string, env: Environment): string {
  return join(cacheFolder(env), `${name}-${process.platform}-${process.arch}`);
}

/** Installs beside `prefix` and renames, so that a racing or interrupted install never shows half a folder. */
async function install(
  micromamba: string,
  prefix: string,
  packages: readonly string[],
  env: Environment,
): Promise<void> {
  await mkdir(dirname(prefix), { recursive: true });
  const staging = await mkdtemp(`${prefix}.partial-`);
  process.stderr.write(`kgen/testing: installing ${packages.join(" ")} from conda-forge into ${prefix}\n`);
  try {
    const target = join(staging, "env");
    const create = ["create", "--yes", "--quiet", "--prefix", target];
    await promisify(execFile)(
      micromamba,
      [...create, "--override-channels", "-c", "conda-forge", ...packages],
      {
        // A package cache of its own, which no other micromamba is writing to.
        env: { ...env, CONDA_PKGS_DIRS: join(staging, "packages") },
        timeout: INSTALL_TIMEOUT_MS,
      },
    );
    await rename(target, prefix);
  } catch (cause) {
    if (!existsSync(prefix))
      throw new Error(`installing ${packages.join(" ")} failed: ${messageOf(cause)}`, { cause });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
