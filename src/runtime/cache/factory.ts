import { checkOptions, type KindDescriptor, type KindTypes } from "../../core/index.js";
import type { Transport } from "../rest/transport.js";
import { type Filter, filterFor, identityOf } from "./filter.js";
import { SharedInformer, START_OPTIONS } from "./informer.js";
import type { InformerFactoryOptions, InformerOptions, InformerStartOptions } from "./options.js";
import { type Settings, settingsFrom } from "./settings.js";
import { rangeOf } from "./shard.js";
import type { Informer, MetadataOnly } from "./types.js";

const INFORMER_OPTIONS = ["namespace", "labelSelector", "fieldSelector", "shard", "transform"];
const FACTORY_OPTIONS = [
  "freeze",
  "resyncPeriodMs",
  "maxBacklog",
  "slowHandlerMs",
  "streamingLists",
  "pageSize",
  "silenceTimeoutMs",
  "backoff",
  "onError",
  "clock",
];

/** Hands out one informer for each kind and filter, and starts and stops them together. */
export class SharedInformerFactory implements AsyncDisposable {
  readonly #transport: Transport;
  readonly #options: InformerFactoryOptions;
  readonly #settings: Settings;
  readonly #informers = new Map<string, SharedInformer>();
  readonly #pendingStarts = new Set<Promise<void>>();
  #state: "new" | "started" | "stopped" = "new";

  constructor(clientset: { readonly transport: Transport }, options: InformerFactoryOptions = {}) {
    if (clientset.transport === undefined) {
      throw new TypeError("an informer factory takes a clientset, or { transport }");
    }
    checkOptions("informer factory", options, [...INFORMER_OPTIONS, ...FACTORY_OPTIONS]);
    this.#transport = clientset.transport;
    this.#options = { ...options, shard: rangeOf(options.shard) };
    this.#settings = settingsFrom(options);
  }

  /** One asked for after `start()` starts at once; await its own `start()` for its sync. */
  informerFor<T extends KindTypes>(
    descriptor: KindDescriptor<T>,
    options?: InformerOptions<NoInfer<T>>,
  ): Informer<T> {
    return this.#shared(descriptor, false, options as InformerOptions | undefined) as unknown as Informer<T>;
  }

  /** Like `informerFor`, but the server sends, and the cache holds, only each object's metadata. */
  metadataInformerFor<T extends KindTypes>(
    descriptor: KindDescriptor<T>,
    options?: InformerOptions<MetadataOnly<NoInfer<T>>>,
  ): Informer<MetadataOnly<T>> {
    const informer = this.#shared(descriptor, true, options as InformerOptions | undefined);
    return informer as unknown as Informer<MetadataOnly<T>>;
  }

  /**
   * Resolves once every cache is synced. Unless told to wait, rejects with the cause when a first list is
   * refused, as when it is forbidden or the CRD is missing; that informer then rests until the next `start()`.
   * An unreachable or overloaded server is retried for as long as it takes.
   */
  start(options: InformerStartOptions = {}): Promise<void> {
    checkOptions("start", options, START_OPTIONS);
    const started = this.#startAll(options).finally(() => this.#pendingStarts.delete(started));
    this.#pendingStarts.add(started);
    return started;
  }

  hasSynced(): boolean {
    return this.informers().every((informer) => informer.hasSynced());
  }

  /** Every informer that the factory holds, for metrics and health checks. */
  informers(): Informer[] {
    return [...this.#informers.values()];
  }

  /** Ends every request and timer for good. Listers keep their last state, and waiting events are dropped. */
  async stop(): Promise<void> {
    this.#state = "stopped";
    // Stopping is deliberate, so a `start()` that nobody awaits must not crash the process over it.
    for (const started of this.#pendingStarts) started.catch(() => {});
    await Promise.all(Array.from(this.#informers.values(), (informer) => informer.stop()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async #startAll(options: InformerStartOptions): Promise<void> {
    this.#refuseIfStopped();
    options.signal?.throwIfAborted();
    this.#state = "started";
    // More may be asked for while these sync.
    do await Promise.all(this.informers().map((informer) => informer.start(options)));
    while (!this.hasSynced());
  }

  #shared(kind: KindDescriptor, metadataOnly: boolean, options: InformerOptions = {}): SharedInformer {
    checkOptions(`informer of ${kind.plural}`, options, [...INFORMER_OPTIONS, "optional"]);
    const filter = filterFor(kind, metadataOnly, options, this.#options);
    const identity = identityOf(filter);
    const known = this.#informers.get(identity);
    const informer = known ?? this.#create(filter, identity);
    if (options.transform !== undefined) informer.useTransform(options.transform);
    if (known === undefined && this.#state === "started") informer.run();
    return informer;
  }

  #create(filter: Filter, identity: string): SharedInformer {
    this.#refuseIfStopped();
    const informer = new SharedInformer(this.#transport, filter, this.#settings, () => {
      // A stopped factory keeps its informers, so that work in progress can still read their listers.
      if (this.#state !== "stopped") this.#informers.delete(identity);
    });
    this.#informers.set(identity, informer);
    return informer;
  }

  #refuseIfStopped(): void {
    if (this.#state === "stopped") throw new Error("the informer factory has stopped");
  }
}
