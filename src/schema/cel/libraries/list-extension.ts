// CEL's list extension, version 3. `sortBy` is a macro.
import { ArrayList, equalMembers, List } from "../collections.js";
import { charge, LIST_COST, work } from "../cost.js";
import { isFrom } from "../environment.js";
import { fail } from "../errors.js";
import { type Library, ORDERED_TYPES, since } from "../overload.js";
import { compare, kindOf, type Value } from "../values.js";

function allocationCost(size: number): number {
  return Math.floor(Math.max(size, 0)) + 1 + LIST_COST;
}

/** The server's price for comparing each item with each. */
export function selfComparisonCost(list: List): number {
  const isText = list.size > 0 && ["string", "bytes"].includes(kindOf(list.at(0)));
  return allocationCost(list.size ** 2 * (isText ? 2.1 : 2));
}

export function sortByKeys(items: readonly Value[], keys: readonly Value[]): List {
  const kinds = new Set(keys.map(kindOf));
  if (keys.length > 0 && !ORDERED_TYPES.includes(kindOf(keys[0] as Value)))
    fail("list elements must be comparable");
  if (kinds.size > 1) fail("list elements must have the same type");
  const indexes = [...keys.keys()].sort((first, second) => compare(keys[first]!, keys[second]!) || 0);
  return new ArrayList(indexes.map((index) => items[index] as Value));
}

function slice(list: List, start: bigint, end: bigint): List {
  const refuse = (cause: string): never => fail(`cannot slice(${start}, ${end}), ${cause}`);
  if (start < 0 || end < 0) refuse("negative indexes not supported");
  if (start > end) refuse("start index must be less than or equal to end index");
  if (end > list.size) refuse(`list is length ${list.size}`);
  charge(Number(end - start));
  return new ArrayList(Array.from({ length: Number(end - start) }, (_, at) => list.at(Number(start) + at)));
}

function flatten(list: List, depth = 1n): List {
  if (depth < 0) fail("level must be non-negative");
  const flat: Value[] = [];
  const collect = (from: List, levels: number): void => {
    work(10);
    for (const item of from.toArray()) {
      if (levels > 0 && item instanceof List) collect(item, levels - 1);
      else flat.push(item);
    }
  };
  collect(list, Number(depth));
  return new ArrayList(flat);
}

function distinct(list: List): List {
  const kept: Value[] = [];
  for (const item of list.toArray()) if (!kept.some((other) => equalMembers(item, other))) kept.push(item);
  return new ArrayList(kept);
}

const LONGEST_RANGE = 1_000_000;

function range(count: bigint): List {
  if (isFrom("1.37") && count < 0) fail(`lists.range: size must be non-negative, got ${count}`);
  if (isFrom("1.37") && count > LONGEST_RANGE)
    fail(`lists.range: size ${count} exceeds maximum allowed (${LONGEST_RANGE})`);
  const length = Math.max(Number(count), 0);
  work(length * 10);
  return new ArrayList(Array.from({ length }, (_, index) => BigInt(index)));
}

function flatteningCost(list: List, depth = 1n): number {
  return allocationCost(list.size * Number(depth));
}

export const listExtension: Library = since("1.34", {
  "(list<T>).slice(int, int): list<T>": { run: slice, cost: () => allocationCost(0) },
  "(list<list<T>>).flatten(): list<T>": { run: flatten, cost: flatteningCost },
  "(list).flatten(int): list<dyn>": { run: flatten, cost: flatteningCost },
  "(list<T>).distinct(): list<T>": { run: distinct, cost: selfComparisonCost },
  "(list<T>).reverse(): list<T>": {
    run: (list: List) => new ArrayList(list.toArray().reverse()),
    cost: (list: List) => allocationCost(list.size),
  },
  "lists.range(int): list<int>": {
    run: range,
    cost: (count: bigint) => allocationCost(isFrom("1.37") && count > LONGEST_RANGE ? 1 : Number(count)),
  },
  "(list<T>).sort(): list<T>": {
    run: (list: List) => sortByKeys(list.toArray(), list.toArray()),
    cost: selfComparisonCost,
  },
});
