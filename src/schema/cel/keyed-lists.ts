// Sets and list maps as Kubernetes has them from 1.37: an item's key comes from its CEL value, not from its JSON.
import { ArrayList, equalMembers, List, Mapping } from "./collections.js";
import { work } from "./cost.js";
import { attempt, CelError, fail } from "./errors.js";
import { hex } from "./go-text.js";
import { describe, Duration, type Equality, kindOf, Timestamp, type Value } from "./values.js";

function textOf(value: Value): string {
  if (value instanceof Duration) return String(value.nanoseconds);
  if (value instanceof Timestamp) return `${value.nanoseconds} ${value.offset}`;
  return value instanceof Uint8Array ? hex(value) : describe(value);
}

function identityOf(value: Value): string {
  const text = textOf(value);
  work(30 + (text.length >> 4));
  return `${kindOf(value)} ${text}`;
}

/** Equal to a list of the same items in any order. */
abstract class KeyedList extends List {
  readonly #items: List;
  #indexes: ReadonlyMap<string, number> | undefined;

  constructor(items: List) {
    super();
    this.#items = items;
  }

  get size(): number {
    return this.#items.size;
  }

  at(index: number): Value {
    return this.#items.at(index);
  }

  protected abstract keyOf(item: Value): string;

  protected get indexes(): ReadonlyMap<string, number> {
    return (this.#indexes ??= new Map(this.toArray().map((item, index) => [this.keyOf(item), index])));
  }

  override equals(other: Value): Equality {
    if (!(other instanceof List)) return undefined;
    if (other.size !== this.size) return false;
    const seen = new Set<number>();
    for (const item of other.toArray()) {
      const index = this.indexes.get(this.keyOf(item));
      if (index === undefined) return false;
      const outcome = equalMembers(this.at(index), item);
      if (outcome !== true) return outcome;
      seen.add(index);
    }
    return seen.size === this.indexes.size;
  }
}

/** `+` gives the union. */
export class ValueSet extends KeyedList {
  protected keyOf(item: Value): string {
    return item instanceof List || item instanceof Mapping
      ? fail("listSet operations are only supported on lists of scalar values")
      : identityOf(item);
  }

  override concat(other: List): List {
    const { indexes } = this;
    const others = new Map(other.toArray().map((item) => [this.keyOf(item), item]));
    const added = [...others].filter(([key]) => !indexes.has(key)).map(([, item]) => item);
    return new ValueSet(new ArrayList([...this.toArray(), ...added]));
  }
}

/** `+` replaces the items whose keys it has. */
export class ValueListMap extends KeyedList {
  readonly #fields: readonly string[];

  /** The fields are named as a rule names them. */
  constructor(items: List, fields: readonly string[]) {
    super(items);
    this.#fields = fields;
  }

  protected keyOf(item: Value): string {
    const parts = this.#fields.map((field) => {
      const part = item instanceof Mapping ? attempt(() => item.find(field)) : undefined;
      return part === undefined || part instanceof CelError ? "" : identityOf(part);
    });
    return JSON.stringify(parts);
  }

  override concat(other: List): List {
    const items = this.toArray();
    for (const item of other.toArray()) items[this.indexes.get(this.keyOf(item)) ?? items.length] = item;
    return new ValueListMap(new ArrayList(items), this.#fields);
  }
}
