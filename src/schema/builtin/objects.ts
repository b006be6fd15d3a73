import {
  copyJson,
  fieldAt,
  fieldOf,
  isObject,
  type JsonObject,
  type ObjectMeta,
  setField,
} from "../../core/index.js";

/** An object as the server holds it. Integers beyond 2^53 are bigints here, so that no merge can lose their digits. */
export interface ApiObject extends JsonObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

export function valueAt(object: unknown, path: string): unknown {
  return fieldAt(object, path.split("."));
}

export function objectsAt(value: unknown, ...path: string[]): JsonObject[] {
  const items = fieldAt(value, path);
  return Array.isArray(items) ? items.filter(isObject) : [];
}

/** Makes the objects on the way. Undefined removes the field. */
export function setAt(object: JsonObject, [key = "", ...rest]: readonly string[], value: unknown): void {
  if (rest.length > 0) {
    if (!isObject(fieldOf(object, key))) {
      if (value === undefined) return;
      setField(object, key, {});
    }
    setAt(object[key] as JsonObject, rest, value);
  } else if (value === undefined) delete object[key];
  else setField(object, key, value);
}

/** Sets the fields that are not set. */
export function fill(struct: JsonObject, defaults: JsonObject): void {
  for (const [key, value] of Object.entries(defaults))
    if (value !== undefined) struct[key] ??= copyJson(value);
}

/** In whole seconds, as the server keeps a time. */
export function formatTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, "Z");
}
