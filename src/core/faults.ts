import { canonicalJson } from "./json-values.js";

/** The server's names for the kinds of fault, and `FieldUnknown` for a field that the schema lacks. */
export type FaultReason =
  | "FieldValueRequired"
  | "FieldValueInvalid"
  | "FieldValueTypeInvalid"
  | "FieldValueNotSupported"
  | "FieldValueDuplicate"
  | "FieldValueForbidden"
  | "FieldValueTooLong"
  | "FieldValueTooShort"
  | "FieldValueTooMany"
  | "FieldValueTooFew"
  | "FieldUnknown";

/** One thing that is wrong with an object. */
export interface Fault {
  /** Such as `spec.ports[0].port`. Empty for the object itself. */
  readonly path: string;
  readonly reason: FaultReason;
  /** Such as `Required value`. */
  readonly message: string;
}

const LONGEST_QUOTE = 200;

export function quote(value: unknown): string {
  const text = canonicalJson(value);
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
}

export function required(path: string, detail?: string): Fault {
  return { path, reason: "FieldValueRequired", message: `Required value${detail ? `: ${detail}` : ""}` };
}

export function invalid(path: string, value: unknown, detail: string): Fault {
  return { path, reason: "FieldValueInvalid", message: `Invalid value: ${quote(value)}: ${detail}` };
}

/** For a value that may be a secret. */
export function withoutValue(path: string, detail: string, reason: FaultReason = "FieldValueInvalid"): Fault {
  return { path, reason, message: `Invalid value: ${detail}` };
}

/** A value that breaks a keyword of its schema. */
export function violation(path: string, value: unknown, rule: string): Fault {
  return invalid(path, value, `${path} in body ${rule}`.trimStart());
}

export function wrongType(path: string, expected: string, found: string): Fault {
  return {
    ...violation(path, found, `must be of type ${expected}: ${quote(found)}`),
    reason: "FieldValueTypeInvalid",
  };
}

export function unsupported(path: string, value: unknown, supported: readonly unknown[]): Fault {
  const message = `Unsupported value: ${quote(value)}: supported values: ${supported.map(quote).join(", ")}`;
  return { path, reason: "FieldValueNotSupported", message };
}

export function duplicate(path: string, value: unknown): Fault {
  return { path, reason: "FieldValueDuplicate", message: `Duplicate value: ${quote(value)}` };
}

export function forbidden(path: string, detail: string): Fault {
  return { path, reason: "FieldValueForbidden", message: `Forbidden: ${detail}` };
}

export function tooLong(path: string, limit: number): Fault {
  return { path, reason: "FieldValueTooLong", message: `Too long: may not be more than ${limit} bytes` };
}

export function tooShort(path: string, limit: number): Fault {
  const message = `Too short: must be at least ${limit} character${limit === 1 ? "" : "s"}`;
  return { path, reason: "FieldValueTooShort", message };
}

export function tooFew(path: string, count: number, limit: number): Fault {
  const message = `Too few: ${count}: must have at least ${limit} item${limit === 1 ? "" : "s"}`;
  return { path, reason: "FieldValueTooFew", message };
}

export function tooMany(path: string, count: number, limit: number): Fault {
  return {
    path,
    reason: "FieldValueTooMany",
    message: `Too many: ${count}: must have at most ${limit} items`,
  };
}

export function unknownField(path: string): Fault {
  return { path, reason: "FieldUnknown", message: `unknown field ${JSON.stringify(path)}` };
}

export function distinct(faults: readonly Fault[]): Fault[] {
  return [...new Map(faults.map((fault) => [`${fault.path}\n${fault.message}`, fault])).values()];
}
