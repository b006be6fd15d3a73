import type { ServerResponse } from "node:http";
import type { Clock } from "../../runtime/index.js";
import { Refusal } from "./reviews.js";

/** The most that a configuration may ask for, and what conversion always gets. */
const LONGEST_TIMEOUT_MS = 30_000;

/** The API server says how long it will wait, as in `?timeout=10s`. */
export function timeoutMsOf(url: string): number {
  const [, amount, unit] = /[?&]timeout=(\d+(?:\.\d+)?)(s|ms)(?:&|$)/.exec(url) ?? [];
  return Number(amount) * (unit === "s" ? 1000 : 1) || LONGEST_TIMEOUT_MS;
}

/** Passes when the caller's timeout is over, or when it hangs up. */
export class Deadline {
  readonly #cancelTimer: () => void;
  #control: AbortController | undefined;
  #interrupt: ((refusal: Refusal) => void) | undefined;
  #refusal: Refusal | undefined;
  #reason: DOMException | undefined;
  #isCancelled = false;

  constructor(clock: Clock, timeoutMs: number, response: ServerResponse) {
    this.#cancelTimer = clock.after(timeoutMs, () =>
      this.#pass(504, "TimeoutError", `the webhook did not finish within the API server's ${timeoutMs} ms`),
    );
    response.on("close", () =>
      this.#pass(499, "AbortError", "the API server stopped waiting for the webhook"),
    );
  }

  get signal(): AbortSignal {
    this.#control ??= new AbortController();
    if (this.#reason !== undefined) this.#control.abort(this.#reason);
    return this.#control.signal;
  }

  /** Settles as `work` does, unless the deadline passes first. One at a time. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#refusal !== undefined) reject(this.#refusal);
      this.#interrupt = reject;
      work.then(resolve, reject);
    });
  }

  cancel(): void {
    this.#isCancelled = true;
    this.#cancelTimer();
  }

  #pass(code: number, name: string, message: string): void {
    if (this.#isCancelled || this.#reason !== undefined) return;
    this.#refusal = new Refusal(code, message);
    this.#reason = new DOMException(message, name);
    this.#interrupt?.(this.#refusal);
    this.#control?.abort(this.#reason);
  }
}
