import { fieldOf, isObject, type JsonObject } from "../../../src/core/json-values.js";
import type { LinkedSchema } from "../../../src/schema/linked-schema.js";
import { goTypeName } from "../../../src/schema/optional-on-write.js";
import { BESIDE, FIRST_ITEMS, FORMATTED, SAMPLES, SUCCESSORS } from "./samples.js";
import type { KubernetesVersion } from "../../../src/schema/kubernetes-version.js";
import { asOf } from "../../../src/schema/builtin/history.js";

/** A way from a kind down to one of its structs. It names fields; lists and maps on the way are implied. */
export interface Place {
  fields: string[];
  struct: LinkedSchema;
}

/** The struct that a field holds, alone or in a list or a map. */
function structIn(shape: LinkedSchema): LinkedSchema | undefined {
  if (shape.properties !== undefined) return shape;
  const inner = shape.items ?? shape.additionalProperties;
  return typeof inner === "object" ? structIn(inner) : undefined;
}

/** Every place that `isWanted`, by default for having required fields. A recursive type is entered once. */
export function placesIn(
  struct: LinkedSchema,
  isWanted = ({ required }: LinkedSchema): boolean => Boolean(required?.length),
  fields: string[] = [],
  above: unknown[] = [],
): Place[] {
  if (above.includes(struct.id)) return [];
  const below = [...(struct.properties ?? [])].flatMap(([name, field]) => {
    const inner = structIn(field);
    return inner === undefined ? [] : placesIn(inner, isWanted, [...fields, name], [...above, struct.id]);
  });
  return isWanted(struct) ? [{ fields, struct }, ...below] : below;
}

/** A small value that has its required fields, and reaches down through `fields`. */
export function sampleOf(
  shape: LinkedSchema,
  kubernetes: KubernetesVersion,
  fields?: readonly string[],
): unknown {
  const { properties, items, additionalProperties: values, required = [] } = shape;
  if (items) return [sampleOf(items, kubernetes, fields)];
  if (typeof values === "object" && !properties) return { a: sampleOf(values, kubernetes, fields) };
  if (!properties) return scalarOf(shape);
  const type = goTypeName(shape);
  const [next, ...rest] = fields ?? [];
  const { [next ?? ""]: within, ...beside } = asOf(BESIDE[`${type}.${next}`] ?? {}, kubernetes);
  const stated = structuredClone({ ...declaredSample(shape, next), ...SAMPLES[type], ...beside });
  for (const [name, older] of Object.entries(SUCCESSORS)) if (properties.has(older)) stated[name] = undefined;
  const struct: JsonObject = {};
  for (const [name, field] of properties) {
    const isImplied =
      name in stated ? stated[name] === true && field.type !== "boolean" : required.includes(name);
    struct[name] = isImplied ? sampleOf(field, kubernetes) : stated[name];
  }
  if (next === undefined) return struct;
  const inner = amend(sampleOf(properties.get(next)!, kubernetes, rest), within);
  const first = FIRST_ITEMS[`${type}.${next}`];
  return { ...struct, [next]: first ? [first, ...(inner as unknown[])] : inner };
}

/** What the struct's validation tags ask for: names of a format, and one member of a union. */
function declaredSample(
  { declared = {}, required = [] }: LinkedSchema,
  next: string | undefined,
): JsonObject {
  const sample: JsonObject = {};
  const members = Object.keys(declared).filter((name) => declared[name]!.unionMember);
  if (members.length > 0 && !members.includes(next ?? "")) sample[members[0]!] = true;
  for (const [name, { format = "" }] of Object.entries(declared))
    if (required.includes(name) && format in FORMATTED) sample[name] = FORMATTED[format];
  return sample;
}

/** Merges deeply. The fields given for a list go into each of its items. */
function amend(value: unknown, fields: unknown): unknown {
  if (!isObject(fields)) return fields ?? value;
  if (Array.isArray(value)) return value.map((item) => amend(item, fields));
  const amended = Object.keys(fields).map((key) => [key, amend(fieldOf(value, key), fields[key])]);
  return { ...(value as object), ...Object.fromEntries(amended) };
}

function scalarOf(shape: LinkedSchema): unknown {
  if (shape.enum) return shape.enum[0];
  if (shape.format === "date-time") return "2030-01-02T03:04:05.000000Z";
  if (shape["x-kubernetes-int-or-string"] || shape.type === "integer") return 1;
  return shape.type === "string" ? "a" : shape.type === "boolean" ? true : { a: "a" };
}

/** The struct that `sampleOf` put at a place, in the sample or in the server's answer to it. */
export function structAt(
  value: unknown,
  shape: LinkedSchema,
  fields: readonly string[],
): JsonObject | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (shape.properties === undefined) {
    return structAt(
      Object.values(value).at(-1),
      (shape.items ?? shape.additionalProperties) as LinkedSchema,
      fields,
    );
  }
  const [next, ...rest] = fields;
  if (next === undefined) return value as JsonObject;
  return structAt((value as JsonObject)[next], shape.properties.get(next)!, rest);
}
