// kgen/api: the types that give a field of a TypeScript package its schema. The compiler sees plain
// numbers and strings; kgen recognises them by this module's name.
export type { ObjectMeta } from "../../core/index.js";

/** A whole number. A plain `number` admits fractions. */
export type Integer = number;

/** A whole number of 32 bits, like Go's `int32`. */
export type Int32 = number;

/** A whole number of 64 bits, like Go's `int64`. */
export type Int64 = number;

/** Binary data in base64. */
export type Bytes = string;

/** An RFC 3339 time, such as `2026-01-02T15:04:05Z`. */
export type Time = string;

/** An RFC 3339 time with six decimals. */
export type MicroTime = string;

/** A length of time as Go writes it, such as `1h30m`. */
export type Duration = string;

/** An amount of a resource, such as `500m`, `1Gi` or `2`. */
export type Quantity = number | string;

/** A whole number or a string, such as a port's number or name. */
export type IntOrString = number | string;

/** An object whose fields the server keeps without checking them. */
export type RawExtension = { [key: string]: unknown };
