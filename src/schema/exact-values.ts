import { exactAt, isBeyondSafeRange, type Schema, withBigInts } from "../core/index.js";

/** The schema, with each large integer of its `default` and `enum` as a bigint. The same object if it has none. */
export function withExactValues(schema: Schema): Schema {
  if (schema.default === undefined && schema.enum === undefined) return schema;
  let exact = schema;
  for (const keyword of ["default", "enum"] as const) {
    if (!holdsLargeNumber(schema[keyword])) continue;
    exact = { ...exact, [keyword]: withBigInts([exactAt(schema, keyword)])[0] };
  }
  return exact;
}

function holdsLargeNumber(value: unknown): boolean {
  if (typeof value === "number") return isBeyondSafeRange(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsLargeNumber);
}
