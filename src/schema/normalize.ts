import {
  childPath,
  type Fault,
  fieldOf,
  isEmpty,
  isObject,
  type JsonObject,
  parseJson,
  setExact,
  setField,
  stringifyJson,
  unknownField,
  wrongType,
} from "../core/index.js";
import { checkKeywords, jsonTypeOf } from "./keywords.js";
import { objectMetaShape, type LinkedSchema, shapeOfField, walkContainers } from "./linked-schema.js";

/** What a resource has whether or not its schema declares it. */
export const RESOURCE_FIELDS = ["apiVersion", "kind", "metadata"];

/**
 * Reads an object in place as the server does: drops unknown fields and needless nulls, and tidies metadata.
 * Returns the unknown fields, and any metadata that cannot be read, which is dropped too.
 */
export function decode(object: JsonObject, shape: LinkedSchema): Fault[] {
  const faults: Fault[] = [];
  const root = { ...shape, "x-kubernetes-embedded-resource": true };
  prune(object, root, "", faults);
  walkContainers(object, root, (value, inner) => {
    if (isObject(value)) dropNulls(value, inner);
  });
  return [...faults, ...decodeResources(object, root)];
}

/** The part of `decode` that tidies the metadata of each resource, outermost or embedded. */
export function decodeResources(object: JsonObject, shape: LinkedSchema): Fault[] {
  const faults: Fault[] = [];
  walkContainers(object, shape, (value, inner, path) => {
    if (isObject(value) && inner["x-kubernetes-embedded-resource"]) decodeResourceFields(value, path, faults);
  });
  return faults;
}

function prune(
  value: unknown,
  shape: LinkedSchema | undefined,
  path: string,
  faults: Fault[],
  inherited = false,
): void {
  const preserves = inherited || shape?.["x-kubernetes-preserve-unknown-fields"] === true;
  if (Array.isArray(value)) {
    value.forEach((item, index) => prune(item, shape?.items, `${path}[${index}]`, faults, preserves));
  }
  if (!isObject(value)) return;
  for (const key of Object.keys(value)) {
    if (shape?.["x-kubernetes-embedded-resource"] && RESOURCE_FIELDS.includes(key)) continue;
    const field = shapeOfField(shape, key);
    if (field !== undefined || shape?.additionalProperties !== undefined) {
      if (typeof value[key] === "object") prune(value[key], field, childPath(path, key), faults);
    } else if (!preserves) {
      faults.push(unknownField(childPath(path, key)));
      delete value[key];
    }
  }
}

function dropNulls(object: JsonObject, shape: LinkedSchema): void {
  for (const key of Object.keys(object)) {
    const field = object[key] === null ? shapeOfField(shape, key) : undefined;
    if (field !== undefined && !field.nullable && field.default == null) delete object[key];
  }
}

function decodeResourceFields(object: JsonObject, path: string, faults: Fault[]): void {
  for (const key of ["apiVersion", "kind"]) {
    const value = object[key];
    if (value !== undefined && typeof value !== "string") {
      faults.push(wrongType(childPath(path, key), "string", jsonTypeOf(value)));
    }
  }
  if (object["metadata"] === undefined) return;
  object["metadata"] = decodeMetadata(object["metadata"] ?? {}, childPath(path, "metadata"), faults);
}

/** The server passes metadata through a Go struct, which has no nulls and omits what is empty. */
function decodeMetadata(metadata: unknown, path: string, faults: Fault[]): JsonObject {
  if (!isObject(metadata)) {
    faults.push(wrongType(path, "object", jsonTypeOf(metadata)));
    return {};
  }
  const shape = objectMetaShape();
  prune(metadata, shape, path, faults);
  walkContainers(metadata, shape, zeroNulls);
  for (const [key, value] of Object.entries(metadata)) {
    const unreadable = checkKeywords(value, shapeOfField(shape, key)!, childPath(path, key));
    faults.push(...unreadable);
    if (unreadable.length > 0 || (isEmpty(value) && key !== "deletionGracePeriodSeconds"))
      delete metadata[key];
  }
  return metadata;
}

/** Go reads a null as an absent field, but as a zero value inside a list or a map. */
export function zeroNulls(container: unknown, shape: LinkedSchema): void {
  const zeroOf = ({ type }: LinkedSchema): unknown =>
    type === "object" ? {} : type === "array" ? [] : type === "boolean" ? false : type === "string" ? "" : 0;
  const { items, additionalProperties } = shape;
  if (Array.isArray(container) && items?.type !== undefined) {
    container.forEach((item, index) => (container[index] = item ?? zeroOf(items)));
  }
  if (!isObject(container)) return;
  for (const key of Object.keys(container).filter((name) => container[name] === null)) {
    if (shape.properties?.has(key)) delete container[key];
    else if (typeof additionalProperties === "object") setField(container, key, zeroOf(additionalProperties));
  }
}

const defaultedFields = /* @__PURE__ */ new WeakMap<object, string[]>();

function defaultedFieldsOf(properties: ReadonlyMap<string, LinkedSchema>): string[] {
  let keys = defaultedFields.get(properties);
  if (keys === undefined) {
    keys = [...properties].filter(([, field]) => field.default != null).map(([key]) => key);
    defaultedFields.set(properties, keys);
  }
  return keys;
}

/** A copy of the default, as it would be read from the wire. */
function defaultOf({ default: value }: LinkedSchema): unknown {
  return typeof value === "object" ? parseJson(stringifyJson(value)) : value;
}

/** Fills in, in place, each absent field and each forbidden null that has a default. */
export function applyDefaults(object: JsonObject, shape: LinkedSchema): void {
  const replaces = (value: unknown, field: LinkedSchema | undefined): field is LinkedSchema =>
    field?.default != null && (value === undefined || (value === null && !field.nullable));
  walkContainers(object, shape, (value, inner) => {
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) {
        if (replaces(item, inner.items)) setExact(value, index, defaultOf(inner.items));
      }
    } else if (isObject(value)) {
      for (const key of inner.properties ? defaultedFieldsOf(inner.properties) : Object.keys(value)) {
        const field = shapeOfField(inner, key);
        if (replaces(fieldOf(value, key), field)) setExact(value, key, defaultOf(field));
      }
    }
  });
}
