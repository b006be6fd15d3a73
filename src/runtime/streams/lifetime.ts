import { onAbort } from "../abort.js";

/** Ends when told to, or with any signal that it follows. It then lets go of those signals. */
export class Lifetime {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;

  constructor(signal?: AbortSignal) {
    this.follow(signal);
  }

  follow(signal: AbortSignal | undefined): void {
    if (signal?.aborted) this.end(signal.reason);
    else this.onEnd(onAbort(signal, () => this.end(signal?.reason)));
  }

  /** Calls back at once if it has ended already. */
  onEnd(callback: (reason: unknown) => void): void {
    if (this.signal.aborted) callback(this.signal.reason);
    else onAbort(this.signal, () => callback(this.signal.reason));
  }

  /** Only the first reason counts. */
  end(reason?: unknown): void {
    this.#controller.abort(reason);
  }
}
