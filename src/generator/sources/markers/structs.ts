// A struct's fields → properties, by encoding/json's rules for clients and by controller-gen's for CRDs.
import type { CelRule, Schema } from "../../../core/index.js";
import type { FieldDeclaration } from "./declarations.js";
import { fieldSchema, isRequired, keyOf, placeOfField } from "./fields.js";
import { reportIgnored } from "./ignored.js";
import { addRules, applyMarkers } from "./keywords.js";
import type { Markers } from "./markers.js";
import type { MarkedPackage } from "./packages.js";
import type { Place, SchemaBuilder } from "./schema-builder.js";

interface Member {
  key: string;
  /** How many embedded structs it was promoted through. */
  depth: number;
  tagged: boolean;
  required: boolean;
  /** A function, so that a hidden field's type is never read. */
  schema: () => Schema;
}

/** What the embedded structs add to the struct itself, such as `x-kubernetes-map-type`. */
type Inherited = Schema[];

export function structSchema(
  fields: readonly FieldDeclaration[],
  place: Place,
  builder: SchemaBuilder,
): Schema {
  const inherited: Inherited = [];
  const members = visibleMembers(membersOf(fields, { place, builder, inherited, enclosing: [] }), place);
  const schema: Schema = { type: "object" };
  const required = members.filter((member) => member.required).map(({ key }) => key);
  if (members.length > 0) schema.properties = Object.fromEntries(members.map((m) => [m.key, m.schema()]));
  if (required.length > 0) schema.required = required;
  addRules(
    schema,
    fields.flatMap((field) => immutabilityRule(field, place.package)),
  );

  if (builder.purpose === "crds") return inherited.length === 0 ? schema : { ...schema, allOf: inherited };
  return inherited.reduce(inherit, schema);
}

interface Walk {
  place: Place;
  builder: SchemaBuilder;
  inherited: Inherited;
  /** The embedded structs that lead here. One that embeds itself through a pointer adds nothing. */
  enclosing: readonly object[];
}

function membersOf(fields: readonly FieldDeclaration[], walk: Walk): Member[] {
  const { place, builder } = walk;
  return fields.flatMap((field): Member[] => {
    const promoted = builder.purpose === "crds" ? inlinedInCrd(field, walk) : promotedOnWire(field, walk);
    if (promoted !== undefined) return promoted;
    // An unexported type lends its fields if it is a struct, and is otherwise left out.
    if (field.embedded === true && field.key === undefined && !/^\p{Lu}/u.test(field.name)) return [];
    return [
      {
        key: keyOf(field),
        depth: walk.enclosing.length,
        tagged: field.key !== undefined,
        required: isRequired(field, place.package),
        schema: () => fieldSchema(field, place, builder),
      },
    ];
  });
}

/** The emitter merges these, since which of two rules wins depends on how the struct is reached. */
function inlinedInCrd(field: FieldDeclaration, { place, builder, inherited }: Walk): [] | undefined {
  const embedded = field.embedded === true && field.key === undefined;
  if (!embedded && field.tagInlines !== true) return undefined;
  const schema = fieldSchema(field, place, builder);
  const { type, additionalProperties } = builder.expand(schema);
  if (type !== undefined && type !== "object") return undefined;
  if (additionalProperties !== undefined && field.tagInlines !== true) return undefined;
  if (!embedded) reportFalseInline(field, place);
  inherited.push(schema);
  return [];
}

function promotedOnWire(field: FieldDeclaration, walk: Walk): Member[] | undefined {
  const { place, builder, inherited, enclosing } = walk;
  const { resolver } = builder;
  if (field.embedded !== true || field.key !== undefined) {
    if (field.tagInlines === true && resolver.struct(field.type, place.package))
      reportFalseInline(field, place);
    return undefined;
  }
  const keywords = (markers: Markers, from: MarkedPackage): Schema =>
    applyMarkers({ type: "object" }, markers, builder.keywordContext(from));
  const struct = resolver.struct(field.type, place.package);
  if (struct === undefined) return promotedFromSchema(field, walk);

  const identity = struct.through.at(-1)?.declaration ?? field;
  if (enclosing.includes(identity)) return [];
  inherited.push(keywords(place.package.fieldMarkers(field), place.package));
  for (const step of struct.through)
    inherited.push(keywords(step.package.typeMarkers(step.declaration), step.package));
  const rules = struct.fields.flatMap((inner) => immutabilityRule(inner, struct.package));
  inherited.push({ "x-kubernetes-validations": rules });
  const inner = { ...place, package: struct.package, label: `type ${field.name}` };
  return membersOf(struct.fields, { ...walk, place: inner, enclosing: [...enclosing, identity] });
}

/** An embedded type that has no declaration to read: a finished one, or one that is missing. */
function promotedFromSchema(field: FieldDeclaration, walk: Walk): Member[] | undefined {
  const { place, builder, inherited, enclosing } = walk;
  const { type, end } = builder.resolver.underlying(field.type);
  const fault = type.kind === "unresolved" ? type : end !== undefined && "problem" in end ? end : undefined;
  const here = placeOfField(field, place);
  if (fault !== undefined) inherited.push(builder.unresolved(fault, here));
  if (fault !== undefined) return [];
  const schema =
    end === undefined
      ? undefined
      : "finished" in end
        ? end.finished.schema
        : "wellKnown" in end && end.wellKnown;
  if (!schema || (schema.type ?? "object") !== "object" || schema.additionalProperties !== undefined)
    return undefined;

  const { properties = {}, required = [], ...rest } = schema;
  inherited.push(rest);
  return Object.entries(properties).map(([key, property]) => ({
    key,
    depth: enclosing.length + 1,
    tagged: true,
    required: required.includes(key),
    schema: () => {
      builder.adoptReferences(property, here);
      return property;
    },
  }));
}

/** Of fields with one key the shallowest wins, and then a tagged one. If that leaves two, both vanish. */
function visibleMembers(members: readonly Member[], place: Place): Member[] {
  const rank = ({ depth, tagged }: Member): number => depth * 2 + (tagged ? 0 : 1);
  return members.filter((member) => {
    const rivals = members.filter((other) => other.key === member.key && rank(other) <= rank(member));
    if (rivals.length === 1) return true;
    if (rivals.some((rival) => rank(rival) < rank(member))) return false;
    // TypeScript lets two parents declare one field, if they agree.
    if (place.package.declaration.language === "typescript") return rivals[0] === member;
    place.package.diagnostics.error({
      message: `${place.label} has two fields with the key "${member.key}", so encoding/json writes neither`,
      location: place.location,
      fix: 'give one of them another key, or the tag json:"-"',
    });
    return false;
  });
}

function inherit(schema: Schema, from: Schema): Schema {
  const { "x-kubernetes-validations": rules = [], description: _, title: __, default: ___, ...rest } = from;
  const merged = { ...rest, ...schema };
  addRules(merged, rules);
  return merged;
}

/** A field's own rule does not run when the field is removed, so its parent needs one too. */
function immutabilityRule(field: FieldDeclaration, from: MarkedPackage): CelRule[] {
  const inlined = field.embedded === true && field.key === undefined;
  if (inlined || !from.fieldMarkers(field).has("k8s:immutable") || isRequired(field, from)) return [];
  const key = keyOf(field);
  return [
    { rule: `!has(oldSelf.${key}) || has(self.${key})`, message: `field ${key} is immutable once set` },
  ];
}

function reportFalseInline(field: FieldDeclaration, place: Place): void {
  reportIgnored(place.package.diagnostics, {
    message: `${placeOfField(field, place).label} is inlined in a CRD, but encoding/json writes it under "${keyOf(field)}"`,
    location: field.location,
    fix: 'embed it with the tag json:",inline", or give it a key and no "inline"',
  });
}

/** A field that is one of several alternatives cannot be required. */
export function checkOneOfs(
  fields: readonly FieldDeclaration[],
  markers: Markers,
  from: MarkedPackage,
): void {
  const groups = (["ExactlyOneOf", "AtMostOneOf", "AtLeastOneOf"] as const).flatMap((name) =>
    markers.all(`kubebuilder:validation:${name}`),
  );
  const open = fields.some((field) => field.embedded === true || field.tagInlines === true);
  for (const { label, value: keys, location } of groups) {
    for (const key of keys) {
      const field = fields.find((candidate) => keyOf(candidate) === key);
      if (field === undefined && (!open || key.includes("."))) {
        from.diagnostics.error({
          message: `${label} names ${key}, which is not a key of this type`,
          location,
        });
      } else if (field !== undefined && isRequired(field, from)) {
        from.diagnostics.error({
          message: `${label} names ${key}, which is required`,
          location,
          fix: "make it optional",
        });
      }
    }
  }
}
