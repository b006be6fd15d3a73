// One spelling for what a schema can say in several: `allOf` folded in, the root's header fixed.
import { pushDownAllOf } from "../model/constraints.js";
import type { Model, Schema } from "../sources/model.js";
import { namedTypeOf } from "../sources/named-types.js";
import { fieldOf } from "../../core/index.js";
import { mapChildren, RESOURCE_FIELDS } from "../../schema/index.js";

export const PRESERVES = "x-kubernetes-preserve-unknown-fields";
export const EMBEDDED = "x-kubernetes-embedded-resource";

/** A schema whose own level has been tidied. Its fields and items are still as the source wrote them. */
export interface FlatSchema extends Schema {
  /** Itself and all its `allOf`s: the bounds and alternatives of each must hold. */
  parts: Schema[];
}

export class Flattener {
  readonly #types: Model["types"];
  readonly #flat = new Map<Schema, FlatSchema>();

  constructor(types: Model["types"]) {
    this.#types = types;
  }

  /** The one schema that stands for every use of a named type, or else the schema itself. */
  target(schema: Schema): Schema {
    return namedTypeOf(schema, this.#types)?.schema ?? schema;
  }

  flatten(schema: Schema): FlatSchema {
    let flat = this.#flat.get(schema);
    if (flat === undefined) this.#flat.set(schema, (flat = tidy(schema)));
    return flat;
  }

  /** The schema of a field that an object declares, or has by being a resource. */
  field(object: FlatSchema, name: string): Schema | undefined {
    const declared = fieldOf(object.properties, name) as Schema | undefined;
    if (!object[EMBEDDED] || !RESOURCE_FIELDS.includes(name)) return declared;
    // Generators differ in what they write here, and only constraints mean anything.
    const { description: _, parts: __, ...own } = this.flatten(declared ?? {});
    if (name !== "metadata") return { ...own, type: "string" };
    const properties: Record<string, Schema> = { ...own.properties };
    for (const key of ["name", "generateName"] as const) {
      const { description: _text, ...constraints } = properties[key] ?? {};
      properties[key] = { type: "string", ...constraints };
    }
    return { ...own, type: "object", properties, [PRESERVES]: true };
  }
}

function tidy(schema: Schema): FlatSchema {
  const flat = { ...(schema.allOf ? pushDownAllOf(schema) : schema), parts: partsOf(schema) };
  const { items } = flat;
  // On a list, the flag means its items.
  if (flat[PRESERVES] && flat.type === "array" && (items?.type === "object" || items?.type === "array")) {
    flat.items = { ...items, [PRESERVES]: true };
  }
  return flat;
}

function partsOf(schema: Schema): Schema[] {
  return [schema, ...(schema.allOf ?? []).flatMap(partsOf)];
}

/** A copy that can be printed: where a type contains itself, only its name stands. */
export function withoutCycles(schema: Schema, enclosing: readonly string[] = []): Schema {
  const { typeId } = schema;
  if (typeId !== undefined && enclosing.includes(typeId)) return { typeId };
  const inner = typeId === undefined ? enclosing : [...enclosing, typeId];
  return mapChildren(schema, (child) => withoutCycles(child, inner));
}

/** The values that the parts give one keyword. */
export function valuesOf<Key extends keyof Schema>(schema: FlatSchema, key: Key): NonNullable<Schema[Key]>[] {
  return schema.parts.flatMap((part) => (part[key] == null ? [] : [part[key]]));
}

const JSON_TYPES = ["object", "array", "string", "integer", "fraction", "boolean"] as const;

export type JsonType = (typeof JSON_TYPES)[number];

export function typesOf(schema: Schema): readonly JsonType[] {
  if (schema["x-kubernetes-int-or-string"]) return ["integer", "string"];
  if (schema.type === undefined) return JSON_TYPES;
  return schema.type === "number" ? ["integer", "fraction"] : [schema.type];
}

/** Whether a schema takes every value and keeps all of it. */
export function takesAnything(schema: Schema): boolean {
  const harmless = [PRESERVES, "typeId", "nullable", "description", "title", "example", "externalDocs"];
  return schema[PRESERVES] === true && Object.keys(schema).every((key) => harmless.includes(key));
}
