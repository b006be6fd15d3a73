import type { KindDescriptor, KindTypes } from "../client/descriptor.js";
import type { ObjectMeta } from "../meta.js";
import { parseJson, stringifyJson } from "../rest/json.js";
import { distinct, type Fault, invalid, required, wrongType } from "./faults.js";
import { isObject, type JsonObject } from "../json-values.js";
import { jsonTypeOf } from "./keywords.js";
import type { KindSchema } from "./kind-schema.js";
import { generatedName } from "./names.js";
import { applyDefaults, decode, zeroNulls } from "./normalize.js";
import { celRulesFor, checkObject, checkValue, type UnevaluatedRule } from "./rules.js";
import { type LinkedSchema, shapeOfField, walk } from "./linked-schema.js";

export interface ValidateOptions {
  /** `drop` removes unknown fields and lists them in `warnings`, as a lenient request does. Default: `refuse`. */
  unknownFields?: "refuse" | "drop" | undefined;
  /**
   * A create ignores `status` if the kind has a status subresource, so by default a faulty one is removed and
   * listed in `warnings`. `refuse` makes it a fault. Default: `drop`.
   */
  faultyStatus?: "refuse" | "drop" | undefined;
}

interface Findings {
  /** Every fault, not only the first. Empty if the value is valid. */
  readonly faults: readonly Fault[];
  /** What was wrong with the parts that were dropped instead of refused. */
  readonly warnings: readonly Fault[];
  /** CEL rules (`x-kubernetes-validations`) are never evaluated, so the server may refuse a valid value. */
  readonly celEvaluated: false;
  /** The CEL rules that the server would evaluate when creating this value. */
  readonly unevaluatedRules: readonly UnevaluatedRule[];
}

/** Check `valid` to reach `value`: a copy of the input with its defaults filled in. */
export type ValidationResult<Value> = Findings &
  ({ readonly valid: true; readonly value: Value } | { readonly valid: false; readonly value?: undefined });

/** Judges a value as the server judges a create. Never throws, and never changes the value. */
export type Validator<Value> = (value: unknown, options?: ValidateOptions) => ValidationResult<Value>;

/** The validator of one kind. Generated `schemas` modules export one for each of theirs. */
export function validatorFor<T extends KindTypes>(schema: KindSchema<T>): Validator<T["object"]> {
  return (value, options = {}) => validate(value, schema.descriptor, schema.shape(), options);
}

/** Protects the stack. Far beyond any real object. */
const DEEPEST_NESTING = 500;

function validate<Value>(
  value: unknown,
  descriptor: KindDescriptor,
  shape: LinkedSchema,
  options: ValidateOptions,
): ValidationResult<Value> {
  const { object, fault } = overTheWire(value);
  if (fault)
    return { valid: false, faults: [fault], warnings: [], celEvaluated: false, unevaluatedRules: [] };
  const faults = checkTypeMeta(object, descriptor);
  const warnings: Fault[] = [];
  if (descriptor.builtin) walk(object, shape, zeroNulls);
  for (const found of decode(object, shape)) {
    (found.reason === "FieldUnknown" && options.unknownFields === "drop" ? warnings : faults).push(found);
  }
  applyDefaults(object, shape);
  const created = asCreated(object, descriptor);
  const ignored = checkIgnoredStatus(object, descriptor, shape);
  if (ignored.length > 0) delete object["status"];
  (options.faultyStatus === "refuse" ? faults : warnings).push(...ignored);
  const findings = {
    faults: distinct([...faults, ...checkObject(created, descriptor, shape)]),
    warnings,
    celEvaluated: false,
    unevaluatedRules: celRulesFor(created, shape, "create"),
  } as const;
  return findings.faults.length > 0
    ? { valid: false, ...findings }
    : { valid: true, value: object as Value, ...findings };
}

/** The value as the server would receive it: a copy, with no `undefined`, `Date` or class in it. */
function overTheWire(
  value: unknown,
): { object: JsonObject; fault?: never } | { object?: never; fault: Fault } {
  let copy: unknown;
  try {
    copy = parseJson(stringifyJson(value));
  } catch (error) {
    return { fault: invalid("", typeof value, error instanceof Error ? error.message : "is not JSON") };
  }
  if (!isObject(copy)) return { fault: wrongType("", "object", jsonTypeOf(copy)) };
  if (isDeeper(copy, DEEPEST_NESTING)) {
    return { fault: invalid("", "object", `is nested more than ${DEEPEST_NESTING} deep`) };
  }
  return { object: copy };
}

function isDeeper(value: unknown, limit: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return limit === 0 || Object.values(value).some((member) => isDeeper(member, limit - 1));
}

function checkTypeMeta(object: JsonObject, descriptor: KindDescriptor): Fault[] {
  return (["apiVersion", "kind"] as const).flatMap((key) => {
    if (object[key] === descriptor[key]) return [];
    return [object[key] == null ? required(key) : invalid(key, object[key], `must be ${descriptor[key]}`)];
  });
}

/** The object that a create goes on to check. */
function asCreated(object: JsonObject, { scope, subresources }: KindDescriptor): JsonObject {
  const metadata: ObjectMeta = { ...(object["metadata"] as ObjectMeta | undefined), generation: 1 };
  if (metadata.generateName) metadata.name ??= generatedName(metadata.generateName, () => "x");
  if (scope === "Cluster") delete metadata.namespace;
  const created: JsonObject = { ...object, metadata };
  if (subresources.status) delete created["status"];
  return created;
}

function checkIgnoredStatus(
  { status }: JsonObject,
  descriptor: KindDescriptor,
  shape: LinkedSchema,
): Fault[] {
  const statusShape = shapeOfField(shape, "status");
  if (!descriptor.subresources.status || status === undefined || statusShape === undefined) return [];
  return checkValue(status, statusShape, "status", descriptor);
}
