// Helpers for plain JSON values, which every layer may use.

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Never reads the prototype, so `constructor` is a field like any other. */
export function fieldOf(object: unknown, key: string): unknown {
  return isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;
}

export function fieldAt(object: unknown, path: readonly string[]): unknown {
  return path.reduce(fieldOf, object);
}

/** Assignment would take a key named `__proto__` for the prototype. */
export function setField(object: JsonObject, key: string, value: unknown): void {
  Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The same text for equal values, whatever the order of their keys. An undefined field counts as absent. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isObject(value))
    return typeof value === "string"
      ? JSON.stringify(value)
      : `${(value as number | boolean | bigint | undefined) ?? null}`;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const fields = keys.sort().map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${fields.join(",")}}`;
}

/** Whether Go's `omitempty` leaves the value out. */
export function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

export function childPath(path: string, key: string): string {
  return path === "" ? key : `${path}.${key}`;
}
