import { type Fault, invalid } from "../core/index.js";
import type { LinkedSchema } from "./linked-schema.js";

const LIMITS = [
  ["multipleOf", "MultipleOf"],
  ["minimum", "Minimum boundary"],
  ["maximum", "Maximum boundary"],
] as const;

/** A number must fit its format. So must its schema's limits, or the server refuses every value. */
export function checkNumberFormat(
  value: number | bigint,
  shape: LinkedSchema,
  path: string,
  faults: Fault[],
): void {
  // The type's own check covers 64 bits, and exactly.
  if ((shape.format === "int32" || shape.format === "float") && !fits(value, shape))
    faults.push(outOfRange(path, value, "Checked", shape));
  for (const [keyword, name] of LIMITS) {
    const limit = shape[keyword];
    if (limit !== undefined && !fits(limit, shape)) faults.push(outOfRange(path, value, name, shape));
  }
}

function fits(given: number | bigint, { type, format }: LinkedSchema): boolean {
  const value = Number(given);
  if (type === "number") return format !== "float" || Number.isFinite(Math.fround(value));
  if (type !== "integer") return true;
  return format === "int32" ? (value | 0) === value : Number.isInteger(value) && Math.abs(value) < 2 ** 63;
}

function outOfRange(
  path: string,
  value: number | bigint,
  subject: string,
  { type, format }: LinkedSchema,
): Fault {
  const range = ["int32", "int64", "float"].includes(format ?? "")
    ? `with format ${format}`
    : "(default format)";
  return invalid(path, value, `${subject} value must be of type ${type} ${range} in ${path}`);
}
