import {
  distinct,
  type Fault,
  fieldOf,
  invalid,
  isObject,
  type JsonObject,
  type KindDescriptor,
  type KindTypes,
  type ObjectMeta,
  parseJson,
  required,
  stringifyJson,
  wrongType,
} from "../core/index.js";
import { jsonTypeOf } from "./keywords.js";
import type { KindSchema } from "./kind-schema.js";
import { generatedName } from "./names.js";
import { applyDefaults, decode, zeroNulls } from "./normalize.js";
import type { UnevaluatedRule } from "./rule-sites.js";
import { type LinkedSchema, walkContainers } from "./linked-schema.js";
import { fillAsServer } from "./optional-on-write.js";
import { type StandardProperties, standardProperties } from "./standard-schema.js";
import { checkStatus, checkWrite } from "./write.js";

export interface ValidateOptions {
  /**
   * The object as it is stored now. The value is then judged as an update: rules see `oldSelf`, and a fault in a
   * part that did not change is let through.
   */
  old?: unknown;
  /** `drop` removes unknown fields and lists them in `warnings`, as a lenient request does. Default: `refuse`. */
  unknownFields?: "refuse" | "drop" | undefined;
  /**
   * A write ignores `status` if the kind has a status subresource, so by default a faulty one is removed and
   * listed in `warnings`. `refuse` makes it a fault. Default: `drop`.
   */
  faultyStatus?: "refuse" | "drop" | undefined;
}

interface Findings {
  /** Every fault, not only the first. Empty if the value is valid. */
  readonly faults: readonly Fault[];
  /** What was wrong with the parts that were dropped instead of refused, and the rules that an update let through. */
  readonly warnings: readonly Fault[];
  /** Whether every CEL rule (`x-kubernetes-validations`) that applies was evaluated. */
  readonly celEvaluated: boolean;
  /** The rules that apply and were not evaluated. The server may refuse a valid value for one of them. */
  readonly unevaluatedRules: readonly UnevaluatedRule[];
}

/** Check `valid` to reach `value`: a copy of the input with its defaults filled in. */
export type ValidationResult<Value> = Findings &
  ({ readonly valid: true; readonly value: Value } | { readonly valid: false; readonly value?: undefined });

/** Judges a value as the server judges a create or an update. Never throws, and never changes the value. */
export interface Validator<Value> {
  (value: unknown, options?: ValidateOptions): ValidationResult<Value>;
  /** Makes it a Standard Schema and a Standard JSON Schema. */
  readonly "~standard": StandardProperties<Value>;
}

/** The validator of one kind. Generated `schemas` modules export one for each of theirs. */
export function validatorFor<T extends KindTypes>(schema: KindSchema<T>): Validator<T["object"]> {
  const validator = (value: unknown, options: ValidateOptions = {}): ValidationResult<T["object"]> =>
    validate(value, schema, options);
  return Object.assign(validator, { "~standard": standardProperties(schema, validator) });
}

/** Protects the stack. Far beyond any real object. */
const DEEPEST_NESTING = 500;

const SERVER_OWNED = [
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "managedFields",
];

function validate<Value>(
  value: unknown,
  schema: KindSchema,
  options: ValidateOptions,
): ValidationResult<Value> {
  const { descriptor, cel, kubernetes } = schema;
  const shape = schema.shape();
  const { object, fault } = overTheWire(value);
  if (fault) return unreadable(fault);
  const stored = options.old == null ? undefined : overTheWire(options.old);
  if (stored?.fault)
    return unreadable({ ...stored.fault, message: `the old object: ${stored.fault.message}` });
  const old = stored?.object;
  if (old) read(old, descriptor, shape);

  const typeFaults = checkTypeMeta(object, descriptor);
  // A status that only defaults make was checked when the CRD was installed.
  const sendsStatus = descriptor.subresources.status && object["status"] !== undefined;
  const undecoded = read(object, descriptor, shape);
  const isDropped = ({ reason }: Fault): boolean =>
    reason === "FieldUnknown" && options.unknownFields === "drop";
  const written = old ? asUpdated(object, old, descriptor) : asCreated(object, descriptor);
  const main = checkWrite(written, descriptor, shape, { old, cel, kubernetes });
  const status = sendsStatus ? checkStatus(object, descriptor, shape, { old, cel, kubernetes }) : undefined;
  const statusFaults = status?.faults ?? [];
  if (statusFaults.length > 0) delete object["status"];

  const judgesStatus = options.faultyStatus === "refuse";
  const unevaluatedRules = [...main.unevaluatedRules, ...((judgesStatus && status?.unevaluatedRules) || [])];
  const findings = {
    faults: distinct([
      ...typeFaults,
      ...undecoded.filter((found) => !isDropped(found)),
      ...(judgesStatus ? statusFaults : []),
      ...main.faults,
    ]),
    warnings: [...undecoded.filter(isDropped), ...(judgesStatus ? [] : statusFaults), ...main.warnings],
    celEvaluated: unevaluatedRules.length === 0,
    unevaluatedRules,
  };
  return findings.faults.length > 0
    ? { valid: false, ...findings }
    : { valid: true, value: object as Value, ...findings };
}

function unreadable(fault: Fault): ValidationResult<never> {
  return { valid: false, faults: [fault], warnings: [], celEvaluated: false, unevaluatedRules: [] };
}

/** Prunes and defaults an object in place, and returns what could not be read. */
function read(object: JsonObject, descriptor: KindDescriptor, shape: LinkedSchema): Fault[] {
  if (descriptor.builtin) walkContainers(object, shape, zeroNulls);
  const faults = decode(object, shape);
  applyDefaults(object, shape);
  if (descriptor.builtin) fillAsServer(object, shape, descriptor.kind);
  return faults;
}

/** The value as the server would receive it: a copy, with no `undefined`, `Date` or class in it. */
export function overTheWire(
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
export function asCreated(object: JsonObject, { scope, subresources }: KindDescriptor): JsonObject {
  const metadata: ObjectMeta = { ...(object["metadata"] as ObjectMeta | undefined), generation: 1 };
  if (metadata.generateName) metadata.name ??= generatedName(metadata.generateName, () => "x");
  if (scope === "Cluster") delete metadata.namespace;
  const created: JsonObject = { ...object, metadata };
  if (subresources.status) delete created["status"];
  return created;
}

/** The object that an update goes on to check. What the server owns is the old object's. */
function asUpdated(object: JsonObject, old: JsonObject, descriptor: KindDescriptor): JsonObject {
  const updated = asCreated(object, descriptor);
  const metadata = updated["metadata"] as JsonObject;
  for (const key of SERVER_OWNED) {
    const value = fieldOf(old["metadata"], key);
    if (value === undefined) delete metadata[key];
    else metadata[key] = value;
  }
  if (descriptor.subresources.status && old["status"] !== undefined) updated["status"] = old["status"];
  return updated;
}
