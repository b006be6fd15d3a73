import { join } from "node:path";
import { isGlob } from "../documents/find.js";
import { statOf } from "../folders.js";
import { explainProgram } from "../programs.js";
import { type Checkout, type ResolveContext, SourceError } from "../resolve/source.js";
import { checkDigest, withStaging } from "./cache.js";
import { type GitAddress, parseGitAddress } from "./git-address.js";
import { gitRemote } from "./git-program.js";
import { chooseRevision, COMMIT, type Revision } from "./git-refs.js";
import { cachedTree, digestOfTree, fetchTree, type Tree, wordsAboutRef } from "./git-tree.js";
import type { Fetches } from "./fetches.js";
import type { Pin, Wanted } from "./pins.js";

/** Brings a Git input into the cache, at the commit that the lock pins or else at its ref. */
export async function fetchGit(
  input: string,
  { home, pins, fetches }: ResolveContext,
): Promise<{ checkout: Checkout; path: string; scope: string }> {
  const own = parseGitAddress(input, home);
  const wanted = wantedOf(own);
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
  const checkout = {
    folder: tree.folder,
    omitted: tree.omitted,
    name: `${address.name}@${revision.tag ?? commit.slice(0, 12)}`,
  };
  checkDigest(checkout.name + (address.path && `//${address.path}`), pin, digest);
  pins.record(pin ?? { ...wanted, version: revision.tag, commit, digest });
  return { checkout, path: address.path, scope: scopeOf(tree, address.path) };
}

export function wantedOf({ id, path, ref }: GitAddress): Wanted {
  return { source: id + (path && `//${path}`), requested: ref };
}

/** `kgen update` reads what an input was before the config changed. The config still has the login. */
function addressOf(pin: Pin, own: GitAddress, home: string): GitAddress {
  const locked = parseGitAddress(pin.source, home);
  return `${pin.source}//`.startsWith(`${own.id}//`) ? { ...own, path: locked.path } : locked;
}

export async function findRevision(address: GitAddress, fetches: Fetches): Promise<Revision> {
  const { url, name, ref = "" } = address;
  if (COMMIT.test(ref)) return { commit: ref };
  const others = ref.startsWith("refs/") ? [ref] : [];
  const args = ["ls-remote", "--", url, "HEAD", "refs/heads/*", "refs/tags/*", ...others];
  // Outside any repository, so that it sees the same settings as the fetch will.
  const list = (): Promise<string> =>
    withStaging((cwd) => gitRemote(address, args, { cwd, env: { GIT_DIR: join(cwd, "none") } }));
  const listing = await fetches.once(JSON.stringify([args, address.login]), name, list);
  return chooseRevision(address, listing).catch(async (error: unknown) => {
    // A range means nothing to git.
    if (!(error instanceof SourceError) || !/^\w[\w./+-]*$/.test(ref)) throw error;
    const words = await wordsAboutRef(address, ref);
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
  if (cached !== undefined && cached.isIntact !== false) {
    const digest = digestIn(cached);
    if (cached.isIntact || digest === pin?.digest) return { tree: cached, commit: revision.commit, digest };
  }
  const tree = await fetches.once(`${address.url} ${revision.commit}`, address.name, () =>
    fetchTree(address, revision),
  );
  return { tree, commit: tree.commit, digest: digestIn(tree) };
}

/** The part of a path before its first pattern. */
function scopeOf({ folder }: Tree, path: string): string {
  if (statOf(join(folder, path)) !== undefined) return path;
  const steps = path.split("/");
  const first = steps.findIndex((step) => step === "..." || isGlob(step));
  return (first < 0 ? steps : steps.slice(0, first)).join("/");
}
