import { atLeast, type Clock } from "../runtime/index.js";
import { settle } from "./turns.js";

interface Timer {
  readonly at: number;
  readonly callback: () => void;
}

/**
 * A clock that moves only when a test says so. Give the same one to the manager and to the fake server.
 *
 * @example
 * const clock = new FakeClock("2030-01-01T00:00:00Z");
 * await clock.advance(60_000);
 */
export class FakeClock implements Clock {
  readonly isFake = true;
  #now: number;
  /** Latest first, so that the next one is cheap to take. */
  readonly #timers: Timer[] = [];
  #advancing: Promise<unknown> = Promise.resolve();

  /** @param start Default: the present. */
  constructor(start: Date | number | string = Date.now()) {
    this.#now = new Date(start).getTime();
    if (Number.isNaN(this.#now)) throw new RangeError(`a clock cannot start at ${String(start)}`);
  }

  now(): number {
    return this.#now;
  }

  after(delayMs: number, callback: () => void): () => void {
    const timer = { at: this.#now + (delayMs > 0 ? delayMs : 0), callback };
    this.#timers.splice(this.#countAfter(timer.at), 0, timer);
    return () => {
      const index = this.#timers.indexOf(timer, this.#countAfter(timer.at));
      if (index >= 0) this.#timers.splice(index, 1);
    };
  }

  /** How many milliseconds each waiting timer has left, soonest first. */
  get pending(): number[] {
    return this.#timers.map(({ at }) => at - this.#now).reverse();
  }

  /** Fires each timer at its own time. What one sets off on a fake server is done before the next one fires. */
  async advance(ms: number): Promise<void> {
    atLeast(0, "the time to advance by", ms);
    const advanced = this.#advancing.then(() => this.#moveTo(this.#now + ms));
    this.#advancing = advanced.catch(() => {});
    await advanced;
  }

  async #moveTo(end: number): Promise<void> {
    await settle();
    while ((this.#timers.at(-1)?.at ?? Infinity) <= end) {
      const { at, callback } = this.#timers.pop()!;
      this.#now = at;
      callback();
      await settle();
    }
    this.#now = end;
  }

  /** How many timers are due later than this. */
  #countAfter(time: number): number {
    let [low, high] = [0, this.#timers.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#timers[middle]!.at > time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
