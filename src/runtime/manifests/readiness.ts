import { onAbort } from "../abort.js";
import type { InformerEvent } from "../cache/events.js";
import { filterFor } from "../cache/filter.js";
import { SharedInformer } from "../cache/informer.js";
import { settingsFrom } from "../cache/settings.js";
import type { Cached } from "../cache/types.js";
import { systemClock } from "../clock.js";
import { descriptorFor } from "../dynamic/reference.js";
import type { ApiResource } from "../dynamic/resources.js";
import type { StoredUnstructured } from "../dynamic/unstructured.js";
import { isApiError, isForbidden, isTransportClosed, messageOf } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import { schedulingMsLeft } from "./builtin-status.js";
import { notReadyError } from "./errors.js";
import { groupKindOf, nameOf } from "./object-name.js";
import type { RunSettings } from "./options.js";
import { current, failed, inProgress, integerAt, type ObjectStatus, trueCondition } from "./status-fields.js";
import { statusOf } from "./status.js";

export interface AppliedObject {
  readonly resource: ApiResource;
  readonly object: StoredUnstructured;
}

interface Watched {
  readonly resource: ApiResource;
  /** As it was applied, and then as it was last seen. */
  object: StoredUnstructured;
  status: ObjectStatus;
  informer?: SharedInformer;
  wasReady?: boolean;
  /** It has done its work, and is meant to be deleted. */
  mayGo?: boolean;
  cancelTimer?: () => void;
}

/** Resolves, with their latest states, once all the objects are ready at the same time. */
export function waitUntilReady(
  transport: Transport,
  applied: readonly AppliedObject[],
  settings: RunSettings,
): Promise<StoredUnstructured[]> {
  return new Wait(transport, applied, settings).run();
}

class Wait {
  readonly #transport: Transport;
  readonly #settings: RunSettings;
  readonly #all: readonly Watched[];
  readonly #pending: Set<Watched>;
  readonly #informers: SharedInformer[] = [];
  /** Aborts when the wait is over. Unless it succeeded, the reason is the error. */
  readonly #end = new AbortController();
  #hasSucceeded = false;

  constructor(transport: Transport, applied: readonly AppliedObject[], settings: RunSettings) {
    this.#transport = transport;
    this.#settings = settings;
    // The answer to an apply may be old by now, so only what a later list or watch shows is judged.
    this.#all = applied.map((one) => ({ ...one, status: inProgress("the server has not shown it yet") }));
    this.#pending = new Set(this.#all);
  }

  async run(): Promise<StoredUnstructured[]> {
    const { waitMs, requestOptions } = this.#settings;
    const { signal } = requestOptions;
    signal?.throwIfAborted();
    if (this.#all.length === 0) return [];
    const ended = new Promise<void>((resolve) => onAbort(this.#end.signal, resolve));
    const unfollow = onAbort(signal, () => this.#end.abort(signal?.reason));
    const cancelTimeout = waitMs ? systemClock.after(waitMs, () => this.#timeOut(waitMs)) : undefined;
    const placeOf = ({ object }: Watched): string =>
      `${object.apiVersion} ${object.kind} ${object.metadata.namespace}`;
    for (const group of grouped(this.#all, placeOf).values()) void this.#watch(group);
    await ended;
    unfollow();
    cancelTimeout?.();
    for (const { cancelTimer } of this.#all) cancelTimer?.();
    await Promise.all(this.#informers.map((informer) => informer.stop()));
    if (!this.#hasSucceeded) throw this.#end.signal.reason;
    return this.#all.map(({ object }) => object);
  }

  /** One watch serves the objects of a kind in a namespace. */
  async #watch(group: readonly Watched[]): Promise<void> {
    const byName = grouped(group, ({ object }) => object.metadata.name);
    const informer = this.#informerFor(group[0]!, byName.size === 1);
    for (const watched of group) watched.informer = informer;
    const named = ({ metadata }: Cached): Watched[] => byName.get(metadata.name) ?? [];
    const onEvent = ({ type, object }: InformerEvent<Cached>): void => {
      for (const watched of named(object)) {
        if (type === "delete") this.#seeGone(watched);
        else this.#see(watched, object);
      }
      this.#endIfReady();
    };
    informer.addEventHandler({
      onAdd: (_, event) => onEvent(event),
      onUpdate: (_old, _new, event) => onEvent(event),
      onDelete: (_, event) => onEvent(event),
    });
    try {
      await informer.start();
    } catch (error) {
      if (this.#end.signal.aborted) return;
      // A role may allow some names only.
      if (isForbidden(error) && byName.size > 1) byName.forEach((one) => void this.#watch(one));
      else for (const watched of group) this.#doWithoutWatch(watched, error);
      return this.#endIfReady();
    }
    const listed = new Set(informer.lister().list().flatMap(named));
    for (const watched of group) if (!listed.has(watched)) this.#seeGone(watched);
  }

  #informerFor({ resource, object }: Watched, isAlone: boolean): SharedInformer {
    const { namespace, name } = object.metadata;
    const fieldSelector = isAlone ? { "metadata.name": name } : undefined;
    const kind = descriptorFor(resource, "Namespaced");
    const filter = filterFor(kind, holdsOnlyData(object), { namespace, fieldSelector }, {});
    const onError = (error: unknown): void => void (isTransportClosed(error) && this.#end.abort(error));
    const settings = settingsFrom({ streamingLists: false, freeze: false, onError });
    const informer = new SharedInformer(this.#transport, filter, settings, () => {});
    this.#informers.push(informer);
    return informer;
  }

  /** An object that was ready as it was applied needs no permission to watch. */
  #doWithoutWatch(watched: Watched, error: unknown): void {
    const status = statusOf(watched.object);
    if (isApiError(error) && status.status === "Current") this.#judge(watched, status);
    else this.#end.abort(error);
  }

  #see(watched: Watched, seen: Cached): void {
    const { object } = watched;
    if (this.#end.signal.aborted || watched.mayGo) return;
    if (seen.metadata.uid !== object.metadata.uid)
      return this.#judge(watched, failed("it was deleted, and another object has its name"));
    // Lists are consistent reads, but an aggregated server or a proxy may answer from a cache.
    if ((seen.metadata.generation ?? 0) < (object.metadata.generation ?? 0)) return;
    if (holdsOnlyData(object)) return this.#judge(watched, statusOf({ ...object, metadata: seen.metadata }));
    watched.object = seen as StoredUnstructured;
    watched.mayGo = isExpiringJob(watched.object);
    watched.cancelTimer?.();
    const delayMs = groupKindOf(object) === "Pod" ? schedulingMsLeft(seen) : 0;
    if (delayMs > 0) watched.cancelTimer = systemClock.after(delayMs, () => this.#see(watched, seen));
    this.#judge(watched, watched.mayGo ? current("it has completed") : statusOf(seen));
  }

  #seeGone(watched: Watched): void {
    if (!watched.mayGo) this.#judge(watched, failed("it was deleted"));
  }

  #judge(watched: Watched, status: ObjectStatus): void {
    if (this.#end.signal.aborted) return;
    watched.status = status;
    if (status.status === "InProgress") return void this.#pending.add(watched);
    // A deletion cannot be taken back, so Terminating is as final as Failed.
    if (status.status !== "Current")
      return this.#end.abort(notReadyError([{ ...nameOf(watched.object), ...status }]));
    try {
      if (!watched.wasReady) this.#settings.report("ready", watched.object);
    } catch (error) {
      return this.#end.abort(error);
    }
    watched.wasReady = true;
    this.#pending.delete(watched);
  }

  #endIfReady(): void {
    if (this.#end.signal.aborted || this.#pending.size > 0) return;
    // An event that waits, as after a relist, may say that an object is no longer ready.
    if (this.#informers.some((informer) => informer.stats().backlog > 0)) return;
    this.#hasSucceeded = true;
    this.#end.abort();
  }

  #timeOut(timeoutMs: number): void {
    const notReady = this.#all
      .filter((watched) => this.#pending.has(watched))
      .map(({ object, status: { status, message }, informer }) => {
        const { watching, lastError } = informer?.stats() ?? {};
        const trouble = watching || !lastError ? "" : `; the last request failed: ${messageOf(lastError)}`;
        return { ...nameOf(object), status, message: message + trouble };
      });
    this.#end.abort(notReadyError(notReady, timeoutMs));
  }
}

/** Of these kinds only the metadata is watched, which leaves other people's data on the server. */
function holdsOnlyData(object: StoredUnstructured): boolean {
  return ["ConfigMap", "Secret"].includes(groupKindOf(object));
}

function isExpiringJob(object: StoredUnstructured): boolean {
  return (
    groupKindOf(object) === "Job.batch" &&
    integerAt(object, "spec.ttlSecondsAfterFinished") !== undefined &&
    trueCondition(object, "Complete") !== undefined
  );
}

function grouped<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return groups;
}
