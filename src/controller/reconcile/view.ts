import { type Cached, type Clock, objectKey, type SharedInformer } from "../../runtime/index.js";
import { deepCopy, type KindDescriptor, type StoredObject } from "../../core/index.js";
import { selectorMatcher } from "./selection.js";

/** A cache that lags may yet have to show an object's creation, so its deletion is remembered this long. */
const REMEMBER_DELETION_MS = 60_000;
/** Older than every version: a write may succeed before the cache has found that the kind is there. */
const NOT_INSTALLED = "0";
/** If it has not found that by now, the kind has gone again, and the write with it. */
const NOTICE_INSTALLATION_MS = 10_000;

interface Write {
  /** Undefined if the write took the object out of the cache's selectors. */
  readonly read: (() => Cached) | undefined;
  readonly namespace: string;
  readonly version: string;
  /** How far the cache had come by then. */
  readonly cacheVersion: string;
  readonly at: number;
}

/** One cache, with the writes of this process that it has yet to hear of laid over it. */
export class View {
  readonly kind: KindDescriptor;
  readonly informer: SharedInformer;
  readonly #clock: Clock;
  readonly #isSelected: (object: Cached) => boolean;
  /** By key, oldest first. */
  readonly #writes = new Map<string, Write>();
  /** By uid, oldest first. The server does not say at which version an object went. */
  readonly #deletions = new Map<string, { key: string; at: number }>();
  #lists = 0;

  constructor(kind: KindDescriptor, informer: SharedInformer, clock: Clock) {
    this.kind = kind;
    this.informer = informer;
    this.#clock = clock;
    this.#isSelected = selectorMatcher(informer.filter);
  }

  get isMetadataOnly(): boolean {
    return this.informer.filter.metadataOnly;
  }

  isOf({ apiVersion, kind }: KindDescriptor): boolean {
    return this.kind.apiVersion === apiVersion && this.kind.kind === kind;
  }

  watchesNamespace(namespace: string | undefined): boolean {
    const { namespaces } = this.informer.filter;
    return namespaces.some((watched) => watched === "" || watched === namespace) && this.shardHas(namespace);
  }

  shardHas(namespace: string | undefined): boolean {
    return this.informer.filter.shard?.has({ namespace }) ?? true;
  }

  /** Whether the cache would hold such an object. */
  covers(object: Cached): boolean {
    return this.watchesNamespace(object.metadata.namespace) && this.#isSelected(object);
  }

  get(key: string): Cached | undefined {
    this.#dropCaughtUp();
    const write = this.#pending(key);
    const object = write === undefined ? this.informer.lister().getByKey(key) : write.read?.();
    return object && this.#deletions.has(object.metadata.uid) ? undefined : object;
  }

  /** Corrects what the cache answered to a query. `matches` is the same query, for one object. */
  correct(answer: Cached[], matches: (object: Cached) => boolean): Cached[] {
    this.#dropCaughtUp();
    if (this.#writes.size === 0 && this.#deletions.size === 0) return answer;
    const objects = answer.filter((object) => this.#pending(objectKey(object)) === undefined);
    for (const write of this.#writes.values()) {
      if (write.read && this.#isPending(write) && matches(write.read())) objects.push(write.read());
    }
    return objects.filter(({ metadata }) => !this.#deletions.has(metadata.uid));
  }

  /** Takes an object as the server returned it. */
  recordWrite(stored: StoredObject): void {
    const key = objectKey(stored);
    const { namespace = "", resourceVersion: version } = stored.metadata;
    const cacheVersion = this.#versionIn(namespace);
    const isCovered = this.covers(stored);
    this.#dropCaughtUp();
    if (!isCovered && this.get(key) === undefined) return;
    if (!isOlder(this.#pending(key)?.version ?? cacheVersion, version)) return;
    const read = isCovered ? this.#readerOf(deepCopy(stored)) : undefined;
    this.#writes.delete(key);
    this.#writes.set(key, { read, namespace, version, cacheVersion, at: this.#clock.now() });
  }

  recordDeletion(key: string, uid: string): void {
    this.#dropCaughtUp();
    this.#lists = this.informer.stats().lists;
    this.#deletions.set(uid, { key, at: this.#clock.now() });
  }

  /** The cache hears of most writes before anyone reads them. */
  #readerOf(copy: StoredObject): () => Cached {
    let cached: Cached | undefined;
    return () => (cached ??= this.informer.asCached(copy));
  }

  #pending(key: string): Write | undefined {
    const write = this.#writes.get(key);
    return write && this.#isPending(write) ? write : undefined;
  }

  /** A cache goes back in time when etcd is restored, and the write is then lost. */
  #isPending({ namespace, version, cacheVersion, at }: Write): boolean {
    const now = this.#versionIn(namespace);
    if (now === NOT_INSTALLED && this.#clock.now() - at > NOTICE_INSTALLATION_MS) return false;
    return isOlder(now, version) && !isOlder(now, cacheVersion);
  }

  #versionIn(namespace: string): string {
    return this.informer.versionIn(namespace) ?? (this.informer.isInstalled() ? "" : NOT_INSTALLED);
  }

  #dropCaughtUp(): void {
    for (const [key, write] of this.#writes) {
      if (this.#isPending(write)) break;
      this.#writes.delete(key);
    }
    // A new list is the better witness: a restore brings deleted objects back.
    if (this.#deletions.size > 0 && this.informer.stats().lists !== this.#lists) this.#deletions.clear();
    for (const [uid, { key, at }] of this.#deletions) {
      const isShown = this.#pending(key) ?? this.informer.lister().getByKey(key)?.metadata.uid === uid;
      if (isShown || this.#clock.now() - at < REMEMBER_DELETION_MS) break;
      this.#deletions.delete(uid);
    }
  }
}

/** Compares two resourceVersions of one kind. Some aggregated APIs give their objects none. */
export function isOlder(a: string, b: string): boolean {
  return Boolean(a && b) && (a.length === b.length ? a < b : a.length < b.length);
}
