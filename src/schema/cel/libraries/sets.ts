// CEL's set extension.
import type { List } from "../collections.js";
import type { Library } from "../overload.js";

function contains(list: List, part: List): boolean {
  return part.toArray().every((item) => list.indexOf(item) >= 0);
}

function pairs(passes: number): (first: List, second: List) => number {
  return (first, second) => 1 + first.size * second.size * passes;
}

export const sets: Library = {
  "sets.contains(list<T>, list<T>): bool": { run: contains, cost: pairs(1) },
  "sets.equivalent(list<T>, list<T>): bool": {
    run: (first: List, second: List) => contains(first, second) && contains(second, first),
    cost: pairs(2),
  },
  "sets.intersects(list<T>, list<T>): bool": {
    run: (first: List, second: List) => first.toArray().some((item) => second.indexOf(item) >= 0),
    cost: pairs(1),
  },
};
