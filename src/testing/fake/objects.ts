import type { Clock } from "../../runtime/clock.js";
import type { ObjectMeta } from "../../runtime/meta.js";
import { getBigInt, isBeyondSafeRange } from "../../runtime/rest/exact-integers.js";
import { parseJson, stringifyJson } from "../../runtime/rest/json.js";
import { canonicalJson, fieldOf, isObject, type JsonObject, setField } from "../../runtime/json-values.js";

/** An object inside the fake. Integers beyond 2^53 are bigints here, so that no merge can lose their digits. */
export interface ApiObject extends JsonObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

/**
 * The objects that the server would store in a form other than the one it reads back, such as with the empty
 * `labels` that an apply left. The next write replaces that form, even if it changes nothing that can be seen.
 */
export const storedUntidily = new WeakSet<object>();

export function parseBody(text: string): unknown {
  return withBigInts(parseJson(text));
}

/** A copy as a client would receive it, where exact digits travel beside a number. */
export function toWire<Value>(value: Value): Value {
  return parseJson(stringifyJson(value)) as Value;
}

export function fromWire(value: unknown): unknown {
  return parseBody(stringifyJson(value));
}

function withBigInts(value: unknown): unknown {
  const member = <T extends object>(container: T, key: keyof T): unknown => {
    const inner = container[key];
    return typeof inner === "number" && isBeyondSafeRange(inner)
      ? getBigInt(container, key)
      : withBigInts(inner);
  };
  if (Array.isArray(value)) return value.map((_, index) => member(value, index));
  return isObject(value)
    ? Object.fromEntries(Object.keys(value).map((key) => [key, member(value, key)]))
    : value;
}

export function isEqual(a: unknown, b: unknown): boolean {
  return a === b || canonicalJson(a) === canonicalJson(b);
}

/** Makes the objects on the way. Undefined removes the field. */
export function setAt(object: JsonObject, [key = "", ...rest]: readonly string[], value: unknown): void {
  if (rest.length > 0) {
    if (!isObject(fieldOf(object, key))) {
      if (value === undefined) return;
      setField(object, key, {});
    }
    setAt(object[key] as JsonObject, rest, value);
  } else if (value === undefined) delete object[key];
  else setField(object, key, value);
}

/** In whole seconds, as the server keeps them. */
export function timestamp(clock: Clock, offsetSeconds = 0): string {
  return formatTime(clock.now() + offsetSeconds * 1000);
}

export function formatTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, "Z");
}
