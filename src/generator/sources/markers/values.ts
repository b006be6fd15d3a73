// Listed values and defaults, which a marker gives without saying of what type they are.
import type { Diagnostics } from "../../common/diagnostics.js";
import type { Schema } from "../model.js";
import { childPath, fieldOf, isObject } from "../../../core/index.js";
import { type Marker, type Markers, reportContradiction } from "./markers.js";

type Expand = (schema: Schema) => Schema;

/** Puts the text that was written wherever the schema wants a string: `1.10` is no number there. */
export function typedValue(value: unknown, written: unknown, given: Schema, expand: Expand): unknown {
  const schema = expand(given);
  const part = (inner: unknown, key: string | number): unknown =>
    typedValue(inner, (written as Record<string, unknown>)[key], schemaAt(schema, key, expand), expand);
  if (Array.isArray(value)) return value.map(part);
  if (isObject(value)) {
    const entries = Object.entries(value).map(([key, inner]) => [key, part(inner, key)]);
    return entries.length === 0 && schema.type === "array" ? [] : Object.fromEntries(entries);
  }
  const isText = schema["x-kubernetes-int-or-string"] ? !isInteger(value) : schema.type === "string";
  return isText && value !== null ? written : value;
}

/** Reports what the server would refuse. `schema` has the markers' keywords. */
export function checkValues(given: Schema, markers: Markers, expand: Expand, diagnostics: Diagnostics): void {
  const schema = expand(given);
  const report = ({ label, location }: Marker, problem: string | undefined): boolean => {
    if (problem === undefined) return false;
    diagnostics.error({ message: `${label}: ${problem}`, location, fix: "change the value or the type" });
    return true;
  };
  const { enum: values, default: value } = schema;
  const listed = markers.last("kubebuilder:validation:Enum");
  if (listed && values?.some((each) => report(listed, mismatchIn(each, schema, expand)))) return;

  const stated = markers.last("kubebuilder:default") ?? markers.last("default");
  if (stated === undefined || value === undefined) return;
  if (report(stated, mismatchIn(value, schema, expand))) return;
  if (values === undefined || typeof value === "object" || values.includes(value)) return;
  if (listed === undefined) report(stated, `${show(value)} is not one of its type's values`);
  else reportContradiction(stated, listed, diagnostics);
}

function mismatchIn(value: unknown, given: Schema, expand: Expand, path = ""): string | undefined {
  const schema = expand(given);
  const { type } = schema;
  if (value === null || type === undefined || schema["x-kubernetes-int-or-string"]) return undefined;
  if (!isOfType(value, type)) return `${show(value)}${path && ` at ${path}`} is not of type ${type}`;
  const parts = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  return parts
    .map(([key, inner]) => {
      const at = typeof key === "number" ? `${path}[${key}]` : childPath(path, key);
      return mismatchIn(inner, schemaAt(schema, key, expand), expand, at);
    })
    .find((problem) => problem !== undefined);
}

/** The schema of an element or a field, which may be an embedded struct's. Empty if there is none. */
function schemaAt(schema: Schema, key: string | number, expand: Expand): Schema {
  if (typeof key === "number") return schema.items ?? {};
  const own = fieldOf(schema.properties, key) ?? schema.additionalProperties;
  if (isObject(own)) return own;
  const embedded = (schema.allOf ?? []).map((part) => schemaAt(expand(part), key, expand));
  return embedded.find((found) => Object.keys(found).length > 0) ?? {};
}

function isOfType(value: unknown, type: string): boolean {
  if (type === "integer") return isInteger(value);
  if (type === "array") return Array.isArray(value);
  if (type === "object") return isObject(value);
  return (typeof value === "bigint" ? "number" : typeof value) === type;
}

function isInteger(value: unknown): boolean {
  return typeof value === "bigint" ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
}

function show(value: unknown): string {
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return typeof value === "string" ? JSON.stringify(value) : `${value as number}`;
}
