import { isEqual } from "../../core/index.js";
import type { Filter } from "../cache/filter.js";
import { isTransportClosed } from "../rest/errors.js";
import { madeFrom } from "../rest/fetch-transport.js";
import type { Transport } from "../rest/transport.js";
import { followList, type LiveState, LOADING } from "./live-list.js";

/** A watch outlives its last component by this long, for strict mode and for the next view of the same data. */
const LINGER_MS = 1000;

interface SharedList {
  readonly filter: Filter;
  readonly listeners: Set<() => void>;
  state: LiveState;
  transport?: Transport;
  stop?: () => void;
  ending?: ReturnType<typeof setTimeout>;
}

/** One provider's lists, by their filters' identity. Rendering only reads it, so a discarded render leaves nothing. */
export class SharedLists {
  readonly #lists = new Map<string, SharedList>();
  #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** A transport that is made in a render is new each time, and still means the same server and user. */
  serves(transport: Transport): boolean {
    const options = madeFrom.get(transport);
    return transport === this.#transport || (!!options && isEqual(options, madeFrom.get(this.#transport)));
  }

  /** Takes a transport that it serves for later watches, and for those whose own has been closed. */
  adopt(transport: Transport): void {
    this.#transport = transport;
    for (const list of this.#lists.values()) this.#update(list, list.state);
  }

  stateOf(identity: string): LiveState {
    return this.#lists.get(identity)?.state ?? LOADING;
  }

  subscribe(identity: string, filter: Filter, listener: () => void): () => void {
    const list = this.#lists.get(identity) ?? this.#start({ filter, listeners: new Set(), state: LOADING });
    this.#lists.set(identity, list);
    clearTimeout(list.ending);
    list.listeners.add(listener);
    return () => {
      list.listeners.delete(listener);
      if (list.listeners.size > 0) return;
      list.ending = setTimeout(() => {
        this.#lists.delete(identity);
        list.stop?.();
      }, LINGER_MS);
    };
  }

  #start(list: SharedList): SharedList {
    list.transport = this.#transport;
    list.stop = followList(list.transport, list.filter, (state) => this.#update(list, state));
    return list;
  }

  #update(list: SharedList, state: LiveState): void {
    const startsAgain = isTransportClosed(state.error) && list.transport !== this.#transport;
    list.state = startsAgain ? LOADING : state;
    if (startsAgain) this.#start(list);
    for (const listener of list.listeners) listener();
  }
}
