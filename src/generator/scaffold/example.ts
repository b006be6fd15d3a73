// A small object of a kind, for a generated test to start from.
import { objectOf } from "../common/sample-values.js";
import { propertyKey } from "../emit/literals.js";
import type { Schema } from "../sources/model.js";

const HEADER = new Set(["apiVersion", "kind", "metadata", "status"]);

/**
 * The required fields of a structural schema, and those that `sample` has, as TypeScript. Only a sample can meet
 * a CEL rule or an unusual pattern, but it may be older than the schema, so what no longer fits is left out.
 */
export function exampleOf(schema: Schema, sample: unknown): string {
  const fields = Object.entries(objectOf(schema, sample)).filter(([name]) => !HEADER.has(name));
  return literalOf(Object.fromEntries(fields), "");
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
