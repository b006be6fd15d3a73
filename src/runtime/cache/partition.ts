import type { StoredObject } from "../../core/index.js";
import { type Filing, IndexTable } from "./index-table.js";
import type { IndexValue } from "./types.js";

export type Indexer = (object: StoredObject) => Filing;

/**
 * The place of one name. Indexes hold slots, so an update that changes no indexed value leaves them alone.
 * Filings are remembered, not recomputed: an impure function or a mutated object must not strand an entry.
 */
export interface Slot {
  object: StoredObject;
  owners: Filing;
  /** One for each of the user's indexes. */
  filings: Filing[];
}

interface UserIndex {
  readonly name: string;
  readonly indexer: Indexer;
  readonly table: IndexTable<Slot>;
}

export const OWNER_INDEX = "owner";
/** Held by every slot while there is no user's index, and never written to. */
const NO_FILINGS: Filing[] = [];

function ownerUids({ metadata: { ownerReferences } }: StoredObject): Filing {
  return ownerReferences?.length === 1 ? ownerReferences[0]?.uid : ownerReferences?.map(({ uid }) => uid);
}

/** The objects of one list-and-watch, with their indexes. A relist fills a new one and swaps it in. */
export class Partition {
  /** Cluster-scoped objects are under the empty namespace. */
  readonly byNamespace = new Map<string, Map<string, Slot>>();
  readonly #owners = new IndexTable<Slot>();
  readonly #userIndexes: UserIndex[] = [];
  size = 0;

  /** Builds those of the user's indexes that it does not have yet. */
  index(indexers: ReadonlyMap<string, Indexer>): this {
    for (const [name, indexer] of indexers) {
      if (this.indexed(name) !== undefined) continue;
      const table = new IndexTable<Slot>();
      this.#userIndexes.push({ name, indexer, table });
      for (const slots of this.byNamespace.values()) {
        for (const slot of slots.values())
          slot.filings = slot.filings.concat([table.move(slot, undefined, indexer(slot.object))]);
      }
    }
    return this;
  }

  indexed(name: string): ReadonlyMap<IndexValue, ReadonlySet<Slot>> | undefined {
    if (name === OWNER_INDEX) return this.#owners.byValue;
    return this.#userIndexes.find((index) => index.name === name)?.table.byValue;
  }

  /** The slot of the same namespace and name. */
  find({ metadata }: StoredObject): Slot | undefined {
    return this.byNamespace.get(metadata.namespace ?? "")?.get(metadata.name);
  }

  /** The object that has been here longest of those with the same first owner. */
  eldestSibling({ metadata }: StoredObject): StoredObject | undefined {
    const owner = metadata.ownerReferences?.[0];
    return owner && this.#owners.byValue.get(owner.uid)?.values().next().value?.object;
  }

  objects(into: StoredObject[] = []): StoredObject[] {
    for (const slots of this.byNamespace.values()) for (const slot of slots.values()) into.push(slot.object);
    return into;
  }

  put(object: StoredObject, slot = this.find(object) ?? this.#addSlot(object)): void {
    slot.object = object;
    this.#refile(slot, object);
  }

  remove({ metadata: { namespace = "", name } }: StoredObject): void {
    const slots = this.byNamespace.get(namespace);
    const slot = slots?.get(name);
    if (slots === undefined || slot === undefined) return;
    slots.delete(name);
    if (slots.size === 0) this.byNamespace.delete(namespace);
    this.size -= 1;
    this.#refile(slot, undefined);
  }

  #addSlot(object: StoredObject): Slot {
    const { namespace = "", name } = object.metadata;
    let slots = this.byNamespace.get(namespace);
    if (slots === undefined) this.byNamespace.set(namespace, (slots = new Map()));
    const filings = this.#userIndexes.length === 0 ? NO_FILINGS : this.#userIndexes.map(() => undefined);
    const slot = { object, owners: undefined, filings };
    slots.set(name, slot);
    this.size += 1;
    return slot;
  }

  /** With no object, the slot leaves every index. */
  #refile(slot: Slot, object: StoredObject | undefined): void {
    slot.owners = this.#owners.move(slot, slot.owners, object && ownerUids(object));
    this.#userIndexes.forEach(({ indexer, table }, position) => {
      slot.filings[position] = table.move(slot, slot.filings[position], object && indexer(object));
    });
  }
}
