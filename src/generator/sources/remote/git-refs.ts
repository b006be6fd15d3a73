import { closest } from "../../common/suggest.js";
import { compareText } from "../../../core/index.js";
import { SourceError } from "../resolve/source.js";
import type { GitAddress } from "./git-address.js";

/** What to fetch. */
export interface Revision {
  /** Whole, or the start of one. */
  commit: string;
  /** The full name of the branch or tag that points at it. */
  refName?: string | undefined;
  tag?: string | undefined;
}

export const COMMIT: RegExp = /^(?:[\da-f]{40}|[\da-f]{64})$/;

/** A tag, a branch, a commit, or else the highest tag in a semver range. `listing` is from `git ls-remote`. */
export async function chooseRevision({ name, ref = "HEAD" }: GitAddress, listing: string): Promise<Revision> {
  // An annotated tag is listed twice, and the second line has its commit.
  const lines = [...listing.matchAll(/^(\w+)\t(.*?)(?:\^\{\})?$/gm)];
  const commits = new Map(lines.map(([, commit = "", refName = ""]) => [refName, commit]));
  const at = (refName: string): Revision => ({
    commit: commits.get(refName) ?? "",
    refName,
    tag: /^refs\/tags\/(.*)/.exec(refName)?.[1],
  });
  const exact = [`refs/tags/${ref}`, `refs/heads/${ref}`, ref].find((refName) => commits.has(refName));
  if (exact !== undefined) return at(exact);
  if (/^[\da-f]{7,64}$/i.test(ref)) return { commit: ref.toLowerCase() };

  const { default: semver } = await import("semver");
  const namesUnder = (prefix: string): string[] =>
    [...commits.keys()]
      .filter((refName) => refName.startsWith(prefix))
      .map((refName) => refName.slice(prefix.length));
  const tags = namesUnder("refs/tags/").sort(compareText);
  const versions = tags.filter((tag) => semver.valid(tag) !== null).sort(semver.rcompare);
  const isRange = semver.validRange(ref) !== null;
  const highest = isRange ? semver.maxSatisfying(versions, ref) : null;
  if (highest !== null) return at(`refs/tags/${highest}`);

  const branches = namesUnder("refs/heads/");
  const guess = isRange ? undefined : closest(ref, [...tags, ...branches]);
  const known = [...(versions.length > 0 ? versions : tags).slice(0, 5), ...branches.slice(0, 3)];
  throw new SourceError(
    name,
    `the repository has no tag or branch ${isRange ? "that matches" : "named"} "${ref}"`,
    guess !== undefined
      ? `did you mean ?ref=${guess}`
      : known.length > 0
        ? `among its refs are ${known.join(", ")}`
        : "check the URL: the repository is empty",
  );
}
