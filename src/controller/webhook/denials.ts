import {
  type FaultReason,
  isObject,
  type KindDescriptor,
  quote,
  type Status,
  type StatusCause,
} from "../../core/index.js";
import { isApiError, messageOf } from "../../runtime/index.js";
import { valueAt } from "./field-path.js";
import type { FieldFault } from "./types.js";

/** The server's words for each reason, and whether it quotes the value after them. */
const WORDING: Readonly<Record<FaultReason, readonly [words: string, quotes: boolean]>> = {
  FieldValueRequired: ["Required value", false],
  FieldValueInvalid: ["Invalid value", true],
  FieldValueTypeInvalid: ["Invalid value", true],
  FieldValueNotSupported: ["Unsupported value", true],
  FieldValueDuplicate: ["Duplicate value", true],
  FieldValueForbidden: ["Forbidden", false],
  FieldValueTooLong: ["Too long", false],
  FieldValueTooShort: ["Too short", false],
  FieldValueTooMany: ["Too many", false],
  FieldValueTooFew: ["Too few", false],
  FieldUnknown: ["unknown field", false],
};

export function failure(code: number, reason: string, message: string): Status {
  return { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure", message, reason, code };
}

/** Checks what a validator returned, since a stray `false` or string must not pass for "no faults". */
export function faultsOf(verdict: unknown): readonly FieldFault[] {
  if (verdict === undefined) return [];
  if (Array.isArray(verdict) && verdict.every(isFault)) return verdict;
  throw new TypeError(
    `a validator returns a list of { path, message }, unlike this ${Array.isArray(verdict) ? "list" : typeof verdict}`,
  );
}

function isFault(value: unknown): value is FieldFault {
  return isObject(value) && typeof value["path"] === "string" && typeof value["message"] === "string";
}

/** The Status with which the server itself refuses an invalid object. */
export function invalidStatus(
  descriptor: KindDescriptor,
  object: unknown,
  faults: readonly FieldFault[],
): Status {
  const { group, kind } = descriptor;
  const name = (valueAt(object, "metadata.name") as string | undefined) ?? "";
  const quotable = group === "" && kind === "Secret" ? undefined : object;
  const causes = faults.map((fault) => causeOf(fault, quotable));
  const list = causes.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join(", ");
  const subject = `${kind}${group && `.${group}`} ${JSON.stringify(name)}`;
  return {
    ...failure(422, "Invalid", `${subject} is invalid: ${causes.length > 1 ? `[${list}]` : list}`),
    details: { name, ...(group && { group }), kind, causes },
  };
}

function causeOf({ path, message, reason: given }: FieldFault, object: unknown): StatusCause {
  const reason = given ?? "FieldValueInvalid";
  const [words, quotes] = WORDING[reason] ?? WORDING.FieldValueInvalid;
  // A fault from a generated validator is worded already.
  if (given !== undefined && message.startsWith(words)) return { reason, message, field: path };
  const value = quotes ? valueAt(object, path) : undefined;
  const quoted = value === undefined || typeof value === "object" ? "" : `: ${quote(value)}`;
  return { reason, message: `${words}${quoted}${message && `: ${message}`}`, field: path };
}

/** What Go would call a panic: a mistake in the handler, as opposed to a refusal that it threw on purpose. */
export function isBug(error: unknown): boolean {
  const name = (error as Partial<Error> | null | undefined)?.name;
  return name === "TypeError" || name === "ReferenceError" || name === "RangeError" || name === "SyntaxError";
}

/** As controller-runtime answers an API error, a panic and any other error. */
export function statusOfError(error: unknown, handler: string): Status {
  if (isApiError(error)) return { ...error.status, code: error.code, message: error.message };
  if (isBug(error)) return failure(500, "InternalError", `${handler} failed: ${messageOf(error)}`);
  return failure(403, "Forbidden", messageOf(error));
}
