import { onAbort } from "../abort.js";
import { followObjects, type Follower } from "../cache/follow.js";
import { systemClock } from "../clock.js";
import { groupBy, type StoredObject } from "../../core/index.js";
import { descriptorFor } from "../dynamic/reference.js";
import type { RESTMapper } from "../dynamic/rest-mapper.js";
import type { StoredUnstructured } from "../dynamic/unstructured.js";
import { isApiError, isForbidden, messageOf } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import { schedulingMsLeft } from "./builtin-status.js";
import { notReadyError } from "./errors.js";
import { groupKindOf, nameOf, versionKindOf } from "./object-name.js";
import type { RunSettings } from "./options.js";
import { current, failed, inProgress, integerAt, type ObjectStatus, trueCondition } from "./status-fields.js";
import { statusOf } from "./status.js";

interface Cluster {
  readonly transport: Transport;
  readonly mapper: RESTMapper;
}

interface Watched {
  /** As it was applied, and then as it was last seen. */
  object: StoredUnstructured;
  status: ObjectStatus;
  /** What keeps its watch from running. */
  trouble?: unknown;
  wasReady?: boolean;
  /** It has done its work, and is meant to be deleted. */
  mayGo?: boolean;
  cancelTimer?: () => void;
}

/** Resolves, with their latest states, once all the objects are ready at the same time. */
export function waitUntilReady(
  cluster: Cluster,
  applied: readonly StoredUnstructured[],
  settings: RunSettings,
): Promise<StoredUnstructured[]> {
  return new Wait(cluster, applied, settings).run();
}

class Wait {
  readonly #cluster: Cluster;
  readonly #settings: RunSettings;
  readonly #all: readonly Watched[];
  readonly #pending: Set<Watched>;
  /** Aborts when the wait is over. Unless it succeeded, the reason is the error. */
  readonly #end = new AbortController();
  #hasSucceeded = false;

  constructor(cluster: Cluster, applied: readonly StoredUnstructured[], settings: RunSettings) {
    this.#cluster = cluster;
    this.#settings = settings;
    // The answer to an apply may be old by now, so only what a later list or watch shows is judged.
    this.#all = applied.map((object) => ({ object, status: inProgress("the server has not shown it yet") }));
    this.#pending = new Set(this.#all);
  }

  async run(): Promise<StoredUnstructured[]> {
    const { waitMs, requestOptions } = this.#settings;
    const { signal } = requestOptions;
    signal?.throwIfAborted();
    if (this.#all.length === 0) return [];
    const unfollow = onAbort(signal, () => this.#end.abort(signal?.reason));
    const cancelTimeout = waitMs ? systemClock.after(waitMs, () => this.#timeOut(waitMs)) : undefined;
    const placeOf = ({ object }: Watched): string => `${versionKindOf(object)} ${object.metadata.namespace}`;
    await this.#watchEach(groupBy(this.#all, placeOf));
    unfollow();
    cancelTimeout?.();
    for (const { cancelTimer } of this.#all) cancelTimer?.();
    if (!this.#hasSucceeded) throw this.#end.signal.reason;
    return this.#all.map(({ object }) => object);
  }

  async #watchEach(groups: ReadonlyMap<string, Watched[]>): Promise<void> {
    await Promise.all(Array.from(groups.values(), (group) => this.#watch(group)));
  }

  /** One watch serves the objects of a kind in a namespace, until the wait is over. */
  async #watch(group: readonly Watched[]): Promise<void> {
    const { transport, mapper } = this.#cluster;
    const { signal } = this.#end;
    const { object } = group[0]!;
    const byName = groupBy(group, (watched) => watched.object.metadata.name);
    const follower: Follower = {
      onStates: (states) => {
        for (const [name, seen] of states) for (const watched of byName.get(name)!) this.#see(watched, seen);
        this.#endIfReady();
      },
      onTrouble: (error) => group.forEach((watched) => (watched.trouble = error)),
    };
    try {
      const objects = {
        kind: descriptorFor(await mapper.resourceFor(object, { signal }), "Namespaced"),
        metadataOnly: holdsOnlyData(object),
        namespace: object.metadata.namespace ?? "",
        names: new Set(byName.keys()),
      };
      await followObjects(transport, objects, follower, signal);
    } catch (error) {
      // A role may allow some names only.
      if (isForbidden(error) && byName.size > 1) return this.#watchEach(byName);
      for (const watched of group) this.#doWithoutWatch(watched, error);
      this.#endIfReady();
    }
  }

  /** An object that was ready as it was applied needs no permission to watch. */
  #doWithoutWatch(watched: Watched, error: unknown): void {
    const status = statusOf(watched.object);
    if (isApiError(error) && status.status === "Current") this.#judge(watched, status);
    else this.#end.abort(error);
  }

  #see(watched: Watched, seen: StoredObject | undefined): void {
    const { object } = watched;
    if (this.#end.signal.aborted || watched.mayGo) return;
    if (seen === undefined) return this.#judge(watched, failed("it was deleted"));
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
    this.#hasSucceeded = true;
    this.#end.abort();
  }

  #timeOut(timeoutMs: number): void {
    const notReady = this.#all
      .filter((watched) => this.#pending.has(watched))
      .map(({ object, status: { status, message }, trouble }) => {
        const more = trouble === undefined ? "" : `; the last request failed: ${messageOf(trouble)}`;
        return { ...nameOf(object), status, message: message + more };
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
