import type { Cancellation } from "./cancellation.js";

/** Lets so many callers in at once, and the rest in the order they came. */
export class Slots {
  readonly waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  take(call: Cancellation): Promise<void> | undefined {
    if (this.#free > 0) {
      this.#free--;
      return undefined;
    }
    return new Promise((resolve, reject) => {
      this.waiting.add(resolve);
      call.onCancel((reason) => this.waiting.delete(resolve) && reject(reason));
    });
  }

  give(): void {
    const [next] = this.waiting;
    if (next) {
      this.waiting.delete(next);
      next();
    } else this.#free++;
  }
}
