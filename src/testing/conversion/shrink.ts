import {
  type Arbitrary,
  asyncProperty,
  check,
  constant,
  constantFrom,
  integer,
  record,
  string,
} from "fast-check";
import { type KubernetesObject, withBigInts } from "../../core/index.js";

/** Calls `fails` with smaller and smaller parts of an object. The last for which it is true is the smallest. */
export async function shrink<T extends KubernetesObject>(
  start: T,
  fails: (candidate: T) => Promise<boolean>,
): Promise<void> {
  // fast-check starts again after each step, and would try every part of these two each time.
  const { apiVersion, kind, ...example } = withBigInts(start);
  const property = asyncProperty(
    partsOf(example),
    async (part) => !(await fails({ apiVersion, kind, ...(part as object) } as T)),
  );
  await check(property, { examples: [[example]], numRuns: 1 });
}

/** The values that fast-check may shrink this one to: fewer members, shorter text and numbers nearer to zero. */
function partsOf(value: unknown): Arbitrary<unknown> {
  if (typeof value === "string") return string({ unit: constantFrom(...new Set(`a${value}`)) });
  if (typeof value === "number" && Number.isSafeInteger(value))
    return integer({ min: Math.min(value, 0), max: Math.max(value, 0) });
  if (typeof value !== "object" || value === null) return constant(value);
  const members = Object.entries(value).map(([key, member]) => [key, partsOf(member)] as const);
  const parts = record(Object.fromEntries(members), { requiredKeys: [], noNullPrototype: true });
  if (!Array.isArray(value)) return parts;
  return parts.map(
    (items) => Object.values(items),
    (items) => Object.fromEntries((items as unknown[]).entries()),
  );
}
