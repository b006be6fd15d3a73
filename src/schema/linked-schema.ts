import { childPath, isObject, type JsonObject, type Schema } from "../core/index.js";
import { withExactValues } from "./exact-values.js";
import { objectMetaSchema } from "./object-meta-schema.js";
import type { StructValidations } from "./validation-tags.js";

type Nesting = "properties" | "additionalProperties" | "items" | "allOf" | "anyOf" | "oneOf" | "not";

/** A resolved schema whose fields are in a map, where any name is safe to look up. Shapes may form cycles. */
export interface LinkedSchema extends Omit<Schema, Nesting | "$ref" | "typeId"> {
  /** The type's name, such as `k8s.io/api/core/v1.Container`. */
  id?: string;
  /** Only the types of a built-in kind have it. */
  declared?: StructValidations;
  properties?: ReadonlyMap<string, LinkedSchema>;
  additionalProperties?: LinkedSchema | boolean;
  items?: LinkedSchema;
  allOf?: LinkedSchema[];
  anyOf?: LinkedSchema[];
  oneOf?: LinkedSchema[];
  not?: LinkedSchema;
}

/** The shape of one field of an object: its declared one, else that of a map's values. */
export function shapeOfField(shape: LinkedSchema | undefined, key: string): LinkedSchema | undefined {
  const values = shape?.additionalProperties;
  return shape?.properties?.get(key) ?? (typeof values === "object" ? values : undefined);
}

const linked = /* @__PURE__ */ new WeakMap<Schema, LinkedSchema>();
const linkedFields = /* @__PURE__ */ new WeakMap<object, Map<string, LinkedSchema>>();

/** The shape of a resolved schema. Each is built once. */
export function linkSchema(schema: Schema): LinkedSchema {
  const known = linked.get(schema);
  if (known !== undefined) return known;
  const { typeId, properties, additionalProperties, items, allOf, anyOf, oneOf, not, ...keywords } =
    withExactValues(schema);
  const shape: LinkedSchema = keywords;
  linked.set(schema, shape);
  if (typeId !== undefined) shape.id = typeId;
  if (properties) shape.properties = linkFields(properties);
  if (typeof additionalProperties === "object") shape.additionalProperties = linkSchema(additionalProperties);
  else if (additionalProperties !== undefined) shape.additionalProperties = additionalProperties;
  if (items) shape.items = linkSchema(items);
  if (allOf) shape.allOf = allOf.map(linkSchema);
  if (anyOf) shape.anyOf = anyOf.map(linkSchema);
  if (oneOf) shape.oneOf = oneOf.map(linkSchema);
  if (not) shape.not = linkSchema(not);
  return shape;
}

function linkFields(properties: Record<string, Schema>): Map<string, LinkedSchema> {
  let fields = linkedFields.get(properties);
  if (fields === undefined) {
    linkedFields.set(properties, (fields = new Map()));
    for (const [name, schema] of Object.entries(properties)) fields.set(name, linkSchema(schema));
  }
  return fields;
}

let objectMeta: LinkedSchema | undefined;

export function objectMetaShape(): LinkedSchema {
  return (objectMeta ??= linkSchema(objectMetaSchema()));
}

/** Calls `visit` on a value and then on all inside it that has a shape. `visit` may change what it is given. */
export function walk(
  value: unknown,
  shape: LinkedSchema | undefined,
  visit: (value: unknown, shape: LinkedSchema, path: string) => void,
  path = "",
): void {
  if (shape === undefined) return;
  visit(value, shape, path);
  if (Array.isArray(value)) {
    value.forEach((item, index) => walk(item, shape.items, visit, `${path}[${index}]`));
  } else if (isObject(value)) {
    for (const key of Object.keys(value))
      walk(value[key], shapeOfField(shape, key), visit, childPath(path, key));
  }
}

/** `walk` for a visitor that looks only at objects and lists. It builds no path for the rest. */
export function walkContainers(
  value: unknown,
  shape: LinkedSchema | undefined,
  visit: (container: JsonObject | unknown[], shape: LinkedSchema, path: string) => void,
  path = "",
): void {
  if (shape === undefined || typeof value !== "object" || value === null) return;
  const container = value as JsonObject | unknown[];
  visit(container, shape, path);
  if (Array.isArray(container)) {
    for (let index = 0; index < container.length; index++) {
      if (typeof container[index] === "object")
        walkContainers(container[index], shape.items, visit, `${path}[${index}]`);
    }
    return;
  }
  for (const key of Object.keys(container)) {
    const field = container[key];
    if (typeof field === "object")
      walkContainers(field, shapeOfField(shape, key), visit, childPath(path, key));
  }
}
