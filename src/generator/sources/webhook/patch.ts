// A marker's `patch`, which sets what has no argument of its own: selectors and match conditions.
import type { Schema } from "../model.js";
import { closest } from "../../common/suggest.js";
import { childPath, fieldOf, isObject, type JsonObject, mergePatch } from "../../../core/index.js";
import { builtinSchema, NEWEST_KUBERNETES } from "../../../schema/index.js";
import { MarkerSyntaxError, parseValue } from "../markers/grammar.js";

const PACKAGE = "k8s.io/api/admissionregistration/v1";

/** No list that a marker writes has a merge key, so a merge patch does what a strategic one would. */
export function applyPatch(entry: JsonObject, text: string, mutating: boolean): JsonObject {
  const patch = parseValue(text, "json");
  checkFields(
    patch,
    builtinSchema(`${PACKAGE}.${mutating ? "Mutating" : "Validating"}Webhook`, NEWEST_KUBERNETES),
    "patch",
  );
  return mergePatch(entry, patch) as JsonObject;
}

/** A misspelt selector would be dropped, and the webhook would then be called for everything. */
function checkFields(value: unknown, schema: Schema, path: string): void {
  if (value === null && path !== "patch") return;
  const type = Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
  if (type !== schema.type || value === null) {
    throw new MarkerSyntaxError(`${path} must be of type ${schema.type}`);
  }
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) checkFields(item, schema.items ?? {}, `${path}[${index}]`);
  }
  for (const [key, field] of Object.entries(isObject(value) ? value : {})) {
    const declared = fieldOf(schema.properties, key) ?? schema.additionalProperties;
    if (!isObject(declared)) {
      const guess = closest(key, Object.keys(schema.properties ?? {}));
      throw new MarkerSyntaxError(`${path} has no field ${key}${guess ? `; did you mean ${guess}?` : ""}`);
    }
    checkFields(field, declared, childPath(path, key));
  }
}
