// Tells which digits belong to which element of an array. Neighbouring integers beyond 2^53 round to one
// `number`, so an element's value alone does not say.
import {
  type ArrayRecord,
  digitsAt,
  type Entry,
  EXACT_INTEGERS,
  exactTableOf,
  type Holder,
  isBeyondSafeRange,
} from "./table.js";

/** The element had digits, and which ones cannot be known. */
const LOST = null;

type Verdict = Entry | typeof LOST;

/** A member, as a bigint if it is a number beyond 2^53 whose digits are known. */
export function exactAt(container: object, key: string | number): unknown {
  if (!Array.isArray(container)) return exactField(container, key);
  const value: unknown = container[key as number];
  if (typeof value !== "number" || !isBeyondSafeRange(value) || !(EXACT_INTEGERS in container)) return value;
  const digits = digitsAt(alignedEntries(container), key, value) ?? entriesOf(container)[Number(key)];
  return typeof digits === "string" ? BigInt(digits) : value;
}

/** `exactAt` for a field of an object. */
export function exactField(object: object, key: string | number): unknown {
  const value = (object as Record<string, unknown>)[key];
  const digits = digitsAt(exactTableOf(object), key, value);
  return digits === undefined ? value : BigInt(digits);
}

/** `exactAt` for all elements at once. A plain copy of an array gets its digits from its owner's `record`. */
export function exactElements(array: readonly unknown[], record?: ArrayRecord): readonly unknown[] {
  if (!record && !(EXACT_INTEGERS in array)) return array;
  const entries = record ? completeEntries(entriesOf(array), record) : entriesOf(array);
  return entries.map((entry, index) => (typeof entry === "string" ? BigInt(entry) : array[index]));
}

/** The array's entries, if it has its own and they can be read by index. */
export function alignedEntries(array: readonly unknown[]): Entry[] | undefined {
  const entries = (array as Holder<Entry[]>)[EXACT_INTEGERS];
  return entries?.length === array.length ? entries : undefined;
}

export function entryFor(value: unknown): Entry {
  return typeof value === "number" ? value : undefined;
}

function numberOf(entry: Verdict): number | undefined {
  return typeof entry === "string" ? Number(entry) : (entry ?? undefined);
}

/** An entry for each element, from the array's own table. A large element without digits stays a number. */
export function entriesOf(array: readonly unknown[]): Entry[] {
  const entries = Array.from(array, entryFor);
  const table = (array as Holder<Entry[]>)[EXACT_INTEGERS];
  if (!table) return entries;
  const before = Array.isArray(table) ? Array.from(table, numberOf) : [];
  const known = new Set<Entry>(before);
  // The array's methods keep its table in step, so only an assignment can have moved an element.
  const isInPlace =
    before.length === entries.length &&
    entries.every((entry, index) => entry === before[index] || entry === undefined || !known.has(entry));
  const verdicts = isInPlace ? table : recognise(entries, Object.values(table));
  return entries.map((entry, index) =>
    numberOf(verdicts[index]) === entry ? (verdicts[index] ?? entry) : entry,
  );
}

/** Completes the entries with what the array's owner recorded. */
function completeEntries(entries: readonly Entry[], record: ArrayRecord): Verdict[] {
  const asRead = recognise(entries, Object.values(record));
  // A copy may have been taken before or after the source was edited, so the two must agree.
  const asEdited = recognise(entries, record.source ? entriesOf(record.source) : []);
  return entries.map((entry, index) => {
    if (typeof entry !== "number" || !isBeyondSafeRange(entry)) return entry;
    const [first, second] = [asRead[index], asEdited[index]];
    if (first === entry) return second;
    return second === entry || second === first ? first : LOST;
  });
}

/** Finds the digits of those entries that are large numbers, among the entries of an earlier state. */
function recognise(entries: readonly Entry[], earlier: readonly Entry[]): Verdict[] {
  const before = earlier.map(numberOf);
  const candidates = groupBy(earlier, before);
  const places = groupBy([...entries.keys()], entries);
  const survivors = entries.map(numberOf).filter((value) => candidates.has(value));
  const keptOrder = isSubsequence(survivors, before) || isSubsequence(before, survivors);
  const verdicts: Verdict[] = [...entries];
  for (const [value, indexes] of places) {
    const alike = candidates.get(value);
    if (typeof value !== "number" || !alike?.some((entry) => typeof entry === "string")) continue;
    const areEqual = alike.every((entry) => entry === alike[0]);
    // An extra element may have come from another array.
    const isCertain = areEqual
      ? indexes.length <= alike.length
      : indexes.length === alike.length && keptOrder;
    indexes.forEach((index, order) => (verdicts[index] = isCertain ? alike[order] : LOST));
  }
  return verdicts;
}

function groupBy<T>(items: readonly T[], keys: readonly Entry[]): Map<Entry, T[]> {
  const groups = new Map<Entry, T[]>();
  items.forEach((item, index) => groups.get(keys[index])?.push(item) ?? groups.set(keys[index], [item]));
  return groups;
}

function isSubsequence(part: readonly unknown[], whole: readonly unknown[]): boolean {
  let found = 0;
  for (const value of whole) if (value === part[found]) found++;
  return found >= part.length;
}
