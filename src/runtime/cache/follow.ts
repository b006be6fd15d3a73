import { onAbort } from "../abort.js";
import { formatFieldSelector, type StoredObject } from "../../core/index.js";
import { isTransportClosed } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import { isRefusal } from "./failures.js";
import type { Filter } from "./filter.js";
import { ListWatch } from "./list-watch.js";
import { Monitor } from "./monitor.js";
import { Reflector, type ReflectorHost, type ReflectorTarget } from "./reflector.js";
import { settingsFrom } from "./settings.js";

export interface NamedObjects extends Pick<Filter, "kind" | "metadataOnly"> {
  /** Empty at the cluster scope. */
  readonly namespace: string;
  readonly names: ReadonlySet<string>;
}

export interface Follower {
  /** All the names after a list, and one after an event. Undefined means that there is no such object. */
  onStates(states: readonly (readonly [name: string, object: StoredObject | undefined])[]): void;
  /** A request failed and will be tried again or, with undefined, a watch is open. */
  onTrouble(error: unknown): void;
}

/**
 * Lists and watches some objects until the signal aborts. It survives what an informer does, but keeps no cache,
 * which saves a bundle most of an informer's code. Rejects if the first list is refused, or the transport closes.
 */
export async function followObjects(
  transport: Transport,
  { kind, metadataOnly, namespace, names }: NamedObjects,
  follower: Follower,
  signal: AbortSignal,
): Promise<void> {
  if (signal.aborted) return;
  const control = new AbortController();
  const settings = settingsFrom({ streamingLists: false });
  let hasListed = false;
  let lastError: unknown;

  const note = (name: string, object: StoredObject | undefined): void => {
    if (names.has(name)) follower.onStates([[name, object]]);
  };
  const target: ReflectorTarget = {
    resourceVersion: undefined,
    isMissing: false,
    put: (object) => note(object.metadata.name, object),
    remove: (object) => note(object.metadata.name, undefined),
    beginList() {
      const listed = new Map<string, StoredObject>();
      return {
        add: (object) => void (names.has(object.metadata.name) && listed.set(object.metadata.name, object)),
        commit: () => follower.onStates(Array.from(names, (name) => [name, listed.get(name)])),
      };
    },
  };
  const host: ReflectorHost = {
    settings,
    monitor: new Monitor(kind.plural, undefined),
    onListed: () => void (hasListed = true),
    onWatching: () => follower.onTrouble(undefined),
    onFailure(error) {
      if (isTransportClosed(error) || (!hasListed && isRefusal(error, lastError))) control.abort(error);
      else follower.onTrouble((lastError = error));
    },
  };
  const filter: Filter = {
    kind,
    metadataOnly,
    optional: false,
    namespaces: [namespace],
    labelSelector: undefined,
    fieldSelector: names.size === 1 ? formatFieldSelector({ "metadata.name": [...names][0]! }) : undefined,
    shard: undefined,
  };

  const unfollow = onAbort(signal, () => control.abort());
  const source = new ListWatch(transport, settings.clock, filter, namespace);
  await new Reflector(host, source, target, control.signal).run();
  unfollow();
  if (!signal.aborted) throw control.signal.reason;
}
