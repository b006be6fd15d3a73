// What a language's reader hands to `buildModel`: a package as it is written, with no marker interpreted.
import type { Location } from "../../common/diagnostics.js";
import type { NamedType, Schema, TypeId } from "../model.js";

export interface CommentLine {
  /** Without the comment's syntax and the one space after it: `+optional` for `// +optional`. */
  text: string;
  location: Location;
}

export interface Commented {
  location: Location;
  /** The comment directly above. It gives markers and the description. */
  doc: readonly CommentLine[];
  /** The comment above that one, past a blank line. It gives markers only. */
  detached: readonly CommentLine[];
}

export interface PackageDeclaration {
  language: "go" | "typescript";
  /** Starts the ids of its types, so it must be the same on every machine: an import path. */
  path: string;
  /** The name in its package clause, or else its folder's. */
  name: string;
  /** The names of its folder and of that folder's parent, which stand in for a version and a group. */
  folder: string;
  parentFolder: string;
  location: Location;
  /** True for the user's own code. Faults in its markers are reported even if it is only imported. */
  own?: boolean | undefined;
  /** Comments that belong to the package rather than to a type. */
  comments: readonly CommentLine[];
  /** Comments that stand where no marker is read. A function, because only the user's own are wanted. */
  strays?: (() => CommentLine[]) | undefined;
  /** The group and version that its code registers. A function, because finding out may read other packages. */
  registered?: (() => { group?: string | undefined; version?: string | undefined }) | undefined;
  /** The value of one of its string constants. */
  constant?: ((name: string) => string | undefined) | undefined;
  types: ReadonlyMap<string, TypeDeclaration>;
}

export interface TypeDeclaration extends Commented {
  name: string;
  type: TypeExpression;
  /** The names of its type parameters. */
  parameters?: readonly string[] | undefined;
  /** True for Go's `type A = B`, which keeps B's methods. */
  alias?: boolean | undefined;
  /** Set when a method, and not its structure, decides how it is written. */
  marshals?: "json" | "text" | undefined;
  /** The values of the string constants of this type, for `+enum`. */
  constants?: (() => string[]) | undefined;
}

export interface FieldDeclaration extends Commented {
  /** As the source spells it, for messages. */
  name: string;
  /** Its JSON key. Without one the key is `name`, and an embedded struct has none. */
  key?: string | undefined;
  type: TypeExpression;
  /** Go's embedded field, or TypeScript's `extends`: the type's fields become this struct's, unless it has a key. */
  embedded?: boolean | undefined;
  /** `omitempty`, `omitzero` or `?`. Markers override it. */
  optional: boolean;
  /** Go's `,string`: a scalar inside a string. */
  quoted?: boolean | undefined;
  /** True if controller-gen would inline it, whatever encoding/json does. */
  tagInlines?: boolean | undefined;
  patchStrategy?: string | undefined;
  patchMergeKey?: string | undefined;
}

export interface TypeReference {
  kind: "named";
  package: string;
  name: string;
  arguments?: readonly TypeExpression[] | undefined;
}

export type TypeExpression =
  | TypeReference
  /** A type parameter of the enclosing declaration. */
  | { kind: "parameter"; name: string }
  /** A type that needs no lookup: a scalar, a union of literals. `name` spells it in a generic instance's name. */
  | { kind: "schema"; schema: Schema; name?: string | undefined }
  /** `slice` is true for Go's `[]T`, which is base64 if `T` is some kind of byte. */
  | { kind: "list"; element: TypeExpression; slice?: boolean | undefined }
  | { kind: "map"; key?: TypeExpression | undefined; value: TypeExpression }
  /** `untagged` is true if some field, exported or not, has no JSON tag: it was not written with JSON in mind. */
  | { kind: "struct"; fields: readonly FieldDeclaration[]; untagged?: boolean | undefined }
  /** TypeScript's `T | null`. Go's pointers are just their pointee. */
  | { kind: "nullable"; type: TypeExpression }
  /** TypeScript's `A | B`, of types that are not scalars. */
  | { kind: "union"; members: readonly TypeExpression[]; location: Location }
  /** Any JSON value: `any`, an interface, `unknown`. */
  | { kind: "any" }
  /** Has no JSON form, and is an error if a kind reaches it. `what` completes "has no JSON form: it is …". */
  | { kind: "unsupported"; what: string; fix?: string | undefined; location?: Location | undefined }
  | ({ kind: "unresolved" } & Unresolved);

/** An error if a kind reaches it, or a warning under `allowUnresolved`. */
export interface Unresolved {
  /** Completes "field X: …". */
  problem: string;
  fix: string;
}

/** Where a named type comes from. Finished types, such as the built-in ones, are copied into the model. */
export type Found =
  { package: PackageDeclaration; declaration: TypeDeclaration } | { finished: NamedType } | Unresolved;

/** Asked only for the types that a kind reaches, and never for those of well-known.ts. */
export type FindType = (packagePath: string, name: string) => Found;

export function typeIdOf(packagePath: string, name: string): TypeId {
  return `${packagePath}.${name}`;
}
