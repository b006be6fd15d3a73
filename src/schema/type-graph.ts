import type { Schema } from "../core/index.js";

/** `<package>.<Name>`, such as `k8s.io/api/core/v1.Container`. */
export type TypeId = string;

export interface GroupVersion {
  /** Empty for the core group. */
  group: string;
  version: string;
}

/** A type that has a name in its source. CRDs have none: their shapes are named after their paths. */
export interface NamedType {
  name: string;
  package: string;
  /** The module that declares it. Without one, each GroupVersion that uses the type declares its own copy. */
  home?: GroupVersion | undefined;
  /** It has a `typeId` only if it is declared as another named type. */
  schema: Schema;
  /** True for Kubernetes' own types, whose enums are open. */
  builtin?: boolean | undefined;
}

export function splitTypeId(id: TypeId): { package: string; name: string } {
  const dot = id.lastIndexOf(".");
  return { package: id.slice(0, Math.max(dot, 0)), name: id.slice(dot + 1) };
}

/** A copy of `schema` with each schema directly inside it replaced. */
export function mapChildren(schema: Schema, replace: (child: Schema) => Schema): Schema {
  const copy = { ...schema };
  const { properties, items, additionalProperties, not } = schema;
  if (properties !== undefined) {
    copy.properties = Object.fromEntries(
      Object.entries(properties).map(([name, property]) => [name, replace(property)]),
    );
  }
  if (items !== undefined) copy.items = replace(items);
  if (typeof additionalProperties === "object") copy.additionalProperties = replace(additionalProperties);
  if (not !== undefined) copy.not = replace(not);
  for (const keyword of ["allOf", "anyOf", "oneOf"] as const) {
    const branches = schema[keyword];
    if (branches !== undefined) copy[keyword] = branches.map((branch) => replace(branch));
  }
  return copy;
}

/** A copy of `schema` with `replace` applied at every depth, innermost first. */
export function mapDeep(schema: Schema, replace: (schema: Schema) => Schema): Schema {
  return replace(mapChildren(schema, (child) => mapDeep(child, replace)));
}

/** OpenAPI 3.0 ignores keywords beside a `$ref`, so writers wrap it in an `allOf`. */
export function withoutWrapper(schema: Schema): Schema {
  const { allOf, ...beside } = schema;
  const isWrapper = allOf?.length === 1 && allOf[0]?.$ref !== undefined && beside.$ref === undefined;
  return isWrapper ? { ...allOf[0], ...beside } : schema;
}

export function childrenOf({
  properties = {},
  items,
  additionalProperties,
  not,
  allOf,
  anyOf,
  oneOf,
}: Schema): Schema[] {
  return [Object.values(properties), items, additionalProperties, not, allOf, anyOf, oneOf]
    .flat()
    .filter((child) => typeof child === "object");
}

/** The named types that a schema uses directly, whether it is resolved or not. */
export function referencesOf(schema: Schema): TypeId[] {
  const found: TypeId[] = [];
  const reached = new Set([schema]);
  for (const next of reached) {
    const id = next.$ref ?? next.typeId;
    if (id !== undefined) found.push(id);
    if (next.typeId === undefined) for (const child of childrenOf(next)) reached.add(child);
  }
  return found;
}

/** Every entry that `find` gives for `roots`, and for all that those refer to. */
export function reachableTypes<Entry extends { schema: Schema }>(
  roots: Iterable<TypeId>,
  find: (id: TypeId) => Entry | undefined,
): Map<TypeId, Entry> {
  const reached = new Map<TypeId, Entry>();
  const queue = new Set(roots);
  for (const id of queue) {
    const entry = find(id);
    if (entry === undefined) continue;
    reached.set(id, entry);
    for (const reference of referencesOf(entry.schema)) queue.add(reference);
  }
  return reached;
}
