/** Something that stays open after its request has been answered. */
export interface Ongoing {
  /** Resolves once nothing more will be sent. */
  readonly ended: Promise<void>;
  /** Makes the reader throw at once. */
  abort(error: unknown): void;
}

/** Items for one reader. They queue from the start, so none is lost before it is read. */
export class Feed<Item> implements Ongoing {
  readonly ended: Promise<void>;
  readonly #cleanups: (() => void)[] = [];
  #items: Item[] = [];
  #isOpen = true;
  #failure: { error: unknown } | undefined;
  #wake: () => void = () => {};

  constructor() {
    this.ended = new Promise((resolve) => this.#cleanups.push(resolve));
  }

  /** Does nothing once the feed has ended. */
  push(item: Item): void {
    if (!this.#isOpen) return;
    this.#items.push(item);
    this.#wake();
  }

  onEnd(cleanup: () => void): void {
    if (this.#isOpen) this.#cleanups.push(cleanup);
    else cleanup();
  }

  /** Ends the feed after the items already queued. */
  end(): void {
    this.#isOpen = false;
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    this.#wake();
  }

  abort(error: unknown): void {
    this.#failure ??= { error };
    this.end();
  }

  /** Yields all that has queued since the last batch. Leaving the loop ends the feed. */
  async *batches(): AsyncGenerator<Item[], void, undefined> {
    try {
      for (;;) {
        if (this.#failure) throw this.#failure.error;
        if (this.#items.length > 0) yield this.#items.splice(0);
        else if (this.#isOpen) await new Promise<void>((resolve) => (this.#wake = resolve));
        else return;
      }
    } finally {
      this.end();
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item, void, undefined> {
    for await (const batch of this.batches()) yield* batch;
  }
}
