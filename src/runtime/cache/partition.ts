import type { StoredObject } from "../meta.js";
import type { IndexValue } from "./types.js";

export type Indexer = (object: StoredObject) => readonly IndexValue[];

/** The place of one name. Indexes hold slots, so an update that changes no indexed value leaves them alone. */
export interface Slot {
  object: StoredObject;
  /**
   * What each index filed it under. Remembered, not recomputed: an impure function or a mutated object must
   * not strand an entry.
   */
  filedUnder: (readonly IndexValue[])[];
}

interface IndexTable {
  readonly name: string;
  readonly indexer: Indexer;
  readonly slotsByValue: Map<IndexValue, Set<Slot>>;
}

export const OWNER_INDEX = "owner";
export const NO_VALUES: readonly IndexValue[] = [];

function areEqual(a: readonly IndexValue[], b: readonly IndexValue[]): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

/** The objects of one list-and-watch, with their indexes. A relist fills a new one and swaps it in. */
export class Partition {
  /** Cluster-scoped objects are under the empty namespace. */
  readonly byNamespace = new Map<string, Map<string, Slot>>();
  readonly #tables: IndexTable[] = [];
  size = 0;

  /** Builds those of the indexes that it does not have yet. */
  index(indexers: ReadonlyMap<string, Indexer>): this {
    for (const [name, indexer] of indexers) {
      if (this.indexed(name) !== undefined) continue;
      const position = this.#tables.push({ name, indexer, slotsByValue: new Map() }) - 1;
      for (const slots of this.byNamespace.values()) {
        for (const slot of slots.values()) this.#refile(slot, position, indexer(slot.object));
      }
    }
    return this;
  }

  indexed(name: string): ReadonlyMap<IndexValue, ReadonlySet<Slot>> | undefined {
    return this.#tables.find((table) => table.name === name)?.slotsByValue;
  }

  /** The slot of the same namespace and name. */
  find({ metadata }: StoredObject): Slot | undefined {
    return this.byNamespace.get(metadata.namespace ?? "")?.get(metadata.name);
  }

  /** The object that has been here longest of those with the same first owner. */
  eldestSibling({ metadata }: StoredObject): StoredObject | undefined {
    const owner = metadata.ownerReferences?.[0];
    return owner && this.indexed(OWNER_INDEX)?.get(owner.uid)?.values().next().value?.object;
  }

  objects(into: StoredObject[] = []): StoredObject[] {
    for (const slots of this.byNamespace.values()) for (const slot of slots.values()) into.push(slot.object);
    return into;
  }

  put(object: StoredObject, slot = this.find(object) ?? this.#addSlot(object)): void {
    slot.object = object;
    this.#tables.forEach(({ indexer }, position) => this.#refile(slot, position, indexer(object)));
  }

  remove({ metadata: { namespace = "", name } }: StoredObject): void {
    const slots = this.byNamespace.get(namespace);
    const slot = slots?.get(name);
    if (slots === undefined || slot === undefined) return;
    slots.delete(name);
    if (slots.size === 0) this.byNamespace.delete(namespace);
    this.size -= 1;
    this.#tables.forEach((_, position) => this.#refile(slot, position, NO_VALUES));
  }

  #addSlot(object: StoredObject): Slot {
    const { namespace = "", name } = object.metadata;
    let slots = this.byNamespace.get(namespace);
    if (slots === undefined) this.byNamespace.set(namespace, (slots = new Map()));
    const slot = { object, filedUnder: this.#tables.map(() => NO_VALUES) };
    slots.set(name, slot);
    this.size += 1;
    return slot;
  }

  #refile(slot: Slot, position: number, values: readonly IndexValue[]): void {
    const old = slot.filedUnder[position] ?? NO_VALUES;
    if (areEqual(old, values)) return;
    slot.filedUnder[position] = values;
    const { slotsByValue } = this.#tables[position] as IndexTable;
    for (const value of old) {
      const slots = slotsByValue.get(value);
      slots?.delete(slot);
      if (slots?.size === 0) slotsByValue.delete(value);
    }
    for (const value of values) {
      const slots = slotsByValue.get(value);
      if (slots === undefined) slotsByValue.set(value, new Set<Slot>().add(slot));
      else slots.add(slot);
    }
  }
}
