import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { cacheFolder, type Environment } from "../../runtime/index.js";

/** Where a set of programs lives in kgen's cache folder. */
export function installationFolder(name: string, env: Environment): string {
  return join(cacheFolder(env), `${name}-${process.platform}-${process.arch}`);
}

/**
 * Makes `folder` unless it exists. `fill` makes `target`, and may use `scratch`. The target is then renamed, so
 * that a racing or interrupted install never shows half a folder.
 */
export async function installOnce(
  folder: string,
  fill: (target: string, scratch: string) => Promise<unknown>,
): Promise<void> {
  if (existsSync(folder)) return;
  await mkdir(dirname(folder), { recursive: true });
  const scratch = await mkdtemp(`${folder}.partial-`);
  try {
    const target = join(scratch, "target");
    await fill(target, scratch);
    await rename(target, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  await removeUnfinished(folder);
}

/** What killed installs left. One that still runs may resist, and then removes its own. */
async function removeUnfinished(folder: string): Promise<void> {
  const names = await readdir(dirname(folder));
  const unfinished = names.filter((name) => name.startsWith(`${basename(folder)}.partial-`));
  await Promise.allSettled(unfinished.map((name) => rm(join(dirname(folder), name), { recursive: true })));
}
