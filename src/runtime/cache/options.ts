import type { FieldSelector, KindTypes, LabelSelector, StoredObject } from "../../core/index.js";
import type { Clock } from "../clock.js";
import type { Shard } from "./shard.js";

/** Trims or enriches an object before it is cached. It may change its argument, which nothing else holds. */
export type Transform<Item = StoredObject> = (object: Item) => Item | void;

export interface InformerOptions<T extends KindTypes = KindTypes> {
  /** One namespace, several, or `""` for all. Ignored for cluster-scoped kinds. Default: the factory's. */
  namespace?: string | readonly string[] | undefined;
  /** Default: the factory's. */
  labelSelector?: LabelSelector | undefined;
  /** Default: the factory's. */
  fieldSelector?: FieldSelector<T["fields"]> | undefined;
  /** False caches the objects of all shards. Default: the factory's. */
  shard?: Shard | false | undefined;
  /** Syncs as empty while the server lacks the kind, and follows its CRD as it comes and goes. Default: false. */
  optional?: boolean | undefined;
  /** Runs after the factory's. The informer is shared, so it has one transform, set before it starts. */
  transform?: Transform<T["stored"]> | undefined;
}

export interface InformerFactoryOptions {
  /** One namespace or several. Ignored for cluster-scoped kinds. Default: all. */
  namespace?: string | readonly string[] | undefined;
  labelSelector?: LabelSelector | undefined;
  fieldSelector?: FieldSelector<never> | undefined;
  /** Caches only this part of each kind. Default: all of it. */
  shard?: Shard | undefined;
  /** Runs on objects of every kind. `dropManagedFields` is the usual one. */
  transform?: Transform | undefined;
  /**
   * Freezes cached objects at every depth, so that changing one throws. Without it they share no parts, and take
   * about three times the memory. Default: true.
   */
  freeze?: boolean | undefined;
  /** Replays the cache to each handler as updates this often, at least 1,000. Default: 0, never. */
  resyncPeriodMs?: number | undefined;
  /** How many events may wait for one handler before further ones are merged per object. Default: 10,000. */
  maxBacklog?: number | undefined;
  /** Reports a handler whose promise is still pending after this long; 0 is never. Default: 30,000. */
  slowHandlerMs?: number | undefined;
  /** Asks for the first state as a watch stream, and lists in pages if the server cannot, and in a browser. Default: true. */
  streamingLists?: boolean | undefined;
  /** Objects per page of a list; 0 asks for all at once. Default: 500. */
  pageSize?: number | undefined;
  /**
   * A connection silent for this long counts as lost; at least 2,000. The server is asked to end each watch
   * a little sooner, so a larger value means fewer requests and slower detection. Default: 25,000.
   */
  silenceTimeoutMs?: number | undefined;
  /** The wait between failed attempts doubles from the first value to the second, times a random 1 to 2. */
  backoff?: BackoffOptions | undefined;
  /** Hears of every failure. Default: a line on `console.error`, unless the informer has a listener. */
  onError?: InformerErrorListener | undefined;
  /** Default: the system's. */
  clock?: Clock | undefined;
}

export interface BackoffOptions {
  /** Default: 250. */
  initialMs?: number | undefined;
  /** Default: 15,000. */
  maxMs?: number | undefined;
}

export interface InformerStartOptions {
  /** Keeps trying while the first list is refused or the CRD is missing, instead of rejecting. Default: false. */
  wait?: boolean | undefined;
  /** Gives up waiting, with the signal's reason. The informers carry on until they are stopped. */
  signal?: AbortSignal | undefined;
}

export interface InformerErrorContext {
  /** The informer's `name`. */
  readonly informer: string;
  readonly source: "list" | "watch" | "handler" | "transform" | "index";
  /** The key of the object at hand, when a handler, transform or index function failed. */
  readonly key?: string | undefined;
}

/** The error is the cause itself, so guards such as `isForbidden` work on it. */
export type InformerErrorListener = (error: unknown, context: InformerErrorContext) => unknown;
