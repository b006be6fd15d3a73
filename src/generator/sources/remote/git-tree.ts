// The files of one commit, as the cache holds them.
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toPosix, isInside, realPath } from "../../common/paths.js";
import { entriesOf } from "../folders.js";
import { SourceError } from "../resolve/source.js";
import { discard, entryPath, markUsed, publish, withStaging } from "./cache.js";
import type { GitAddress } from "./git-address.js";
import { git, gitRemote, type IndexEntry, parseIndex } from "./git-program.js";
import { COMMIT, type Revision } from "./git-refs.js";

/** The commit's own bytes on every system, whatever its .gitattributes ask for. No filter program runs. */
const ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n";
/** An old server gives a commit only by the name of a ref. */
const ONLY_BY_NAME = /unadvertised object|not our ref|couldn't find remote ref/;

export interface Tree {
  folder: string;
  /** Submodules, and links that lead out of the tree or nowhere. */
  omitted: IndexEntry[];
}

/** What the cache has for a commit. `isIntact` is undefined for an entry with no checksum. */
export function cachedTree(commit: string): (Tree & { isIntact: boolean | undefined }) | undefined {
  const entry = entryPath("git", commit);
  markUsed(entry);
  try {
    const omitted = JSON.parse(readFileSync(join(entry, "omitted.json"), "utf8")) as IndexEntry[];
    const file = join(entry, "checksum");
    const isIntact = existsSync(file) ? readFileSync(file, "utf8") === checksumOf(entry) : undefined;
    return { folder: join(entry, "tree"), omitted, isIntact };
  } catch {
    return undefined;
  }
}

/** Of the whole commit, since a kustomization or a `$ref` reads beyond the path that the lock has a digest of. */
function checksumOf(entry: string): string {
  return ["tree", "omitted.json"].map((name) => digestOfTree(join(entry, name))).join();
}

/** Fetches one commit into the cache, in place of a damaged copy. */
export function fetchTree(address: GitAddress, revision: Revision): Promise<Tree & { commit: string }> {
  const { url, name } = address;
  return withStaging(async (staging) => {
    const [repository, entry] = [join(staging, "repository"), join(staging, "entry")];
    const folder = join(entry, "tree");
    const format = revision.commit.length === 64 ? ["--object-format=sha256"] : [];
    await git(["init", "--quiet", "--bare", "--template=", ...format, "--", repository]);
    const run = (...args: string[]): Promise<string> =>
      git([`--git-dir=${repository}`, ...args], { cwd: staging });
    const fetch = (...args: string[]): Promise<string> =>
      gitRemote(
        address,
        [`--git-dir=${repository}`, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...args],
        { cwd: staging },
      );

    const wanted = revision.refName ?? (COMMIT.test(revision.commit) ? revision.commit : undefined);
    const shallow =
      wanted !== undefined &&
      (await fetch("--depth=1", "--", url, wanted).then(
        () => true,
        (error: Error) => (ONLY_BY_NAME.test(error.message) ? false : Promise.reject(error)),
      ));
    if (!shallow) await fetch("--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*");
    const found = await run(
      "rev-parse",
      "--verify",
      `${shallow ? "FETCH_HEAD" : revision.commit}^{commit}`,
    ).catch((error: Error) => {
      const fix = "check the ref; if kgen.lock pins a commit that is gone, run `kgen update`";
      throw new SourceError(name, `the repository has no commit ${revision.commit}; ${error.message}`, fix);
    });
    const commit = found.trim();

    mkdirSync(join(repository, "info"), { recursive: true });
    writeFileSync(join(repository, "info", "attributes"), ATTRIBUTES);
    mkdirSync(folder, { recursive: true });
    await run(`--work-tree=${folder}`, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit);
    const entries = parseIndex(await run(`--work-tree=${folder}`, "ls-files", "--stage", "-z"));
    const submodules = entries.filter(({ kind }) => kind === "submodule");
    // So that a link to one leads nowhere, rather than to an empty folder.
    for (const { path } of submodules) rmSync(join(folder, path), { recursive: true, force: true });
    const omitted = [...submodules, ...defuseLinks(folder, entries)];
    writeFileSync(join(entry, "omitted.json"), JSON.stringify(omitted));
    writeFileSync(join(entry, "checksum"), checksumOf(entry));
    const place = entryPath("git", commit);
    if (existsSync(place) && !cachedTree(commit)?.isIntact) await discard(place);
    await publish(entry, place);
    return { folder: join(place, "tree"), omitted, commit };
  });
}

/** What git itself says when asked for a ref that it did not list. Empty if it has no objection. */
export function wordsAboutRef(address: GitAddress, ref: string): Promise<string> {
  return withStaging(async (staging) => {
    await git(["init", "--quiet", "--bare", "--template=", "--", staging]);
    const fetching = gitRemote(
      address,
      [`--git-dir=${staging}`, "fetch", "--quiet", "--no-tags", "--depth=1", "--", address.url, ref],
      { cwd: staging },
    );
    return fetching.then(
      () => "",
      (error: Error) => error.message,
    );
  });
}

/** Each link that leaves the tree becomes a file with its target's name, as Git writes it where there are no links. */
function defuseLinks(folder: string, entries: readonly IndexEntry[]): IndexEntry[] {
  const root = realPath(folder);
  const unsafe = entries.filter(({ kind, path }) => {
    const link = join(folder, path);
    if (kind !== "link") return false;
    return !lstatSync(link).isSymbolicLink() || !existsSync(link) || !isInside(root, realPath(link));
  });
  for (const link of unsafe.map(({ path }) => join(folder, path))) {
    const target = contentOf(link);
    rmSync(link);
    writeFileSync(link, target);
  }
  return unsafe;
}

/** Of the names and contents at and below a path. The same on every system. */
export function digestOfTree(path: string): string {
  const hash = createHash("sha256");
  const add = (place: string, name: string): void => {
    const stats = lstatSync(place, { throwIfNoEntry: false });
    if (stats?.isDirectory()) {
      for (const entry of entriesOf(place)) add(join(place, entry.name), `${name}/${entry.name}`);
    } else if (stats !== undefined) {
      const content = contentOf(place);
      hash.update(`${name}\0${content.length}\0`).update(content);
    }
  };
  add(path, "");
  return `sha256:${hash.digest("hex")}`;
}

function contentOf(path: string): Buffer {
  return lstatSync(path).isSymbolicLink() ? Buffer.from(toPosix(readlinkSync(path))) : readFileSync(path);
}
