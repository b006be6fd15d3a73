import { checkOptions, type StoredObject } from "../../core/index.js";
import { isTransportClosed } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import { Dispatcher } from "./dispatcher.js";
import type { EventHandler, EventOptions, HandlerRegistration, InformerEvent } from "./events.js";
import { isRefusal } from "./failures.js";
import { describeFilter, type Filter } from "./filter.js";
import { ListWatch } from "./list-watch.js";
import { listerOver } from "./lister.js";
import { Mirror } from "./mirror.js";
import { Monitor } from "./monitor.js";
import { deepFreeze, metadataOf } from "./objects.js";
import type { InformerErrorListener, InformerStartOptions, Transform } from "./options.js";
import { Reflector, type ReflectorHost } from "./reflector.js";
import type { Settings } from "./settings.js";
import { RecentModels, shareEqualParts } from "./sharing.js";
import { Snapshots } from "./snapshots.js";
import { Store } from "./store.js";
import { iterate, Subscription } from "./subscription.js";
import { SyncWaiters } from "./sync-waiters.js";
import { applyTransform, keepsPlainData } from "./transform.js";
import type { Cached, Index, IndexFunction, IndexValue, Informer, InformerStats, Lister } from "./types.js";

export const START_OPTIONS = ["wait", "signal"];

interface Feed {
  readonly source: ListWatch;
  readonly mirror: Mirror;
  /** Present while it runs. */
  run?: { readonly reflector: Reflector; readonly controller: AbortController } | undefined;
}

/** Joins the parts: reflectors feed mirrors, which write the store and tell the subscriptions. */
export class SharedInformer implements Informer {
  readonly name: string;
  readonly transport: Transport;
  readonly filter: Filter;
  readonly #settings: Settings;
  readonly #monitor: Monitor;
  readonly #store: Store;
  readonly #lister: Lister;
  readonly #snapshots: Snapshots;
  readonly #feeds: readonly Feed[];
  readonly #subscriptions = new Set<Subscription>();
  readonly #models = new RecentModels();
  readonly #listListeners = new Set<() => void>();
  readonly #waiters = new SyncWaiters();
  readonly #onStop: () => void;
  #transform: Transform | undefined;
  #finished: Promise<unknown> | undefined;
  #isStopped = false;

  constructor(transport: Transport, filter: Filter, settings: Settings, onStop: () => void) {
    this.#onStop = onStop;
    this.name = describeFilter(filter);
    this.transport = transport;
    this.filter = filter;
    this.#settings = settings;
    this.#monitor = new Monitor(this.name, settings.onError);
    this.#store = new Store(this.#monitor);
    this.#lister = listerOver(this.#store, filter.kind);
    this.#snapshots = new Snapshots(this.#store, settings.clock, this.#monitor);
    const host = {
      store: this.#store,
      shard: filter.shard,
      admit: this.#admit.bind(this),
      emit: this.#emit.bind(this),
    };
    this.#feeds = filter.namespaces.map((namespace) => ({
      source: new ListWatch(transport, settings.clock, filter, namespace),
      mirror: new Mirror(host, namespace),
    }));
  }

  lister(): Lister {
    return this.#lister;
  }

  readonly snapshot: Informer["snapshot"] = () => this.#snapshots.current();

  readonly subscribe: Informer["subscribe"] = (listener) => this.#snapshots.subscribe(listener);

  addEventHandler(handler: EventHandler<Cached>, options: EventOptions = {}): HandlerRegistration {
    if (!handler.onAdd && !handler.onUpdate && !handler.onDelete) {
      throw new TypeError("an event handler needs at least one of onAdd, onUpdate and onDelete");
    }
    const host = { monitor: this.#monitor, settings: this.#settings, hasSynced: () => this.hasSynced() };
    return new Dispatcher(host, this.#follow(options), handler);
  }

  events(options: EventOptions = {}): AsyncIterableIterator<InformerEvent<Cached>> {
    return iterate(this.#follow(options));
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<InformerEvent<Cached>> {
    return this.events();
  }

  addIndex<Value extends IndexValue>(
    name: string,
    valuesOf: IndexFunction<Cached, Value>,
  ): Index<Cached, Value> {
    return this.#store.addIndex(name, valuesOf) as Index<StoredObject, Value>;
  }

  onError(listener: InformerErrorListener): () => void {
    return this.#monitor.listen(listener);
  }

  hasSynced(): boolean {
    return this.#feeds.every((feed) => feed.mirror.hasSynced);
  }

  isInstalled(): boolean {
    return !this.#feeds.some((feed) => feed.mirror.isMissing);
  }

  get isStopped(): boolean {
    return this.#isStopped;
  }

  /** Calls the listener after each list that leaves the cache synced, until the returned function is called. */
  onList(listener: () => void): () => void {
    this.#listListeners.add(listener);
    return () => void this.#listListeners.delete(listener);
  }

  stats(): InformerStats {
    return {
      ...this.#monitor.counters,
      watching: this.#feeds.every((feed) => feed.run?.reflector.isWatching),
      objects: this.#store.size,
      backlog: Math.max(0, ...Array.from(this.#subscriptions, ({ backlog }) => backlog.size)),
    };
  }

  start(options: InformerStartOptions = {}): Promise<void> {
    checkOptions("start", options, START_OPTIONS);
    if (this.#isStopped) return Promise.reject(this.#stopped());
    if (options.signal?.aborted) return Promise.reject(options.signal.reason);
    this.run();
    return this.hasSynced() ? Promise.resolve() : this.#waiters.add(options);
  }

  async stop(): Promise<void> {
    this.#shutDown(this.#stopped());
    await this.#finished;
  }

  /** Starts whatever is not running, without waiting for it. */
  run(): void {
    for (const feed of this.#feeds.filter(({ run }) => run === undefined)) {
      const host: ReflectorHost = {
        settings: this.#settings,
        monitor: this.#monitor,
        onListed: () => this.#onListed(),
        onFailure: (error, source) => this.#onFailure(error, source, feed.mirror),
      };
      const controller = new AbortController();
      const reflector = new Reflector(host, feed.source, feed.mirror, controller.signal);
      feed.run = { reflector, controller };
      this.#finished = Promise.all([this.#finished, reflector.run()]).then(() => {});
    }
  }

  retryNow(): void {
    for (const { run } of this.#feeds) run?.reflector.retryNow?.();
  }

  useTransform(transform: Transform): void {
    if (transform === this.#transform) return;
    if (this.#transform !== undefined || this.#finished !== undefined) {
      const obstacle = this.#transform === undefined ? "has started without a" : "already has a different";
      throw new Error(
        `the shared informer of ${this.name} ${obstacle} transform; use another factory for this one`,
      );
    }
    this.#transform = transform;
  }

  /** What the cache would hold for this object, which it may change and freeze. */
  asCached(object: StoredObject): StoredObject {
    return this.#admit(this.filter.metadataOnly ? metadataOf(object) : object, undefined, false);
  }

  /** The values under which one of the user's indexes would file this object. */
  indexValuesOf(name: string, object: StoredObject): IndexValue[] {
    return this.#store.indexValuesOf(name, object);
  }

  /** The resourceVersion up to which the cache shows this namespace, which is `""` at the cluster scope. */
  versionIn(namespace: string): string | undefined {
    const { namespaces } = this.filter;
    return this.#feeds[namespaces[0] === "" ? 0 : namespaces.indexOf(namespace)]?.mirror.resourceVersion;
  }

  #follow(options: EventOptions): Subscription {
    if (this.#isStopped) throw this.#stopped();
    return new Subscription(this.#subscriptions, this.#store, this.#settings, options);
  }

  #admit(received: StoredObject, relative?: StoredObject, mayShare = true): StoredObject {
    const { transform, freeze } = this.#settings;
    let object = transform === undefined ? received : applyTransform(transform, received, this.#monitor);
    if (this.#transform !== undefined) object = applyTransform(this.#transform, object, this.#monitor);
    if (!freeze) return object;
    // Only what is frozen is shared, so no change to one object can show in another.
    if (mayShare && keepsPlainData(transform) && keepsPlainData(this.#transform)) {
      const model = relative ?? this.#models.modelFor(object);
      if (model) shareEqualParts(object, model);
    }
    deepFreeze(object);
    return object;
  }

  #emit(event: InformerEvent<StoredObject>): void {
    for (const subscription of this.#subscriptions) subscription.push(event);
    this.#snapshots.noteChange();
  }

  #onListed(): void {
    if (!this.hasSynced()) return;
    for (const subscription of this.#subscriptions) subscription.onChange();
    for (const listener of this.#listListeners) listener();
    this.#waiters.resolve();
    this.#snapshots.noteListed();
  }

  #onFailure(error: unknown, source: "list" | "watch", mirror: Mirror): void {
    if (isTransportClosed(error)) {
      this.#monitor.record(error, source);
      this.#shutDown(error);
      return;
    }
    const isRefused = !mirror.hasSynced && isRefusal(error, this.#monitor.counters.lastError);
    if (isRefused && this.#waiters.refuse(error) && this.#waiters.isEmpty) {
      // Everyone who asked has been told no. Retrying would only keep their process alive.
      this.#halt();
      this.#monitor.record(error, source);
    } else {
      this.#monitor.report(error, source);
    }
  }

  #halt(): void {
    for (const feed of this.#feeds) {
      feed.run?.controller.abort();
      feed.run = undefined;
    }
  }

  #shutDown(reason: unknown): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#onStop();
    this.#halt();
    this.#waiters.abandon(reason);
    for (const subscription of this.#subscriptions) subscription.close();
    this.#snapshots.close();
  }

  #stopped(): Error {
    return new Error(`the informer of ${this.name} has stopped`);
  }
}
