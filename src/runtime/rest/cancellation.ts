import type { Clock } from "../clock.js";

/**
 * Ends one call, whichever of its signal, its timeout and `close()` comes first. An AbortController would do,
 * at several times the cost per request.
 */
export class Cancellation {
  cancelled = false;
  reason: unknown;
  readonly #listeners = new Set<(reason: unknown) => void>();

  cancel(reason: unknown): void {
    if (this.cancelled) return;
    this.cancelled = true;
    this.reason = reason;
    for (const listener of this.#listeners) listener(reason);
    this.#listeners.clear();
  }

  throwIfCancelled(): void {
    if (this.cancelled) throw this.reason;
  }

  /** Calls back at once if already cancelled. Returns a function that removes the listener. */
  onCancel(listener: (reason: unknown) => void): () => void {
    if (this.cancelled) listener(this.reason);
    else this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Settles as the work does, unless cancelled first. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const forget = this.onCancel(reject);
      work.then(resolve, reject).then(forget, forget);
    });
  }

  async sleep(clock: Clock, delayMs: number): Promise<void> {
    if (delayMs > 0)
      await this.race(new Promise<void>((resolve) => this.onCancel(clock.after(delayMs, resolve))));
  }
}
