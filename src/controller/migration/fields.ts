// An object as server-side apply divides it, by a CRD's schema.
import {
  canonicalJson,
  fieldOf,
  isObject,
  type JsonObject,
  parseJsonObject,
  type Schema,
  type StoredObject,
  withBigInts,
} from "../../core/index.js";
import { type FieldPath, fieldStep, nameOf, stepsOf } from "../objects/field-sets.js";

/** A part of an object that can have an owner of its own. */
export interface Field {
  readonly path: FieldPath;
  readonly step: string;
  readonly parent: Field | undefined;
  readonly value: unknown;
  readonly schema: Schema | undefined;
  /** A `key` identifies the item that holds it. An `entry` is a field that the schema does not name. */
  readonly role: "property" | "entry" | "item" | "key";
  /** Undefined for a value that is owned as a whole. */
  parts: Field[] | undefined;
}

export type Fields = ReadonlyMap<FieldPath, Field>;

const TEXTS: Schema = { type: "object", additionalProperties: { type: "string" } };
const METADATA: Schema = {
  type: "object",
  properties: {
    labels: TEXTS,
    annotations: TEXTS,
    finalizers: { type: "array", "x-kubernetes-list-type": "set" },
    ownerReferences: {
      type: "array",
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["uid"],
      items: { type: "object", "x-kubernetes-map-type": "atomic" },
    },
  },
  additionalProperties: true,
};

/** All that a conversion can change, which in the metadata is labels and annotations. Parents come first. */
export function fieldsOf(object: StoredObject, schema: Schema): Fields {
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...content } = withBigInts(object);
  const value = { ...content, metadata: { labels: metadata.labels, annotations: metadata.annotations } };
  const root: Field = {
    path: "",
    step: "",
    parent: undefined,
    value,
    schema: asResource(schema),
    role: "property",
    parts: undefined,
  };
  const fields = new Map([["", root]]);
  for (const field of fields.values()) {
    field.parts = partsOf(field);
    for (const part of field.parts ?? []) fields.set(part.path, part);
  }
  return fields;
}

export function lacksDefault(fields: Fields): boolean {
  return [...fields.values()].some(
    ({ value, schema }) =>
      isObject(value) &&
      Object.entries(schema?.properties ?? {}).some(
        ([name, property]) => property.default != null && !Object.hasOwn(value, name),
      ),
  );
}

/** Converters keep the fields that a version lacks as JSON in an annotation. */
export function unpack(value: unknown): object | undefined {
  const packed = typeof value === "string" && value.startsWith("{") ? parseJsonObject(value) : undefined;
  return packed && withBigInts(packed);
}

export function isConvertible(path: FieldPath): boolean {
  const [first, second = ""] = stepsOf(path).map(nameOf);
  return first !== "metadata" || second === "labels" || second === "annotations";
}

function asResource(schema: Schema): Schema {
  return { ...schema, "x-kubernetes-embedded-resource": true };
}

function partsOf(parent: Field): Field[] | undefined {
  const { value, schema } = parent;
  const part = (step: string, member: unknown, role: Field["role"]): Field => ({
    path: parent.path + step,
    step,
    parent,
    value: member,
    schema: schemaOfPart(schema, step),
    role,
    parts: undefined,
  });
  if (Array.isArray(value))
    return isGranular(schema) ? value.map((item) => part(itemStep(item, schema!), item, "item")) : undefined;
  if (!isObject(value) || schema?.["x-kubernetes-map-type"] === "atomic") return undefined;
  const keys = parent.role === "item" ? keyNamesOf(parent.parent!.schema!) : [];
  const roleOf = (name: string): Field["role"] => {
    if (keys.includes(name)) return "key";
    return declaredSchema(schema, name) ? "property" : "entry";
  };
  return Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([name, member]) => part(fieldStep(name), member, roleOf(name)));
}

export function keyNamesOf(list: Schema): string[] {
  return list["x-kubernetes-list-map-keys"] ?? [];
}

/** An item that is stored in an old version lacks a key that only this one defaults. */
export function keysOf(item: unknown, list: Schema): JsonObject {
  return Object.fromEntries(
    keyNamesOf(list).map((name) => [name, fieldOf(item, name) ?? declaredSchema(list.items, name)?.default]),
  );
}

export function itemStep(item: unknown, list: Schema): string {
  const isSet = keyNamesOf(list).length === 0;
  return isSet ? `\nv:${canonicalJson(item)}` : `\nk:${canonicalJson(keysOf(item, list))}`;
}

/** Whether the schema is of a list or an object whose parts have owners of their own. */
export function isGranular(schema: Schema | undefined): boolean {
  if (schema?.type === "array") return (schema["x-kubernetes-list-type"] ?? "atomic") !== "atomic";
  return schema?.type === "object" && schema["x-kubernetes-map-type"] !== "atomic";
}

function declaredSchema(schema: Schema | undefined, name: string): Schema | undefined {
  if (name === "metadata" && schema?.["x-kubernetes-embedded-resource"]) return METADATA;
  return fieldOf(schema?.properties, name) as Schema | undefined;
}

/** Undefined if the schema has no room for the part. */
export function schemaOfPart(schema: Schema | undefined, step: string): Schema | undefined {
  const name = nameOf(step);
  if (name === undefined) return schema?.items;
  const others = schema?.additionalProperties ?? schema?.["x-kubernetes-preserve-unknown-fields"];
  const anything = others ? { "x-kubernetes-preserve-unknown-fields": true } : undefined;
  return declaredSchema(schema, name) ?? (typeof others === "object" ? others : anything);
}

/** The schema at each step of the path. */
export function schemasAlong(root: Schema, path: FieldPath): (Schema | undefined)[] {
  let schema: Schema | undefined = asResource(root);
  return stepsOf(path).map((step) => (schema = schemaOfPart(schema, step)));
}

export function ancestorsOf({ parent }: Field): Field[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}
