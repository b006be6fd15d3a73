import { copyJson } from "./json-values.js";
import type { KindTypes } from "./descriptor.js";
import type { DeepMutable, DeepReadonly } from "./shapes.js";

/** The type of a generated `deepCopyManor`: a stored object stays stored, and both become mutable. */
export type DeepCopy<T extends KindTypes> = <Value extends DeepReadonly<T["object"]>>(
  object: Value,
) => Value extends DeepReadonly<T["stored"]> ? T["stored"] : T["object"];

/** A mutable copy of JSON data that shares nothing with it. Large integers keep their exact digits. */
export function deepCopy<T>(value: T): DeepMutable<T> {
  return copyJson(value) as DeepMutable<T>;
}

/** `deepCopy` under the type that one kind's helper has. */
export function deepCopyFor<T extends KindTypes>(): DeepCopy<T> {
  return copyJson as DeepCopy<T>;
}
