import { exactAt } from "./large-integers/elements.js";
import { copyJson, fieldOf, isContainer, isObject, type JsonObject, setField } from "./json-values.js";
import { setExact } from "./exact-integers.js";

/** RFC 7386. The target is not changed, but the result shares parts with it. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  const root: JsonObject = { value: target };
  const pending: [merged: JsonObject, patch: JsonObject][] = [[root, { value: copyJson(patch) }]];
  for (const [merged, changes] of pending) {
    for (const [key, value] of Object.entries(changes)) {
      if (isContainer(value)) {
        const old = fieldOf(merged, key);
        // Beyond the RFC, the server also drops null fields from the objects in a list.
        const inner = Array.isArray(value) ? value : isObject(old) ? { ...old } : {};
        setField(merged, key, inner);
        pending.push([inner as JsonObject, value]);
      } else if (Array.isArray(merged)) continue;
      else if (value === null) delete merged[key];
      else if (typeof value === "number") setExact(merged, key, exactAt(changes, key));
      else setField(merged, key, value);
    }
  }
  return patch === null ? null : root["value"];
}
