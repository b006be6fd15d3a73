// Other values for a field, near enough to its own that a converter is likely to take them.
import { isEqual, isObject, type Schema, stringifyJson } from "../../core/index.js";
import { fieldStep } from "../objects/field-sets.js";
import { type Field, itemStep, keyNamesOf, schemaOfPart, unpack } from "./fields.js";

/** For a list whose items have owners, these are items to add. Empty if an apply cannot change the field itself. */
export function variantsFor({ value, schema, role, parts, step }: Field): unknown[] {
  if (role === "key" || step.startsWith("\nv:")) return [];
  if (parts === undefined) return role === "item" ? [] : variantsOf(value, schema);
  if (!Array.isArray(value)) return [];
  const list = schema!;
  const taken = new Set(parts.map((part) => part.step));
  const models: unknown[] =
    value.length > 0 ? [value[0], value.at(-1)] : [sampleOf(list.items, keyNamesOf(list))];
  return models
    .flatMap((item) => variantsOf(item, list.items))
    .filter((item) => !taken.has(itemStep(item, list)));
}

function variantsOf(value: unknown, schema: Schema | undefined): unknown[] {
  const others = schema?.enum?.filter((member) => !isEqual(member, value)) ?? [];
  return others.length > 0 ? others : neighboursOf(value, schema);
}

function neighboursOf(value: unknown, schema: Schema | undefined): unknown[] {
  if (typeof value === "boolean") return [!value];
  if (typeof value === "bigint") return [value / 2n];
  if (typeof value === "number")
    return Math.abs(value) < 2 ** 30 ? [value + 1, value - 1, value + 60_000] : [1];
  if (typeof value === "string") {
    const packed = unpack(value);
    if (packed) return [...neighboursOf(packed, undefined).map(stringifyJson), "{}"];
    const bumped = value.replace(/\d(?=\D*$)/, (digit) => (digit === "9" ? "8" : String(Number(digit) + 1)));
    return [...new Set([bumped, `${value}x`, `x${value}`, value === "" ? "1" : ""])].filter(
      (text) => text !== value,
    );
  }
  if (Array.isArray(value)) {
    if (value.length === 0) return [[sampleOf(schema?.items)]];
    const changed = value.map((item) => variantsOf(item, schema?.items)[0]);
    return [changed, [...value, changed[0]]];
  }
  if (!isObject(value)) return [sampleOf(schema)];
  const schemaOf = (name: string): Schema | undefined => schemaOfPart(schema, fieldStep(name));
  const entries = Object.entries(value);
  if (entries.length === 0)
    return [sampleOf(schema, Object.keys(schema?.properties ?? { x: {} }).slice(0, 1))];
  return [Object.fromEntries(entries.map(([name, member]) => [name, variantsOf(member, schemaOf(name))[0]]))];
}

function sampleOf(schema: Schema | undefined, names: readonly string[] = []): unknown {
  if (schema?.enum?.length) return schema.enum[0];
  switch (schema?.type) {
    case "object":
      return Object.fromEntries(
        [...names, ...(schema.required ?? [])].map((name) => [
          name,
          sampleOf(schemaOfPart(schema, fieldStep(name))),
        ]),
      );
    case "array":
      return [];
    case "boolean":
      return true;
    case "integer":
    case "number":
      return 1;
    default:
      return "1";
  }
}
