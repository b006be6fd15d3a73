// What the server would drop from an object of one schema, were it read through another.
import { RESOURCE_FIELDS } from "../../../schema/index.js";
import type { Schema } from "../../sources/model.js";
import { childPath, fieldOf } from "../../../core/index.js";

export interface Losses {
  /** The outermost fields that the second schema has no room for, as `spec.ports[].name`. */
  pruned: string[];
  /** The fields that both have, with different types. */
  retyped: { path: string; from: string; to: string }[];
}

/** Both schemas are structural, and describe a whole kind. */
export function lossesBetween(from: Schema, to: Schema): Losses {
  const losses: Losses = { pruned: [], retyped: [] };
  compare(from, { ...to, "x-kubernetes-embedded-resource": true }, "", losses);
  return losses;
}

function compare(from: Schema, to: Schema, path: string, losses: Losses): void {
  if (typeOf(to) === "any" && to.properties === undefined) return;
  if (typeOf(from) !== typeOf(to))
    return void losses.retyped.push({ path, from: typeOf(from), to: typeOf(to) });
  if (from.items !== undefined && to.items !== undefined) compare(from.items, to.items, `${path}[]`, losses);

  const visit = (field: Schema, counterpart: Schema | undefined, at: string): void => {
    if (counterpart !== undefined) compare(field, counterpart, at, losses);
    else if (!to["x-kubernetes-preserve-unknown-fields"]) losses.pruned.push(at);
  };
  for (const [name, field] of Object.entries(from.properties ?? {})) {
    if (to["x-kubernetes-embedded-resource"] && RESOURCE_FIELDS.includes(name)) continue;
    visit(field, (fieldOf(to.properties, name) as Schema | undefined) ?? valuesOf(to), childPath(path, name));
  }
  const others = valuesOf(from) ?? (from["x-kubernetes-preserve-unknown-fields"] ? {} : undefined);
  if (others !== undefined && from.type === "object") visit(others, valuesOf(to), childPath(path, "*"));
}

function valuesOf({ additionalProperties }: Schema): Schema | undefined {
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

function typeOf(schema: Schema): string {
  return schema["x-kubernetes-int-or-string"] ? "integer or string" : (schema.type ?? "any");
}
