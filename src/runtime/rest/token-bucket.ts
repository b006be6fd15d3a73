import type { Clock } from "../clock.js";

export interface TokenBucket {
  /** Takes a token whether or not there is one, and returns how long it is until that one exists. */
  reserve(): number;
  /** Returns a token that was reserved and not used. */
  refund(): void;
}

/** Holds at most `burst` tokens, and gains one every `refillMs`. */
export function tokenBucket(clock: Clock, refillMs: number, burst: number): TokenBucket {
  // Negative while tokens are promised ahead.
  let tokens = burst;
  let refilledAt = clock.now();
  return {
    reserve() {
      const now = clock.now();
      tokens = Math.min(burst, tokens + (now - refilledAt) / refillMs) - 1;
      refilledAt = now;
      return Math.max(0, -tokens * refillMs);
    },
    refund() {
      tokens++;
    },
  };
}
