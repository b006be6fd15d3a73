// Type expressions → schemas, and the named types that they refer to.
import type { Diagnostics, Location } from "../../common/diagnostics.js";
import { type NamedType, OBJECT_META, type Schema, type TypeId } from "../model.js";
import { compareText, copyJson } from "../../../core/index.js";
import { dereference, referencesOf, splitTypeId } from "../../../schema/index.js";
import { asInCrd } from "../builtin/in-crd.js";
import { type TypeExpression, typeIdOf, type TypeReference, type Unresolved } from "./declarations.js";
import { descriptionOf } from "./description.js";
import { InstanceNames } from "./instances.js";
import { applyMarkers, type KeywordContext } from "./keywords.js";
import type { Markers } from "./markers.js";
import type { MarkedPackage } from "./packages.js";
import { type Declared, instantiate, namesItsFields, type Resolver } from "./resolver.js";
import type { Place, SchemaBuilder } from "./schema-builder.js";
import { checkOneOfs, structSchema } from "./structs.js";
import { unionSchema } from "./unions.js";
import { UnionError } from "./unite.js";

export interface TypeOptions {
  purpose: "clients" | "crds";
  allowUnresolved: boolean;
}

/** An instance whose name grows past this is instantiating itself without end. */
const LONGEST_NAME = 300;

/** Generic types that each make two more would multiply long before a name grew that far. */
const MOST_INSTANCES = 10_000;

/** One union may stand inside itself this often, as a generic one does in `Maybe<Maybe<T>>`. */
const MOST_NESTED = 4;

const anyValue = (): Schema => ({ "x-kubernetes-preserve-unknown-fields": true });

export class TypeBuilder implements SchemaBuilder {
  readonly types = new Map<TypeId, NamedType>();
  readonly resolver: Resolver;
  readonly purpose: TypeOptions["purpose"];
  readonly #allowUnresolved: boolean;
  readonly #diagnostics: Diagnostics;
  readonly #instances = new InstanceNames();
  /** The named types whose schemas are still outlines. */
  readonly #beingRead = new Set<TypeId>();
  readonly #openUnions: Location[] = [];
  #instanceCount = 0;

  constructor(resolver: Resolver, { purpose, allowUnresolved }: TypeOptions, diagnostics: Diagnostics) {
    this.resolver = resolver;
    this.purpose = purpose;
    this.#allowUnresolved = allowUnresolved;
    this.#diagnostics = diagnostics;
  }

  schemaOf(type: TypeExpression, place: Place): Schema {
    switch (type.kind) {
      case "named":
        return this.#reference(type, place);
      case "schema":
        return copyJson(type.schema);
      case "list":
        if (type.slice === true && this.#isByte(type.element)) return { type: "string", format: "byte" };
        return { type: "array", items: this.schemaOf(type.element, place) };
      case "map":
        if (type.key !== undefined) this.#checkKey(type.key, place);
        return { type: "object", additionalProperties: this.schemaOf(type.value, place) };
      case "struct":
        return structSchema(type.fields, place, this);
      case "union":
        return this.#union(type, place);
      case "nullable":
        return { ...this.schemaOf(type.type, place), nullable: true };
      case "unsupported":
        return this.#unsupported(
          type.what,
          { ...place, location: type.location ?? place.location },
          type.fix,
        );
      case "unresolved":
        return this.unresolved(type, place);
      default:
        return anyValue();
    }
  }

  /** A schema with the keywords of what it refers to. */
  expand(schema: Schema): Schema {
    return dereference(schema, (id) =>
      id === OBJECT_META ? { type: "object" } : this.types.get(id)?.schema,
    );
  }

  isBeingRead(id: TypeId | undefined): boolean {
    return id !== undefined && this.#beingRead.has(id);
  }

  keywordContext(from: MarkedPackage): KeywordContext {
    const { purpose } = this;
    // Kubernetes' own servers apply these defaults. A CRD never holds them.
    const constant = from.builtin && purpose === "clients" ? from.declaration.constant : undefined;
    return { purpose, constant, diagnostics: from.diagnostics, expand: (schema) => this.expand(schema) };
  }

  unresolved({ problem, fix }: Unresolved, { label, location, lenient }: Place): Schema {
    const message = `${label}: ${problem}`;
    if (this.#allowUnresolved || lenient === true) {
      this.#diagnostics.warn({ message: `${message}; it is typed as unknown`, location, fix });
    } else {
      this.#diagnostics.error({
        message,
        location,
        fix: `${fix}; or pass --allow-unresolved to type it as unknown`,
      });
    }
    return anyValue();
  }

  /** Copies a finished type into the model, with all that it refers to. */
  adopt(id: TypeId, finished: NamedType, place: Place): void {
    if (this.types.has(id)) return;
    const forCrd = this.purpose === "crds" && finished.builtin === true;
    this.types.set(id, forCrd ? { ...finished, schema: asInCrd(id, finished.schema) } : finished);
    this.adoptReferences(finished.schema, place);
  }

  adoptReferences(schema: Schema, place: Place): void {
    for (const id of referencesOf(schema)) {
      const inlined = this.#reference({ kind: "named", ...splitTypeId(id) }, place);
      if (inlined.$ref === undefined)
        this.types.set(id, { ...splitTypeId(id), schema: inlined, builtin: true });
    }
  }

  #reference(reference: TypeReference, place: Place): Schema {
    const id = typeIdOf(reference.package, reference.name);
    if (id === OBJECT_META) return { $ref: id };
    const resolved = this.resolver.resolve(reference);
    if ("problem" in resolved) return this.unresolved(resolved, place);
    if ("declaration" in resolved) return this.#declare(resolved, reference, place);
    if ("finished" in resolved) {
      this.adopt(id, resolved.finished, place);
      return { $ref: id };
    }
    // A CRD states a field's rules beside its type's, so there the two stay apart.
    if (this.purpose === "clients") return resolved.wellKnown;
    this.types.set(id, { name: reference.name, package: reference.package, schema: resolved.wellKnown });
    return { $ref: id };
  }

  #declare(declared: Declared, reference: TypeReference, usedAt: Place): Schema {
    const { package: from, declaration } = declared;
    const name = this.#instances.nameOf(reference, from.declaration);
    if (name.length > LONGEST_NAME) return this.#unsupported("a generic type that grows without end", usedAt);
    const id = typeIdOf(from.declaration.path, name);
    if (this.types.has(id)) return { $ref: id };
    if (reference.arguments?.length && ++this.#instanceCount > MOST_INSTANCES) {
      if (this.#instanceCount > MOST_INSTANCES + 1) return anyValue();
      const message = `${usedAt.label}: the generic types have more than ${MOST_INSTANCES.toLocaleString("en-US")} instances in this run`;
      this.#diagnostics.error({
        message,
        location: usedAt.location,
        fix: "nest fewer levels of generic types",
      });
      return anyValue();
    }

    const type = instantiate(declaration, reference.arguments);
    const named: NamedType = { name, package: from.declaration.path, home: from.home, schema: outline(type) };
    if (from.builtin) named.builtin = true;
    this.types.set(id, named);
    const place = { package: from, label: `type ${declaration.name}`, location: declaration.location };
    this.#beingRead.add(id);
    named.schema = this.#declaredSchema(declared, type, { ...place, lenient: usedAt.lenient });
    this.#beingRead.delete(id);
    return { $ref: id };
  }

  #union({ members, location }: TypeExpression & { kind: "union" }, place: Place): Schema {
    const here = { ...place, location };
    if (this.#openUnions.filter((open) => open === location).length >= MOST_NESTED) {
      return this.#unsupported(
        "a union that contains itself, but has no name",
        here,
        "declare it as a type alias",
      );
    }
    this.#openUnions.push(location);
    try {
      return unionSchema(members, place, this);
    } catch (error) {
      if (!(error instanceof UnionError)) throw error;
      return this.#unsupported(error.message, here, error.fix);
    } finally {
      this.#openUnions.pop();
    }
  }

  #declaredSchema(declared: Declared, type: TypeExpression, place: Place): Schema {
    const { package: from, declaration } = declared;
    const markers = from.typeMarkers(declaration);
    const marshaled = this.#marshaledSchema(declared, type, markers, place);
    const base = marshaled ?? this.schemaOf(this.#withoutMethods(declared, type), place);
    const schema = { ...applyMarkers(base, markers, this.keywordContext(from)) };
    this.#addConstants(schema, declared, markers);
    if (type.kind === "struct") checkOneOfs(type.fields, markers, from);
    // controller-gen describes neither an alias of a named type nor a type that writes itself.
    const silent = marshaled !== undefined || (declaration.alias === true && type.kind === "named");
    const description = silent && this.purpose === "crds" ? undefined : descriptionOf(declaration.doc);
    return description === undefined ? schema : { ...schema, description };
  }

  /** `type A B` has B's structure but not its methods. */
  #withoutMethods({ declaration }: Declared, type: TypeExpression): TypeExpression {
    if (declaration.alias === true || type.kind !== "named" || this.purpose === "crds") return type;
    const { through, type: structure } = this.resolver.underlying(type);
    return through.some((step) => step.declaration.marshals !== undefined) ? structure : type;
  }

  /** The schema of a type that writes itself, or undefined to go by its structure. */
  #marshaledSchema(
    declared: Declared,
    type: TypeExpression,
    markers: Markers,
    place: Place,
  ): Schema | undefined {
    const { marshals, name } = declared.declaration;
    if (marshals === "text") return { type: "string" };
    const promoted = type.kind === "struct" ? this.resolver.promotedMarshaler(type.fields) : undefined;
    if (marshals === undefined && promoted === undefined) return undefined;
    if (markers.last("kubebuilder:validation:Type")?.value) return {};
    if (markers.has("kubebuilder:validation:XIntOrString")) return {};

    if (
      promoted !== undefined &&
      type.kind === "struct" &&
      (marshals === undefined || type.fields.length === 1)
    ) {
      const schema = this.schemaOf(promoted.type, place);
      const merges = this.purpose === "crds" && [undefined, "object"].includes(this.expand(schema).type);
      return merges ? undefined : schema;
    }
    const open = markers.has("kubebuilder:validation:XPreserveUnknownFields");
    const written = this.#jsonTypeOf(type);
    const isNumeric = ["integer", "number", "boolean"].includes(written);
    // A struct that names no field would get a bare `type: object`, from which the server prunes every value.
    const isKeptForCrd =
      type.kind === "struct" ? type.untagged !== true && (open || type.fields.length > 0) : !isNumeric;
    const isString = type.kind === "schema" && written === "string";
    const structural = namesItsFields(type) || isString || (this.purpose === "crds" && isKeptForCrd);
    const schema = structural ? undefined : anyValue();
    const { builtin, root, declaration: from } = declared.package;
    const isOwn = root || from.own === true;
    if (open || builtin || (structural && !isOwn)) return schema;

    const fix = "say what it is written as with +kubebuilder:validation:Type";
    // A number, a list or a map has its own method only in order to be written as something else.
    if (this.purpose === "crds" && isOwn && (isNumeric || ["list", "map"].includes(written))) {
      const problem = "it has its own MarshalJSON, so its Go structure does not say how it is written";
      return this.unresolved({ problem, fix }, place);
    }
    const outcome = structural ? "its Go structure, which may be wrong" : "unknown";
    const message = `${name} has its own MarshalJSON, so it is typed as ${outcome}`;
    this.#diagnostics.warn({ message, location: place.location, fix });
    return schema;
  }

  /** A scalar's JSON type, or else the kind of the structure behind its names. */
  #jsonTypeOf(given: TypeExpression): string {
    const { type, end } = this.resolver.underlying(given);
    if (end !== undefined && "wellKnown" in end) return end.wellKnown.type ?? "any";
    return type.kind === "schema" ? (type.schema.type ?? "any") : type.kind;
  }

  #addConstants(schema: Schema, { package: from, declaration }: Declared, markers: Markers): void {
    const marker =
      markers.last("k8s:enum") ?? (this.purpose === "clients" ? markers.last("enum") : undefined);
    if (marker === undefined || schema.enum !== undefined) return;
    const values = [...new Set(declaration.constants?.())].sort(compareText);
    if (values.length > 0 && this.expand(schema).type === "string") schema.enum = values;
    else if (marker.name === "k8s:enum") {
      const message = `${marker.label} needs a string type that has constants`;
      from.diagnostics.error({ message, location: marker.location });
    }
  }

  /** encoding/json sees through a byte's names, and controller-gen does not. */
  #isByte(element: TypeExpression): boolean {
    if (this.purpose === "crds") return false;
    const { type, through } = this.resolver.underlying(element);
    if (through.some(({ declaration }) => declaration.marshals !== undefined)) return false;
    return type.kind === "schema" && (type.name === "byte" || type.name === "uint8");
  }

  #checkKey(key: TypeExpression, place: Place): void {
    const { type, through } = this.resolver.underlying(key);
    if (through.some(({ declaration }) => declaration.marshals !== undefined)) return;
    const scalar = type.kind === "schema" && ["string", "integer"].includes(type.schema.type ?? "");
    if (!scalar && ["schema", "struct", "list", "any"].includes(type.kind)) {
      this.#unsupported("a map whose keys are neither strings nor integers", place);
    }
  }

  #unsupported(what: string, { label, location, lenient }: Place, fix?: string): Schema {
    if (lenient === true) return anyValue();
    this.#diagnostics.error({
      message: `${label} has no JSON form: it is ${what}`,
      location,
      fix: fix ?? 'change its type, or leave the field out with the tag json:"-"',
    });
    return anyValue();
  }
}

/** What a type that refers to itself sees of itself while it is being read. */
function outline(type: TypeExpression): Schema {
  if (type.kind === "list") return { type: "array" };
  return ["struct", "map", "union"].includes(type.kind) ? { type: "object" } : {};
}
