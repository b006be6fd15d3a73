import { copyDigits, EXACT_INTEGERS } from "../rest/exact-integers.js";
import type { KindTypes } from "./descriptor.js";
import type { DeepMutable, DeepReadonly } from "./shapes.js";

/** The type of a generated `deepCopyManor`: a stored object stays stored, and both become mutable. */
export type DeepCopy<T extends KindTypes> = <Value extends DeepReadonly<T["object"]>>(
  object: Value,
) => Value extends DeepReadonly<T["stored"]> ? T["stored"] : T["object"];

/** A mutable copy of JSON data that shares nothing with it. Large integers keep their exact digits. */
export function deepCopy<T>(value: T): DeepMutable<T> {
  return copyValue(value) as DeepMutable<T>;
}

/** `deepCopy` under the type that one kind's helper has. */
export function deepCopyFor<T extends KindTypes>(): DeepCopy<T> {
  return copyValue as DeepCopy<T>;
}

type Container = Record<PropertyKey, unknown>;

function copyValue(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const source = value as Container;
  const copy = Array.isArray(value) ? value.map(copyValue) : copyFields(source);
  if (source[EXACT_INTEGERS] !== undefined) copyDigits(source, copy);
  return copy;
}

function copyFields(source: Container): Container {
  // A spread defines its keys, so a field named `__proto__` stays a field.
  const copy = { ...source };
  for (const key of Object.keys(copy)) {
    const field = copy[key];
    if (typeof field === "object" && field !== null) copy[key] = copyValue(field);
  }
  return copy;
}
