import type { Schema } from "../sources/model.js";
import { canonicalJson } from "../../core/index.js";

/** The only values that a schema admits, or undefined if it does not list them. */
export function enumValues(schema: Schema): unknown[] | undefined {
  // The server refuses null for an enum even if it is listed and the field is nullable.
  // A client holds a large integer as the nearest number, so that is its type.
  return listedValues(schema)
    ?.map((value) => JSON.parse(canonicalJson(value)) as unknown)
    .filter((value) => value !== null && fitsType(value, schema));
}

function listedValues({ enum: own, allOf, anyOf, oneOf }: Schema): unknown[] | undefined {
  if (!(own ?? allOf ?? anyOf ?? oneOf)) return undefined;
  const lists = [
    own?.length ? own : undefined,
    ...(allOf ?? []).map(listedValues),
    unite(anyOf),
    unite(oneOf),
  ];
  const [first, ...others] = lists
    .filter((list) => list !== undefined)
    .map((list) => new Map(list.map((value) => [canonicalJson(value), value])));
  if (first === undefined) return undefined;
  return [...first.keys()]
    .filter((key) => others.every((other) => other.has(key)))
    .map((key) => first.get(key));
}

function unite(branches: readonly Schema[] | undefined): unknown[] | undefined {
  const lists = branches?.map(listedValues);
  return lists?.length && lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

function fitsType(value: unknown, schema: Schema): boolean {
  if (schema["x-kubernetes-int-or-string"]) return typeof value === "string" || Number.isInteger(value);
  switch (schema.type) {
    case undefined:
      return true;
    case "integer":
      return Number.isInteger(value);
    case "array":
      return Array.isArray(value);
    default:
      return typeof value === schema.type && !Array.isArray(value);
  }
}

/** Moves what `allOf` says about an object's fields, or a list's items, onto the schemas that declare them. */
export function pushDownAllOf(schema: Schema): Schema {
  const constrain = (declared: Schema, constraint: Schema | undefined): Schema =>
    constraint === undefined ? declared : { ...declared, allOf: [...(declared.allOf ?? []), constraint] };
  const result = { ...schema };
  // A named part may contain this very schema.
  for (const part of (schema.allOf ?? []).filter(({ typeId }) => typeId === undefined).map(pushDownAllOf)) {
    if (part.required) result.required = [...(result.required ?? []), ...part.required];
    if (part.items) result.items = result.items ? constrain(result.items, part.items) : part.items;
    if (part.type && !result.type && !schema["x-kubernetes-int-or-string"]) result.type = part.type;
    const properties = new Map(Object.entries(result.properties ?? {}));
    for (const [name, constraint] of Object.entries(part.properties ?? {})) {
      const declared = properties.get(name);
      if (declared !== undefined) properties.set(name, constrain(declared, constraint));
      else if (constraint.type ?? !schema.type) properties.set(name, constraint);
    }
    if (properties.size > 0) result.properties = Object.fromEntries(properties);
  }
  return result;
}
