import type { DeepReadonly, KindTypes, LabelSelector } from "../../core/index.js";
import type { EventHandler, EventOptions, HandlerRegistration, InformerEvent } from "./events.js";
import type { InformerErrorListener, InformerStartOptions } from "./options.js";

/** An object in the cache. Every reader shares it, so take a deep copy before changing it. */
export type Cached<T extends KindTypes = KindTypes> = DeepReadonly<T["stored"]>;

export interface PartialObjectMetadata<Metadata> {
  apiVersion: "meta.k8s.io/v1";
  kind: "PartialObjectMetadata";
  metadata: Metadata;
}

/** A kind as a metadata-only informer sees it. */
export interface MetadataOnly<T extends KindTypes = KindTypes> extends KindTypes {
  object: PartialObjectMetadata<T["object"]["metadata"]>;
  stored: PartialObjectMetadata<T["stored"]["metadata"]>;
  scope: T["scope"];
  fields: T["fields"];
}

export interface ListerOptions {
  /** Default: every namespace in the cache. */
  namespace?: string | undefined;
  labelSelector?: LabelSelector | undefined;
  /** Only objects with an owner reference to this object, or to this uid. */
  owner?: string | { readonly metadata: { readonly uid: string } } | undefined;
}

interface NameByScope {
  Namespaced: [namespace: string, name: string];
  Cluster: [name: string];
}

/** Reads the cache and never the server. It is empty until the informer has synced. */
export interface Lister<T extends KindTypes = KindTypes> {
  get(...name: NameByScope[T["scope"]]): Cached<T> | undefined;
  /** Takes what `objectKey` returns: `namespace/name`, or the name of a cluster-scoped object. */
  getByKey(key: string): Cached<T> | undefined;
  /** A new array, in no promised order. */
  list(options?: ListerOptions): Cached<T>[];
  /** Reads an index by its name. `namespace` and `owner` (by uid) are built in. Throws if there is none. */
  byIndex(index: "namespace" | "owner" | (string & {}), value: IndexValue): Cached<T>[];
}

export type IndexValue = string | number | boolean;

/** The values to file an object under: one, several or none. */
export type IndexFunction<Item, Value extends IndexValue = IndexValue> = (
  object: Item,
) => Value | readonly (Value | null | undefined)[] | null | undefined;

export interface Index<Item, Value extends IndexValue = IndexValue> {
  get(value: Value): Item[];
  /** Every value that has at least one object. */
  values(): Value[];
}

export interface InformerStats {
  /** Complete lists stored, whether streamed or paged. Each namespace of several has its own. */
  readonly lists: number;
  /** Watches that began, counting the one that a streaming list turns into. */
  readonly watches: number;
  /** Adds, changes and deletes received from watches. */
  readonly events: number;
  readonly errors: number;
  readonly lastError: unknown;
  /** When a list was last stored, in milliseconds since the epoch. */
  readonly lastSyncTime: number | undefined;
  /** When the server last sent anything or ended a watch in good order. */
  readonly lastContactTime: number | undefined;
  /** A watch is open for every namespace. */
  readonly watching: boolean;
  readonly objects: number;
  /** Events waiting for the handler that is furthest behind. */
  readonly backlog: number;
}

/** One list-and-watch and its cache, shared by all who ask the factory for the same kind and filter. */
export interface Informer<T extends KindTypes = KindTypes> extends AsyncIterable<InformerEvent<Cached<T>>> {
  /** The resource and filter, for logs: `manors.farm.example.com/v1 in prod`. */
  readonly name: string;
  lister(): Lister<T>;
  /** The cache by namespace and name, as the same array until something changes. Empty until synced. Works unbound. */
  readonly snapshot: () => readonly Cached<T>[];
  /** Gives the listener the snapshot now, at the sync and after each batch of changes. Returns how to end that. Works unbound. */
  readonly subscribe: (listener: (objects: readonly Cached<T>[]) => unknown) => () => void;
  /** The handler first gets every cached object as an add. Throws once the informer has stopped. */
  addEventHandler(handler: EventHandler<Cached<T>>, options?: EventOptions): HandlerRegistration;
  /** The events a handler added now would get. Ends when the informer stops or the signal aborts. */
  events(options?: EventOptions): AsyncIterableIterator<InformerEvent<Cached<T>>>;
  /** Works before and after the start. Throws if the name is taken by a different function. */
  addIndex<Value extends IndexValue>(
    name: string,
    valuesOf: IndexFunction<Cached<T>, Value>,
  ): Index<Cached<T>, Value>;
  /** Hears of this informer's failures until the returned function is called. */
  onError(listener: InformerErrorListener): () => void;
  /** The first list is stored, even if it was empty. */
  hasSynced(): boolean;
  /** False while an `optional` informer finds that the server lacks its kind. */
  isInstalled(): boolean;
  stats(): InformerStats;
  /** Like the factory's `start`, for this informer alone. Call it on a running informer to await its sync. */
  start(options?: InformerStartOptions): Promise<void>;
  /** Stops it for everyone who shares it. The factory makes a new one when next asked. */
  stop(): Promise<void>;
}
