import type { Clock } from "../clock.js";

/** Restoring etcd keeps the API server away for longer than this. */
const OUTAGE_MS = 2000;
/** How long a resourceVersion is trusted after the server last showed that it knows it. */
const TRUST_MS = 8000;
/** A little longer, so that a check is due when such a watch ends in silence. */
const CATCH_UP_SECONDS = 10;

/**
 * Tells a reflector when etcd may have been restored from a backup. A watch does not say so: from a version in the
 * server's future it is silent, and once the new history has passed that version it goes on as if nothing were missing.
 * Asking for the server's version finds the first case, and only a list mends the second.
 */
export class RestoreCheck {
  readonly #clock: Clock;
  #isSuspected = false;
  #confirmedAt = 0;
  #lostAt: number | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** A list should replace the watch that has just ended. */
  get needsList(): boolean {
    return this.#isSuspected;
  }

  /** If so, a version may have been given out twice, and a list must compare contents. */
  get mayHaveHappened(): boolean {
    return this.#isSuspected || (this.#lostAt !== undefined && this.#clock.now() - this.#lostAt >= OUTAGE_MS);
  }

  /** Whether to ask for the server's version before the next watch. */
  get isDue(): boolean {
    return this.#clock.now() - this.#confirmedAt >= TRUST_MS;
  }

  /** The watch after a lost one only catches up, so that a check follows soon. */
  get longestWatchSeconds(): number {
    return this.#lostAt === undefined ? Infinity : CATCH_UP_SECONDS;
  }

  noteConfirmed(): void {
    this.#confirmedAt = this.#clock.now();
  }

  /** A watch broke off, or could not be opened. */
  noteLost(): void {
    this.#lostAt ??= this.#clock.now();
  }

  /** The server is there but refuses for now, so the wait that follows is no outage. */
  noteRefused(): void {
    if (!this.mayHaveHappened) this.#lostAt = undefined;
  }

  noteWatching(): void {
    this.#isSuspected = this.mayHaveHappened;
    this.#lostAt = undefined;
  }

  noteListed(): void {
    this.#isSuspected = false;
    this.#lostAt = undefined;
    this.noteConfirmed();
  }

  /** Throws if the server's version is lower than the cache's. Versions that are not numbers have no order. */
  compare(cached: string, current: string | undefined): void {
    if (current && isOrdered(cached) && isOrdered(current) && BigInt(current) < BigInt(cached)) {
      this.#isSuspected = true;
      throw new Error(
        `the server's resourceVersion went back from ${cached} to ${current}, as after a restore of etcd`,
      );
    }
    this.noteConfirmed();
  }
}

function isOrdered(resourceVersion: string): boolean {
  return /^[1-9]\d*$/.test(resourceVersion);
}
