// Tells which digits belong to which element of an array. Neighbouring integers beyond 2^53 round to one
// `number`, so an element's value alone does not say.
import { type ArrayRecord, type Entry, EXACT_INTEGERS, type Holder, isBeyondSafeRange } from "./table.js";

/** The element had digits, and which ones cannot be known. */
export const LOST = null;

type Verdict = Entry | typeof LOST;

const REMEMBERED_READINGS = 32_768;
const SEVERAL = "";

/**
 * The digits that large elements were lately read from, by their `number`. Nothing is ever written from here:
 * it only tells an element that has lost its digits from a number that never had any.
 */
let readings = /* @__PURE__ */ new Map<number, string>();
let olderReadings = /* @__PURE__ */ new Map<number, string>();

function readingOf(value: number): string | undefined {
  return readings.get(value) ?? olderReadings.get(value);
}

export function noteReading(digits: string): void {
  const value = Number(digits);
  readings.set(value, (readingOf(value) ?? digits) === digits ? digits : SEVERAL);
  if (readings.size >= REMEMBERED_READINGS) [olderReadings, readings] = [readings, new Map()];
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

/** Like `entriesOf`, with the elements of nested arrays in their place. */
export function flatEntriesOf(array: readonly unknown[], outer: readonly unknown[] = []): Entry[] {
  // The writer names the place of an array that contains itself.
  if (outer.includes(array)) return [];
  return entriesOf(array).flatMap((entry, index) => {
    const element = array[index];
    return Array.isArray(element) ? flatEntriesOf(element, [...outer, array]) : [entry];
  });
}

/** Completes the entries with what the array's owner recorded. */
export function judge(entries: readonly Entry[], record: ArrayRecord = []): Verdict[] {
  const asRead = recognise(entries, Object.values(record));
  // A copy may have been taken before or after the source was edited, so the two must agree.
  const asEdited = recognise(entries, record.source ? flatEntriesOf(record.source) : []);
  return entries.map((entry, index) => {
    if (typeof entry !== "number" || !isBeyondSafeRange(entry)) return entry;
    const [first, second] = [asRead[index], asEdited[index]];
    if (first === entry && second === entry)
      return (readingOf(entry) ?? `${entry}`) === `${entry}` ? entry : LOST;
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
    // An extra element is a duplicate, unless it may have come from another array.
    const isCertain = areEqual
      ? indexes.length <= alike.length || readingOf(value) === alike[0]
      : indexes.length === alike.length && keptOrder;
    indexes.forEach((index, order) => (verdicts[index] = isCertain ? (alike[order] ?? alike[0]) : LOST));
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

export function lostDigits(place: string): TypeError {
  return new TypeError(
    `${place} is an integer beyond 2^53 whose exact digits were lost when its array was copied or edited; ` +
      "copy the array with slice(), filter() or deepCopy(), or set the element with setBigInt()",
  );
}
