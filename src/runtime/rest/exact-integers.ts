import { setField } from "../json-values.js";
import { alignedEntries, attachEntries, recordOf } from "../large-integers/arrays.js";
import { entriesOf, judge, LOST, lostDigits, noteReading } from "../large-integers/elements.js";
import {
  attachExactTable,
  digitsAt,
  EXACT_INTEGERS,
  type ExactTable,
  exactTableOf,
  isBeyondSafeRange,
} from "../large-integers/table.js";

export {
  attachExactTable,
  digitsAt,
  EXACT_INTEGERS,
  exactTableOf,
  isBeyondSafeRange,
} from "../large-integers/table.js";

/**
 * Reads an integer field or array element with all its digits, even beyond 2^53. Returns undefined if it is
 * absent or null. Throws if it is not an integer, or if it is an element that has lost its digits.
 */
export function getBigInt<T extends object>(container: T, key: keyof T): bigint | undefined {
  const value: unknown = container[key];
  if (value === undefined || value === null) return undefined;
  if (typeof value === "bigint") return value;
  if (typeof value !== "number" || !Number.isInteger(value)) {
    throw new TypeError(`getBigInt: "${String(key)}" does not hold an integer`);
  }
  const digits = digitsOf(container, String(key), value);
  if (digits === LOST) throw lostDigits(`getBigInt: element ${String(key)}`);
  return BigInt(digits);
}

/** For a reader that must not throw: the integer there, with its digits where they are known. */
export function nearestBigInt(container: object, key: string | number): bigint {
  const value = Reflect.get(container, key) as number;
  return BigInt(digitsOf(container, String(key), value) ?? value);
}

function digitsOf(container: object, key: string, value: number): string | number | typeof LOST {
  if (!isBeyondSafeRange(value)) return value;
  if (!Array.isArray(container)) return digitsAt(exactTableOf(container), key, value) ?? value;
  const digits = digitsAt(alignedEntries(container), key, value);
  if (digits !== undefined) return digits;
  const entry = EXACT_INTEGERS in container ? entriesOf(container)[Number(key)] : value;
  return judge([entry])[0] ?? LOST;
}

/** Sets an integer field or array element to the nearest `number`, and keeps the digits for the next write. */
export function setBigInt<T extends object>(container: T, key: keyof T, value: bigint): void {
  const nearest = Number(value);
  const digits = isBeyondSafeRange(nearest) ? value.toString() : undefined;
  if (Array.isArray(container)) {
    const entries = alignedEntries(container) ?? entriesOf(container);
    container[Number(key)] = nearest;
    entries[Number(key)] = digits ?? nearest;
    if (digits !== undefined) noteReading(digits);
    attachEntries(container, entries);
  } else {
    const entries = Object.entries(exactTableOf(container) ?? {}).filter(([other]) => other !== String(key));
    setField(container as Record<string, unknown>, String(key), nearest);
    attachExactTable(container, digits === undefined ? entries : [...entries, [String(key), digits]]);
  }
}

/** Gives a copy, whose members are already copied, digits that are its own. */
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
