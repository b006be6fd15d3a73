import { describePath } from "../../../controller/index.js";
import { isObject, type JsonObject } from "../../../core/index.js";
import { jsonTypeOf, type LinkedSchema } from "../../../schema/index.js";
import { fieldShape, isGranular, itemStep } from "./structure.js";

interface Place {
  path: string;
  /** True below `x-kubernetes-preserve-unknown-fields`. */
  isOpen: boolean;
  duplicates: "allow" | "refuse";
}

/** Why the fields of an object cannot be tracked: a wrong type, an undeclared field or an unkeyed item. */
export function schemaMismatchesOf(
  object: JsonObject,
  shape: LinkedSchema,
  duplicates: Place["duplicates"],
): string[] {
  return check(object, shape, { path: "", isOpen: false, duplicates });
}

function check(value: unknown, shape: LinkedSchema | undefined, outer: Place): string[] {
  if (value === null || shape === undefined) return [];
  const place = { ...outer, isOpen: outer.isOpen || shape["x-kubernetes-preserve-unknown-fields"] === true };
  const numeric = (type: string): string => (type === "integer" ? "number" : type);
  // Formats of strings, such as times, may stand for any scalar.
  const isLoose =
    shape.type === "string" && (shape.format === "date-time" || shape.format === "int-or-string");
  const fits = isLoose
    ? typeof value !== "object"
    : numeric(shape.type ?? jsonTypeOf(value)) === numeric(jsonTypeOf(value));
  if (!fits) return [`${place.path}: expected ${shape.type}, got ${jsonTypeOf(value)}`];
  if (Array.isArray(value)) return checkItems(value, shape, place);
  if (!isObject(value)) return [];
  const isClosed = !place.isOpen && !shape.additionalProperties && Boolean(shape.properties?.size);
  return Object.entries(value).flatMap(([key, member]) => {
    const [field, path] = [fieldShape(shape, key), `${place.path}.${key}`];
    return field === undefined && isClosed
      ? [`${path}: field not declared in schema`]
      : check(member, field, { ...place, path });
  });
}

function checkItems(items: unknown[], shape: LinkedSchema, place: Place): string[] {
  const seen = new Set<string>();
  return items.flatMap((item, index) => {
    if (!isGranular(items, shape))
      return check(item, shape.items, { ...place, path: `${place.path}[${index}]` });
    const step = itemStep(item, shape);
    if (step === undefined) return [`${place.path}: element ${index} lacks the keys of an associative list`];
    if (seen.has(step) && place.duplicates === "refuse") {
      return [`${place.path}: duplicate entries for key ${describePath(step)}`];
    }
    seen.add(step);
    return check(item, shape.items, { ...place, path: place.path + describePath(step) });
  });
}
