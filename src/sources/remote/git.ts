import { existsSync } from "node:fs";
import { join } from "node:path";
import { isGlob } from "../documents/find.js";
import { statOf } from "../folders.js";
import { explainProgram } from "../programs.js";
import { type Checkout, type ResolveContext, SourceError } from "../resolve/source.js";
import { checkDigest, entryPath, withStaging } from "./cache.js";
import { type GitAddress, parseGitAddress } from "./git-address.js";
import { git } from "./git-program.js";
import { chooseRevision, COMMIT, type Revision } from "./git-refs.js";
import { cachedTree, digestOfTree, fetchTree, type Tree, wordsAboutRef } from "./git-tree.js";
import type { Fetches } from "./fetches.js";
import type { Pin } from "./pins.js";

/** Brings a Git input into the cache, at the commit that the lock pins or else at its ref. */
export async function fetchGit(
  input: string,
  { home, pins, fetches, diagnostics }: ResolveContext,
): Promise<{ checkout: Checkout; path: string }> {
  const own = parseGitAddress(input, home);
  const wanted = { source: own.id + (own.path && `//${own.path}`), requested: own.ref };
  const pin = pins.choose(wanted);
  const address = pin === undefined || pin.source === wanted.source ? own : addressOf(pin, own, home);
  const explain = explainProgram(
    address.name,
    "cannot be fetched",
    "check the URL, and that `git ls-remote` can read it without asking for a password",
  );

  const revision: Revision =
    pin?.commit === undefined
      ? await findRevision(address, fetches).catch(explain)
      : { commit: pin.commit, tag: pin.version };
  const { tree, commit, digest } = await obtain(address, revision, pin, fetches).catch(explain);
  const checkout = { folder: tree.folder, name: `${address.name}@${revision.tag ?? commit.slice(0, 12)}` };
  checkDigest(checkout.name + (address.path && `//${address.path}`), pin, digest);
  pins.record(pin ?? { ...wanted, version: revision.tag, commit, digest });

  const scope = scopeOf(tree, address.path);
  for (const { kind, path } of tree.omitted) {
    if (scope !== "" && !`${path}/`.startsWith(`${scope}/`) && !scope.startsWith(`${path}/`)) continue;
    diagnostics.warn({
      location: { file: `${checkout.name}//${path}` },
      ...(kind === "submodule"
        ? {
            message: "this submodule is not fetched",
            fix: "if it has CRDs, name its own repository as an input",
          }
        : {
            message: "this link is not followed: it leads to nothing inside the repository",
            fix: "if it stands for CRDs, name them as an input",
          }),
    });
  }
  return { checkout, path: address.path };
}

/** `kgen update` reads what an input was before the config changed. The config still has the login. */
function addressOf(pin: Pin, own: GitAddress, home: string): GitAddress {
  const locked = parseGitAddress(pin.source, home);
  return `${pin.source}//`.startsWith(`${own.id}//`) ? { ...own, path: locked.path } : locked;
}

async function findRevision(address: GitAddress, fetches: Fetches): Promise<Revision> {
  const { url, name, ref = "" } = address;
  if (COMMIT.test(ref)) return { commit: ref };
  const others = ref.startsWith("refs/") ? [ref] : [];
  const args = ["ls-remote", "--", url, "HEAD", "refs/heads/*", "refs/tags/*", ...others];
  // Outside any repository, so that it sees the same settings as the fetch will.
  const list = (): Promise<string> =>
    withStaging((cwd) => git(args, { cwd, env: { GIT_DIR: join(cwd, "none") } }));
  const listing = await fetches.once(args.join(" "), name, list);
  return chooseRevision(address, listing).catch(async (error: unknown) => {
    // A range means nothing to git.
    if (!(error instanceof SourceError) || !/^\w[\w./+-]*$/.test(ref)) throw error;
    const words = await wordsAboutRef(url, ref);
    throw new SourceError(name, error.message + (words && `; ${words}`), error.problem.fix ?? "");
  });
}

async function obtain(
  address: GitAddress,
  revision: Revision,
  pin: Pin | undefined,
  fetches: Fetches,
): Promise<{ tree: Tree; commit: string; digest: string }> {
  const digestIn = (tree: Tree): string => digestOfTree(join(tree.folder, scopeOf(tree, address.path)));
  const cached = cachedTree(revision.commit);
  if (cached !== undefined) {
    const digest = digestIn(cached);
    if (digest === (pin?.digest ?? digest)) return { tree: cached, commit: revision.commit, digest };
  }
  const entry = entryPath("git", revision.commit);
  const damaged = cached !== undefined || (existsSync(entry) && cachedTree(revision.commit) === undefined);
  const commit = await fetches.once(`${address.url} ${revision.commit} ${damaged}`, address.name, () =>
    fetchTree(address, revision, damaged),
  );
  const tree = cachedTree(commit)!;
  return { tree, commit, digest: digestIn(tree) };
}

/** The part of a path before its first pattern. */
function scopeOf({ folder }: Tree, path: string): string {
  if (statOf(join(folder, path)) !== undefined) return path;
  const steps = path.split("/");
  const first = steps.findIndex((step) => step === "..." || isGlob(step));
  return (first < 0 ? steps : steps.slice(0, first)).join("/");
}
