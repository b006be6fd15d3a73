import { onAbort } from "../abort.js";
import type { InformerStartOptions } from "./options.js";

interface Waiter {
  /** It was started with `wait: true`. */
  readonly waitsOutRefusals: boolean;
  resolve(): void;
  reject(error: unknown): void;
}

/** The calls of `start()` that are waiting for an informer's first list. */
export class SyncWaiters {
  readonly #waiting = new Map<Waiter, Promise<void>>();

  get isEmpty(): boolean {
    return this.#waiting.size === 0;
  }

  add({ wait = false, signal }: InformerStartOptions): Promise<void> {
    let waiter!: Waiter;
    const ignoreSignal = onAbort(signal, () => waiter.reject(signal?.reason));
    const promise = new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.delete(waiter);
        ignoreSignal();
      };
      waiter = {
        waitsOutRefusals: wait,
        resolve() {
          leave();
          resolve();
        },
        reject(error) {
          leave();
          reject(error);
        },
      };
    });
    this.#waiting.set(waiter, promise);
    return promise;
  }

  resolve(): void {
    for (const waiter of this.#waiting.keys()) waiter.resolve();
  }

  /** Rejects those who were not told to wait. Returns whether there were any. */
  refuse(error: unknown): boolean {
    const refused = [...this.#waiting.keys()].filter((waiter) => !waiter.waitsOutRefusals);
    for (const waiter of refused) waiter.reject(error);
    return refused.length > 0;
  }

  /** Stopping is deliberate, so a `start()` that nobody awaits must not crash the process over it. */
  abandon(error: unknown): void {
    for (const [waiter, promise] of this.#waiting) {
      promise.catch(() => {});
      waiter.reject(error);
    }
  }
}
