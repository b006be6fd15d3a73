// An array that holds integers beyond 2^53 gets its own `filter`, `reverse` and so on, which move the digits
// with the elements. Nothing else can see a move among elements that are one `number`.
import { alignedEntries, entriesOf, entryFor } from "./elements.js";
import {
  type ArrayRecord,
  attachExactTable,
  type Entry,
  EXACT_INTEGERS,
  type ExactTable,
  exactTableOf,
  type Holder,
} from "./table.js";

type Method = (this: unknown[], ...args: unknown[]) => unknown;

const BUILT_IN = Array.prototype as unknown as Record<string, Method>;
const EDITING = ["copyWithin", "fill", "reverse", "sort", "splice", "unshift"];
const COPYING = ["concat", "filter", "slice", "toReversed", "toSorted", "toSpliced", "with"];
const TAKING = ["pop", "shift"];

/** An element with its entry, for the built-in method to move as one. */
class Box {
  readonly value: unknown;
  readonly entry: Entry;

  constructor(value: unknown, entry: Entry) {
    this.value = value;
    this.entry = entry;
  }

  /** For a sort without a comparator. */
  toString(): string {
    return String(this.value);
  }
}

/** Gives the array these entries, one for each element. They become its own, and are edited in place. */
export function attachEntries(array: unknown[], entries: Entry[]): unknown[] {
  const holder = array as Holder<Entry[]>;
  if (!entries.some((entry) => typeof entry === "string")) {
    delete holder[EXACT_INTEGERS];
    return array;
  }
  holder[EXACT_INTEGERS] = entries;
  for (const [name, value] of METHODS)
    Object.defineProperty(array, name, { value, configurable: true, writable: true });
  return array;
}

/** What the owner of the array keeps. Undefined if the array has no digits. */
export function recordOf(source: readonly unknown[]): ArrayRecord | undefined {
  if (!(EXACT_INTEGERS in source)) return undefined;
  const entries = entriesOf(source);
  if (!entries.some((entry) => typeof entry === "string")) return undefined;
  return Object.freeze(Object.defineProperty(entries, "source", { value: source }));
}

/** Gives a copy, whose member arrays already have their digits, digits that are its own. */
export function copyDigits(source: object, copy: object): void {
  if (Array.isArray(copy)) {
    attachEntries(copy, entriesOf(source as unknown[]));
    return;
  }
  const entries = Object.entries(exactTableOf(source) ?? {}).map(
    ([key, entry]): [string, ExactTable[string]] => {
      const isSource = typeof entry === "object" && entry.source === Reflect.get(source, key);
      return [key, isSource && entry.source ? recordOf(Reflect.get(copy, key) as unknown[]) : entry];
    },
  );
  attachExactTable(copy, entries);
}

function box(array: readonly unknown[]): Box[] {
  return entriesOf(array).map((entry, index) => new Box(array[index], entry));
}

function unbox(items: readonly unknown[], into: unknown[]): unknown[] {
  into.length = items.length;
  const entries = items.map((item, index) => {
    into[index] = item instanceof Box ? item.value : item;
    return item instanceof Box ? item.entry : entryFor(item);
  });
  return attachEntries(into, entries);
}

function moving(name: string): Method {
  return function (...args) {
    const [first, thisArgument] = args;
    if (name === "concat")
      args = args.map((argument) => (Array.isArray(argument) ? box(argument) : argument));
    if (typeof first === "function") {
      args[0] =
        name === "filter"
          ? (item: Box, index: number): unknown => first.call(thisArgument, item.value, index, this)
          : (a: Box, b: Box): unknown => first(a.value, b.value);
    }
    const boxes = box(this);
    const result = BUILT_IN[name]!.apply(boxes, args);
    if (EDITING.includes(name)) unbox(boxes, this);
    if (result === boxes) return this;
    return Array.isArray(result) ? unbox(result, []) : result;
  };
}

function taking(name: string): Method {
  return function () {
    const entries = alignedEntries(this) ?? entriesOf(this);
    const element = BUILT_IN[name]!.call(this);
    BUILT_IN[name]!.call(entries);
    (this as Holder<Entry[]>)[EXACT_INTEGERS] = entries;
    return element;
  };
}

const METHODS = /* @__PURE__ */ [...EDITING, ...COPYING, ...TAKING].map((name): [string, Method] => [
  name,
  TAKING.includes(name) ? taking(name) : moving(name),
]);
