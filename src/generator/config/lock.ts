// Holds a run to what kgen.lock says.
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Diagnostics } from "../common/diagnostics.js";
import { displayPath, toPosix } from "../common/paths.js";
import { contentKeyOf, keyOf, type Pin, Pins } from "../sources/remote/pins.js";
import { SourceError } from "../sources/resolve/source.js";
import type { Job } from "./jobs.js";
import { type LockedTarget, readLock, renderLock } from "./lock-file.js";
import { save } from "./save.js";

const FIX = "run `kgen update`";

export function lockPathOf(configFile: string): string {
  return join(dirname(configFile), "kgen.lock");
}

/** What the lock knows a target by. */
export function identityOf({ command, base, target }: Job): Pick<LockedTarget, "command" | "output"> {
  return { command, output: toPosix(relative(base, resolve(base, target.output))) || "." };
}

export function isFor(job: Job, { command, output }: LockedTarget): boolean {
  return command === job.command && output === identityOf(job).output;
}

/** One config's part of the lock. The configs of a folder share the file. */
export class Lock {
  readonly targets: readonly LockedTarget[];
  /** For messages. */
  readonly file: string;
  readonly #configFile: string;
  readonly #others: readonly LockedTarget[];

  private constructor(
    targets: readonly LockedTarget[],
    others: readonly LockedTarget[],
    configFile: string,
    file: string,
  ) {
    this.targets = targets;
    this.#others = others;
    this.#configFile = configFile;
    this.file = file;
  }

  /** The lock beside a config with these `jobs`. Empty if there is none, and undefined if it has errors. */
  static beside(
    configFile: string,
    jobs: readonly Job[],
    cwd: string,
    diagnostics: Diagnostics,
  ): Lock | undefined {
    const path = lockPathOf(configFile);
    const file = displayPath(cwd, path);
    const all = readLock(path, file, diagnostics);
    if (all === undefined) return undefined;
    const name = nameInLock(configFile);
    // A config that was renamed is known by its targets.
    const known =
      all.find(({ config }) => config === name) ??
      all.find((target) => jobs.some((job) => isFor(job, target)));
    const isOwn = ({ config }: LockedTarget): boolean => known !== undefined && config === known.config;
    return new Lock(
      all.filter(isOwn),
      all.filter((target) => !isOwn(target)),
      configFile,
      file,
    );
  }

  /** The same lock with other targets for this config. */
  with(targets: readonly LockedTarget[]): Lock {
    return new Lock(targets, this.#others, this.#configFile, this.file);
  }

  get text(): string {
    const config = nameInLock(this.#configFile);
    return renderLock([...this.#others, ...this.targets.map((target) => ({ ...target, config }))]);
  }

  /** False if it failed. */
  write(diagnostics: Diagnostics): boolean {
    return save(lockPathOf(this.#configFile), this.text, this.file, diagnostics);
  }

  entryOf(job: Job): LockedTarget | undefined {
    return this.targets.find((target) => isFor(job, target));
  }

  pinsOf(job: Job): readonly Pin[] {
    return this.entryOf(job)?.inputs ?? [];
  }

  /** Pins that refuse any remote input which the lock lacks. An empty lock takes the newest. */
  pinsFor(job: Job): Pins {
    if (this.targets.length === 0) return new Pins(() => undefined);
    return new Pins((wanted, prefer = () => true) => {
      const found = this.pinsOf(job).filter((other) => keyOf(other) === keyOf(wanted));
      if (found.length > 0) return found.find(prefer) ?? found[0];
      throw new SourceError(
        this.file,
        mismatch(`it lacks ${keyOf(wanted)} for ${identityOf(job).output}`),
        FIX,
      );
    });
  }

  /** Reports the pins that a target's inputs no longer ask for. */
  checkUsed(job: Job, pins: Pins, diagnostics: Diagnostics): void {
    const used = new Set(pins.used.map(contentKeyOf));
    for (const pin of this.pinsOf(job).filter((other) => !used.has(contentKeyOf(other))))
      this.#report(mismatch(`${keyOf(pin)} is no longer an input of ${identityOf(job).output}`), diagnostics);
  }

  checkTargets(all: readonly Job[], diagnostics: Diagnostics): void {
    for (const { command, output } of this.targets.filter((target) => !all.some((job) => isFor(job, target))))
      this.#report(mismatch(`no ${command} target writes to ${output} any more`), diagnostics);
  }

  /** A build in between would give the old API the new version. */
  checkFinished(jobs: readonly Job[], diagnostics: Diagnostics): void {
    for (const job of jobs.filter((other) => this.entryOf(other)?.updatingFrom !== undefined))
      this.#report(`an update of ${identityOf(job).output} was interrupted`, diagnostics);
  }

  #report(message: string, diagnostics: Diagnostics): void {
    diagnostics.error({ location: { file: this.file }, message, fix: FIX });
  }
}

function nameInLock(configFile: string): string | undefined {
  const name = basename(configFile);
  return /^kgen\.config\.\w+$/.test(name) ? undefined : name;
}

function mismatch(detail: string): string {
  return `the lock does not match the config: ${detail}`;
}
