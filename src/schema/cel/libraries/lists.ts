// Kubernetes' list library.
import { equalMembers, List, Mapping } from "../collections.js";
import { work } from "../cost.js";
import { fail } from "../errors.js";
import { type Definition, forEachType, type Library, ORDERED_TYPES } from "../overload.js";
import { checkedInt, compare, Duration, kindOf, Uint, type Value } from "../values.js";

function traversalCost(value: Value): number {
  work(3);
  if (typeof value === "string" || value instanceof Uint8Array) return Math.floor(value.length * 0.1);
  if (value instanceof List) return total(value.toArray());
  if (!(value instanceof Mapping)) return 1;
  return total(value.keys()) + total(value.keys().map((key) => value.find(key) ?? null));
}

function total(values: readonly Value[]): number {
  return values.reduce<number>((cost, value) => cost + traversalCost(value), 0);
}

function traversing(run: Definition["run"]): Definition {
  return { run, cost: traversalCost };
}

function orderedItems(list: List): Value[] {
  const items = list.toArray();
  work(total(items) + items.length * 8);
  return items.every((item) => ORDERED_TYPES.includes(kindOf(item))) ? items : fail("no such overload");
}

function isSorted(list: List): boolean {
  return orderedItems(list).every(
    (item, index, items) => index === 0 || compare(items[index - 1]!, item) !== 1,
  );
}

function extreme(name: string, givesWay: 1 | -1): Definition {
  return traversing((list: List) =>
    list.size === 0
      ? fail(`${name} called on empty list`)
      : orderedItems(list).reduce((best, item) => (compare(best, item) === givesWay ? item : best)),
  );
}

function sum<T extends Value>(zero: T, add: (first: T, second: T) => T): Definition {
  return traversing((list: List) =>
    list
      .toArray()
      .reduce<T>(
        (sofar, item) => (kindOf(item) === kindOf(zero) ? add(sofar, item as T) : fail("no such overload")),
        zero,
      ),
  );
}

/** What is no list counts as a list of itself. */
function includes(target: Value, wanted: Value): boolean {
  return (target instanceof List ? target.toArray() : [target]).some((item) => equalMembers(item, wanted));
}

export const lists: Library = {
  "(dyn).includes(dyn): bool": { ...traversing(includes), since: "1.37" },
  ...forEachType(ORDERED_TYPES, (type) => ({
    [`(list<${type}>).isSorted(): bool`]: traversing(isSorted),
    [`(list<${type}>).min(): ${type}`]: extreme("min", 1),
    [`(list<${type}>).max(): ${type}`]: extreme("max", -1),
  })),
  "(list<int>).sum(): int": sum<bigint>(0n, (first, second) => checkedInt(first + second)),
  "(list<uint>).sum(): uint": sum(new Uint(0n), (first, second) => new Uint(first.value + second.value)),
  "(list<double>).sum(): double": sum<number>(0, (first, second) => first + second),
  "(list<duration>).sum(): duration": sum(
    new Duration(0n),
    (first, second) => new Duration(first.nanoseconds + second.nanoseconds),
  ),
  "(list<T>).indexOf(T): int": traversing((list: List, item: Value) => BigInt(list.indexOf(item))),
  "(list<T>).lastIndexOf(T): int": traversing((list: List, item: Value) =>
    BigInt(list.toArray().findLastIndex((candidate) => equalMembers(candidate, item))),
  ),
};
