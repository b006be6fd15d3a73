/** Far above any real CRD, of which the deepest known has 45 levels. */
export const MAX_DEPTH = 256;
/** How many values aliases and `$ref`s may add to all the documents that are read together. */
export const MAX_EXPANSION = 500_000;

/** What aliases and `$ref`s have added so far. Documents that are read together share one. */
export interface Expansion {
  added: number;
}

/** A long string costs as much to print as several short values. */
const CHARACTERS_PER_VALUE = 100;

interface Measure {
  size: number;
  depth: number;
}

/**
 * Why a value is too big once its shared parts are written out, or undefined if it is not.
 * Each shared part is measured once, so an expansion bomb is refused without being expanded.
 */
export function expansionFault(
  root: unknown,
  sourceLength: number,
  expansion: Expansion = { added: 0 },
): string | undefined {
  const measured = new Map<object, Measure | "open">();
  let cyclic = false;

  const measure = (value: unknown, level: number): Measure => {
    if (typeof value === "string") return { size: 1 + value.length / CHARACTERS_PER_VALUE, depth: 0 };
    if (typeof value !== "object" || value === null || level > MAX_DEPTH) return { size: 1, depth: 0 };
    const known = measured.get(value);
    if (known === "open") cyclic = true;
    if (known !== undefined) return known === "open" ? { size: 1, depth: 0 } : known;
    measured.set(value, "open");
    const total = { size: 1, depth: 1 };
    for (const child of Object.values(value)) {
      const { size, depth } = measure(child, level + 1);
      total.size += size;
      total.depth = Math.max(total.depth, depth + 1);
    }
    measured.set(value, total);
    return total;
  };

  const { size, depth } = measure(root, 0);
  if (cyclic) return "contain themselves";
  if (depth > MAX_DEPTH) return `nest more than ${MAX_DEPTH} levels deep`;
  // Text without sharing holds at most one value for every two characters.
  const added = Math.max(0, size - sourceLength / 2);
  expansion.added += added;
  if (added === 0 || expansion.added <= MAX_EXPANSION) return undefined;
  const others = added > MAX_EXPANSION ? "" : ", with those of the documents before it";
  return `expand to more than ${MAX_EXPANSION.toLocaleString("en-US")} values${others}`;
}
