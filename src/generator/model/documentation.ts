import type { Model, Schema } from "../sources/model.js";
import { ownKeywords } from "../sources/named-types.js";
import { canonicalJson } from "../../core/index.js";

/** What a reader should know about a value that its type does not say. Every string is still unescaped. */
export interface Documentation {
  /** Equal documentation is one object, with one id. */
  id: number;
  description: string;
  /** Bounds, formats and CEL messages, one line each. */
  constraints: readonly string[];
  /** As JSON. */
  defaultValue: string | undefined;
}

/** The keywords that are shown as `keyword: value`, in this order. */
const BOUNDS = [
  "format",
  "minimum",
  "exclusiveMinimum",
  "maximum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "pattern",
  "minItems",
  "maxItems",
  "uniqueItems",
  "minProperties",
  "maxProperties",
] as const;

/** Most schemas have only these, and looking at their few keys beats asking each for every keyword. */
const SILENT_KEYWORDS = new Set([
  "type",
  "description",
  "properties",
  "required",
  "enum",
  "nullable",
  "typeId",
]);

const NO_CONSTRAINTS: readonly string[] = [];

export class DocumentationTable {
  /** Those that have only a description, and the others. */
  readonly #byDescription = new Map<string, Documentation>();
  readonly #byText = new Map<string, Documentation>();
  readonly #types: Model["types"];
  #count = 0;

  constructor(types: Model["types"]) {
    this.#types = types;
  }

  /** Undefined if there is nothing to say. What holds for a named type is said where that is declared. */
  of(whole: Schema): Documentation | undefined {
    const schema = ownKeywords(whole, this.#types);
    const description = schema.description ?? schema.title ?? "";
    const silent = isSilent(schema);
    const constraints = silent ? NO_CONSTRAINTS : constraintsOf(schema, this.#types);
    const defaultValue = silent || schema.default == null ? undefined : canonicalJson(schema.default);
    const rest =
      constraints.length === 0 && defaultValue === undefined
        ? ""
        : JSON.stringify([constraints, defaultValue]);
    if (description === "" && rest === "") return undefined;

    const table = rest === "" ? this.#byDescription : this.#byText;
    const key = rest + description;
    let documentation = table.get(key);
    if (documentation === undefined) {
      documentation = { id: ++this.#count, description, constraints, defaultValue };
      table.set(key, documentation);
    }
    return documentation;
  }
}

function isSilent(schema: Schema): boolean {
  for (const keyword in schema) if (!SILENT_KEYWORDS.has(keyword)) return false;
  return true;
}

function constraintsOf(schema: Schema, types: Model["types"]): string[] {
  const lines: string[] = [];
  const bounds = BOUNDS.filter((keyword) => schema[keyword] !== undefined && schema[keyword] !== false);
  if (bounds.length > 0) lines.push(bounds.map((keyword) => describeBound(schema, keyword)).join(", "));
  const keys = schema["x-kubernetes-list-map-keys"];
  if (keys?.length) lines.push(`unique by: ${keys.join(", ")}`);
  else if (schema["x-kubernetes-list-type"] === "set") lines.push("unique items");
  for (const { message, rule } of schema["x-kubernetes-validations"] ?? [])
    lines.push(`rule: ${message || rule}`);
  for (const part of schema.allOf ?? []) lines.push(...constraintsOf(ownKeywords(part, types), types));

  // Elements that get no declaration of their own have nowhere else to be described.
  const whole = schema.items ?? schema.additionalProperties;
  const element = typeof whole === "object" ? ownKeywords(whole, types) : undefined;
  if (element !== undefined && element.properties === undefined && element.enum === undefined) {
    const notes =
      element.description && element.description !== schema.description ? [element.description] : [];
    const label = schema.items === undefined ? "each value" : "each item";
    for (const line of [...notes, ...constraintsOf(element, types)]) lines.push(`${label}: ${line}`);
  }
  return lines;
}

function describeBound(schema: Schema, keyword: (typeof BOUNDS)[number]): string {
  return keyword === "pattern" ? `pattern: \`${schema.pattern}\`` : `${keyword}: ${schema[keyword]}`;
}
