import type { DeepReadonly, Leaf } from "./shapes.js";

/** One step of an RFC 6902 patch. */
export type JsonPatchOperation =
  | { readonly op: "add" | "replace" | "test"; readonly path: string; readonly value: unknown }
  | { readonly op: "remove"; readonly path: string }
  | { readonly op: "move" | "copy"; readonly path: string; readonly from: string };

type Replace<
  Text extends string,
  Old extends string,
  New extends string,
> = Text extends `${infer Before}${Old}${infer After}` ? `${Before}${New}${Replace<After, Old, New>}` : Text;

type Unescape<Segment extends string> = Replace<Replace<Segment, "~1", "/">, "~0", "~">;

/** Boxed, so that "no such child" (`never`) differs from every type a child can have. */
type Child<T, Segment extends string> = unknown extends T
  ? [unknown]
  : string extends Segment
    ? [unknown]
    : T extends Leaf
      ? never
      : T extends readonly (infer Item)[]
        ? Segment extends `${number}` | "-"
          ? [Item]
          : never
        : Segment extends keyof T
          ? [Exclude<T[Segment], undefined>]
          : never;

/** Follows one segment at a time: listing every path would never end on a recursive type. */
type Walk<Box extends [unknown], Path extends string> = [Box] extends [never]
  ? never
  : Path extends `${infer Head}/${infer Rest}`
    ? Walk<Child<Box[0], Unescape<Head>>, Rest>
    : Child<Box[0], Unescape<Path>>;

type Resolve<T, Pointer extends string> = string extends Pointer
  ? [unknown]
  : Pointer extends ""
    ? [T]
    : Pointer extends `/${infer Path}`
      ? Walk<[T], Path>
      : never;

/** The pointer itself, or a type that reads as an explanation in the compiler's message. */
type CheckedPointer<T, Pointer extends string> = Pointer extends unknown
  ? [Resolve<T, Pointer>] extends [never]
    ? `a path that exists, unlike ${Pointer}`
    : Pointer
  : never;

type ValueAt<T, Pointer extends string> = [Resolve<T, Pointer>] extends [never]
  ? unknown
  : DeepReadonly<Resolve<T, Pointer>[0]>;

type CheckedOperation<T, Step> = Step extends {
  readonly op: infer Op;
  readonly path: infer Path extends string;
}
  ? Step extends { readonly from: infer From extends string }
    ? { readonly op: Op; readonly path: CheckedPointer<T, Path>; readonly from: CheckedPointer<T, From> }
    : Op extends "remove"
      ? { readonly op: Op; readonly path: CheckedPointer<T, Path> }
      : {
          readonly op: Op;
          readonly path: CheckedPointer<T, Path>;
          // Testing for null is how a patch asserts that a field is absent.
          readonly value: ValueAt<T, Path> | (Op extends "test" ? null : never);
        }
  : never;

/** `Steps`, with literal paths and their values checked against `T`. The first branch only drives inference. */
export type CheckedJsonPatch<T, Steps> = [Steps] extends [never]
  ? Steps
  : { readonly [Position in keyof Steps]: CheckedOperation<T, Steps[Position]> };
