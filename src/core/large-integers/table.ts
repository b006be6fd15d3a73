/**
 * Where an object or array keeps the digits of its integers beyond 2^53. The property is enumerable, so a
 * spread of an object copies it. An object's table is frozen, so copies may share it.
 */
export const EXACT_INTEGERS: unique symbol = /* @__PURE__ */ Symbol.for("kgen.exactIntegers");

/** One element of an array: its digits, or else the number itself, which shows whether elements have moved. */
export type Entry = string | number | undefined;

/** What an array held when it was read. Its owner keeps this, because `[...array]` copies no symbols. */
export type ArrayRecord = readonly Entry[] & { readonly source?: readonly unknown[] };

/** An object's digits, by key. */
export interface ExactTable {
  readonly [key: string]: string | ArrayRecord | undefined;
}

export interface Holder<Table> {
  [EXACT_INTEGERS]?: Table | undefined;
}

export function exactTableOf(object: object): ExactTable | undefined {
  return (object as Holder<ExactTable>)[EXACT_INTEGERS];
}

/** What the object remembers of the array in this field. */
export function recordAt(object: object, key: string): ArrayRecord | undefined {
  const record = exactTableOf(object)?.[key];
  return Array.isArray(record) ? (record as ArrayRecord) : undefined;
}

export function attachExactTable(object: object, entries: [string, ExactTable[string]][]): void {
  if (entries.length === 0) delete (object as Holder<ExactTable>)[EXACT_INTEGERS];
  else (object as Holder<ExactTable>)[EXACT_INTEGERS] = Object.freeze(Object.fromEntries(entries));
}

export function isBeyondSafeRange(value: number): boolean {
  return Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/** Whether the number may be a rounded 64-bit integer. A larger one is a float to the server too. */
export function needsDigits(value: unknown): value is number {
  return typeof value === "number" && isBeyondSafeRange(value) && Math.abs(value) <= 2 ** 64;
}

export function unknownDigits(place: string): TypeError {
  return new TypeError(
    `${place} is a number beyond 2^53 whose exact digits are not known; ` +
      "give it as a bigint or with setBigInt(), and copy objects with deepCopy()",
  );
}

/** The digits that `value` was read from, if it has not been changed since. */
export function digitsAt(
  table: object | undefined,
  key: string | number,
  value: unknown,
): string | undefined {
  const digits = (table as ExactTable | undefined)?.[key];
  return typeof digits === "string" && Number(digits) === value ? digits : undefined;
}
