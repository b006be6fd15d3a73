import type { Clock } from "../clock.js";

export interface Watchdog {
  /** Starts the timeout over. It only notes the time, so it is cheap. */
  reset(): void;
  stop(): void;
}

/** Calls back once, if the timeout passes without a reset. */
export function startWatchdog(clock: Clock, timeoutMs: number, onTimeout: () => void): Watchdog {
  let resetAt = clock.now();
  const check = (): void => {
    const remainingMs = resetAt + timeoutMs - clock.now();
    if (remainingMs <= 0) onTimeout();
    else cancel = clock.after(remainingMs, check);
  };
  let cancel = clock.after(timeoutMs, check);
  return {
    reset() {
      resetAt = clock.now();
    },
    stop: () => cancel(),
  };
}
