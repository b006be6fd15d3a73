import type { StoredObject } from "../../core/index.js";
import type { EventHandler, HandlerRegistration, InformerEvent } from "./events.js";
import type { Monitor } from "./monitor.js";
import { Pacer } from "./pacer.js";
import type { Settings } from "./settings.js";
import type { Subscription } from "./subscription.js";

type Event = InformerEvent<StoredObject>;

export interface DispatcherHost {
  readonly monitor: Monitor;
  readonly settings: Settings;
  hasSynced(): boolean;
}

/** Feeds one handler from its subscription, one event at a time, whatever the handler does. */
export class Dispatcher implements HandlerRegistration {
  readonly #host: DispatcherHost;
  readonly #subscription: Subscription;
  readonly #handler: EventHandler<StoredObject>;
  readonly #syncWaiters: { resolve(): void; reject(error: Error): void }[] = [];
  #isDraining = false;
  #hasSynced = false;
  #cancelSlowReport: (() => void) | undefined;

  constructor(host: DispatcherHost, subscription: Subscription, handler: EventHandler<StoredObject>) {
    this.#host = host;
    this.#subscription = subscription;
    this.#handler = handler;
    subscription.onChange = () => this.#wake();
    this.#wake();
  }

  hasSynced(): boolean {
    return this.#hasSynced;
  }

  whenSynced(): Promise<void> {
    if (this.#hasSynced) return Promise.resolve();
    return new Promise((resolve, reject) => {
      this.#syncWaiters.push({ resolve, reject });
      this.#wake();
    });
  }

  remove(): void {
    this.#subscription.close();
  }

  [Symbol.dispose](): void {
    this.remove();
  }

  #wake(): void {
    if (this.#subscription.isClosed) {
      this.#cancelSlowReport?.();
      for (const waiter of this.#syncWaiters.splice(0)) {
        waiter.reject(new Error(`a handler of ${this.#host.monitor.name} was removed before it synced`));
      }
    } else if (!this.#isDraining) {
      this.#isDraining = true;
      void this.#drain();
    }
  }

  async #drain(): Promise<void> {
    // Handlers never run inside the call that added them, nor in the middle of a change to the cache.
    await Promise.resolve();
    const pacer = new Pacer();
    for (let event = this.#take(); event !== undefined; event = this.#take()) {
      try {
        const result = this.#call(event);
        if (isThenable(result)) await this.#watchOver(result, event);
      } catch (error) {
        this.#host.monitor.report(error, "handler", event.object);
      }
      if (this.#subscription.backlog.size > 0 && pacer.isDue()) await pacer.giveWay();
    }
    this.#isDraining = false;
  }

  #take(): Event | undefined {
    const { backlog, isClosed } = this.#subscription;
    if (!this.#hasSynced && !isClosed && backlog.initialAdds === 0 && this.#host.hasSynced()) {
      this.#hasSynced = true;
      for (const waiter of this.#syncWaiters.splice(0)) waiter.resolve();
    }
    return backlog.take();
  }

  #call(event: Event): unknown {
    if (event.type === "update") return this.#handler.onUpdate?.(event.old, event.object, event);
    if (event.type === "add") return this.#handler.onAdd?.(event.object, event);
    return this.#handler.onDelete?.(event.object, event);
  }

  async #watchOver(call: PromiseLike<unknown>, event: Event): Promise<void> {
    const { monitor, settings } = this.#host;
    if (settings.slowHandlerMs > 0 && !this.#subscription.isClosed) {
      this.#cancelSlowReport = settings.clock.after(settings.slowHandlerMs, () => {
        const waiting = this.#subscription.backlog.size;
        const message = `the handler has not finished this ${event.type} after ${settings.slowHandlerMs} ms`;
        monitor.report(new Error(`${message}; events waiting: ${waiting}`), "handler", event.object);
      });
    }
    try {
      await call;
    } finally {
      this.#cancelSlowReport?.();
    }
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === "function";
}
