import type { IndexValue } from "./types.js";

/** The values that an entry is filed under. It is mostly one, and an array for that would be four times the room. */
export type Filing = IndexValue | readonly IndexValue[] | undefined;

/** One index: entries by the values that they are filed under, each in the order of their arrival. */
export class IndexTable<Entry> {
  readonly byValue = new Map<IndexValue, Set<Entry>>();

  /** Returns the filing to give as `from` next time. */
  move(entry: Entry, from: Filing, to: Filing): Filing {
    if (areEqual(from, to)) return from;
    for (const value of valuesOf(from)) {
      const entries = this.byValue.get(value);
      entries?.delete(entry);
      if (entries?.size === 0) this.byValue.delete(value);
    }
    for (const value of valuesOf(to)) {
      const entries = this.byValue.get(value);
      if (entries === undefined) this.byValue.set(value, new Set<Entry>().add(entry));
      else entries.add(entry);
    }
    return to;
  }
}

function valuesOf(filing: Filing): readonly IndexValue[] {
  if (filing === undefined) return [];
  return typeof filing === "object" ? filing : [filing];
}

function areEqual(a: Filing, b: Filing): boolean {
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  return a.length === b.length && a.every((value, at) => value === b[at]);
}
