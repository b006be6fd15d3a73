import type { Schema } from "../schema.js";
import { childPath, isObject, type JsonObject } from "../json-values.js";

type Nesting = "$ref" | "properties" | "additionalProperties" | "items" | "allOf" | "anyOf" | "oneOf" | "not";

/** A schema whose references have been followed. Shapes may form cycles. */
export interface LinkedSchema extends Omit<Schema, Nesting> {
  /** The reference that led here, such as `k8s.io/api/core/v1.Container`. */
  id?: string;
  properties?: ReadonlyMap<string, LinkedSchema>;
  additionalProperties?: LinkedSchema | boolean;
  items?: LinkedSchema;
  allOf?: LinkedSchema[];
  anyOf?: LinkedSchema[];
  oneOf?: LinkedSchema[];
  not?: LinkedSchema;
}

export const OBJECT_META_ID = "k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta";

/** The shape of one field of an object: its declared one, else that of a map's values. */
export function shapeOfField(shape: LinkedSchema | undefined, key: string): LinkedSchema | undefined {
  const values = shape?.additionalProperties;
  return shape?.properties?.get(key) ?? (typeof values === "object" ? values : undefined);
}

/** Turns schemas into shapes, each one once. */
export class Linker {
  readonly #resolve: (id: string) => Schema | undefined;
  readonly #named = new Map<string, Schema>();
  readonly #shapes = new Map<Schema, LinkedSchema>();
  readonly #fields = new Map<object, Map<string, LinkedSchema>>();

  constructor(resolve: (id: string) => Schema | undefined) {
    this.#resolve = resolve;
  }

  link(schema: Schema): LinkedSchema {
    const known = this.#shapes.get(schema);
    if (known !== undefined) return known;
    const { $ref, properties, additionalProperties, items, allOf, anyOf, oneOf, not, ...keywords } =
      this.#dereference(schema);
    const shape: LinkedSchema = keywords;
    this.#shapes.set(schema, shape);
    if ($ref !== undefined) shape.id = $ref;
    if (properties) shape.properties = this.#linkFields(properties);
    if (typeof additionalProperties === "object")
      shape.additionalProperties = this.link(additionalProperties);
    else if (additionalProperties !== undefined) shape.additionalProperties = additionalProperties;
    if (items) shape.items = this.link(items);
    if (allOf) shape.allOf = allOf.map((branch) => this.link(branch));
    if (anyOf) shape.anyOf = anyOf.map((branch) => this.link(branch));
    if (oneOf) shape.oneOf = oneOf.map((branch) => this.link(branch));
    if (not) shape.not = this.link(not);
    return shape;
  }

  #linkFields(properties: Record<string, Schema>): Map<string, LinkedSchema> {
    let fields = this.#fields.get(properties);
    if (fields === undefined) {
      this.#fields.set(properties, (fields = new Map()));
      for (const [name, schema] of Object.entries(properties)) fields.set(name, this.link(schema));
    }
    return fields;
  }

  /**
   * Keywords beside a reference win over its target's, and rules add up. The result's `$ref` is the last one
   * followed.
   */
  #dereference(schema: Schema): Schema {
    let merged = schema;
    const followed = new Set<string>();
    for (let id = schema.$ref; id !== undefined && !followed.has(id);) {
      followed.add(id);
      const target = this.#target(id);
      const rules = [merged, target].flatMap((part) => part["x-kubernetes-validations"] ?? []);
      merged = { ...target, ...merged, $ref: id };
      if (rules.length > 0) merged["x-kubernetes-validations"] = rules;
      id = target.$ref;
    }
    return merged;
  }

  #target(id: string): Schema {
    const target = this.#named.get(id) ?? (id === OBJECT_META_ID ? objectMetaSchema() : this.#resolve(id));
    if (target === undefined)
      throw new Error(`A schema refers to ${JSON.stringify(id)}, which is not defined`);
    this.#named.set(id, target);
    return target;
  }
}

let objectMeta: LinkedSchema | undefined;

export function objectMetaShape(): LinkedSchema {
  return (objectMeta ??= new Linker(() => undefined).link({ $ref: OBJECT_META_ID }));
}

function objectMetaSchema(): Schema {
  const text: Schema = { type: "string" };
  const texts = (...names: string[]): Record<string, Schema> =>
    Object.fromEntries(names.map((name) => [name, text]));
  const time: Schema = { type: "string", format: "date-time" };
  const owner: Schema = {
    type: "object",
    "x-kubernetes-map-type": "atomic",
    properties: {
      ...texts("apiVersion", "kind", "name", "uid"),
      controller: { type: "boolean" },
      blockOwnerDeletion: { type: "boolean" },
    },
  };
  const managedFields: Schema = {
    type: "object",
    properties: {
      ...texts("manager", "operation", "apiVersion", "fieldsType", "subresource"),
      time,
      fieldsV1: { "x-kubernetes-preserve-unknown-fields": true },
    },
  };
  return {
    type: "object",
    properties: {
      ...texts("name", "generateName", "namespace", "selfLink", "uid", "resourceVersion"),
      generation: { type: "integer" },
      creationTimestamp: time,
      deletionTimestamp: time,
      deletionGracePeriodSeconds: { type: "integer" },
      labels: { type: "object", additionalProperties: text },
      annotations: { type: "object", additionalProperties: text },
      finalizers: {
        type: "array",
        items: text,
        "x-kubernetes-list-type": "set",
        "x-kubernetes-patch-strategy": "merge",
      },
      ownerReferences: {
        type: "array",
        items: owner,
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["uid"],
        "x-kubernetes-patch-strategy": "merge",
        "x-kubernetes-patch-merge-key": "uid",
      },
      managedFields: { type: "array", items: managedFields },
    },
  };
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
