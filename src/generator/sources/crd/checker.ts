import { SPECIAL_SPACE } from "../../../runtime/index.js";
import type { Diagnostics } from "../../common/diagnostics.js";
import { isObject } from "../../../core/index.js";
import type { Document, ValuePath } from "../documents/parse.js";
import { HELM_FIX } from "../documents/helm-fix.js";

export type Fields = Record<string, unknown>;

/** What a field must hold. An array lists the strings it may be. */
export type Expected =
  "string" | "number" | "boolean" | "map" | "list" | "strings" | "any" | readonly string[];

export type FieldTable = ReadonlyMap<string, Expected>;

export function fieldTable(fields: Record<string, Expected>): FieldTable {
  return new Map(Object.entries(fields));
}

/** Checks the values of one document, and reports faults at their lines. */
export class Checker {
  readonly document: Document;
  readonly diagnostics: Diagnostics;
  /** Schemas that need no second look, wherever else in the run they appear. */
  readonly soundSchemas: Set<object>;
  failed = false;

  constructor(document: Document, diagnostics: Diagnostics, soundSchemas: Set<object> = new Set()) {
    this.soundSchemas = soundSchemas;
    this.document = document;
    this.diagnostics = diagnostics;
  }

  error(path: ValuePath, message: string, fix: string): void {
    this.failed = true;
    this.diagnostics.error({ location: this.document.locate(path), message, fix });
  }

  warn(path: ValuePath, message: string, fix: string): void {
    this.diagnostics.warn({ location: this.document.locate(path), message, fix });
  }

  warnUntyped(path: ValuePath, message: string, fix: string): void {
    this.diagnostics.warn({ location: this.document.locate(path), message, fix, untyped: true });
  }

  /** The map without its null fields, which the server drops too, and those it had to report. Else the same object. */
  fields(value: Fields, path: ValuePath, table: FieldTable): Fields {
    let kept = value;
    for (const key in value) {
      const field = value[key];
      const expected = table.get(key);
      if (expected !== undefined && field !== null && matches(field, expected)) continue;
      if (expected === undefined) this.#unknownField(path, key, table);
      else if (field !== null) this.mismatch([...path, key], field, expected);
      if (kept === value) kept = { ...value };
      delete kept[key];
    }
    return kept;
  }

  /** `fields` of what must be a map with certain fields; undefined if it is not. */
  section<T>(
    value: unknown,
    path: ValuePath,
    table: FieldTable,
    required: readonly string[] = [],
  ): T | undefined {
    if (!isObject(value)) return void this.mismatch(path, value, "map");
    const kept = this.fields(value, path, table);
    const missing = required.filter((key) => kept[key] === undefined);
    for (const key of missing) {
      const reported = Object.keys(value).some(
        (other) => simplified(other) === simplified(key) && value[other] !== null,
      );
      if (!reported) this.mismatch([...path, key], undefined, "any");
    }
    return missing.length === 0 ? (kept as T) : undefined;
  }

  mismatch(path: ValuePath, value: unknown, expected: Expected): void {
    if (value === undefined) return this.error(path, `${describePath(path)} is missing`, "add it");
    const found = isObject(value) ? "a map" : JSON.stringify(value).slice(0, 80);
    this.error(
      path,
      `${describePath(path)} must be ${describeExpected(expected)}, not ${found}`,
      fixFor(value, expected),
    );
  }

  #unknownField(path: ValuePath, key: string, table: FieldTable): void {
    const meant = [...table.keys()].find((known) => simplified(known) === simplified(key));
    const at = [...path, key];
    if (meant !== undefined) {
      this.error(
        at,
        `unknown field ${JSON.stringify(key)}: names are exact, and case matters`,
        `write "${meant}"`,
      );
    } else if (!key.startsWith("x-") || key.startsWith("x-kubernetes-")) {
      const message = `unknown field ${describePath(at)} is ignored`;
      this.warn(at, message, "check its spelling and indentation");
    }
  }
}

/** Without what a keyboard or an editor may have changed: width, case, spaces and punctuation. */
export function simplified(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z0-9$]/g, "");
}

/** The last few steps are enough beside a line number. */
export function describePath(path: ValuePath): string {
  const steps = path.slice(-4).map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`));
  return steps.join("").replace(/^\./, "") || "the document";
}

function matches(value: unknown, expected: Expected): boolean {
  switch (expected) {
    case "string":
    case "number":
    case "boolean":
      return typeof value === expected;
    case "map":
      return isObject(value);
    case "list":
      return Array.isArray(value);
    case "strings":
      return Array.isArray(value) && value.every((item) => typeof item === "string");
    case "any":
      return true;
    default:
      return expected.includes(value as string);
  }
}

function describeExpected(expected: Expected): string {
  if (typeof expected !== "string") return `one of ${expected.filter(Boolean).join(", ")}`;
  return expected === "strings"
    ? "a list of strings"
    : expected === "boolean"
      ? "true or false"
      : `a ${expected}`;
}

function fixFor(value: unknown, expected: Expected): string {
  if (typeof value === "string") {
    if (value.includes("{{")) return HELM_FIX;
    if (/[\u2018\u2019\u201c\u201d]/.test(value)) return "replace the curly quotes with straight ones";
    if (SPECIAL_SPACE.test(value)) return "replace the non-breaking or other special space with a plain one";
    if (expected === "boolean" || expected === "number")
      return `write ${describeExpected(expected)}, without quotes`;
    const meant =
      typeof expected === "string"
        ? undefined
        : expected.find((one) => simplified(one) === simplified(value));
    if (meant) return `write "${meant}" exactly`;
  }
  const unquoted = expected === "string" ? !isObject(value) : expected === "strings" && Array.isArray(value);
  return unquoted
    ? "put it in quotes: YAML reads y, n, yes, no, on, off and digits as booleans and numbers"
    : "correct the value, or its indentation";
}
