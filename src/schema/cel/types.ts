// What is known of a value before a rule runs. It picks overloads, and finds rules that no server would take.
import type { LinkedSchema } from "../linked-schema.js";
import { Unevaluable } from "./errors.js";
import { asResource, unescapeName } from "./field-names.js";
import { FORMAT_KINDS } from "./formatted-strings.js";

export interface Type {
  /** As `kindOf` gives it, or `object`, or `dyn` if unknown. In a signature, a capital stands for any type. */
  readonly kind: string;
  /** The types of a list's items, of a map's keys and values, or of an optional's value. */
  readonly of: readonly Type[];
  readonly fields?: ReadonlyMap<string, LinkedSchema> | undefined;
}

export function type(kind: string, ...of: Type[]): Type {
  return { kind, of };
}

export const DYN = type("dyn");
export const BOOL = type("bool");
export const INT = type("int");
const STRING = type("string");

const SCALARS = { boolean: BOOL, integer: INT, number: type("double") };

export function typeOfShape(shape: LinkedSchema, around: readonly LinkedSchema[] = []): Type {
  if (shape["x-kubernetes-int-or-string"] || shape.type === undefined || around.includes(shape)) return DYN;
  if (shape.type === "string") return type(FORMAT_KINDS.get(shape.format ?? "") ?? "string");
  if (shape.type === "array") return type("list", typeOfShape(shape.items ?? {}, [...around, shape]));
  if (shape.type !== "object") return SCALARS[shape.type];
  if (typeof shape.additionalProperties === "object")
    return type("map", STRING, typeOfShape(shape.additionalProperties, [...around, shape]));
  const { properties } = shape["x-kubernetes-embedded-resource"] ? asResource(shape) : shape;
  return { kind: "object", of: [], fields: properties };
}

export function typeOfField(holder: Type, name: string): Type {
  if (holder.kind === "dyn") return DYN;
  if (holder.kind === "map") return holder.of[1] ?? DYN;
  if (holder.kind !== "object") throw new Unevaluable(`a ${holder.kind} has no field '${name}'`);
  const shape = holder.fields?.get(unescapeName(name) ?? "");
  if (shape === undefined || (shape.type === undefined && !shape["x-kubernetes-int-or-string"]))
    throw new Unevaluable(`undefined field '${name}'`);
  return typeOfShape(shape);
}

/** What a value of any of these types is known to be. */
export function commonType(types: readonly Type[]): Type {
  const [first = DYN] = types;
  if (types.some(({ kind }) => kind !== first.kind)) return DYN;
  if (first.kind === "object") return types.every(({ fields }) => fields === first.fields) ? first : DYN;
  return type(first.kind, ...first.of.map((_, index) => commonType(types.map(({ of }) => of[index] ?? DYN))));
}

/** The types that a signature's capitals stand for in one call. */
export type Bindings = Map<string, Type>;

function isVariable({ kind }: Type): boolean {
  return /^[A-Z]$/.test(kind);
}

/** Whether an argument may be what a parameter wants. In doubt it may. */
export function accepts(parameter: Type, argument: Type, bindings: Bindings): boolean {
  if (isVariable(parameter)) {
    const bound = bindings.get(parameter.kind);
    bindings.set(parameter.kind, bound ? commonType([bound, argument]) : argument);
    const kinds = [bound?.kind ?? "dyn", argument.kind];
    return kinds[0] === kinds[1] || kinds.includes("dyn") || kinds.includes("null_type");
  }
  if (parameter.kind === "dyn") return true;
  if (argument.kind !== "dyn" && argument.kind !== parameter.kind) return false;
  return parameter.of.every((inner, index) => accepts(inner, argument.of[index] ?? DYN, bindings));
}

export function substitute(result: Type, bindings: Bindings): Type {
  if (isVariable(result)) return bindings.get(result.kind) ?? DYN;
  return type(result.kind, ...result.of.map((inner) => substitute(inner, bindings)));
}

/** Reads a list of types, such as `map<K, list<V>>, int`. */
export function parseTypes(text: string): Type[] {
  const open: Type[][] = [[]];
  for (const [token] of text.matchAll(/\w+|[<>]/g)) {
    const siblings = open.at(-1)!;
    if (token === "<") open.push(siblings.at(-1)!.of as Type[]);
    else if (token === ">") open.pop();
    else siblings.push(type(token));
  }
  return open[0]!;
}
