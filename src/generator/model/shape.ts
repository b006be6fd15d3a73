import { canonicalJson } from "../../core/index.js";
import type { Documentation } from "./documentation.js";
import type { TypeId } from "../sources/model.js";
import type { KubernetesType } from "./kubernetes-types.js";
import type { Variant } from "./presence.js";
import type { ObjectNarrowing } from "./tagged-union.js";

/** The set of values that a schema admits, as far as a type can say. Equal shapes are one object. */
export type TypeShape = ShapeBody & { id: number };

export type ShapeBody =
  | { form: "primitive"; types: readonly Primitive[] }
  | { form: "enum"; values: readonly unknown[]; open: boolean }
  | { form: "array"; element: Slot }
  | { form: "map"; element: Slot }
  | { form: "union"; main: TypeShape; others: readonly Primitive[] }
  | ObjectBody
  /** ObjectMeta, with the names that the schema limits it to. */
  | { form: "metadata"; names: readonly unknown[] | undefined }
  | { form: "ref"; target: TypeId }
  | Replacement
  /** `apiVersion` or `kind`: too small to deserve a name. */
  | { form: "constant"; value: string };

/** A type from the config: one to import, or the text of one. */
export type Replacement = { form: "imported"; name: string; from: string } | { form: "inline"; text: string };

export type Primitive = "string" | "number" | "boolean" | "null" | "unknown" | "unknown[]" | "never";

export interface ObjectBody {
  form: "object";
  /** Sorted by name. */
  fields: readonly Field[];
  /** The shape of undeclared fields, if the object keeps any. */
  rest: TypeShape | undefined;
  /** The ways in which its fields may be present together; empty if there is no such rule. */
  variants: readonly Variant[];
  /** Set for a tagged union, which then has no `variants`. `fields` are those of all its members. */
  cases?: readonly ObjectNarrowing[] | undefined;
  /** The type of Kubernetes' own that a CRD spells out here. */
  kubernetesType?: KubernetesType | undefined;
  /** The `metadata` of such a type, where the CRD declares none of its fields. */
  isBareMetadata?: boolean;
}

/** A place that holds a value: a field, or the elements of a list or map. */
export interface Slot {
  shape: TypeShape;
  documentation: Documentation | undefined;
}

export interface Field extends Slot {
  name: string;
  /** `defaulted` is optional to write and present when read. */
  presence: "required" | "optional" | "defaulted";
}

/** Objects and enums are declared under their paths' names. Everything else is written where it is used. */
export function isNameable(shape: TypeShape): boolean {
  return shape.form === "object" || shape.form === "enum";
}

export class ShapeTable {
  readonly #byKey = new Map<string, TypeShape>();

  intern(body: ShapeBody): TypeShape {
    const key = keyOf(body);
    let shape = this.#byKey.get(key);
    if (shape === undefined) this.#byKey.set(key, (shape = { id: this.#byKey.size, ...body }));
    return shape;
  }
}

function keyOf(body: ShapeBody): string {
  switch (body.form) {
    case "primitive":
      return body.types.length === 1 ? body.types[0]! : body.types.join();
    case "array":
    case "map":
      return `${body.form} ${body.element.shape.id} ${body.element.documentation?.id}`;
    case "union":
      return `union ${body.main.id} ${body.others.join()}`;
    case "object": {
      let key = `object ${body.rest?.id} ${body.kubernetesType?.name} ${body.isBareMetadata}`;
      for (const { name, presence, shape, documentation } of body.fields) {
        key += `,${name.length}:${name}${presence[0]}${shape.id}.${documentation?.id ?? 0}`;
      }
      if (body.cases !== undefined) return key + canonicalJson(body.cases);
      return body.variants.length === 0
        ? key
        : key + JSON.stringify(body.variants.map((variant) => [...variant]));
    }
    default:
      return JSON.stringify(body);
  }
}
