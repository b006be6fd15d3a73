import { atLeast, type Clock, type TokenBucket, tokenBucket } from "../../runtime/index.js";

/** A retry waits for the longer of its key's own backoff and its turn in a bucket that all keys share. */
export interface RetryOptions {
  /** The first wait, which doubles with each failure in a row. Default: 5. */
  initialMs?: number | undefined;
  /** The longest that doubling makes it. Default: 1,000,000. */
  maxMs?: number | undefined;
  /** Retries a second, over all keys. Default: 10. */
  qps?: number | undefined;
  /** How many retries may go at once after a pause. Default: 100. */
  burst?: number | undefined;
}

/** client-go's default controller rate limiter. */
export class Backoff<Key> {
  readonly #initialMs: number;
  readonly #maxMs: number;
  readonly #bucket: TokenBucket;
  readonly #failures = new Map<Key, number>();

  constructor(clock: Clock, { initialMs = 5, maxMs = 1_000_000, qps = 10, burst = 100 }: RetryOptions = {}) {
    this.#initialMs = atLeast(1, "retry.initialMs", initialMs);
    this.#maxMs = atLeast(initialMs, "retry.maxMs", maxMs);
    const refillMs = 1000 / atLeast(0.001, "retry.qps", qps);
    this.#bucket = tokenBucket(clock, refillMs, atLeast(1, "retry.burst", burst));
  }

  /** Counts a failure, and returns how long to wait. */
  next(key: Key): number {
    const failures = this.failures(key);
    this.#failures.set(key, failures + 1);
    return Math.max(Math.min(this.#initialMs * 2 ** failures, this.#maxMs), this.#bucket.reserve());
  }

  /** For a retry that will not happen, so that it takes no turn from the other keys. */
  returnTurn(): void {
    this.#bucket.refund();
  }

  failures(key: Key): number {
    return this.#failures.get(key) ?? 0;
  }

  forget(key: Key): void {
    this.#failures.delete(key);
  }
}
