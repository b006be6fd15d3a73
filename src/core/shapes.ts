import type { Inherited, KubernetesObject, ObjectMeta } from "./meta.js";

/** Listed apart from `object` because an open enum's `string & {}` extends that too. */
export type Leaf = string | number | boolean | null | undefined | Function;

/** A value that nothing may change, at any depth. Mutable values are assignable to it. */
export type DeepReadonly<T> = T extends Leaf ? T : T extends object ? Immutable<T> : T;

// The object branches are named so that compiler messages say `Immutable<ManorSpec>` and not every field.
export type Immutable<T> = { readonly [K in keyof T]: DeepReadonly<T[K]> };

/** The inverse of `DeepReadonly`. */
export type DeepMutable<T> = T extends Leaf
  ? T
  : T extends object
    ? { -readonly [K in keyof T]: DeepMutable<T[K]> }
    : T;

type TypeMetaKey = "apiVersion" | "kind";

// Aliases that are not exported are spelt out in a user's declaration files; interfaces could not be.
type OptionalTypeMeta<T extends Pick<KubernetesObject, TypeMetaKey>> = {
  readonly apiVersion?: T["apiVersion"] | undefined;
  readonly kind?: T["kind"] | undefined;
};

type FieldsOf<T> = {
  readonly [K in keyof T as K extends TypeMetaKey ? never : K]: DeepReadonly<T[K]>;
};

/** An object to create or update. The client fills in `apiVersion` and `kind`. */
export type Manifest<T> =
  T extends Pick<KubernetesObject, TypeMetaKey> ? FieldsOf<T> & OptionalTypeMeta<T> : DeepReadonly<T>;

/** What a field holds in a partial object that leaves it out. */
type Absent<Name> = Name extends keyof typeof Object.prototype ? Inherited<Name> | undefined : undefined;

export type DeepPartial<T> = T extends Leaf
  ? T
  : T extends readonly (infer Item)[]
    ? readonly DeepPartial<Item>[]
    : T extends object
      ? SomeOf<T>
      : T;

export type SomeOf<T> = { readonly [K in keyof T]?: DeepPartial<T[K]> | Absent<K> };

/** The fields that one manager wants to own, for server-side apply. Only the name is required. */
export type ApplyConfiguration<T> = DeepPartial<T> & {
  readonly metadata: SomeOf<ObjectMeta> & { readonly name: string };
};

/** RFC 7386: `null` removes a field, and a list is replaced whole. */
export type MergePatch<T> = T extends Leaf | readonly unknown[]
  ? DeepReadonly<T>
  : T extends object
    ? MergeInto<T>
    : T;

export type MergeInto<T> = { readonly [K in keyof T]?: MergePatch<T[K]> | null | Absent<K> };

/** Like a merge patch, but lists merge by their key and `$` directives steer the merge. */
export type StrategicPatch<T> = T extends Leaf
  ? T
  : T extends readonly (infer Item)[]
    ? readonly StrategicPatch<Item>[]
    : T extends object
      ? StrategicMergeInto<T> & StrategicDirectives
      : T;

export type StrategicMergeInto<T> = { readonly [K in keyof T]?: StrategicPatch<T[K]> | null | Absent<K> };

type StrategicDirectives = {
  readonly $patch?: "replace" | "delete" | "merge" | undefined;
  readonly $retainKeys?: readonly string[] | undefined;
  readonly [list: `$setElementOrder/${string}` | `$deleteFromPrimitiveList/${string}`]: readonly unknown[];
};
