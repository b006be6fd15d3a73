// Which types are kinds, and what their markers say of them.
import { apiVersionOf } from "../../../core/index.js";
import {
  type GroupVersion,
  type Kind,
  OBJECT_META,
  type Schema,
  type Subresources,
  type TypeId,
} from "../model.js";
import type { FieldDeclaration, TypeExpression } from "./declarations.js";
import { reportIgnored } from "./ignored.js";
import type { Markers } from "./markers.js";
import { hasKubebuilderMarkers, type Names } from "./names.js";
import type { MarkedPackage } from "./packages.js";
import { type Declared, referenceTo, type Resolver } from "./resolver.js";
import type { Place } from "./schema-builder.js";
import type { TypeBuilder } from "./types.js";
import { clientShape } from "./verbs.js";
import { LIST_META, TYPE_META } from "./well-known.js";

export interface Candidate extends Declared {
  markers: Markers;
}

/** The types of a package that are kinds. */
export function candidatesOf(from: MarkedPackage, builder: TypeBuilder): Candidate[] {
  const forClients = builder.purpose === "clients";
  if (from.markers.has("kubebuilder:skip")) return [];
  if (forClients && from.markers.last("k8s:client-gen")?.value === "false") return [];
  const all = [...from.declaration.types.values()].map((declaration) => ({
    package: from,
    declaration,
    markers: from.typeMarkers(declaration),
  }));
  // Where client-gen's markers are in use, an object without one is a request body or a template.
  const onlyMarked = forClients && (from.builtin || all.some(({ markers }) => markers.has("genclient")));
  const wanted = all.filter(({ markers }) => !markers.has("kubebuilder:skipversion"));
  const kinds = wanted.filter((candidate) => isKind(candidate, onlyMarked, builder));
  for (const candidate of wanted) if (!kinds.includes(candidate)) reportLoneSubTag(candidate);
  if (kinds.length > 0) from.checkGroup();
  return kinds;
}

function isKind(candidate: Candidate, onlyMarked: boolean, { resolver, purpose }: TypeBuilder): boolean {
  const { package: from, declaration, markers } = candidate;
  const marked = markers.has("genclient") || hasKubebuilderMarkers(markers);
  if (declaration.parameters?.length) return false;
  if (!marked) {
    if (onlyMarked || from.declaration.language !== "go" || declaration.type.kind !== "struct") return false;
    const { fields } = declaration.type;
    return [TYPE_META, OBJECT_META].every((id) =>
      fields.some((f) => f.embedded === true && resolver.is(f.type, id)),
    );
  }
  const fields = allFields(referenceTo(candidate), from, resolver);
  const has = (id: TypeId): boolean => fields.some((field) => resolver.is(field.type, id));
  if (markers.has("genclient") && purpose === "clients") return true;
  if (from.declaration.language === "typescript") {
    return (
      !has(LIST_META) && !(declaration.name.endsWith("List") && fields.some(({ key }) => key === "items"))
    );
  }
  // `type Foo other.Foo`, where the other cannot be found, must be reported rather than passed over.
  const unread =
    fields.length === 0 && declaration.type.kind !== "struct" && !declaration.name.endsWith("List");
  if (unread || (has(OBJECT_META) && has(TYPE_META))) return true;
  if (!has(LIST_META)) reportMissingMeta(candidate);
  return false;
}

/** `+kubebuilder:object:root` alone is no mistake: configuration files have it too. */
function reportMissingMeta({ package: from, declaration, markers }: Candidate): void {
  const marker = markers.list.find(({ name }) =>
    /^kubebuilder:(?:resource|subresource|printcolumn)/.test(name),
  );
  if (marker === undefined) return;
  reportIgnored(from.diagnostics, {
    message: `${marker.label} has no effect, because ${declaration.name} is not a kind`,
    location: marker.location,
    fix: "embed metav1.TypeMeta and metav1.ObjectMeta, or move the marker to the type that does",
  });
}

/** A struct's fields, and those of the structs that it embeds, as far as they are declared. */
function allFields(
  type: TypeExpression,
  from: MarkedPackage,
  resolver: Resolver,
  depth = 0,
): FieldDeclaration[] {
  const fields = depth > 10 ? [] : (resolver.struct(type, from)?.fields ?? []);
  return fields.flatMap((field) =>
    field.embedded === true && field.key === undefined && !resolver.is(field.type, TYPE_META)
      ? [field, ...allFields(field.type, from, resolver, depth + 1)]
      : [field],
  );
}

/** Lists often repeat their kind's markers, which does no harm. */
function reportLoneSubTag({ package: from, declaration, markers }: Candidate): void {
  const subTag = markers.list.find(({ name }) => name.startsWith("genclient:"));
  if (subTag === undefined || markers.has("genclient") || hasKubebuilderMarkers(markers)) return;
  if (declaration.name.endsWith("List")) return;
  reportIgnored(from.diagnostics, {
    message: `${subTag.label} stands without +genclient`,
    location: subTag.location,
    fix: "add +genclient",
  });
}

export function buildKind(
  candidate: Candidate,
  home: GroupVersion,
  names: Names,
  builder: TypeBuilder,
): Kind {
  const { package: from, declaration, markers } = candidate;
  const { name, location } = declaration;
  const place = { package: from, label: `type ${name}`, location };
  const reference = builder.schemaOf(referenceTo(candidate), place);
  const named = builder.types.get(reference.$ref ?? "");
  if (named !== undefined && from.declaration.language === "typescript") {
    checkIdentity(named.schema, { apiVersion: apiVersionOf(home), kind: name }, place, builder);
    named.schema = withIdentity(named.schema);
  }
  const schema = builder.expand(reference);
  if (schema.type !== undefined && schema.type !== "object") {
    from.diagnostics.error({
      message: `${name} is marked as a kind, but it is of type ${schema.type}`,
      location,
    });
  }
  const deprecated = markers.last("kubebuilder:deprecatedversion");
  return {
    ...home,
    kind: name,
    listKind: `${name}List`,
    ...names,
    served: !markers.has("kubebuilder:unservedversion"),
    storage: markers.has("kubebuilder:storageversion"),
    deprecated: deprecated && { warning: deprecated.value.warning },
    ...clientShape(markers, subresourcesOf(candidate, builder), place, builder),
    printerColumns: markers.all("kubebuilder:printcolumn").map(({ value }) => ({
      name: value.name,
      type: value.type,
      jsonPath: value.JSONPath,
      ...(value.description ? { description: value.description } : {}),
      ...(value.format ? { format: value.format } : {}),
      ...(value.priority ? { priority: value.priority } : {}),
    })),
    selectableFields: markers
      .all("kubebuilder:selectablefield")
      .map(({ value }) => value.JSONPath.replace(/^\./, "")),
    schema,
    typeId: reference.$ref,
    builtin: from.builtin || undefined,
    groupIdentifier: from.markers.last("groupGoName")?.value,
    location,
  };
}

function checkIdentity(
  schema: Schema,
  identity: Record<string, string>,
  place: Place,
  builder: TypeBuilder,
): void {
  for (const [key, actual] of Object.entries(identity)) {
    const stated = builder.expand(schema.properties?.[key] ?? {}).enum;
    if (stated === undefined || stated.includes(actual)) continue;
    place.package.diagnostics.error({
      message: `${place.label} declares ${key} as ${JSON.stringify(stated[0])}, but it is "${actual}"`,
      location: place.location,
      fix: "correct the field: the kind is the type's name, the group is +groupName and the version is the folder",
    });
  }
}

/** An interface need not declare `apiVersion`, `kind` and `metadata`. However it does, they mean the usual. */
function withIdentity(schema: Schema): Schema {
  if (schema.type !== "object") return schema;
  const identity: Record<string, Schema> = {
    apiVersion: { type: "string" },
    kind: { type: "string" },
    metadata: { $ref: OBJECT_META },
  };
  const { required: stated = [], ...rest } = schema;
  const required = stated.filter((key) => !Object.hasOwn(identity, key));
  return {
    ...rest,
    properties: { ...identity, ...schema.properties, ...identity },
    ...(required.length > 0 && { required }),
  };
}

function subresourcesOf(candidate: Candidate, { resolver, purpose }: TypeBuilder): Subresources {
  const { package: from, markers } = candidate;
  const statusName = from.declaration.language === "go" ? "Status" : "status";
  const implied =
    markers.has("genclient") &&
    !markers.has("genclient:noStatus") &&
    (purpose === "clients" || !hasKubebuilderMarkers(markers)) &&
    (resolver.struct(referenceTo(candidate), from)?.fields ?? []).some(({ name }) => name === statusName);
  const scale = markers.last("kubebuilder:subresource:scale")?.value;
  return {
    ...((implied || markers.has("kubebuilder:subresource:status")) && { status: true }),
    ...(scale && {
      scale: {
        specReplicasPath: scale.specpath,
        statusReplicasPath: scale.statuspath,
        ...(scale.selectorpath !== undefined && { labelSelectorPath: scale.selectorpath }),
      },
    }),
  };
}
