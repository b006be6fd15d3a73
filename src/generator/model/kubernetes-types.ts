// A CRD cannot refer to Kubernetes' own types, so it spells them out. This finds them again, by their structure.
import type { GroupVersion, Schema } from "../sources/model.js";
import { type KnownType, knownType, isHeldBy, typesWithFields } from "./known-types.js";

export interface KubernetesType extends GroupVersion {
  name: string;
}

/** With this many fields, those below them included, a structure does not match by chance. */
const DISTINCTIVE = { whole: 4, partial: 7 };

/** What tells types of one structure apart, in the name of their field or the descriptions of their own. */
const CLUES: Readonly<Record<string, RegExp>> = {
  SecretKeySelector: /secret/i,
  ConfigMapKeySelector: /config ?map/i,
  LocalObjectReference: /^Name of the referent\./,
  PodAffinity: /the affinity expressions|podAffinity$/i,
  PodAntiAffinity: /anti-?affinity/i,
};

interface Match {
  type: KnownType;
  /** The share of the type's older fields that the schema has. */
  coverage: number;
  isDistinctive: boolean;
}

const matches = new WeakMap<Schema, readonly Match[]>();
const weights = new Map<KnownType, WeakMap<Schema, number>>();

/**
 * The type that an object's schema spells out. `field` holds the object, or a list or map of them, and `parent`
 * is the type that has that field. They only decide between types that the structure fits.
 */
export function kubernetesTypeOf(
  schema: Schema,
  field = "",
  parent?: KubernetesType,
): KubernetesType | undefined {
  if (schema.properties === undefined) return undefined;
  const expected = parent && knownType(knownType(parent.name)?.fields.get(field)?.element ?? "");
  if (expected !== undefined && weigh(schema, expected) > 0) return expected;

  let found = matches.get(schema);
  if (found === undefined) matches.set(schema, (found = findMatches(schema)));
  if (found.length === 0) return undefined;
  const descriptions = Object.values(schema.properties).map(({ description = "" }) => description);
  const best = (test: (match: Match) => boolean | undefined): KnownType | undefined => {
    const [first, second] = found.filter(test);
    return first?.coverage === second?.coverage ? undefined : first?.type;
  };
  return (
    best(({ type }) => descriptions.some((text) => CLUES[type.name]?.test(text))) ??
    best(({ type }) => isHeldBy(field, type)) ??
    best(({ type }) => CLUES[type.name]?.test(field)) ??
    best(({ isDistinctive }) => isDistinctive)
  );
}

/** The types that the schema could be, the most complete first. */
function findMatches(schema: Schema): Match[] {
  const { properties = {}, required = [] } = schema;
  const found: Match[] = [];
  for (const type of typesWithFields(Object.keys(properties))) {
    const weight = weigh(schema, type);
    if (weight === 0) continue;
    const fields = [...type.fields];
    const older = fields.filter(([, { isRecent }]) => !isRecent);
    const coverage = older.filter(([name]) => Object.hasOwn(properties, name)).length / older.length;
    const isDistinctive = weight >= (coverage === 1 ? DISTINCTIVE.whole : DISTINCTIVE.partial);
    // Some generators write no `required` at all.
    const agrees =
      (required.length === 0 && weight >= DISTINCTIVE.partial) ||
      fields.every(
        ([name, field]) => field.required === undefined || field.required === required.includes(name),
      );
    const isEnough = isDistinctive ? coverage >= 0.5 : coverage === 1 || (coverage > 0.6 && weight >= 3);
    if (agrees && isEnough) found.push({ type, coverage, isDistinctive });
  }
  return found.sort((a, b) => b.coverage - a.coverage);
}

/** How many fields, at any depth, the schema has in common with the type. Zero if it is not that type. */
function weigh(schema: Schema, type: KnownType): number {
  let bySchema = weights.get(type);
  if (bySchema === undefined) weights.set(type, (bySchema = new WeakMap()));
  let weight = bySchema.get(schema);
  if (weight === undefined) bySchema.set(schema, (weight = countFields(schema, type)));
  return weight;
}

function countFields({ properties = {} }: Schema, { fields }: KnownType): number {
  const names = Object.keys(properties);
  if (!names.every((name) => fields.has(name))) return 0;
  for (const [name, { required, isRecent }] of fields) {
    // A small type that lacks a field is a CRD's own likeness of it.
    if ((required || fields.size <= 3) && !isRecent && !Object.hasOwn(properties, name)) return 0;
  }
  let [weight, strangers] = [0, 0];
  for (const name of names) {
    const { containers, element } = fields.get(name)!;
    let value = properties[name];
    for (const container of containers) {
      if (value !== undefined && isLeftOpen(value)) break;
      const inner = container === "[" ? value?.items : value?.additionalProperties;
      value = typeof inner === "object" ? inner : undefined;
    }
    if (value !== undefined && isLeftOpen(value)) {
      weight++;
      continue;
    }
    const type = knownType(element);
    if (value === undefined || !hasForm(value, type ? "object" : element)) return 0;
    const below = type && value.properties ? weigh(value, type) : undefined;
    if (below === 0) strangers++;
    else weight += 1 + (below ?? 0);
  }
  // A Container is still one when something deep inside it comes from a release that kgen does not know.
  return strangers * 4 <= names.length ? weight : 0;
}

/** CRDs leave parts without a schema to stay small. */
function isLeftOpen(schema: Schema): boolean {
  return schema["x-kubernetes-preserve-unknown-fields"] === true && schema.type === undefined;
}

function hasForm({ type, anyOf, "x-kubernetes-int-or-string": isEither }: Schema, form: string): boolean {
  if (form === "any") return true;
  // Generators have written quantities and ports in all of these ways.
  if (form === "either")
    return isEither === true || type === "string" || type === "integer" || (!type && anyOf !== undefined);
  return type === form;
}
