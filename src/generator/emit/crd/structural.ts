// A kind's schema with its embedded structs folded in and its names dropped, as a CRD needs it.
import type { Diagnostics } from "../../common/diagnostics.js";
import { EMBEDDED_META } from "../../model/embedded-meta.js";
import { type Kind, type Model, OBJECT_META, type Schema, type TypeId } from "../../sources/model.js";
import { combine } from "../../../schema/index.js";

export interface SchemaOptions {
  /** Lets a nested `metadata` keep its fields. Default: true. */
  embeddedObjectMeta?: boolean | undefined;
  /** Cuts descriptions to this many characters, at a sentence's end if there is one. 0 drops them. */
  maxDescriptionLength?: number | undefined;
}

interface Context extends SchemaOptions {
  /** The named types that are being written out. */
  open: readonly TypeId[];
  written: Map<Schema, Schema>;
  onCycle(id: TypeId): void;
}

export function structuralSchema(
  kind: Kind,
  { types }: Model,
  options: SchemaOptions,
  diagnostics: Diagnostics,
): Schema {
  const onCycle = (id: TypeId): void =>
    diagnostics.error({
      message: `${types.get(id)?.name} contains itself, which a CRD cannot say, so ${kind.kind} would accept anything where it recurs`,
      location: kind.location,
      fix: "to accept that, mark the field +kubebuilder:validation:Schemaless and +kubebuilder:pruning:PreserveUnknownFields",
    });
  const context = {
    ...options,
    onCycle,
    written: new Map(),
    open: kind.typeId === undefined ? [] : [kind.typeId],
  };
  const root = types.get(kind.typeId ?? "")?.schema ?? kind.schema;
  const { allOf = [], ...own } = root;
  // At the root, and only there, controller-gen puts the embedded structs' rules before the struct's own.
  const schema =
    root.typeId === undefined
      ? allOf.reduce((sum, part) => combine(sum, undocumented(flatten(part, context))), flatten(own, context))
      : flatten(root, context);
  if (schema.properties?.metadata === undefined) return schema;
  return { ...schema, properties: { ...schema.properties, metadata: { type: "object" } } };
}

function flatten(schema: Schema, context: Context): Schema {
  let flat = context.written.get(schema);
  if (flat === undefined) context.written.set(schema, (flat = flattenOnce(schema, context)));
  return flat;
}

function flattenOnce({ typeId, allOf = [], ...own }: Schema, outer: Context): Schema {
  if (typeId === OBJECT_META) {
    const { properties: _, ...rest } = own;
    own = { ...rest, ...(outer.embeddedObjectMeta !== false && EMBEDDED_META) };
  } else if (typeId !== undefined && outer.open.includes(typeId)) {
    outer.onCycle(typeId);
    return { ...(own.type === "object" && { type: "object" }), "x-kubernetes-preserve-unknown-fields": true };
  }
  const context = typeId === undefined ? outer : { ...outer, open: [...outer.open, typeId] };
  // An embedded struct has a type. The other parts are bounds that a type and its field both state.
  const embedded = allOf.filter(isEmbedded).map((part) => undocumented(flatten(part, context)));
  const bounds = allOf.filter((part) => !isEmbedded(part));
  return [
    ...embedded,
    { ...flattenChildren(own, context), ...(bounds.length > 0 && { allOf: bounds }) },
  ].reduce(combine);
}

function isEmbedded(part: Schema): boolean {
  return Boolean(part.type ?? part.typeId ?? part["x-kubernetes-preserve-unknown-fields"]);
}

function flattenChildren(own: Schema, context: Context): Schema {
  const {
    "x-kubernetes-patch-strategy": _,
    "x-kubernetes-patch-merge-key": __,
    description,
    ...schema
  } = own;
  const { properties, items, additionalProperties, required } = schema;
  const child = (inner: Schema): Schema => flatten(inner, context);
  const text = shorten(description ?? "", context.maxDescriptionLength);
  return {
    ...schema,
    ...(text !== "" && { description: text }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([k, v]) => [k, child(v)])),
    }),
    ...(items && { items: child(items) }),
    ...(typeof additionalProperties === "object" && { additionalProperties: child(additionalProperties) }),
    ...(required && { required: required.toSorted() }),
  };
}

/** An embedded struct lends its fields and rules, but what it says of itself is not true of its parent. */
function undocumented(schema: Schema): Schema {
  const rules = { ...schema };
  for (const keyword of ["description", "title", "example", "externalDocs"] as const) delete rules[keyword];
  return rules;
}

function shorten(text: string, limit = Infinity): string {
  if (text.length <= limit) return text;
  if (limit === 0) return "";
  const cut = text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, "");
  return /^[^]+[.!?]/.exec(cut)?.[0] ?? `${cut.replace(/(?<=[^])\s\S*$/, "")}...`;
}
