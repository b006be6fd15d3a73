// Holds a run to what kgen.lock says.
import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { LockedTarget } from "./lock-file.js";
import type { Diagnostics } from "../model/diagnostics.js";
import { displayPath, toPosix } from "../output/paths.js";
import { keyOf, type Pin, Pins } from "../sources/remote/pins.js";
import { SourceError } from "../sources/resolve/source.js";
import type { Job } from "./jobs.js";

const FIX = "run `kgen update`";

export function lockPathOf(configFile: string): string {
  return join(dirname(configFile), "kgen.lock");
}

/** What the lock knows a target by. */
export function identityOf({ command, base, target }: Job): Omit<LockedTarget, "inputs"> {
  return { command, output: toPosix(relative(base, resolve(base, target.output))) || "." };
}

export function isFor(job: Job, { command, output }: LockedTarget): boolean {
  return command === job.command && output === identityOf(job).output;
}

export class Lock {
  readonly targets: readonly LockedTarget[];
  /** For messages. */
  readonly #file: string;

  constructor(targets: readonly LockedTarget[], file: string) {
    this.targets = targets;
    this.#file = file;
  }

  /** The lock beside a config. Undefined if there is none, or it has errors. */
  static async beside(
    configFile: string | undefined,
    cwd: string,
    diagnostics: Diagnostics,
  ): Promise<Lock | undefined> {
    const path = configFile && lockPathOf(configFile);
    if (path === undefined || !existsSync(path)) return undefined;
    const { readLock } = await import("./lock-file.js");
    const file = displayPath(cwd, path);
    const targets = readLock(path, file, diagnostics);
    return targets && new Lock(targets, file);
  }

  pinsOf(job: Job): readonly Pin[] {
    return this.targets.find((target) => isFor(job, target))?.inputs ?? [];
  }

  /** Pins that refuse any remote input which the lock lacks. */
  pinsFor(job: Job): Pins {
    const locked = this.pinsOf(job);
    return new Pins((wanted) => {
      const pin = locked.find((other) => keyOf(other) === keyOf(wanted));
      if (pin !== undefined) return pin;
      throw new SourceError(
        this.#file,
        mismatch(`it lacks ${keyOf(wanted)} for ${identityOf(job).output}`),
        FIX,
      );
    });
  }

  /** Reports the pins that a target's inputs no longer ask for. */
  checkUsed(job: Job, pins: Pins, diagnostics: Diagnostics): void {
    const used = new Set(pins.used.map(keyOf));
    for (const pin of this.pinsOf(job).filter((other) => !used.has(keyOf(other))))
      this.#report(`${keyOf(pin)} is no longer an input of ${identityOf(job).output}`, diagnostics);
  }

  checkTargets(all: readonly Job[], diagnostics: Diagnostics): void {
    for (const { command, output } of this.targets.filter((target) => !all.some((job) => isFor(job, target))))
      this.#report(`no ${command} target writes to ${output} any more`, diagnostics);
  }

  #report(detail: string, diagnostics: Diagnostics): void {
    diagnostics.error({ location: { file: this.#file }, message: mismatch(detail), fix: FIX });
  }
}

function mismatch(detail: string): string {
  return `the lock does not match the config: ${detail}`;
}
