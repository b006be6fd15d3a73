import { onAbort } from "./abort.js";

/** Time, as the runtime sees it. Tests inject their own so that they need not sleep. */
export interface Clock {
  /** Milliseconds since the epoch. Never goes backwards. */
  now(): number;
  /** Calls back once after the delay, unless the returned function is called first. */
  after(delayMs: number, callback: () => void): () => void;
  /** It jumps when a test says so. A manager then does not take a jump for a watch that has fallen silent. */
  readonly isFake?: boolean | undefined;
}

// Past this, setTimeout overflows and fires at once.
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => performance.timeOrigin + performance.now(),
  after(delayMs, callback) {
    let timer: ReturnType<typeof setTimeout>;
    const wait = (remainingMs: number): void => {
      const stepMs = Math.min(remainingMs, LONGEST_TIMEOUT_MS);
      timer = setTimeout(remainingMs > stepMs ? () => wait(remainingMs - stepMs) : callback, stepMs);
    };
    wait(delayMs);
    return () => clearTimeout(timer);
  },
};

/** Rejects with the signal's reason if it aborts first. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const unfollow = onAbort(signal, () => {
      unfollow();
      cancel();
      reject(signal?.reason);
    });
    const cancel = clock.after(delayMs, () => {
      unfollow();
      resolve();
    });
  });
}
