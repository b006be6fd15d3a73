// The server holds an integer against a bound as an int64, so a bound that looks looser can refuse more.
import { major, type Verdict } from "./change.js";
import type { FlatSchema } from "./flat-schema.js";

export function compareIntegerRanges(before: FlatSchema, after: FlatSchema): Verdict[] {
  if (unfitBoundOf(before) !== undefined) return [];
  const unfit = unfitBoundOf(after);
  if (unfit !== undefined)
    return [major(`${unfit} does not fit the type, so every number is refused`, "objects")];
  const [old, now] = [rangeOf(before), rangeOf(after)];
  return old.least <= old.most && (now.least > old.least || now.most < old.most)
    ? [major("the server rounds a bound to an int64, and then refuses more integers", "objects")]
    : [];
}

function unfitBoundOf(schema: FlatSchema): string | undefined {
  const isInteger = schema.type === "integer" || schema["x-kubernetes-int-or-string"];
  const limit = schema.format === "int32" ? 2 ** 31 : 2 ** 63;
  const fits = (bound: number): boolean =>
    isInteger
      ? Number.isInteger(bound) && bound >= -limit && bound < limit
      : schema.format !== "float" || Number.isFinite(Math.fround(bound));
  const key = (["minimum", "maximum", "multipleOf"] as const).find((name) => !fits(schema[name] ?? 0));
  return key && `${key} ${schema[key]}`;
}

function rangeOf({ parts }: FlatSchema): { least: number; most: number } {
  const asInt64 = (bound: number): number => (Math.abs(bound) < 2 ** 63 ? Math.trunc(bound) : -(2 ** 63));
  let [least, most] = [-(2 ** 63), 2 ** 63];
  for (const { minimum, maximum, exclusiveMinimum = false, exclusiveMaximum = false } of parts) {
    if (minimum !== undefined) least = Math.max(least, asInt64(minimum) + Number(exclusiveMinimum));
    if (maximum !== undefined) most = Math.min(most, asInt64(maximum) - Number(exclusiveMaximum));
  }
  return { least, most };
}
