import { work } from "./cost.js";
import { Boxed, equal, type Equality, type Value, wholeNumberIn } from "./values.js";

export abstract class List extends Boxed {
  abstract get size(): number;
  abstract at(index: number): Value;

  get kind(): string {
    return "list";
  }

  toArray(): Value[] {
    work(this.size * 2);
    const items: Value[] = [];
    for (let index = 0; index < this.size; index++) items.push(this.at(index));
    return items;
  }

  equals(other: Value): Equality {
    if (!(other instanceof List) || other.size !== this.size) return false;
    for (let index = 0; index < this.size; index++) {
      if (equalMembers(this.at(index), other.at(index)) === false) return false;
    }
    return true;
  }

  indexOf(item: Value): number {
    for (let index = 0; index < this.size; index++) if (equalMembers(this.at(index), item)) return index;
    return -1;
  }

  concat(other: List): List {
    work((this.size + other.size) * 5);
    return new ArrayList(this.toArray().concat(other.toArray()));
  }
}

/** `equal`, for the members of a collection, whose work the server does not charge for. */
export function equalMembers(first: Value, second: Value): Equality {
  work(typeof first === "string" ? 2 + (first.length >> 6) : 6);
  return equal(first, second);
}

/** A list that an expression made. */
export class ArrayList extends List {
  readonly #items: readonly Value[];

  constructor(items: readonly Value[]) {
    super();
    work(items.length);
    this.#items = items;
  }

  get size(): number {
    return this.#items.length;
  }

  at(index: number): Value {
    return this.#items[index] as Value;
  }
}

/** A map, or an object with fields. */
export abstract class Mapping extends Boxed {
  abstract get size(): number;
  abstract keys(): readonly Value[];
  abstract find(key: Value): Value | undefined;

  get kind(): string {
    return "map";
  }
}

/** A map that an expression made. */
export class EntryMap extends Mapping {
  readonly #entries = new Map<Value, readonly [key: Value, value: Value]>();

  get size(): number {
    return this.#entries.size;
  }

  set(key: Value, value: Value): this {
    work(15);
    // Equal numbers are one key, whatever their types.
    this.#entries.set(wholeNumberIn(key) ?? key, [key, value]);
    return this;
  }

  keys(): Value[] {
    work(this.size * 3);
    return Array.from(this.#entries.values(), ([key]) => key);
  }

  find(key: Value): Value | undefined {
    return this.#entries.get(wholeNumberIn(key) ?? key)?.[1];
  }

  equals(other: Value): boolean {
    if (!(other instanceof Mapping) || other.size !== this.size) return false;
    for (const [key, value] of this.#entries.values()) {
      const counterpart = other.find(key);
      if (counterpart === undefined || equalMembers(value, counterpart) === false) return false;
    }
    return true;
  }
}

/** The size by which the server prices an operation. */
export function sizeOf(value: Value): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object") return 1;
  if (value instanceof List || value instanceof Mapping) return value.size;
  return value instanceof Uint8Array ? value.length : 1;
}
