// A small object of a kind, for a generated test to start from.
import { propertyKey } from "../emit/literals.js";
import type { Schema } from "../sources/model.js";
import { fieldOf, isObject, type JsonObject } from "../../core/index.js";
import { matchesFormat } from "../../schema/index.js";

const HEADER = new Set(["apiVersion", "kind", "metadata", "status"]);

/** Tried in turn against a string's format and pattern. */
const STRINGS = [
  "sample",
  "1",
  "1s",
  "SAMPLE",
  "Sample",
  "v1.0.0",
  "1.0.0",
  "example.com",
  "sample@example.com",
  "https://example.com",
  "/sample",
  "2024-01-01",
  "2024-01-01T00:00:00Z",
  "192.0.2.1",
  "192.0.2.0/24",
  "2001:db8::1",
  "c2FtcGxl",
  "00000000-0000-4000-8000-000000000000",
];

/**
 * The required fields of a structural schema, and those that `sample` has, as TypeScript. Only a sample can meet
 * a CEL rule or an unusual pattern, but it may be older than the schema, so what no longer fits is left out.
 */
export function exampleOf(schema: Schema, sample: unknown): string {
  const fields = Object.entries(objectOf(schema, sample)).filter(([name]) => !HEADER.has(name));
  return literalOf(Object.fromEntries(fields), "");
}

function valueOf(schema: Schema, hint: unknown): unknown {
  if (schema.enum !== undefined) return schema.enum.includes(hint) ? hint : schema.enum[0];
  switch (schema.type) {
    case "object":
      return objectOf(schema, hint);
    case "array": {
      const hints: unknown[] = Array.isArray(hint) ? hint : [];
      const length = Math.max(hints.length, schema.minItems ?? 0);
      return Array.from({ length }, (_, index) => valueOf(schema.items ?? {}, hints[index]));
    }
    case "string":
      return typeof hint === "string" ? hint : (schema.default ?? stringOf(schema));
    case "boolean":
      return hint === true;
    case undefined:
      return hint ?? 1;
    default:
      return typeof hint === "number" && hint === bounded(hint, schema) ? hint : bounded(1, schema);
  }
}

function objectOf(schema: Schema, hint: unknown): JsonObject {
  const { properties = {}, additionalProperties, oneOf = [] } = schema;
  const fits = ({ properties: pinned = {} }: Schema): boolean =>
    Object.entries(pinned).every(([name, field]) => field.enum?.includes(fieldOf(hint, name)) ?? true);
  const branch = oneOf.find(fits) ?? oneOf[0] ?? {};
  const given = isObject(hint) && fits(branch) ? Object.keys(hint).filter((name) => hint[name] !== null) : [];
  const names = new Set([...(schema.required ?? []), ...(branch.required ?? []), ...given]);
  return Object.fromEntries(
    [...names].flatMap((name) => {
      const field = fieldOf(properties, name) ?? additionalProperties;
      if (!isObject(field)) return [];
      const narrowing = fieldOf(branch.properties, name) as Schema | undefined;
      const narrowed = { ...field, ...narrowing, properties: (field as Schema).properties ?? {} };
      const required = [...((field as Schema).required ?? []), ...(narrowing?.required ?? [])];
      return [[name, valueOf({ ...narrowed, required }, fieldOf(hint, name))]];
    }),
  );
}

function stringOf({ format = "", pattern = "", minLength = 0, maxLength }: Schema): string {
  const candidates = STRINGS.map((text) => text.padEnd(minLength, text.at(-1)).slice(0, maxLength));
  return candidates.find((text) => matchesFormat(format, text) && mayMatch(pattern, text)) ?? "sample";
}

function mayMatch(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern).test(text);
  } catch {
    // Go's syntax has more than JavaScript's.
    return true;
  }
}

function bounded(wanted: number, schema: Schema): number {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const step = schema.type === "integer" ? 1 : Math.min(1, (maximum - minimum) / 2);
  const [least, most] = [minimum + (exclusiveMinimum ? step : 0), maximum - (exclusiveMaximum ? step : 0)];
  const value = Math.min(Math.max(wanted, least), most);
  return multipleOf === undefined ? value : Math.ceil(value / multipleOf) * multipleOf;
}

function literalOf(value: unknown, indent: string): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const [open, close, gap] = Array.isArray(value) ? ["[", "]", ""] : ["{", "}", " "];
  const members = Object.entries(value).map(
    ([name, member]) => (Array.isArray(value) ? "" : `${propertyKey(name)}: `) + literalOf(member, inner),
  );
  const line = members.join(", ");
  if (line.length <= 50 && !line.includes("\n")) return open + (line && gap + line + gap) + close;
  return `${open}\n${members.map((member) => `${inner}${member},\n`).join("")}${indent}${close}`;
}
