import { fieldOf, isObject, type JsonObject, setField } from "../runtime/json-values.js";
import { REDACTED, withoutSecretValues } from "../runtime/rest/secret-values.js";

/** Parsers quote the line at which they fail. */
const SHORTEST_LINE = 8;
/** `JSON.parse` quotes a few characters from the middle of its input. */
const JSON_EXCERPT = /Unexpected token '.{1,2}', .{1,60}? is not valid JSON/gs;
const DEEPEST = 32;
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function isSecret(value: unknown): boolean {
  return fieldOf(value, "kind") === "Secret" && fieldOf(value, "apiVersion") === "v1";
}

/** Keeps the values of the Secrets that one reconcile or review has seen out of what it reports. */
export class Redactor {
  readonly #secrets = new Set<JsonObject>();

  /** Takes note of the object if it is a Secret, and returns it. */
  note<T>(object: T): T {
    if (isSecret(object)) this.noteSecret(object);
    return object;
  }

  /** For a Secret, or a patch of one, that may not name its kind. */
  noteSecret(secret: unknown): void {
    if (isObject(secret)) this.#secrets.add(secret);
  }

  text(text: string): string {
    if (this.#secrets.size === 0) return text;
    const body = { data: [...this.#secrets].flatMap(valuesOf) };
    const request = { method: "PUT", path: "/api/v1/namespaces/any/secrets", body } as const;
    return withoutSecretValues(text.replace(JSON_EXCERPT, "The text is not valid JSON"), request);
  }

  /** The value itself, or else a copy without the noted values and without the data of any Secret in it. */
  value<T>(value: T): T {
    return this.#redact(value, new Map(), 0) as T;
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

function valuesOf({ data, stringData }: JsonObject): string[] {
  const textsOf = (map: unknown): string[] =>
    Object.values(isObject(map) ? map : {}).filter((value) => typeof value === "string");
  const decoded = textsOf(data).map((text) => Buffer.from(text, "base64").toString());
  const lines = [...textsOf(stringData), ...decoded].flatMap((text) => text.split(/[\r\n]/));
  return [
    ...textsOf(data),
    ...textsOf(stringData),
    ...lines.filter((line) => line.trim().length >= SHORTEST_LINE),
  ];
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
