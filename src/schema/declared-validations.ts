// What Kubernetes declares about the fields of its own types, with `+k8s:` tags.
import {
  canonicalJson,
  childPath,
  duplicate,
  type Fault,
  fieldOf,
  forbidden,
  formatQuantity,
  invalid,
  isEmpty,
  isEqual,
  isObject,
  type JsonObject,
  readQuantity,
  required,
  tooLong,
  tooMany,
  withoutValue,
} from "../core/index.js";
import { isQuantity, isScalar } from "./go-types.js";
import { type LinkedSchema, shapeOfField } from "./linked-schema.js";
import {
  labelRule,
  labelValueRule,
  type NameRule,
  pathSegmentRule,
  qualifiedNameRule,
  subdomainRule,
} from "./names.js";
import { omittedFieldsOf } from "./optional-on-write.js";
import type { FieldValidations, StructValidations } from "./validation-tags.js";

const prefixedRule: NameRule = (name) =>
  name.includes("/") ? qualifiedNameRule(name) : "must have a domain and '/' before its name";

/** By the value of `+k8s:format`. */
export const NAME_FORMATS: Readonly<Record<string, NameRule>> = {
  "k8s-extended-resource-name": (name) =>
    /kubernetes\.io\/|^requests\./.test(name)
      ? "must not be in kubernetes.io, or start with requests."
      : prefixedRule(`requests.${name}`),
  "k8s-label-key": qualifiedNameRule,
  "k8s-label-value": labelValueRule,
  "k8s-long-name": subdomainRule,
  "k8s-long-name-caseless": (name) => subdomainRule(name.toLowerCase()),
  "k8s-path-segment-name": pathSegmentRule,
  "k8s-prefixed-label-key": prefixedRule,
  "k8s-resource-fully-qualified-name": (name) => {
    const [, domain] = /^([^/]{1,63})\/[A-Za-z_]\w{0,31}$/.exec(name) ?? [];
    return domain === undefined
      ? "must be a domain of at most 63 characters, '/', and a C identifier of at most 32"
      : subdomainRule(domain);
  },
  "k8s-resource-pool-name": (name) => subdomainRule(name.replaceAll("/", ".")),
  "k8s-short-name": labelRule,
  "k8s-uuid": (text) =>
    /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.test(text)
      ? undefined
      : "must be a lowercase UUID in 8-4-4-4-12 format",
};

/** The faults of a built-in object, or of its part at `path`. As on a server, what equals its `old` self passes. */
export function checkDeclared(
  value: unknown,
  old: unknown,
  shape: LinkedSchema | undefined,
  kind: string,
  path = "",
): Fault[] {
  if (shape === undefined || typeof value !== "object" || value === null) return [];
  if (old !== undefined && isEqual(value, old)) return [];
  if (Array.isArray(value)) {
    const earlier = new Set(Array.isArray(old) ? old.map((item) => canonicalJson(item)) : []);
    return value.flatMap((item, index) =>
      earlier.size > 0 && earlier.has(canonicalJson(item))
        ? []
        : checkDeclared(item, undefined, shape.items, kind, `${path}[${index}]`),
    );
  }
  const declared = shape.declared ?? {};
  const inner = Object.entries(value).flatMap(([key, field]) =>
    fieldOf(fieldOf(declared, key), "opaqueType") ||
    fieldOf(fieldOf(fieldOf(declared, key), "eachVal"), "opaqueType")
      ? []
      : checkDeclared(field, fieldOf(old, key), shapeOfField(shape, key), kind, childPath(path, key)),
  );
  return [...checkStruct(value as JsonObject, old, shape, declared, kind, path), ...inner];
}

/** Adds declared faults to others, but for those in a field that is already at fault. */
export function withoutRepeats(faults: readonly Fault[], declared: readonly Fault[]): Fault[] {
  const blamed = new Set(faults.map(({ path }) => path));
  return [...faults, ...declared.filter(({ path }) => !blamed.has(path))];
}

function checkStruct(
  struct: JsonObject,
  old: unknown,
  shape: LinkedSchema,
  declared: StructValidations,
  kind: string,
  path: string,
): Fault[] {
  // Go cannot tell an empty value from an absent one, unless it is behind a pointer.
  const isSet = (name: string): boolean =>
    struct[name] != null && (declared[name]?.pointer === true || !isEmpty(struct[name]));
  const faults = Object.entries(declared).flatMap(([name, rules]) => {
    const [value, before, at, field] = [
      struct[name],
      fieldOf(old, name),
      childPath(path, name),
      shapeOfField(shape, name),
    ];
    if (field === undefined || (old !== undefined && isEqual(value, before))) return [];
    if (!isSet(name)) {
      const isNeeded =
        rules.required && !omittedFieldsOf({}, shape, path, kind).some(([omitted]) => omitted === name);
      // A struct that is not behind a pointer is always there.
      return isNeeded && (rules.pointer || field.properties === undefined) ? [required(at)] : [];
    }
    if (rules.immutable && contradicts(value, before, field)) return [withoutValue(at, "field is immutable")];
    return [
      ...checkValue(value, rules, at),
      ...(rules.dependentRequired ?? [])
        .filter((other) => struct[other] == null)
        .map((other) => required(childPath(path, other), `must be set when ${name} is set`)),
      ...(rules.dependentForbidden ?? [])
        .filter(isSet)
        .map((other) => forbidden(childPath(path, other), `may not be set when ${name} is set`)),
    ];
  });
  const members = Object.keys(declared).filter((name) => declared[name]!.unionMember);
  if (members.length === 0 || members.filter(isSet).length === 1) return faults;
  return [...faults, withoutValue(path, `must specify exactly one of: ${members.join(", ")}`)];
}

function checkValue(value: unknown, rules: FieldValidations, path: string): Fault[] {
  if (typeof value === "string") return checkText(value, rules, path);
  if (Array.isArray(value)) return checkList(value, rules, path);
  if (isObject(value)) {
    const { maxProperties = Infinity, eachKey = {}, eachVal = {} } = rules;
    const entries = Object.entries(value);
    if (entries.length > maxProperties) return [tooMany(path, entries.length, maxProperties)];
    return entries.flatMap(([key, member]) => [
      ...checkText(key, eachKey, path),
      ...checkValue(member, eachVal, childPath(path, key)),
    ]);
  }
  const { minimum = -Infinity, maximum = Infinity } = rules;
  if (Number(value) < minimum) return [invalid(path, value, `must be greater than or equal to ${minimum}`)];
  return Number(value) > maximum ? [invalid(path, value, `must be less than or equal to ${maximum}`)] : [];
}

function checkText(
  text: string,
  { format, minLength = 0, maxLength, maxBytes }: FieldValidations,
  path: string,
): Fault[] {
  const { length } = Array.from(text);
  if (maxLength !== undefined && length > maxLength) return [tooLong(path, maxLength)];
  if (maxBytes !== undefined && new TextEncoder().encode(text).length > maxBytes)
    return [tooLong(path, maxBytes)];
  const problem =
    length < minLength
      ? `must have at least ${minLength} characters`
      : format && NAME_FORMATS[format]?.(text);
  return problem ? [invalid(path, text, problem)] : [];
}

function checkList(items: readonly unknown[], rules: FieldValidations, path: string): Fault[] {
  const { minItems = 0, maxItems = Infinity, uniqueBy, eachVal = {} } = rules;
  if (items.length > maxItems) return [tooMany(path, items.length, maxItems)];
  if (items.length < minItems) return [invalid(path, items.length, `must have at least ${minItems} items`)];
  const seen = new Set<string>();
  return items.flatMap((item, index) => {
    const identity = uniqueBy?.length
      ? Object.fromEntries(uniqueBy.map((key) => [key, fieldOf(item, key)]))
      : item;
    const isRepeated = uniqueBy !== undefined && seen.size === seen.add(canonicalJson(identity)).size;
    return isRepeated
      ? [duplicate(`${path}[${index}]`, identity)]
      : checkValue(item, eachVal, `${path}[${index}]`);
  });
}

/** Whether two values differ whatever defaults the server's code gives them: a field that one lacks may get one. */
function contradicts(value: unknown, old: unknown, shape: LinkedSchema | undefined): boolean {
  if (value == null || old == null || value === "" || old === "" || shape === undefined) return false;
  if (Array.isArray(value) && Array.isArray(old))
    return (
      value.length !== old.length || value.some((item, index) => contradicts(item, old[index], shape.items))
    );
  if (isObject(value) && isObject(old)) {
    const keys = Object.keys({ ...value, ...old });
    const isMap = shape.additionalProperties !== undefined;
    return keys.some(
      (key) =>
        (isMap && Object.hasOwn(value, key) !== Object.hasOwn(old, key)) ||
        contradicts(value[key], old[key], shapeOfField(shape, key)),
    );
  }
  return canonical(value, shape) !== canonical(old, shape);
}

function canonical(scalar: unknown, shape: LinkedSchema): unknown {
  if (!isScalar(scalar)) return scalar;
  if (shape.format === "date-time") return Math.floor(Date.parse(String(scalar)) / 1000);
  const quantity = isQuantity(shape) ? readQuantity(scalar) : undefined;
  return quantity === undefined ? String(scalar) : formatQuantity(quantity);
}
