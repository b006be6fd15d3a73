// CEL's operators, and the standard functions on sizes and substrings.
import { type List, type Mapping, sizeOf } from "../collections.js";
import { traversal } from "../cost.js";
import { isFrom } from "../environment.js";
import { attempt, fail } from "../errors.js";
import { type Definition, forEachType, type Library, ORDERED_TYPES } from "../overload.js";
import { checkedInt, codePoints, compare, equal, kindOf, Uint, type Value } from "../values.js";

const NUMBERS = ["int", "uint", "double"];

const INTEGER_OPERATIONS: Readonly<Record<string, (first: bigint, second: bigint) => bigint>> = {
  "+": (first, second) => first + second,
  "-": (first, second) => first - second,
  "*": (first, second) => first * second,
  "/": (first, second) => (second === 0n ? fail("division by zero") : first / second),
  "%": (first, second) => {
    if (second === 0n) fail("modulus by zero");
    // The least int has no remainder by -1, because it has no quotient.
    if (second === -1n) checkedInt(-first);
    return first % second;
  },
};

const COMPARISONS: Readonly<Record<string, (order: number) => boolean>> = {
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

function comparisonCost(first: Value, second: Value): number {
  return traversal(Math.min(sizeOf(first), sizeOf(second)));
}

function comparison(op: string): Library {
  const holds = COMPARISONS[op]!;
  const definition: Definition = {
    cost: comparisonCost,
    run: (first: Value, second: Value) => {
      const order = compare(first, second)!;
      return Number.isNaN(order) && !isFrom("1.38") ? fail("NaN values cannot be ordered") : holds(order);
    },
  };
  return forEachType(ORDERED_TYPES, (left) =>
    forEachType(NUMBERS.includes(left) ? NUMBERS : [left], (right) => ({
      [`${op}(${left}, ${right}): bool`]: definition,
    })),
  );
}

function joiningCost(first: Value, second: Value): number {
  return traversal(sizeOf(first) + sizeOf(second));
}

function affixCost(text: string, affix: string): number {
  return traversal((isFrom("1.37") ? affix : text).length);
}

function size(value: Value): bigint {
  return BigInt(typeof value === "string" ? codePoints(value).length : sizeOf(value));
}

export const operators: Library = {
  "==(T, T): bool": {
    cost: comparisonCost,
    run: (first: Value, second: Value) => equal(first, second) ?? fail("no such overload"),
  },
  "!=(T, T): bool": {
    cost: comparisonCost,
    run: (first: Value, second: Value) => attempt(() => equal(first, second)) !== true,
  },
  ...forEachType(Object.keys(COMPARISONS), comparison),
  "!(bool): bool": (value: boolean) => !value,
  "-(int): int": (value: bigint) => checkedInt(-value),
  "-(double): double": (value: number) => -value,
  ...forEachType(Object.keys(INTEGER_OPERATIONS), (op) => {
    const operate = INTEGER_OPERATIONS[op]!;
    return {
      [`${op}(int, int): int`]: (first: bigint, second: bigint) => checkedInt(operate(first, second)),
      [`${op}(uint, uint): uint`]: (first: Uint, second: Uint) =>
        new Uint(operate(first.value, second.value)),
    };
  }),
  "+(double, double): double": (first: number, second: number) => first + second,
  "-(double, double): double": (first: number, second: number) => first - second,
  "*(double, double): double": (first: number, second: number) => first * second,
  "/(double, double): double": (first: number, second: number) => first / second,
  "+(string, string): string": { cost: joiningCost, run: (first: string, second: string) => first + second },
  "+(bytes, bytes): bytes": {
    cost: joiningCost,
    run: (first: Uint8Array, second: Uint8Array) => {
      const joined = new Uint8Array(first.length + second.length);
      joined.set(first);
      joined.set(second, first.length);
      return joined;
    },
  },
  "+(list<T>, list<T>): list<T>": (first: List, second: List) => first.concat(second),
  "in(T, list<T>): bool": {
    cost: (_: Value, list: List) => list.size,
    run: (item: Value, list: List) => list.indexOf(item) >= 0,
  },
  "in(K, map<K, V>): bool": (key: Value, map: Mapping) => map.find(key) !== undefined,
  ...forEachType(["string", "bytes", "list", "map"], (type) => ({
    [`size(${type}): int`]: size,
    [`(${type}).size(): int`]: size,
  })),
  "(string).contains(string): bool": {
    cost: (text: string, part: string) => traversal(text.length) * traversal(part.length),
    run: (text: string, part: string) => text.includes(part),
  },
  "(string).startsWith(string): bool": {
    cost: affixCost,
    run: (text: string, start: string) => text.startsWith(start),
  },
  "(string).endsWith(string): bool": {
    cost: affixCost,
    run: (text: string, end: string) => text.endsWith(end),
  },
};

/** The types that have each operator at all. */
const OPERAND_KINDS = new Map<string, readonly string[]>([
  ["+", [...NUMBERS, "bytes", "list"]],
  ["-", NUMBERS],
  ["*", NUMBERS],
  ["/", NUMBERS],
  ["%", ["int", "uint"]],
  ...Object.keys(COMPARISONS).map((op) => [op, ORDERED_TYPES] as const),
  ["size", []],
  ["matches", []],
]);
const TERSE = new Set(["!", "in", "contains", "startsWith", "endsWith"]);

/** The server words a wrong operand of a standard function differently from any other wrong argument. */
export function unmatchedOperator(name: string, args: readonly Value[]): string | undefined {
  const kinds = OPERAND_KINDS.get(name);
  if (kinds === undefined) return TERSE.has(name) ? "no such overload" : undefined;
  const isTerse = [...kinds, "string", "duration", "timestamp"].includes(kindOf(args[0] as Value));
  if (isTerse || (name === "-" && args.length === 1)) return "no such overload";
  return `no such overload: ${/^\w/.test(name) ? name : `_${name}_`}`;
}
