// Raises the version of a `package` target, wherever that is written.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import semver from "semver";
import type { ClientsetTarget } from "../config/config.js";
import { save } from "../config/save.js";
import type { Bump } from "../diff/index.js";
import type { Diagnostics } from "../common/diagnostics.js";
import { readTextFile } from "../common/text-file.js";
import type { Job } from "../config/jobs.js";

export interface VersionChange {
  package: string;
  from: string;
  to: string;
}

/**
 * Undefined if the target is no package, has no version yet, or needs no new one. `start` is the version to count
 * from, where today's may have been raised for this change already.
 */
export function versionChangeOf(job: Job, bump: Bump, start?: string): VersionChange | undefined {
  const { package: name } = job.target as ClientsetTarget;
  const current = configuredVersion(job.target) ?? writtenVersion(job);
  if (name === undefined || current === undefined) return undefined;
  const from = start ?? current;
  const to = raise(from, bump);
  if (to === undefined) return undefined;
  return { package: name, from, to: semver.valid(current) && semver.gt(current, to) ? current : to };
}

/** Below 1.0.0 a break raises the minor, as npm's `^` expects. */
export function raise(version: string, bump: Bump): string | undefined {
  if (bump === "none" || semver.valid(version) === null) return undefined;
  return semver.inc(version, bump === "major" && semver.major(version) === 0 ? "minor" : bump) ?? undefined;
}

export function configuredVersion({ packageVersion, packageJson }: ClientsetTarget): string | undefined {
  const version = packageVersion ?? packageJson?.["version"];
  return typeof version === "string" ? version : undefined;
}

export function writtenVersion({ base, target }: Job): string | undefined {
  try {
    const { version } = JSON.parse(readTextFile(resolve(base, target.output, "package.json"))) as {
      version?: unknown;
    };
    return typeof version === "string" ? version : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The edits to a config that states versions itself; without them the next build would put the old ones back.
 * Bytes are kept as they are. A script's values have no positions, so the targets that state one version are
 * matched to its occurrences in order, and only if there are as many of each.
 */
export class ConfigVersions {
  readonly #path: string;
  readonly #jobs: readonly Job[];
  readonly #text: string;
  readonly #edits = new Map<number, { from: string; to: string }>();

  /** `jobs` are all of the config's targets. */
  constructor(path: string, jobs: readonly Job[]) {
    this.#path = path;
    this.#jobs = jobs;
    this.#text = readFileSync(path, "latin1");
  }

  /** Where the config states a target's version. Undefined if it computes it. */
  placeOf(job: Job): number | undefined {
    const current = configuredVersion(job.target) ?? "";
    const version = current.replaceAll(/[^\w-]/g, "\\$&");
    const written = new RegExp(`(?<=\\b${keyOf(job)}["']?\\s*:\\s*["'\`]?)${version}(?![\\w.+-])`, "g");
    const places = [...this.#text.matchAll(written)];
    const sharing = this.#jobs.filter(
      (other) => keyOf(other) === keyOf(job) && configuredVersion(other.target) === current,
    );
    return places.length === sharing.length ? places[sharing.indexOf(job)]?.index : undefined;
  }

  /** False if the config needs an edit that cannot be made. */
  plan(job: Job, to: string): boolean {
    const from = configuredVersion(job.target);
    if (from === undefined || from === to) return true;
    const place = this.placeOf(job);
    if (place !== undefined) this.#edits.set(place, { from, to });
    return place !== undefined;
  }

  /** `file` is the config's name in messages. False if it failed. */
  write(file: string, diagnostics: Diagnostics): boolean {
    if (this.#edits.size === 0) return true;
    const text = [...this.#edits]
      .sort(([a], [b]) => b - a)
      .reduce(
        (edited, [at, { from, to }]) => edited.slice(0, at) + to + edited.slice(at + from.length),
        this.#text,
      );
    return save(this.#path, Buffer.from(text, "latin1"), file, diagnostics);
  }
}

function keyOf({ target }: Job): string {
  return (target as ClientsetTarget).packageVersion === undefined ? "version" : "packageVersion";
}
