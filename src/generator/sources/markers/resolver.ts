// Follows type references through packages, aliases and type arguments.
import type { Diagnostics } from "../../common/diagnostics.js";
import type { NamedType, Schema, TypeId } from "../model.js";
import {
  type FieldDeclaration,
  type FindType,
  type PackageDeclaration,
  type TypeDeclaration,
  type TypeExpression,
  typeIdOf,
  type TypeReference,
  type Unresolved,
} from "./declarations.js";
import { MarkedPackage } from "./packages.js";
import { wellKnownMarshals, wellKnownSchema } from "./well-known.js";

export interface Declared {
  package: MarkedPackage;
  declaration: TypeDeclaration;
}

export type Resolved = Declared | { finished: NamedType } | { wellKnown: Schema } | Unresolved;

/** The struct behind a type, and the declarations that led to it, outermost first. */
export interface Struct {
  package: MarkedPackage;
  fields: readonly FieldDeclaration[];
  through: Declared[];
}

export class Resolver {
  readonly roots: readonly MarkedPackage[];
  readonly #find: FindType;
  readonly #diagnostics: Diagnostics;
  readonly #packages = new Map<string, MarkedPackage>();

  constructor(roots: readonly PackageDeclaration[], find: FindType, diagnostics: Diagnostics) {
    this.#find = find;
    this.#diagnostics = diagnostics;
    for (const root of roots) this.#packages.set(root.path, new MarkedPackage(root, true, diagnostics));
    this.roots = [...this.#packages.values()];
  }

  resolve({ package: path, name }: TypeReference): Resolved {
    const wellKnown = wellKnownSchema(typeIdOf(path, name));
    if (wellKnown !== undefined) return { wellKnown };
    const known = this.#packages.get(path);
    const declaration = known?.root === true ? known.declaration.types.get(name) : undefined;
    if (known !== undefined && declaration !== undefined) return { package: known, declaration };

    const found = this.#find(path, name);
    if (!("declaration" in found)) return found;
    const marked =
      this.#packages.get(found.package.path) ?? new MarkedPackage(found.package, false, this.#diagnostics);
    this.#packages.set(found.package.path, marked);
    return { package: marked, declaration: found.declaration };
  }

  /** Follows names until they end in something else: a structure, a finished type, a fault. */
  underlying(type: TypeExpression): { type: TypeExpression; end: Resolved | undefined; through: Declared[] } {
    const through: Declared[] = [];
    while (type.kind === "named") {
      const end = this.resolve(type);
      if (!("declaration" in end)) return { type, end, through };
      if (through.some(({ declaration }) => declaration === end.declaration)) break;
      through.push(end);
      type = instantiate(end.declaration, type.arguments);
    }
    return { type, end: undefined, through };
  }

  struct(type: TypeExpression, from: MarkedPackage): Struct | undefined {
    const { type: found, through } = this.underlying(type);
    if (found.kind !== "struct") return undefined;
    return { package: through.at(-1)?.package ?? from, fields: found.fields, through };
  }

  /** True if `type` is the type `id`, or an alias of it. */
  is(type: TypeExpression, id: TypeId, depth = 0): boolean {
    if (type.kind !== "named") return false;
    if (typeIdOf(type.package, type.name) === id) return true;
    // Only the user's own aliases count, so that asking reads no other package.
    const alias = this.#packages.get(type.package);
    const declaration = alias?.root === true ? alias.declaration.types.get(type.name) : undefined;
    return declaration?.alias === true && depth < 10 && this.is(declaration.type, id, depth + 1);
  }

  /** The embedded field whose marshalling method a struct inherits. With two, Go gives it neither. */
  promotedMarshaler(
    fields: readonly FieldDeclaration[],
    seen = new Set<object>(),
  ): FieldDeclaration | undefined {
    const embedded = fields.filter((field) => field.embedded === true && field.key === undefined);
    const marshaling = embedded.filter(({ type }) => this.#marshals(type, seen));
    return marshaling.length === 1 ? marshaling[0] : undefined;
  }

  #marshals(type: TypeExpression, seen: Set<object>): boolean {
    if (type.kind === "struct") return this.promotedMarshaler(type.fields, seen) !== undefined;
    if (type.kind !== "named") return false;
    const resolved = this.resolve(type);
    if (!("declaration" in resolved)) return wellKnownMarshals(typeIdOf(type.package, type.name));
    const { declaration } = resolved;
    if (seen.has(declaration)) return false;
    seen.add(declaration);
    // One that names its fields is read by them, as it is when it stands alone.
    if (declaration.marshals === "json" && namesItsFields(declaration.type)) return false;
    return declaration.marshals !== undefined || this.#marshals(declaration.type, seen);
  }
}

export function namesItsFields(type: TypeExpression): boolean {
  return (
    type.kind === "struct" &&
    type.fields.some((field) => field.key !== undefined || field.tagInlines === true)
  );
}

/** A declaration's type, with its parameters replaced. */
export function instantiate(
  declaration: TypeDeclaration,
  given: readonly TypeExpression[] = [],
): TypeExpression {
  const { parameters = [], type } = declaration;
  if (parameters.length === 0) return type;
  const substitute = (inner: TypeExpression): TypeExpression => {
    switch (inner.kind) {
      case "parameter":
        return given[parameters.indexOf(inner.name)] ?? { kind: "any" };
      case "named":
        return { ...inner, arguments: inner.arguments?.map(substitute) };
      case "list":
        return { ...inner, element: substitute(inner.element) };
      case "map":
        return { ...inner, key: inner.key && substitute(inner.key), value: substitute(inner.value) };
      case "nullable":
        return { ...inner, type: substitute(inner.type) };
      case "union":
        return { ...inner, members: inner.members.map(substitute) };
      case "struct":
        return {
          ...inner,
          fields: inner.fields.map((field) => ({ ...field, type: substitute(field.type) })),
        };
      default:
        return inner;
    }
  };
  return substitute(type);
}

export function referenceTo({ package: { declaration: from }, declaration }: Declared): TypeReference {
  return { kind: "named", package: from.path, name: declaration.name };
}
