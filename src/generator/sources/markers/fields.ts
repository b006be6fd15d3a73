// One field → its key, whether it is required, and its schema.
import type { Schema } from "../model.js";
import type { FieldDeclaration } from "./declarations.js";
import { descriptionOf } from "./description.js";
import { reportIgnored } from "./ignored.js";
import { applyMarkers } from "./keywords.js";
import { Markers, warnOfOverruled } from "./markers.js";
import type { MarkedPackage } from "./packages.js";
import type { Place, SchemaBuilder } from "./schema-builder.js";

/** The markers that make a field optional and required, in falling order of precedence. */
const OPTIONAL = ["kubebuilder:validation:Optional", "optional", "k8s:optional"] as const;
const REQUIRED = ["kubebuilder:validation:Required", "required", "k8s:required"] as const;

export function keyOf(field: FieldDeclaration): string {
  return field.key ?? field.name;
}

export function placeOfField(field: FieldDeclaration, owner: Place): Place {
  const label = `field ${owner.label.replace(/^\w+ /, "")}.${field.name}`;
  return { ...owner, label, location: field.location };
}

export function isRequired(field: FieldDeclaration, from: MarkedPackage): boolean {
  const markers = from.fieldMarkers(field);
  if (markers.has(OPTIONAL[0])) return false;
  if (markers.has(REQUIRED[0])) return true;
  if (markers.has(...OPTIONAL)) return false;
  if (markers.has(...REQUIRED)) return true;
  return !field.optional && !from.markers.has(OPTIONAL[0]);
}

export function fieldSchema(field: FieldDeclaration, owner: Place, builder: SchemaBuilder): Schema {
  const from = owner.package;
  let markers = from.fieldMarkers(field);
  checkRequiredness(field, markers, from);
  if (from.declaration.language === "typescript") checkListType(field, markers, from);

  // A client still wants the type: `Schemaless` is how recursive types get into a CRD.
  const schemaless = markers.has("kubebuilder:validation:Schemaless");
  const place = { ...placeOfField(field, owner), lenient: owner.lenient === true || schemaless };
  const stated = markers.last("kubebuilder:validation:Type")?.value ?? "object";
  const unread = schemaless && (builder.purpose === "crds" || !["object", "array", ""].includes(stated));
  let base = unread ? {} : builder.schemaOf(field.type, place);
  if (field.quoted === true && ["integer", "number", "boolean"].includes(builder.expand(base).type ?? "")) {
    base = { type: "string" };
    markers = forQuoted(markers, from);
  }
  const schema = { ...applyMarkers(base, markers, builder.keywordContext(from)) };
  if (markers.has("k8s:required") && (builder.purpose === "crds" || !from.builtin))
    forbidEmpty(schema, builder);
  if (from.builtin && builder.purpose === "clients") addPatchKeywords(schema, field, markers);
  const description = descriptionOf(field.doc);
  return description === undefined ? schema : { ...schema, description };
}

/** In Go a list may write itself as a scalar. In TypeScript the marker can only have meant the elements. */
function checkListType({ type }: FieldDeclaration, markers: Markers, from: MarkedPackage): void {
  const marker = markers.last("kubebuilder:validation:Type");
  if (type.kind !== "list" || marker === undefined || ["array", ""].includes(marker.value)) return;
  from.diagnostics.error({
    message: `${marker.label}=${marker.value} contradicts the field, which is an array`,
    location: marker.location,
    fix: `for its elements, write +kubebuilder:validation:items:Type=${marker.value}`,
  });
}

/** Inside a string a number has no bounds. */
function forQuoted({ list }: Markers, from: MarkedPackage): Markers {
  for (const { label, location } of list.filter(({ name }) =>
    /:(?:Minimum|Maximum|MultipleOf)$/.test(name),
  )) {
    reportIgnored(from.diagnostics, {
      message: `${label} has no effect on a number that the tag ",string" writes as a string`,
      location,
      fix: "use a pattern or a CEL rule",
    });
  }
  return new Markers(list.filter(({ name }) => !/Minimum|Maximum|MultipleOf|Format/.test(name)));
}

function forbidEmpty(schema: Schema, builder: SchemaBuilder): void {
  const { type } = builder.expand(schema);
  if (type === "string") schema.minLength ??= 1;
  if (type === "array") schema.minItems ??= 1;
  if (type === "object") schema.minProperties ??= 1;
}

function addPatchKeywords(schema: Schema, field: FieldDeclaration, markers: Markers): void {
  const strategy = field.patchStrategy ?? markers.last("patchStrategy")?.value;
  const key = field.patchMergeKey ?? markers.last("patchMergeKey")?.value;
  if (strategy !== undefined) schema["x-kubernetes-patch-strategy"] = strategy;
  if (key !== undefined) schema["x-kubernetes-patch-merge-key"] = key;
}

/** Published APIs have fields that are marked both ways, and controller-gen's choice is what their servers hold. */
function checkRequiredness(field: FieldDeclaration, markers: Markers, from: MarkedPackage): void {
  const [optional] = OPTIONAL.flatMap((name) => markers.last(name) ?? []);
  const [required] = REQUIRED.flatMap((name) => markers.last(name) ?? []);
  if (optional === undefined || required === undefined) return;
  if (isRequired(field, from)) warnOfOverruled(optional, required, from.diagnostics);
  else warnOfOverruled(required, optional, from.diagnostics);
}
