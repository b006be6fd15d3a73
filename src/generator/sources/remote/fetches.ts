const MAX_AT_ONCE = 8;
const TICK_MS = 200;

export interface FetchProgress {
  /** One of those that are under way. */
  name: string;
  done: number;
  total: number;
}

/** The fetches of one run: side by side, and each only once however many targets want it. */
export class Fetches {
  readonly #onProgress: ((progress: FetchProgress) => void) | undefined;
  readonly #results = new Map<string, Promise<unknown>>();
  readonly #waiting: (() => void)[] = [];
  #running = 0;
  #done = 0;

  constructor(onProgress?: (progress: FetchProgress) => void) {
    this.#onProgress = onProgress;
  }

  /** `name` is for the progress line. `fetch` may not itself wait for a call of this method. */
  once<T>(key: string, name: string, fetch: () => Promise<T>): Promise<T> {
    let result = this.#results.get(key) as Promise<T> | undefined;
    if (result === undefined) this.#results.set(key, (result = this.#run(name, fetch)));
    return result;
  }

  async #run<T>(name: string, fetch: () => Promise<T>): Promise<T> {
    if (this.#running < MAX_AT_ONCE) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    const report = (): void => this.#onProgress?.({ name, done: this.#done, total: this.#results.size });
    const ticker = setInterval(report, TICK_MS);
    try {
      return await fetch();
    } finally {
      clearInterval(ticker);
      this.#done++;
      const next = this.#waiting.shift();
      if (next === undefined) this.#running--;
      else next();
    }
  }
}
