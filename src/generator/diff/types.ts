// The compiler's side. It compares the shapes that the emitter prints, so it cannot drift from the output.
import type { Declaration } from "../model/declarations.js";
import { fieldPath } from "../model/path-names.js";
import type { Module, Plan } from "../model/plan.js";
import type { Variant } from "../model/presence.js";
import type { Field, ObjectBody, TypeShape } from "../model/shape.js";
import type { ObjectNarrowing } from "../model/tagged-union.js";
import { canonicalJson, isEqual } from "../../core/index.js";
import { type Aspect, without } from "./change.js";
import { PairWalk } from "./pair-walk.js";

/** A way in which a program may stop compiling. */
export interface CodeBreak {
  path: string;
  message: string;
  /** The changes of the schema that would explain it, the likeliest first. */
  causes: readonly Aspect[];
}

/** Where a named type of the old API is used, and what stands there now. */
export interface TypeUse {
  path: string;
  before: Placed<Declaration>;
  after: Placed<Declaration> | undefined;
}

export interface Placed<T> {
  module: Module;
  value: T;
}

/** A shape with its references followed, and what a union adds to it. */
interface Resolved extends Placed<TypeShape> {
  others: readonly string[];
  declared: Placed<Declaration> | undefined;
}

/** A program both reads and writes each field, so a type may neither grow nor shrink, but for enum values. */
export class TypeComparer {
  readonly #before: Plan;
  readonly #after: Plan;
  readonly #walk = new PairWalk<TypeShape>();
  #breaks: CodeBreak[] = [];
  #uses: TypeUse[] = [];

  constructor(before: Plan, after: Plan) {
    this.#before = before;
    this.#after = after;
  }

  compare(before: Placed<Declaration>, after: Placed<Declaration>): { breaks: CodeBreak[]; uses: TypeUse[] } {
    [this.#breaks, this.#uses] = [[], []];
    this.#walk.restart();
    this.#compare(beside(before, before.value.shape), beside(after, after.value.shape), "");
    return { breaks: this.#breaks, uses: this.#uses };
  }

  #report(path: string, message: string, ...causes: Aspect[]): void {
    this.#breaks.push({ path, message, causes });
    this.#walk.found();
  }

  #compare(oldShape: Placed<TypeShape>, newShape: Placed<TypeShape>, path: string): void {
    this.#walk.visit(oldShape.value, newShape.value, () => {
      const [before, after] = [resolve(this.#before, oldShape), resolve(this.#after, newShape)];
      if (before.declared) this.#uses.push({ path, before: before.declared, after: after.declared });
      if (before.others.includes("null") !== after.others.includes("null")) {
        this.#report(path, "null was added to its type, or taken from it", "nullable", "type", "enum");
      }
      const compare = (): void => this.#compareResolved(before, after, path);
      if (before.declared ?? after.declared) this.#walk.follow(before.value, after.value, compare);
      else compare();
    });
  }

  #compareResolved(before: Resolved, after: Resolved, path: string): void {
    const [old, now] = [before.value, after.value];
    const sameOthers = without(before.others, ["null"]).join() === without(after.others, ["null"]).join();
    if (sameOthers && old.form === "object" && now.form === "object") {
      this.#compareObjects(beside(before, old), beside(after, now), path);
    } else if (sameOthers && (old.form === "array" || old.form === "map") && now.form === old.form) {
      const step = old.form === "array" ? "[]" : "{}";
      this.#compare(beside(before, old.element.shape), beside(after, now.element.shape), path + step);
    } else if (!sameOthers || !isCompatible(old, now)) {
      const place = old.form === "metadata" && now.form === "metadata" ? fieldPath(path, "name") : path;
      this.#report(place, "its TypeScript type changed", "type", "enum", "open", "alternatives");
    }
  }

  #compareObjects(before: Placed<ObjectBody>, after: Placed<ObjectBody>, path: string): void {
    const [old, now] = [before.value, after.value];
    const added = new Map(now.fields.map((field) => [field.name, field]));
    for (const field of old.fields) {
      const place = fieldPath(path, field.name);
      const successor = added.get(field.name);
      added.delete(field.name);
      if (successor === undefined) {
        this.#report(place, "field removed", "field", "required");
        continue;
      }
      // The one harmless change: a field that could be left out still can, and is now always read back.
      if (
        field.presence !== successor.presence &&
        !(field.presence === "optional" && successor.presence === "defaulted")
      ) {
        const causes =
          field.presence === "defaulted"
            ? (["default", "required"] as const)
            : (["required", "default"] as const);
        this.#report(
          place,
          `was ${field.presence} in TypeScript, and is now ${successor.presence}`,
          ...causes,
        );
      }
      this.#compare(beside(before, field.shape), beside(after, successor.shape), place);
    }
    for (const field of added.values()) {
      if (field.presence !== "required" && (old.rest === undefined || isUnknown(field.shape))) continue;
      this.#report(fieldPath(path, field.name), "field added", "field", "required");
    }
    if (old.rest && now.rest) this.#compare(beside(before, old.rest), beside(after, now.rest), `${path}{}`);
    else if (old.rest) this.#report(path, "its type no longer takes unknown fields", "open");
    if (!sameVariants(old, now, added) || !keepsCases(old, now, added))
      this.#report(path, "the fields that go together changed", "alternatives");
  }
}

function beside<T>({ module }: Placed<unknown>, value: T): Placed<T> {
  return { module, value };
}

function resolve(plan: Plan, start: Placed<TypeShape>): Resolved {
  let { module, value } = start;
  let declared: Placed<Declaration> | undefined;
  const others = new Set<string>();
  for (const seen = new Set<TypeShape>(); !seen.has(value);) {
    seen.add(value);
    if (value.form === "union") {
      for (const other of value.others) others.add(other);
      value = value.main;
    } else if (value.form === "ref") {
      const { target } = value;
      module = plan.moduleOf(target, module);
      const declaration =
        module.named.get(target) ?? module.kinds.find(({ kind }) => kind.typeId === target)!;
      declared ??= { module, value: declaration };
      value = declaration.shape;
    }
  }
  return { module, value, others: [...others], declared };
}

function isUnknown(shape: TypeShape): boolean {
  return shape.form === "primitive" && shape.types[0] === "unknown";
}

/** For shapes that hold no others. */
function isCompatible(before: TypeShape, after: TypeShape): boolean {
  const keeps = (old: readonly unknown[], now: readonly unknown[]): boolean =>
    without(old.map(canonicalJson), now.map(canonicalJson)).length === 0;
  const spell = (shape: TypeShape): string =>
    shape.form === "enum" && shape.open ? "string" : shape.form === "primitive" ? shape.types.join() : "";
  if (before.form === "enum" && after.form === "enum" && !before.open && !after.open) {
    const types = (values: readonly unknown[]): string[] => values.map((value) => typeof value);
    return keeps(before.values, after.values) && keeps(types(after.values), types(before.values));
  }
  if (before.form === "metadata" && after.form === "metadata") {
    return before.names && after.names ? keeps(before.names, after.names) : before.names === after.names;
  }
  if (before.form === "imported" || before.form === "inline" || before.form === "constant") {
    return isEqual({ ...before, id: 0 }, { ...after, id: 0 });
  }
  return spell(before) !== "" && spell(before) === spell(after);
}

/** Each old way to write the object must remain, and each new one must be a case that old code can narrow to. */
function sameVariants(before: ObjectBody, after: ObjectBody, added: ReadonlyMap<string, Field>): boolean {
  const variantsOf = ({ variants }: ObjectBody): readonly Variant[] =>
    variants.length > 0 ? variants : [new Map()];
  const [old, now] = [variantsOf(before), variantsOf(after)];
  const isUnwritten = (field: string): boolean => added.has(field) && before.rest === undefined;
  const admits = (wide: Variant, narrow: Variant): boolean =>
    [...wide].every(
      ([field, present]) => (narrow.get(field) ?? (isUnwritten(field) ? false : undefined)) === present,
    );
  return (
    old.every((variant) => now.some((other) => admits(other, variant))) &&
    now.every((variant) => old.some((other) => admits(other, variant)))
  );
}

/** A tagged union may gain members, as an enum may gain values, but each old member must be as it was. */
function keepsCases(
  { cases: old }: ObjectBody,
  { cases: now }: ObjectBody,
  added: ReadonlyMap<string, Field>,
): boolean {
  if (old === undefined || now === undefined) return old === now;
  const spell = ({ required, absent, fields }: ObjectNarrowing): string =>
    canonicalJson([
      required.toSorted(),
      without(absent, added.keys()).sort(),
      Object.fromEntries(fields.filter(([name]) => !added.has(name))),
    ]);
  return without(old.map(spell), now.map(spell)).length === 0;
}
