import { compareText } from "../../core/index.js";
import type { ApiObject } from "./objects.js";

/** One write. The objects are never changed afterwards. */
export interface Change {
  revision: number;
  collection: string;
  key: string;
  before: ApiObject | undefined;
  after: ApiObject | undefined;
}

export function keyOf({
  namespace,
  name,
}: {
  namespace?: string | undefined;
  name?: string | undefined;
}): string {
  return `${namespace ?? ""}/${name ?? ""}`;
}

/** The fake's etcd: objects, one revision counter over them all, and the changes since the last compaction. */
export class Storage {
  revision = 1;
  /** The oldest revision that can still be listed or watched from. */
  oldestRevision = 1;
  readonly #collections = new Map<string, Map<string, ApiObject>>();
  readonly #listeners = new Set<(change: Change) => void>();
  #history: Change[] = [];

  get(collection: string, key: string): ApiObject | undefined {
    return this.#collections.get(collection)?.get(key);
  }

  /** Ordered by key, as they were at a revision. */
  list(collection: string, revision = this.revision): ApiObject[] {
    const objects = new Map(this.#collections.get(collection));
    for (const { key, before } of this.changesSince(collection, revision).reverse()) {
      if (before === undefined) objects.delete(key);
      else objects.set(key, before);
    }
    return [...objects].sort(([a], [b]) => compareText(a, b)).map(([, object]) => object);
  }

  collections(): string[] {
    return [...this.#collections.keys()];
  }

  changesSince(collection: string, revision: number): Change[] {
    const start = this.#history.findLastIndex((change) => change.revision <= revision) + 1;
    return this.#history.slice(start).filter((change) => change.collection === collection);
  }

  put(collection: string, object: ApiObject): ApiObject {
    const stored = withRevision(object, this.revision + 1);
    this.#commit(collection, keyOf(object.metadata), stored);
    return stored;
  }

  remove(collection: string, key: string): void {
    this.#commit(collection, key, undefined);
  }

  /** Returns a function that unsubscribes. */
  subscribe(listener: (change: Change) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Moves the revision on, so that even the newest resourceVersion falls behind. */
  compact(): void {
    this.oldestRevision = ++this.revision;
    this.#history = [];
  }

  #commit(collection: string, key: string, after: ApiObject | undefined): void {
    const objects = this.#collections.get(collection) ?? new Map<string, ApiObject>();
    this.#collections.set(collection, objects);
    const change = { revision: ++this.revision, collection, key, before: objects.get(key), after };
    if (after === undefined) objects.delete(key);
    else objects.set(key, after);
    this.#history.push(change);
    for (const listener of this.#listeners) listener(change);
  }
}

export function withRevision(object: ApiObject, revision: number): ApiObject {
  return { ...object, metadata: { ...object.metadata, resourceVersion: String(revision) } };
}
