// How a schema stands to the named type that it is a use of.
import { type Model, type NamedType, OBJECT_META, type Schema } from "./model.js";

type Types = Model["types"];

const TYPE_CHANGING_FLAGS = [
  "x-kubernetes-int-or-string",
  "x-kubernetes-preserve-unknown-fields",
  "x-kubernetes-embedded-resource",
] as const;

export function namedTypeOf({ typeId }: Schema, types: Types): NamedType | undefined {
  return typeId === undefined ? undefined : types.get(typeId);
}

/** Whether its type's name describes the schema. It does not once a field has, say, listed its own values. */
export function keepsItsName(schema: Schema, types: Types): boolean {
  const named = namedTypeOf(schema, types)?.schema;
  if (named === undefined) return schema.typeId === OBJECT_META;
  const { items } = schema;
  const listsItems = items !== named.items && items !== undefined && ownKeywords(items, types).enum;
  return (
    !listsItems &&
    schema.enum === named.enum &&
    schema.properties === named.properties &&
    schema.type === named.type &&
    TYPE_CHANGING_FLAGS.every((flag) => !schema[flag] || named[flag])
  );
}

/** What a schema says that its named type does not. */
export function ownKeywords(schema: Schema, types: Types): Schema {
  const named = namedTypeOf(schema, types)?.schema;
  if (named === undefined) return schema;
  const own: Schema = Object.fromEntries(
    Object.entries(schema).filter(([key, value]) => key !== "typeId" && value !== named[key as keyof Schema]),
  );
  const [rules, inherited] = [own["x-kubernetes-validations"], named["x-kubernetes-validations"]];
  if (rules && inherited) own["x-kubernetes-validations"] = rules.filter((rule) => !inherited.includes(rule));
  return own;
}
