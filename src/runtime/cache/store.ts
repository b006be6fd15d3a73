import { labelMatcher, type StoredObject } from "../../core/index.js";
import type { Monitor } from "./monitor.js";
import { type Indexer, OWNER_INDEX, Partition, type Slot } from "./partition.js";
import type { Index, IndexFunction, IndexValue, ListerOptions } from "./types.js";

const BUILT_IN_INDEXES = ["namespace", OWNER_INDEX];

/** An informer's cache: one partition for each watched namespace, or a single one under `""`. */
export class Store {
  readonly #partitions = new Map<string, Partition>();
  readonly #indexers = new Map<string, Indexer>();
  readonly #indexFunctions = new Map<string, unknown>();
  readonly #monitor: Monitor;

  constructor(monitor: Monitor) {
    this.#monitor = monitor;
  }

  get size(): number {
    return [...this.#partitions.values()].reduce((sum, partition) => sum + partition.size, 0);
  }

  newPartition(): Partition {
    return new Partition().index(this.#indexers);
  }

  swapIn(namespace: string, partition: Partition): void {
    // An index may have been added while the partition was being filled.
    this.#partitions.set(namespace, partition.index(this.#indexers));
  }

  get(namespace: string, name: string): StoredObject | undefined {
    return this.#inNamespace(namespace)?.get(name)?.object;
  }

  list({ namespace, labelSelector, owner }: ListerOptions = {}): StoredObject[] {
    const objects = this.#candidates(namespace, owner);
    if (labelSelector === undefined) return objects;
    const matches = labelMatcher(labelSelector);
    return objects.filter((object) => matches(object.metadata.labels));
  }

  byIndex(name: string, value: IndexValue): StoredObject[] {
    if (name === "namespace")
      return Array.from(this.#inNamespace(String(value))?.values() ?? [], (slot) => slot.object);
    if (!this.#hasIndex(name)) {
      const known = [...BUILT_IN_INDEXES, ...this.#indexers.keys()].join(", ");
      throw new Error(`${this.#monitor.name} has no index named "${name}"; it has ${known}`);
    }
    const objects: StoredObject[] = [];
    for (const partition of this.#partitions.values()) {
      for (const slot of partition.indexed(name)?.get(value) ?? []) objects.push(slot.object);
    }
    return objects;
  }

  addIndex(name: string, valuesOf: IndexFunction<StoredObject>): Index<StoredObject> {
    if (this.#indexFunctions.get(name) !== valuesOf) {
      if (this.#hasIndex(name)) {
        throw new Error(`${this.#monitor.name} already has an index named "${name}"`);
      }
      this.#indexFunctions.set(name, valuesOf);
      this.#indexers.set(name, this.#guard(valuesOf));
      for (const partition of this.#partitions.values()) partition.index(this.#indexers);
    }
    return { get: (value) => this.byIndex(name, value), values: () => this.#indexValues(name) };
  }

  indexValuesOf(name: string, object: StoredObject): IndexValue[] {
    return [this.#indexers.get(name)?.(object) ?? []].flat();
  }

  #hasIndex(name: string): boolean {
    return BUILT_IN_INDEXES.includes(name) || this.#indexers.has(name);
  }

  #guard(valuesOf: IndexFunction<StoredObject>): Indexer {
    return (object) => {
      try {
        const values = valuesOf(object) ?? undefined;
        return typeof values === "object" ? values.filter((value) => value != null) : values;
      } catch (error) {
        this.#monitor.report(error, "index", object);
        return undefined;
      }
    };
  }

  #indexValues(name: string): IndexValue[] {
    const tables = [...this.#partitions.values()].map((partition) => partition.indexed(name));
    return [...new Set(tables.flatMap((table) => [...(table?.keys() ?? [])]))];
  }

  #inNamespace(namespace: string): ReadonlyMap<string, Slot> | undefined {
    return (this.#partitions.get("") ?? this.#partitions.get(namespace))?.byNamespace.get(namespace);
  }

  #candidates(namespace: string | undefined, owner: ListerOptions["owner"]): StoredObject[] {
    if (owner !== undefined) {
      const owned = this.byIndex(OWNER_INDEX, typeof owner === "string" ? owner : owner.metadata.uid);
      return namespace ? owned.filter((object) => object.metadata.namespace === namespace) : owned;
    }
    if (namespace) return this.byIndex("namespace", namespace);
    const objects: StoredObject[] = [];
    for (const partition of this.#partitions.values()) partition.objects(objects);
    return objects;
  }
}
