// Joins two schemas that describe one value: a type's and its field's, or an embedded struct's and its parent's.
import type { Schema } from "../core/index.js";

/** When both have one of these, both must hold, so they move under `allOf`. */
const BOUNDS = [
  "minimum",
  "maximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
] as const;
/** Likewise, but only if they differ. */
const CONSTRAINTS = ["pattern", "format", "minProperties", "maxProperties"] as const;

/** `later` wins where only one value makes sense. Its rules come first, as controller-gen has them. */
export function combine(earlier: Schema, later: Schema): Schema {
  const merged = { ...earlier, ...later };
  const both = (keyword: keyof Schema): boolean =>
    earlier[keyword] !== undefined && later[keyword] !== undefined;

  const clashes = [
    ...BOUNDS.filter(both),
    ...CONSTRAINTS.filter((key) => both(key) && earlier[key] !== later[key]),
  ];
  const part = (schema: Schema): Schema => Object.fromEntries(clashes.map((key) => [key, schema[key]]));
  for (const key of clashes) delete merged[key];
  if (clashes.length > 0 || both("allOf")) {
    const parts = clashes.length > 0 ? [part(earlier), part(later)] : [];
    merged.allOf = [...(earlier.allOf ?? []), ...(later.allOf ?? []), ...parts];
  }

  if (earlier.properties !== undefined && later.properties !== undefined) {
    const properties = new Map(Object.entries(earlier.properties));
    for (const [key, property] of Object.entries(later.properties)) {
      const hidden = properties.get(key);
      const compatible = hidden !== undefined && hidden.type === property.type;
      properties.set(key, compatible ? combineTwins(hidden, property) : property);
    }
    merged.properties = Object.fromEntries(properties);
  }
  if (earlier.required && later.required)
    merged.required = [...new Set([...earlier.required, ...later.required])].sort();
  if (both("x-kubernetes-validations")) {
    merged["x-kubernetes-validations"] = [later, earlier].flatMap(
      (schema) => schema["x-kubernetes-validations"] ?? [],
    );
  }
  return merged;
}

/** Two fields with one key. The first description stays. */
function combineTwins(earlier: Schema, later: Schema): Schema {
  const merged = combine(earlier, later);
  return earlier.description === undefined ? merged : { ...merged, description: earlier.description };
}
