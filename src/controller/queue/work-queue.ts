import { type Clock, systemClock } from "../../runtime/index.js";
import { Backoff, type RetryOptions } from "./backoff.js";
import { Lanes } from "./lanes.js";

export interface WorkQueueOptions {
  retry?: RetryOptions | undefined;
  /** Default: the system's. */
  clock?: Clock | undefined;
}

export interface AddOptions {
  /** Higher goes first. A key added twice has the higher of its two. Default: 0. */
  priority?: number | undefined;
}

export interface WorkItem<Key = string> {
  readonly key: Key;
  readonly priority: number;
  /** How long the key waited for a worker, not counting any delay that was asked for. */
  readonly waitedMs: number;
}

export interface WorkQueueStats {
  /** Adds that were not duplicates. */
  readonly adds: number;
  /** Calls of `addRateLimited`. */
  readonly retries: number;
  /** How many keys of each priority wait for a worker. */
  readonly depth: ReadonlyMap<number, number>;
  /** How many keys wait for their delay to pass. */
  readonly delayed: number;
  /** For each key that a worker holds, how long it has held it. */
  readonly activeMs: readonly number[];
}

interface Pending {
  priority: number;
  readonly since: number;
}

interface Delayed {
  priority: number;
  readonly dueAt: number;
  readonly isRetry: boolean;
  readonly cancel: () => void;
}

/**
 * client-go's rate-limiting work queue, with priorities. A key waits at most once however often it is added,
 * and one worker at a time holds it. Keys are compared as a `Map` compares them.
 *
 * @example
 * for await (const { key } of queue) await sync(key); // run several such loops for concurrency
 */
export class WorkQueue<Key = string> implements AsyncIterable<WorkItem<Key>> {
  readonly #clock: Clock;
  readonly #backoff: Backoff<Key>;
  /** Every key that needs work. It is also in a lane, unless a worker holds it. */
  readonly #pending = new Map<Key, Pending>();
  readonly #lanes = new Lanes<Key>();
  readonly #activeSince = new Map<Key, number>();
  readonly #delayed = new Map<Key, Delayed>();
  readonly #idleWorkers: ((item: WorkItem<Key> | undefined) => void)[] = [];
  readonly #drainers: (() => void)[] = [];
  readonly #counts = { adds: 0, retries: 0 };
  #isShutDown = false;

  constructor({ clock = systemClock, retry }: WorkQueueOptions = {}) {
    this.#clock = clock;
    this.#backoff = new Backoff(clock, retry);
  }

  /** How many keys wait for a worker. */
  get size(): number {
    return this.#lanes.size;
  }

  /** A key that a worker holds comes round again once that worker is done. */
  add(key: Key, options: AddOptions = {}): void {
    const priority = priorityOf(options);
    if (this.#isShutDown) return;
    const pending = this.#pending.get(key);
    if (pending === undefined) {
      this.#pending.set(key, { priority, since: this.#clock.now() });
      this.#counts.adds += 1;
    } else if (priority > pending.priority) {
      this.#lanes.remove(key, pending.priority);
      pending.priority = priority;
    }
    this.#offer(key);
  }

  /** Of two delays for one key, the one that ends first counts. */
  addAfter(key: Key, delayMs: number, options: AddOptions = {}): void {
    if (!Number.isFinite(delayMs)) throw new RangeError(`a delay must be a finite number, not ${delayMs}`);
    if (delayMs <= 0 || this.#isShutDown) return this.add(key, options);
    this.#delay(key, delayMs, options, false);
  }

  /** Adds the key after its backoff, which grows until `forget`. */
  addRateLimited(key: Key, options: AddOptions = {}): void {
    if (this.#isShutDown) return;
    this.#counts.retries += 1;
    this.#delay(key, this.#backoff.next(key), options, true);
  }

  /** The keys that wait to be tried again after a failure. */
  retries(): Key[] {
    return [...this.#delayed]
      .filter(([key, { isRetry }]) => isRetry || this.numRequeues(key) > 0)
      .map(([key]) => key);
  }

  /** Ends a key's delay, if it has one. */
  endDelay(key: Key): void {
    const delayed = this.#delayed.get(key);
    if (delayed === undefined) return;
    delayed.cancel();
    this.#delayed.delete(key);
    this.add(key, delayed);
  }

  /** Resets the key's backoff. It does not replace `done`. */
  forget(key: Key): void {
    this.#backoff.forget(key);
  }

  /** How often the key was added by `addRateLimited` since it was last forgotten. */
  numRequeues(key: Key): number {
    return this.#backoff.failures(key);
  }

  /** Waits for a key, which the caller holds until `done`. Undefined once the queue is shut down and empty. */
  get(): Promise<WorkItem<Key> | undefined> {
    const item = this.#take();
    if (item !== undefined || this.#isShutDown) return Promise.resolve(item);
    return new Promise((resolve) => this.#idleWorkers.push(resolve));
  }

  done(key: Key): void {
    if (!this.#activeSince.delete(key)) return;
    this.#offer(key);
    // Later, so that a worker which takes its next key at once is still counted as busy.
    if (this.#drainers.length > 0) queueMicrotask(() => this.#checkDrained());
  }

  /** Calls `get`, and `done` when the loop's body ends, however it does. */
  async *[Symbol.asyncIterator](): AsyncGenerator<WorkItem<Key>, void, undefined> {
    for (let item = await this.get(); item !== undefined; item = await this.get()) {
      try {
        yield item;
      } finally {
        this.done(item.key);
      }
    }
  }

  /** Ignores new keys and drops delayed ones. Those already waiting are still handed out. */
  shutDown(): void {
    this.#isShutDown = true;
    for (const { cancel } of this.#delayed.values()) cancel();
    this.#delayed.clear();
    for (const resolve of this.#idleWorkers.splice(0)) resolve(undefined);
  }

  /** Shuts down, and resolves once no worker holds a key: workers that keep asking empty the queue first. */
  shutDownWithDrain(): Promise<void> {
    this.shutDown();
    return new Promise((resolve) => {
      this.#drainers.push(resolve);
      this.#checkDrained();
    });
  }

  stats(): WorkQueueStats {
    const now = this.#clock.now();
    return {
      ...this.#counts,
      depth: this.#lanes.sizes(),
      delayed: this.#delayed.size,
      activeMs: Array.from(this.#activeSince.values(), (since) => now - since),
    };
  }

  #delay(key: Key, delayMs: number, options: AddOptions, isRetry: boolean): void {
    const earlier = this.#delayed.get(key);
    const priority = Math.max(priorityOf(options), earlier?.priority ?? -Infinity);
    const dueAt = this.#clock.now() + delayMs;
    const isLater = earlier !== undefined && earlier.dueAt <= dueAt;
    if (isLater ? isRetry : earlier?.isRetry) this.#backoff.returnTurn();
    if (isLater) return void (earlier.priority = priority);
    earlier?.cancel();
    const cancel = this.#clock.after(delayMs, () => this.endDelay(key));
    this.#delayed.set(key, { priority, dueAt, isRetry, cancel });
  }

  #offer(key: Key): void {
    const pending = this.#pending.get(key);
    if (pending === undefined || this.#activeSince.has(key)) return;
    this.#lanes.push(key, pending.priority);
    this.#idleWorkers.shift()?.(this.#take());
  }

  #take(): WorkItem<Key> | undefined {
    const next = this.#lanes.shift();
    if (next === undefined) return undefined;
    const now = this.#clock.now();
    const waitedMs = now - (this.#pending.get(next.key)?.since ?? now);
    this.#pending.delete(next.key);
    this.#activeSince.set(next.key, now);
    return { ...next, waitedMs };
  }

  #checkDrained(): void {
    if (this.#activeSince.size === 0) for (const resolve of this.#drainers.splice(0)) resolve();
  }
}

function priorityOf({ priority = 0 }: AddOptions): number {
  if (Number.isFinite(priority)) return priority;
  throw new RangeError(`a priority must be a finite number, not ${priority}`);
}
