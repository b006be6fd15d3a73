import { checkOptions, type KindDescriptor } from "../../core/index.js";
import {
  type Cached,
  type Lister,
  metadataOf,
  objectKey,
  type SharedInformer,
  type Transport,
} from "../../runtime/index.js";
import type { Redactor } from "../redaction.js";
import type { ControllerHost, ControllerSpec } from "./host.js";
import { listerOverViews } from "./lister.js";
import type { Source } from "./sources.js";
import { type CacheOptions, TerminalError } from "./types.js";
import { View } from "./view.js";

interface Cache {
  readonly view: View;
  readonly remote: Transport | undefined;
}

/** One controller's caches, by kind and cluster. */
export class Caches {
  readonly primary: View;
  readonly #host: ControllerHost;
  readonly #name: string;
  readonly #caches: readonly Cache[];

  constructor(host: ControllerHost, { name, primary, others }: ControllerSpec) {
    const cacheOf = ({ kind, informer, remote }: Source): Cache => ({
      view: remote ? new View(kind, informer, host.clock) : host.ownWrites.viewOf(kind, informer),
      remote,
    });
    const sources = new Map([primary, ...others].map((source) => [source.informer, source]));
    this.#host = host;
    this.#name = name;
    this.#caches = Array.from(sources.values(), cacheOf);
    this.primary = this.#caches[0]!.view;
  }

  lister(kind: KindDescriptor, options: CacheOptions, redactor: Redactor): Lister {
    const views = this.#synced(kind, options);
    const isMixed = views.some((view) => view.isMetadataOnly) && !views.every((view) => view.isMetadataOnly);
    return listerOverViews(kind, views, (object) => (isMixed ? metadataOf(object) : redactor.note(object)));
  }

  isInstalled(kind: KindDescriptor, options: CacheOptions): boolean {
    return this.#synced(kind, options).every(({ informer }) => informer.isInstalled());
  }

  hasSynced(kind: KindDescriptor, options: CacheOptions): boolean {
    return this.#chosen(kind, options).every(({ informer }) => informer.hasSynced());
  }

  /** An informer that follows the kind's CRD in the manager's own cluster. */
  optionalOf(kind: KindDescriptor): SharedInformer | undefined {
    return this.#viewsOf(kind, undefined).find(({ informer }) => informer.filter.optional)?.informer;
  }

  /** The whole object or its absence in the manager's own cluster, if the caches know and agree. */
  expected(kind: KindDescriptor, desired: Cached): { live: Cached | undefined } | undefined {
    const answers = this.#viewsOf(kind, undefined)
      .map((view) => ({ view, live: view.get(objectKey(desired)) }))
      .filter(({ view, live }) => live !== undefined || view.covers(desired));
    // The cache that woke the reconciler may be ahead of another, and no second event need follow.
    if (new Set(answers.map(({ live }) => live?.metadata.resourceVersion)).size > 1) return undefined;
    return answers.find(({ view, live }) => live === undefined || !view.isMetadataOnly);
  }

  /** An empty answer from a cache that has not synced would say that there are no such objects. */
  #synced(kind: KindDescriptor, options: CacheOptions): View[] {
    const views = this.#chosen(kind, options);
    const late = views.find(({ informer }) => !informer.hasSynced())?.informer;
    if (late === undefined) return views;
    throw new Error(
      `the cache of ${late.name} in another cluster has not synced yet; check hasSynced first`,
      {
        cause: late.stats().lastError,
      },
    );
  }

  #chosen(kind: KindDescriptor, options: CacheOptions & { metadataOnly?: false }): View[] {
    checkOptions(`cache of ${kind.plural}`, options, ["transport", "metadataOnly"]);
    const { transport, metadataOnly } = options;
    const remote = transport ? this.#host.clusters.remoteOf(transport) : this.#defaultCluster(kind);
    const views = this.#viewsOf(kind, remote).filter(
      (view) => metadataOnly !== false || !view.isMetadataOnly,
    );
    if (views.length > 0) return views;
    const what = `${metadataOnly === false ? "whole " : ""}${kind.kind}${transport ? " through this transport" : ""}`;
    throw new TerminalError(`the controller "${this.#name}" caches no ${what}; name it in owns or watches`);
  }

  #defaultCluster(kind: KindDescriptor): Transport | undefined {
    const clusters = new Set(this.#caches.filter(({ view }) => view.isOf(kind)).map(({ remote }) => remote));
    if (clusters.has(undefined)) return undefined;
    if (clusters.size <= 1) return [...clusters][0];
    throw new TerminalError(
      `the controller "${this.#name}" caches ${kind.kind} from several other clusters; choose one with { transport }`,
    );
  }

  #viewsOf(kind: KindDescriptor, cluster: Transport | undefined): View[] {
    return this.#caches
      .filter(({ view, remote }) => remote === cluster && view.isOf(kind))
      .map(({ view }) => view);
  }
}
