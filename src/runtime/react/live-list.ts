import { isContainer, type StoredObject } from "../../core/index.js";
import { isRefusal } from "../cache/failures.js";
import type { Filter } from "../cache/filter.js";
import { ListWatch } from "../cache/list-watch.js";
import { Mirror } from "../cache/mirror.js";
import { Monitor } from "../cache/monitor.js";
import { deepFreeze } from "../cache/objects.js";
import { Reflector, type ReflectorHost } from "../cache/reflector.js";
import { settingsFrom } from "../cache/settings.js";
import { type Snapshot, Snapshots } from "../cache/snapshots.js";
import { Store } from "../cache/store.js";
import { isTransportClosed } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";

/** Someone is looking at the error, so its end must be noticed sooner than a controller would notice it. */
const LONGEST_BACKOFF_MS = 4000;

export interface LiveStatus {
  /** There is neither a first answer nor an error yet. */
  readonly loading: boolean;
  /** Why the data is missing or no longer live. It clears by itself once the cause is gone. */
  readonly error: Error | undefined;
  /** The data is the last known, since the server is away or failing. `error` says how. */
  readonly reconnecting: boolean;
}

export interface LiveState extends LiveStatus {
  readonly items: Snapshot;
}

export const LOADING: LiveState = {
  items: Object.freeze([]),
  loading: true,
  error: undefined,
  reconnecting: false,
};

/**
 * Lists and watches one namespace, or all, until the returned function is called, and reports each state after
 * `LOADING`. It joins only those parts of an informer that a view needs, which keeps a page's bundle small.
 */
export function followList(
  transport: Transport,
  filter: Filter,
  onState: (state: LiveState) => void,
): () => void {
  const namespace = filter.namespaces[0]!;
  const settings = settingsFrom({ backoff: { maxMs: LONGEST_BACKOFF_MS } });
  const monitor = new Monitor(filter.kind.plural, undefined);
  const store = new Store(monitor);
  const snapshots = new Snapshots(store, settings.clock, monitor);
  const emit = (): void => snapshots.noteChange();
  const mirror = new Mirror({ store, shard: undefined, admit: frozen, emit }, namespace);
  const control = new AbortController();
  let state = LOADING;
  let failure: { error: Error; request: "list" | "watch"; reconnecting: boolean } | undefined;

  const report = (): void => {
    const { error, reconnecting = false } = failure ?? {};
    const items = mirror.hasSynced ? snapshots.current() : LOADING.items;
    if (items === state.items && error === state.error && reconnecting === state.reconnecting) return;
    onState((state = { items, loading: false, error, reconnecting }));
  };
  const stop = (): void => {
    control.abort();
    snapshots.close();
  };
  const host: ReflectorHost = {
    settings,
    monitor,
    onListed() {
      // Someone who may list but not watch gets a list between any two failures.
      if (failure?.request === "list") failure = undefined;
      snapshots.noteListed();
      report();
    },
    onWatching() {
      failure = undefined;
      if (mirror.hasSynced) report();
    },
    onFailure(cause, request) {
      const previous = failure?.error;
      const error = isContainer(cause) ? (cause as unknown as Error) : new Error(String(cause));
      const isClosed = isTransportClosed(error);
      const reconnecting = mirror.hasSynced && !isClosed && !isRefusal(error, previous);
      // A retry that fails as before is no reason to render, or to run an effect that shows the error.
      failure = {
        error: previous && previous.message === error.message ? previous : error,
        request,
        reconnecting,
      };
      if (isClosed) stop();
      report();
    },
  };

  snapshots.subscribe(report);
  const source = new ListWatch(transport, settings.clock, filter, namespace);
  void new Reflector(host, source, mirror, control.signal).run();
  return stop;
}

function frozen(object: StoredObject): StoredObject {
  deepFreeze(object);
  return object;
}
