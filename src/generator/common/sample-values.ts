// Small values that fit a schema's keywords, or are close to a hint that may not.
import { fieldOf, isObject, type JsonObject, type Schema } from "../../core/index.js";
import { checkKeywords, linkSchema } from "../../schema/index.js";
import { shortMatch } from "./short-match.js";

/** Tried in turn against a string's format and pattern. */
export const STRINGS = [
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

/** A sample that had to be larger would help nobody. */
const [LONGEST, MOST_ITEMS] = [1024, 16];

export function valueOf(schema: Schema, hint: unknown, outer: readonly object[] = []): unknown {
  if (schema.enum !== undefined) return schema.enum.includes(hint) ? hint : schema.enum[0];
  switch (schema.type) {
    case "object":
      return objectOf(schema, hint, outer);
    case "array": {
      const hints: unknown[] = Array.isArray(hint) ? hint : [];
      const length = Math.max(hints.length, Math.min(schema.minItems ?? 0, MOST_ITEMS));
      return Array.from({ length }, (_, index) => valueOf(schema.items ?? {}, hints[index], outer));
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

export function objectOf(schema: Schema, hint: unknown, outer: readonly object[] = []): JsonObject {
  const { properties = {}, additionalProperties, oneOf = [] } = schema;
  // A type that requires itself has no finite value.
  if (hint === undefined && outer.includes(properties)) return {};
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
      return [[name, valueOf({ ...narrowed, required }, fieldOf(hint, name), [...outer, properties])]];
    }),
  );
}

function stringOf(schema: Schema): string {
  const { pattern = "", minLength = 0, maxLength } = schema;
  const candidates = [...STRINGS, shortMatch(pattern)].map((text) =>
    text.padEnd(Math.min(minLength, LONGEST), text.at(-1)).slice(0, maxLength),
  );
  return candidates.find((text) => checkKeywords(text, linkSchema(schema), "").length === 0) ?? "sample";
}

function bounded(wanted: number, schema: Schema): number {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const step = schema.type === "integer" ? 1 : Math.min(1, (maximum - minimum) / 2);
  const [least, most] = [minimum + (exclusiveMinimum ? step : 0), maximum - (exclusiveMaximum ? step : 0)];
  const value = Math.min(Math.max(wanted, least), most);
  return multipleOf === undefined ? value : Math.ceil(value / multipleOf) * multipleOf;
}
