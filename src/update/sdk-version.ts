// Raises the version of a `package` target, wherever that is written.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import semver from "semver";
import type { ClientsetTarget } from "../config/config.js";
import type { Bump } from "../diff/index.js";
import { readTextFile } from "../text-file.js";
import type { Job } from "../config/jobs.js";

export interface VersionChange {
  package: string;
  from: string;
  to: string;
}

/** Undefined if the target is no package, has no version yet, or needs no new one. */
export function versionChangeOf({ target, base }: Job, bump: Bump): VersionChange | undefined {
  const { package: name } = target as ClientsetTarget;
  if (name === undefined) return undefined;
  const from = configuredVersion(target) ?? writtenVersion(resolve(base, target.output));
  const to = from && raise(from, bump);
  return from && to ? { package: name, from, to } : undefined;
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

function writtenVersion(folder: string): string | undefined {
  try {
    const { version } = JSON.parse(readTextFile(join(folder, "package.json"))) as { version?: unknown };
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
  readonly #edits = new Map<number, VersionChange>();

  /** `jobs` are all of the config's targets. */
  constructor(path: string, jobs: readonly Job[]) {
    this.#path = path;
    this.#jobs = jobs;
    this.#text = readFileSync(path, "latin1");
  }

  /** False if the place cannot be told. */
  plan(job: Job, change: VersionChange): boolean {
    const version = change.from.replaceAll(/[.+]/g, "\\$&");
    const written = new RegExp(`(?<=\\b${keyOf(job)}["']?\\s*:\\s*["'\`]?)${version}(?![\\w.+-])`, "g");
    const places = [...this.#text.matchAll(written)];
    const sharing = this.#jobs.filter(
      (other) => keyOf(other) === keyOf(job) && configuredVersion(other.target) === change.from,
    );
    const place = places.length === sharing.length ? places[sharing.indexOf(job)] : undefined;
    if (place !== undefined) this.#edits.set(place.index, change);
    return place !== undefined;
  }

  write(): void {
    if (this.#edits.size === 0) return;
    const text = [...this.#edits]
      .sort(([a], [b]) => b - a)
      .reduce(
        (edited, [at, { from, to }]) => edited.slice(0, at) + to + edited.slice(at + from.length),
        this.#text,
      );
    writeFileSync(this.#path, text, "latin1");
  }
}

function keyOf({ target }: Job): string {
  return (target as ClientsetTarget).packageVersion === undefined ? "version" : "packageVersion";
}
