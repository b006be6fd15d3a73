/** How long a short watch lives, as parts of the silence timeout. The range keeps watches out of step. */
const SHORT_WATCH = { from: 0.68, to: 0.88 };
/** client-go's range. */
const LONGEST_WATCH_SECONDS = { from: 300, to: 600 };

/**
 * Chooses each watch's `timeoutSeconds`.
 *
 * HTTP/1.1 has no ping, so the server is asked to end a watch shortly before we would give up on it: a healthy one
 * is never silent for too long. Bookmarks make that cheap, because they keep the resourceVersion recent. A kind
 * without a watch cache gets none, and etcd scans all its history since the last event at each renewal. An idle
 * watch cache sends none either, so the two look alike: each watch without a bookmark doubles the next one's life.
 */
export class WatchTimeouts {
  readonly #silenceTimeoutMs: number;
  #doublings: number;

  constructor(silenceTimeoutMs: number, hasWatchCache: boolean) {
    this.#silenceTimeoutMs = silenceTimeoutMs;
    this.#doublings = hasWatchCache ? 0 : Infinity;
  }

  get expectsBookmarks(): boolean {
    return this.#doublings === 0;
  }

  nextSeconds(): number {
    const short = Math.floor((within(SHORT_WATCH) * this.#silenceTimeoutMs) / 1000);
    return Math.max(short, Math.min(short * 2 ** this.#doublings, Math.floor(within(LONGEST_WATCH_SECONDS))));
  }

  /** Whether the server was asked to end the watch before it can be silent for too long. */
  isShort(timeoutSeconds: number): boolean {
    return timeoutSeconds * 1000 < this.#silenceTimeoutMs;
  }

  noteBookmark(): void {
    this.#doublings = 0;
  }

  noteEndWithoutBookmark(): void {
    this.#doublings += 1;
  }
}

function within({ from, to }: { from: number; to: number }): number {
  return from + Math.random() * (to - from);
}
