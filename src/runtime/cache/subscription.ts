import { onAbort } from "../abort.js";
import { checkOptions, type StoredObject } from "../../core/index.js";
import { Backlog } from "./backlog.js";
import type { EventOptions, InformerEvent } from "./events.js";
import { Pacer } from "./pacer.js";
import { atLeast, type Settings } from "./settings.js";
import type { Store } from "./store.js";

const SHORTEST_RESYNC_MS = 1000;

/** One consumer's place in an informer's events: its backlog, its resyncs and its end. */
export class Subscription {
  readonly backlog: Backlog;
  isClosed = false;
  /** Called when there may be something new: an event, the informer's sync, or the end. */
  onChange: () => void = () => {};
  readonly #cleanups: (() => void)[] = [];

  /** Stays in `members` until it closes. */
  constructor(members: Set<Subscription>, store: Store, settings: Settings, options: EventOptions) {
    checkOptions("informer events", options, ["resyncPeriodMs", "maxBacklog", "signal"]);
    const { signal, maxBacklog = settings.maxBacklog, resyncPeriodMs = settings.resyncPeriodMs } = options;
    this.backlog = new Backlog(atLeast(0, "maxBacklog", maxBacklog));
    if (atLeast(0, "resyncPeriodMs", resyncPeriodMs) > 0) {
      this.#resyncEvery(Math.max(resyncPeriodMs, SHORTEST_RESYNC_MS), store, settings);
    }
    for (const object of store.list()) this.backlog.push({ type: "add", object, initial: true });

    members.add(this);
    this.#cleanups.push(
      () => members.delete(this),
      onAbort(signal, () => this.close()),
    );
    if (signal?.aborted) this.close();
  }

  push(event: InformerEvent<StoredObject>): void {
    this.backlog.push(event);
    this.onChange();
  }

  close(): void {
    this.isClosed = true;
    this.backlog.clear();
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    this.onChange();
  }

  #resyncEvery(periodMs: number, store: Store, { clock }: Settings): void {
    const resync = (): void => {
      cancel = clock.after(periodMs, resync);
      for (const object of store.list()) this.push({ type: "update", old: object, object, resync: true });
    };
    let cancel = clock.after(periodMs, resync);
    this.#cleanups.push(() => cancel());
  }
}

/** Hands out a subscription's events as they are asked for. */
export function iterate(subscription: Subscription): AsyncIterableIterator<InformerEvent<StoredObject>> {
  const sleepers: (() => void)[] = [];
  const pacer = new Pacer();
  subscription.onChange = () => {
    while (sleepers.length > 0) sleepers.shift()?.();
  };
  return {
    async next() {
      if (subscription.backlog.size > 0 && pacer.isDue()) await pacer.giveWay();
      while (!subscription.isClosed) {
        const value = subscription.backlog.take();
        if (value !== undefined) return { done: false, value };
        await new Promise<void>((resolve) => sleepers.push(resolve));
        pacer.resume();
      }
      return { done: true, value: undefined };
    },
    async return() {
      subscription.close();
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
