import { fieldOf, isObject, setField } from "./json-values.js";

/** RFC 7386. The target is not changed, but the result shares parts with it. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  // Beyond the RFC, the server also drops null fields from the objects in a list.
  if (Array.isArray(patch)) return patch.map((item) => mergePatch(undefined, item));
  if (!isObject(patch)) return patch;
  const merged = isObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else setField(merged, key, mergePatch(fieldOf(merged, key), value));
  }
  return merged;
}
