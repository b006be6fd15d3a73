import type { StoredObject } from "../../core/index.js";
import type { DeleteEvent, InformerEvent } from "./events.js";
import { objectKey } from "./objects.js";

type Event = InformerEvent<StoredObject>;

/** The net change to one key: perhaps the end of one object, then perhaps the state of another. */
interface NetChange {
  deletion?: DeleteEvent<StoredObject> | undefined;
  state?: Exclude<Event, { type: "delete" }> | undefined;
}

/**
 * The events that one consumer has yet to see. Up to a limit each is kept. Past it they are merged per key,
 * so that a stuck consumer holds memory in proportion to the cache and not to the time it has been stuck.
 */
export class Backlog {
  readonly #limit: number;
  // A queue as two stacks: `#outgoing` is reversed, so taking from it is a pop.
  #incoming: Event[] = [];
  #outgoing: Event[] = [];
  readonly #merged = new Map<string, NetChange>();
  #mergedEvents = 0;
  /** Initial adds still waiting. They are the cache's own objects, so they do not count towards the limit. */
  initialAdds = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get size(): number {
    return this.#incoming.length + this.#outgoing.length + this.#mergedEvents;
  }

  push(event: Event): void {
    if (isInitialAdd(event)) {
      this.initialAdds += 1;
      this.#incoming.push(event);
    } else if (this.#mergedEvents === 0 && this.size - this.initialAdds < this.#limit) {
      this.#incoming.push(event);
    } else {
      this.#merge(event);
    }
  }

  take(): Event | undefined {
    if (this.#outgoing.length === 0) {
      if (this.#incoming.length === 0) this.#releaseMerged();
      const empty = this.#outgoing;
      this.#outgoing = this.#incoming.reverse();
      this.#incoming = empty;
    }
    const event = this.#outgoing.pop();
    if (event !== undefined && isInitialAdd(event)) this.initialAdds -= 1;
    return event;
  }

  clear(): void {
    this.#incoming = [];
    this.#outgoing = [];
    this.#merged.clear();
    this.#mergedEvents = 0;
  }

  #merge(event: Event): void {
    const key = objectKey(event.object);
    const before = this.#merged.get(key) ?? {};
    const after = combine(before, event);
    this.#mergedEvents += count(after) - count(before);
    if (count(after) === 0) this.#merged.delete(key);
    else this.#merged.set(key, after);
  }

  #releaseMerged(): void {
    if (this.#mergedEvents === 0) return;
    for (const { deletion, state } of this.#merged.values()) {
      if (deletion !== undefined) this.#incoming.push(deletion);
      if (state !== undefined) this.#incoming.push(state);
    }
    this.#merged.clear();
    this.#mergedEvents = 0;
  }
}

function isInitialAdd(event: Event): boolean {
  return event.type === "add" && event.initial;
}

function count({ deletion, state }: NetChange): number {
  return Number(deletion !== undefined) + Number(state !== undefined);
}

function combine({ deletion, state }: NetChange, event: Event): NetChange {
  // An object that came and went while the consumer was behind leaves nothing to tell.
  if (event.type === "delete") return { deletion: state?.type === "add" ? deletion : event };
  if (state === undefined || event.type === "add") return { deletion, state: event };
  if (state.type === "add") return { deletion, state: { ...state, object: event.object } };
  return { deletion, state: { ...event, old: state.old, resync: state.resync && event.resync } };
}
