import {
  type Clock,
  dynamicResourceClient,
  ignoreNotFound,
  isAlreadyExists,
  isNetworkError,
  isTransportClosed,
  sleep,
  systemClock,
  type Transport,
} from "../../runtime/index.js";
import type { Logger } from "../logger.js";
import type { Owner } from "../objects/owners.js";
import { type CoreEvent, Correlator } from "./event-correlator.js";

const EVENTS = { group: "", version: "v1", resource: "events" };
const MAX_WAITING = 1000;
const ATTEMPTS = 12;
const RETRY_MS = 10_000;

export type EventType = "Normal" | "Warning";

export interface EventRecorder {
  /** Never throws and never waits. Repeats raise one event's count, and a flood is dropped. */
  record(object: Owner, type: EventType, reason: string, message: string): void;
}

/** Writes `core/v1` events one at a time, as client-go's broadcaster does. */
export class EventWriter implements EventRecorder {
  readonly #transport: Transport;
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #correlator: Correlator;
  readonly #closed = new AbortController();
  #tail = Promise.resolve();
  #waiting = 0;
  #isBackingOff = false;

  constructor({
    name,
    transport,
    clock,
    log,
  }: {
    name: string;
    transport: Transport;
    clock: Clock;
    log: Logger;
  }) {
    this.#transport = transport;
    this.#clock = clock;
    this.#log = log;
    this.#correlator = new Correlator(name, clock);
  }

  record(object: Owner, type: EventType, reason: string, message: string): void {
    if (this.#closed.signal.aborted) return;
    if (this.#waiting >= MAX_WAITING)
      return void this.#log.warn("Dropped an event: too many wait", { reason });
    const event = this.#correlator.observe(object, type, reason, message);
    if (event === undefined) return;
    this.#waiting += 1;
    this.#tail = this.#tail
      .then(() => this.#deliver(event))
      .catch((error: unknown) => {
        if (!this.#closed.signal.aborted) this.#log.warn("Could not record an event", { reason, error });
      })
      .finally(() => (this.#waiting -= 1));
  }

  /** False while it only waits to try again. */
  get isWriting(): boolean {
    return this.#waiting > 0 && !this.#isBackingOff;
  }

  /** Gives the waiting events this long, and drops the rest. */
  async close(graceMs: number): Promise<void> {
    if (graceMs === 0) this.#closed.abort();
    // In real time, or a stop would wait for a fake clock.
    const cancel = systemClock.after(graceMs, () => this.#closed.abort());
    await this.#tail;
    cancel();
    this.#closed.abort();
  }

  async #deliver(event: CoreEvent): Promise<void> {
    const { signal } = this.#closed;
    for (let attempt = 1; !signal.aborted; attempt++) {
      try {
        return await this.#write(event);
      } catch (error) {
        // An earlier attempt arrived after all.
        if (isAlreadyExists(error)) return;
        if (!isNetworkError(error) || isTransportClosed(error) || attempt === ATTEMPTS) throw error;
      }
      this.#isBackingOff = true;
      await sleep(this.#clock, attempt === 1 ? RETRY_MS * Math.random() : RETRY_MS, signal);
      this.#isBackingOff = false;
    }
  }

  async #write(event: CoreEvent): Promise<void> {
    const { metadata, count, lastTimestamp, message } = event;
    const events = dynamicResourceClient(this.#transport, EVENTS, metadata.namespace);
    const options = { signal: this.#closed.signal };
    const repeat = { merge: { count, lastTimestamp, message } };
    // Events expire, by default after an hour, so a known one may have to be made again.
    const known = count > 1 && (await events.patch(metadata.name, repeat, options).catch(ignoreNotFound));
    if (!known) await events.create(event, options);
  }
}
