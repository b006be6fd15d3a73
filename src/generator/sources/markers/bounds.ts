// The server holds a bound as a float, and refuses every value if the bound is outside the range of the field's type.
import type { Problem } from "../../common/diagnostics.js";
import type { Schema } from "../model.js";
import type { Marker, Markers } from "./markers.js";

const INT64_LIMIT = 2n ** 63n;
const INT32_LIMIT = 2 ** 31;

/** True for a bound that every 64-bit integer meets, so that leaving it out changes nothing. */
export function boundsNothing({ name, value, written }: Marker, schema: Schema, markers: Markers): boolean {
  if (schema.type !== "integer" || !Number.isInteger(value)) return false;
  const bound = exactBound(value as number, written);
  const margin = (marker?: Marker): bigint => (marker?.value === true ? 1n : 0n);
  if (name === "kubebuilder:validation:Maximum")
    return bound - margin(markers.last("kubebuilder:validation:ExclusiveMaximum")) >= INT64_LIMIT - 1n;
  if (name === "kubebuilder:validation:Minimum")
    return bound + margin(markers.last("kubebuilder:validation:ExclusiveMinimum")) <= -INT64_LIMIT;
  return false;
}

/** Why the server could not apply a `Minimum`, `Maximum` or `MultipleOf` as it is written. */
export function faultOfBound(
  { label, value, written, location }: Marker,
  { type, format }: Schema,
): (Problem & { fix: string }) | undefined {
  if (typeof value !== "number") return undefined;
  const fault = (problem: string, fix: string): Problem & { fix: string } => ({
    message: `${label}=${String(written)} ${problem}`,
    location,
    fix,
  });
  if (Math.abs(value) >= Number(INT64_LIMIT))
    return fault("is too large for the server to compare an integer with", "remove it, or use a CEL rule");
  if (type !== "integer") return undefined;
  if (!Number.isInteger(value)) return fault("of an integer must be whole", "round it");
  if (exactBound(value, written) !== BigInt(value))
    return fault(
      `would be rounded to ${BigInt(value)} by the server`,
      "write that number, or use a CEL rule",
    );
  if (format === "int32" && (value >= INT32_LIMIT || value < -INT32_LIMIT)) {
    const fix = "remove it, or add +kubebuilder:validation:Format=int64 if the type holds such values";
    return fault("is outside the format int32, so a server that checks formats refuses every value", fix);
  }
  return undefined;
}

function exactBound(value: number, written: unknown): bigint {
  return BigInt(typeof written === "string" && /^[-+]?\d+$/.test(written) ? written : value);
}
