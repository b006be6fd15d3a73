import type { Cancellation } from "../cancellation.js";
import { ConfigError } from "../errors.js";

/** Lets so many callers in at once, and the rest in the order they came. */
export class Slots {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(count: number) {
    if (!(count >= 1)) throw new ConfigError(`maxConcurrentRequests must be at least 1, not ${count}`);
    this.#free = count;
  }

  take(call: Cancellation): Promise<void> | undefined {
    if (this.#free > 0) {
      this.#free--;
      return undefined;
    }
    return new Promise((resolve, reject) => {
      this.#waiting.add(resolve);
      call.onCancel((reason) => {
        if (this.#waiting.delete(resolve)) reject(reason);
      });
    });
  }

  give(): void {
    const [next] = this.#waiting;
    if (next === undefined) {
      this.#free++;
      return;
    }
    this.#waiting.delete(next);
    next();
  }
}
