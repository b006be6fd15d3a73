// The files of a commit, written beside the user's work without touching it: no worktree, no index, no hook.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import type { Diagnostics } from "../common/diagnostics.js";
import { ProgramError, runProgram } from "../sources/programs.js";

/** Calls `use` with what `folder` was at the ref. Gives nothing if git cannot say. */
export async function withCheckout<T>(
  ref: string,
  folder: string,
  diagnostics: Diagnostics,
  use: (then: string) => Promise<T>,
): Promise<T | undefined> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kgen-diff-")));
  try {
    const top = resolve(await git(folder, ["rev-parse", "--show-toplevel"]));
    const commit = await git(top, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]);
    const copy = join(scratch, "tree");
    await writeTree(top, commit, copy, join(scratch, "index"));
    // The search for a project's files stops here.
    mkdirSync(join(copy, ".git"), { recursive: true });
    const path = relative(top, realpathSync(folder));
    lendPackages(top, copy, path);
    return await use(join(copy, path));
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    diagnostics.error({
      message: `cannot read the project at ${ref}: ${error.message}`,
      fix: "name a branch, tag or commit of this repository; a shallow clone may need `git fetch` first",
    });
    return undefined;
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function git(cwd: string, args: readonly string[], env?: Record<string, string>): Promise<string> {
  return (await runProgram("git", args, { cwd, env })).toString().replace(/\r?\n$/, "");
}

async function writeTree(repository: string, commit: string, folder: string, index: string): Promise<void> {
  const env = { GIT_INDEX_FILE: index };
  const plain = [
    "-c",
    "core.sparseCheckout=false",
    "-c",
    "core.splitIndex=false",
    "-c",
    `core.hooksPath=${index}.none`,
  ];
  mkdirSync(folder, { recursive: true });
  await git(repository, [...plain, "read-tree", commit], env);
  await git(repository, [...plain, "--work-tree", folder, "checkout-index", "--all", "--force"], env);
  const entries = await git(repository, ["ls-tree", "-r", "-d", "-z", commit]);
  for (const [, pinned = "", path = ""] of entries.matchAll(/(?<=^|\0)160000 commit (\w+)\t([^\0]+)/g)) {
    if (!existsSync(join(repository, path, ".git"))) continue;
    // A submodule that lacks the commit stays empty, which is an error only if an input lies in it.
    await writeTree(join(repository, path), pinned, join(folder, path), index).catch((error: unknown) => {
      if (!(error instanceof ProgramError)) throw error;
    });
  }
}

/** No commit holds `node_modules`, but a config or a TypeScript package may import from it. */
function lendPackages(top: string, copy: string, path: string): void {
  const [installed, link] = [join(top, path, "node_modules"), join(copy, path, "node_modules")];
  mkdirSync(dirname(link), { recursive: true });
  if (existsSync(installed) && !existsSync(link)) symlinkSync(installed, link, "junction");
  if (path !== "" && path !== ".") lendPackages(top, copy, dirname(path));
}
