import { childPath, copyJson, type JsonObject, setField } from "./json-values.js";
import { attachEntries } from "./large-integers/arrays.js";
import { alignedEntries, entriesOf, exactAt, exactElements } from "./large-integers/elements.js";
import {
  type ArrayRecord,
  attachExactTable,
  exactTableOf,
  isBeyondSafeRange,
  needsDigits,
  recordAt,
  unknownDigits,
} from "./large-integers/table.js";

/**
 * Reads an integer field or array element with all its digits, even beyond 2^53. Returns undefined if it is
 * absent or null. Throws if it is not an integer, or if its digits are not known.
 */
export function getBigInt<T extends object>(container: T, key: keyof T): bigint | undefined {
  const value = exactAt(container, String(key));
  if (value === undefined || value === null) return undefined;
  if (needsDigits(value)) throw unknownDigits(`getBigInt: "${String(key)}"`);
  if (typeof value === "bigint" || Number.isInteger(value)) return BigInt(value as bigint | number);
  throw new TypeError(`getBigInt: "${String(key)}" does not hold an integer`);
}

/** Sets an integer field or array element to the nearest `number`, and keeps the digits for the next write. */
export function setBigInt<T extends object>(container: T, key: keyof T, value: bigint): void {
  const nearest = Number(value);
  const digits = isBeyondSafeRange(nearest) ? value.toString() : undefined;
  if (Array.isArray(container)) {
    const entries = alignedEntries(container) ?? entriesOf(container);
    container[Number(key)] = nearest;
    entries[Number(key)] = digits ?? nearest;
    attachEntries(container, entries);
  } else {
    const entries = Object.entries(exactTableOf(container) ?? {}).filter(([other]) => other !== String(key));
    setField(container as JsonObject, String(key), nearest);
    attachExactTable(container, digits === undefined ? entries : [...entries, [String(key), digits]]);
  }
}

/** Sets a member as `parseJson` would have: a bigint becomes a number that keeps its digits. */
export function setExact(container: object, key: string | number, value: unknown): void {
  if (typeof value === "bigint") setBigInt(container as JsonObject, String(key), value);
  else setField(container as JsonObject, String(key), value);
}

/**
 * A copy in which each integer beyond 2^53 is a bigint, so that no merge or move can lose its digits. `recover` is
 * asked about each one whose digits are not known. Without it, those stay numbers.
 */
export function withBigInts<T>(value: T, recover?: (rounded: number, path: string) => bigint): T {
  const copy = copyJson(value);
  const pending: [unknown, string, (ArrayRecord | undefined)?][] = [[copy, ""]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [container, path, record] = next;
    if (typeof container !== "object" || container === null) continue;
    const elements = Array.isArray(container) ? exactElements(container, record) : undefined;
    for (const key of Object.keys(container)) {
      const member = elements ? elements[Number(key)] : exactAt(container, key);
      const place = elements ? `${path}[${key}]` : childPath(path, key);
      if (typeof member === "object") pending.push([member, place, recordAt(container, key)]);
      else if (typeof member === "bigint") setField(container as JsonObject, key, member);
      else if (recover && needsDigits(member)) setField(container as JsonObject, key, recover(member, place));
    }
    attachExactTable(container, []);
  }
  return copy;
}
