// Releases that `kgen update` does not move to, since the config's ref or version rules them out.
import semver from "semver";
import type { Target } from "../config/config.js";
import type { NewestInputs } from "../config/sources.js";
import { newestChart, wantedChart } from "../sources/remote/chart.js";
import type { Fetches } from "../sources/remote/fetches.js";
import { parseGitAddress } from "../sources/remote/git-address.js";
import { findRevision, wantedOf } from "../sources/remote/git.js";
import { keyOf, type Pin, type Wanted } from "../sources/remote/pins.js";
import type { Input } from "../sources/request.js";
import { isGitInput } from "../sources/resolve/git.js";
import { SourceError } from "../sources/resolve/source.js";

export interface NewerRelease {
  source: string;
  /** The ref or version in the config. */
  requested: string;
  /** The highest release, which is never a pre-release. */
  newest: string;
}

/** Only for the config's own inputs: what those refer to is upstream's to raise. */
export async function newerReleases(
  targets: readonly NewestInputs[],
  fetches: Fetches,
): Promise<NewerRelease[]> {
  const found = await Promise.all(
    targets.flatMap(({ job, pins }) =>
      ((job.target as Target).inputs ?? []).map((input) => newerThan(input, pins, job.base, fetches)),
    ),
  );
  const releases = found.filter((release) => release !== undefined);
  return [...new Map(releases.map((release) => [keyOf(release), release])).values()];
}

async function newerThan(
  input: Input,
  pins: readonly Pin[],
  base: string,
  fetches: Fetches,
): Promise<NewerRelease | undefined> {
  const compare = async (
    wanted: Wanted,
    findNewest: () => Promise<string | undefined>,
  ): Promise<NewerRelease | undefined> => {
    const { source, requested } = wanted;
    const current = semver.valid(pins.find((pin) => keyOf(pin) === keyOf(wanted))?.version);
    if (requested === undefined || current === null) return undefined;
    const newest = await findNewest().catch((error: unknown) => {
      // Upstream may have only pre-releases, and a registry may refuse to list its tags.
      if (error instanceof SourceError) return undefined;
      throw error;
    });
    return newest !== undefined && semver.valid(newest) !== null && semver.gt(newest, current)
      ? { source, requested, newest }
      : undefined;
  };
  const chart = typeof input === "string" ? { chart: input } : input.helm;
  if (isGitInput(chart.chart)) {
    const address = parseGitAddress(chart.chart, base);
    return compare(
      wantedOf(address),
      async () => (await findRevision({ ...address, ref: "*" }, fetches)).tag,
    );
  }
  if (chart.repo === undefined && !/^oci:/i.test(chart.chart)) return undefined;
  return compare(wantedChart(chart), () => newestChart(chart, fetches));
}
