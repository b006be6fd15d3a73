import { isUtf8 } from "node:buffer";
import { fieldOf, isObject, type JsonObject, setField } from "../core/index.js";
import { LAST_APPLIED, REDACTED, spellingsOf, withoutSecretValues } from "../runtime/index.js";

/** Parsers quote the line at which they fail. */
const SHORTEST_LINE = 8;
/** `JSON.parse` quotes a few characters from the middle of its input. */
const JSON_EXCERPT = /Unexpected token '.{1,2}', .{1,60}? is not valid JSON/gs;
/** How many of a value's first characters it is looked up by. */
const PREFIX_LENGTH = 8;
const DEEPEST = 32;

export function isSecret(value: unknown): boolean {
  return fieldOf(value, "kind") === "Secret" && fieldOf(value, "apiVersion") === "v1";
}

/** Keeps the values of the Secrets that one reconcile or review has seen out of what it reports. */
export class Redactor {
  /** Not in the index yet, since most reconciles report nothing. */
  readonly #noted = new Set<JsonObject>();
  /** It may be a defaulter's draft, which changes after it was noted. */
  #latest: JsonObject | undefined;
  readonly #indexedValues = new Set<string>();
  /** So that a text costs no more when a reconcile has listed thousands of Secrets. */
  readonly #spellingsByPrefix = new Map<string, Set<string>>();

  /** Takes note of the object if it is a Secret, and returns it. */
  note<T>(object: T): T {
    if (isSecret(object)) this.noteSecret(object);
    return object;
  }

  /** For a Secret, or a patch of one, that may not name its kind. */
  noteSecret(secret: unknown): void {
    if (!isObject(secret)) return;
    this.#noted.add(secret);
    this.#latest = secret;
  }

  text(text: string): string {
    if (this.#latest === undefined) return text;
    for (const secret of this.#noted.add(this.#latest)) this.#index(secret);
    this.#noted.clear();
    const body = { data: this.#spellingsIn(text) };
    const request = { method: "PUT", path: "/api/v1/namespaces/any/secrets", body } as const;
    return withoutSecretValues(text.replace(JSON_EXCERPT, "The text is not valid JSON"), request);
  }

  /** The value itself, or else a copy without the noted values and without the data of any Secret in it. */
  value<T>(value: T): T {
    return this.#redact(value, new Map(), 0) as T;
  }

  #index({ data, stringData }: JsonObject): void {
    for (const value of [data, stringData].flatMap((map) => Object.values(isObject(map) ? map : {}))) {
      if (typeof value !== "string" || this.#indexedValues.has(value)) continue;
      this.#indexedValues.add(value);
      for (const spelling of [...spellingsOf(value), ...linesOf(value)]) {
        const prefix = spelling.slice(0, PREFIX_LENGTH);
        this.#spellingsByPrefix.set(prefix, (this.#spellingsByPrefix.get(prefix) ?? new Set()).add(spelling));
      }
    }
  }

  #spellingsIn(text: string): string[] {
    const found = new Set<string>();
    for (let at = 0; at < text.length; at++) {
      for (let length = 1; length <= PREFIX_LENGTH; length++) {
        for (const spelling of this.#spellingsByPrefix.get(text.slice(at, at + length)) ?? [])
          if (text.startsWith(spelling, at)) found.add(spelling);
      }
    }
    return [...found];
  }

  #redact(value: unknown, seen: Map<object, unknown>, depth: number): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
    if (seen.has(value)) return seen.get(value);
    if (depth === DEEPEST) return "[nested too deeply]";
    seen.set(value, "[circular]");
    const isCollection = value instanceof Map || value instanceof Set;
    const source = (
      isCollection ? [...value] : isSecret(value) ? withoutValues(value as JsonObject) : value
    ) as JsonObject;
    const hiddenKeys = value instanceof Error ? ["name", "message", "stack", "cause", "errors"] : [];
    const keys = [...new Set([...hiddenKeys.filter((key) => key in source), ...Object.keys(source)])];
    const members = keys.map((key) => this.#redact(source[key], seen, depth + 1));
    let result = isCollection ? (value as object as JsonObject) : source;
    if (keys.some((key, index) => !Object.is(source[key], members[index]))) {
      result = (value instanceof Error ? new Error() : Array.isArray(source) ? [] : {}) as JsonObject;
      keys.forEach((key, index) => setField(result, key, members[index]));
    }
    seen.set(value, result);
    return result;
  }
}

/** The lines of a value that is text or base64, bare and as JSON quotes them. */
function linesOf(value: string): string[] {
  const decoded = Buffer.from(value, "base64");
  return [value, isUtf8(decoded) ? decoded.toString() : ""]
    .flatMap((text) => text.split(/[\r\n]/))
    .map((line) => line.trim())
    .filter((line) => line.length >= SHORTEST_LINE)
    .flatMap((line) => [line, JSON.stringify(line).slice(1, -1)]);
}

export function withoutValues(secret: JsonObject): JsonObject {
  const copy = { ...secret };
  for (const field of ["data", "stringData"]) {
    const map = secret[field];
    if (isObject(map)) copy[field] = Object.fromEntries(Object.keys(map).map((key) => [key, REDACTED]));
  }
  const { metadata } = secret;
  const annotations = fieldOf(metadata, "annotations");
  if (isObject(metadata) && isObject(annotations) && LAST_APPLIED in annotations)
    copy["metadata"] = { ...metadata, annotations: { ...annotations, [LAST_APPLIED]: REDACTED } };
  return copy;
}
