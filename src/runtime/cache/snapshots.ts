import { compareText, type StoredObject } from "../../core/index.js";
import type { Clock } from "../clock.js";
import type { Monitor } from "./monitor.js";
import type { Store } from "./store.js";

/** A batch ends after this long without a change. A microtask would not do: each message is a task of its own. */
const QUIET_MS = 25;
/** Changes that never pause must still be shown. */
const LONGEST_BATCH_MS = 300;

export type Snapshot = readonly StoredObject[];

interface Subscriber {
  readonly listener: (objects: Snapshot) => unknown;
  seen?: Snapshot;
}

/** A store as one sorted array, which is made only when asked for, and those who follow it. */
export class Snapshots {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #monitor: Monitor;
  readonly #subscribers = new Set<Subscriber>();
  #current: Snapshot | undefined = Object.freeze([]);
  #hasSynced = false;
  #isQuiet = true;
  #cancelBatch: (() => void) | undefined;

  constructor(store: Store, clock: Clock, monitor: Monitor) {
    this.#store = store;
    this.#clock = clock;
    this.#monitor = monitor;
  }

  current(): Snapshot {
    return (this.#current ??= Object.freeze(this.#store.list().sort(byNamespaceAndName)));
  }

  subscribe(listener: Subscriber["listener"]): () => void {
    if (typeof listener !== "function") throw new TypeError("subscribe takes a function");
    const subscriber = { listener };
    this.#subscribers.add(subscriber);
    void this.#tell(subscriber);
    return () => void this.#subscribers.delete(subscriber);
  }

  noteChange(): void {
    if (!this.#hasSynced) return;
    this.#current = undefined;
    this.#isQuiet = false;
    if (this.#subscribers.size > 0 && !this.#cancelBatch) this.#wait(this.#clock.now() + LONGEST_BATCH_MS);
  }

  /** Every namespace has its list. The first time is news even if they are all empty. */
  noteListed(): void {
    if (!this.#hasSynced) this.#current = undefined;
    this.#hasSynced = true;
    this.#endBatch();
  }

  close(): void {
    this.#subscribers.clear();
    this.#endBatch();
  }

  #wait(deadline: number): void {
    this.#isQuiet = true;
    this.#cancelBatch = this.#clock.after(QUIET_MS, () => {
      if (this.#isQuiet || this.#clock.now() >= deadline) this.#endBatch();
      else this.#wait(deadline);
    });
  }

  #endBatch(): void {
    this.#cancelBatch?.();
    this.#cancelBatch = undefined;
    for (const subscriber of this.#subscribers) void this.#tell(subscriber);
  }

  async #tell(subscriber: Subscriber): Promise<void> {
    const { listener, seen } = subscriber;
    if (seen === this.current()) return;
    try {
      await listener((subscriber.seen = this.current()));
    } catch (error) {
      this.#monitor.report(error, "handler");
    }
  }
}

function byNamespaceAndName({ metadata: a }: StoredObject, { metadata: b }: StoredObject): number {
  return compareText(a.namespace ?? "", b.namespace ?? "") || compareText(a.name, b.name);
}
