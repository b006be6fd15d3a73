import { isRecord } from "./known-options.js";

/** The usual string, or the values that fields must equal. An undefined value is refused. */
export type FieldSelector<Field extends string = string> = string | FieldValues<Field>;

export type FieldValues<Field extends string> = {
  readonly [Path in Field | "metadata.name" | "metadata.namespace"]?: string | number | boolean | undefined;
};

export interface FieldRequirement {
  field: string;
  operator: "=" | "!=";
  value: string;
}

/** Undefined when the selector selects everything. Equal selectors give equal text. */
export function formatFieldSelector(selector: FieldSelector | undefined): string | undefined {
  if (selector === undefined || typeof selector === "string") return selector || undefined;
  if (!isRecord(selector)) throw new Error("invalid field selector: it must be a string or a plain object");
  const terms = Object.entries(selector).map(([field, value]) => {
    if (!/^[^\\,=!]+$/.test(field)) throw new Error(`${JSON.stringify(field)} is not a field's path`);
    // Skipping the field would select more objects than were meant.
    if (!["string", "number", "boolean"].includes(typeof value)) {
      throw new Error(`invalid field selector: ${field} is ${value == null ? value : "not a single value"}`);
    }
    return `${field}=${String(value).replace(/[\\,=]/g, "\\$&")}`;
  });
  return terms.sort().join(",") || undefined;
}

export function parseFieldSelector(text: string): FieldRequirement[] {
  const terms = text.match(/(?:\\.?|[^\\,])+/gs) ?? [];
  return terms.map((term) => {
    const [, field, operator, value] = /^([^=]*?)(!=|==|=)((?:\\[\\,=]|[^\\=])*)$/s.exec(term) ?? [];
    if (field === undefined || value === undefined) {
      throw new Error(`invalid field selector ${JSON.stringify(text)}: cannot read ${JSON.stringify(term)}`);
    }
    return { field, operator: operator === "!=" ? "!=" : "=", value: value.replace(/\\(.)/g, "$1") };
  });
}
