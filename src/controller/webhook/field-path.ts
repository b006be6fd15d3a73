import { fieldOf, type Leaf } from "../../core/index.js";

/** Boxed, so that "no such child" (`never`) differs from every type a child can have. */
type Field<T, Name extends string> = unknown extends T
  ? [unknown]
  : string extends Name
    ? [unknown]
    : T extends Leaf | readonly unknown[]
      ? never
      : Name extends keyof T
        ? [Exclude<T[Name], undefined>]
        : never;

type Subscript<T, Key extends string> = T extends readonly (infer Item)[]
  ? Key extends `${number}`
    ? [Item]
    : string extends Key
      ? [Item]
      : never
  : Field<T, Key>;

/** The rest of a path, which is empty or begins with a dot or a bracket. */
type Walk<Box extends [unknown], Rest extends string> = [Box] extends [never]
  ? never
  : Rest extends ""
    ? Box
    : Rest extends `[${infer Key}]${infer After}`
      ? Walk<Subscript<Box[0], Key>, After>
      : Rest extends `.${infer Path}`
        ? Walk<Field<Box[0], FirstName<Path>>, AfterFirstName<Path>>
        : never;

type Before<Text extends string, Mark extends string> = Text extends `${infer Head}${Mark}${string}`
  ? Head
  : Text;

type FirstName<Path extends string> = Before<Before<Path, ".">, "[">;

type AfterFirstName<Path extends string> = Path extends `${infer Head}.${infer Tail}`
  ? Head extends `${string}[${infer Key}`
    ? `[${Key}.${Tail}`
    : `.${Tail}`
  : Path extends `${string}[${infer Key}`
    ? `[${Key}`
    : "";

/**
 * For each literal path that `T` lacks, a type that reads as an explanation in the compiler's message. It follows
 * one segment at a time, since listing every path would never end on a recursive type.
 */
export type UnknownPaths<T, Path extends string> = Path extends ""
  ? never
  : string extends Path
    ? never
    : [Walk<[T], `.${Path}`>] extends [never]
      ? `a field that exists, unlike ${Path}`
      : never;

type KeysOf<T> = T extends unknown ? keyof T : never;
type At<T, Key> = T extends unknown ? (Key extends keyof T ? T[Key] : never) : never;
type ItemOf<T> = T extends readonly (infer Item)[] ? Item : never;

/**
 * The compiler lets a function return fields that its type lacks, and the server would drop them in silence. This
 * names them, eight levels deep, except for what a spread of the source object leaves behind.
 */
export type UnknownFields<Result, Target, Source, Depth extends 0[] = []> = Depth["length"] extends 8
  ? never
  : unknown extends Target | Result
    ? never
    : Result extends Leaf
      ? never
      : Result extends readonly (infer Item)[]
        ? UnknownFields<Item, ItemOf<Target>, ItemOf<Source>, [...Depth, 0]>
        : string extends keyof Result
          ? never
          : {
              [K in keyof Result & string]: K extends KeysOf<Target>
                ? UnknownFields<Result[K], At<Target, K>, At<Source, K>, [...Depth, 0]>
                : K extends KeysOf<Source>
                  ? never
                  : `a field that exists, unlike ${K}`;
            }[keyof Result & string];

/** The value at a path such as `spec.ports[0].port` or `metadata.labels[app.kubernetes.io/name]`. */
export function valueAt(object: unknown, path: string): unknown {
  let value = object;
  for (const [name, subscript] of path.matchAll(/\[([^\]]*)\]|[^.[]+/g)) {
    value = Array.isArray(value) ? value[Number(subscript)] : fieldOf(value, subscript ?? name);
  }
  return value;
}
