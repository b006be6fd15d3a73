import type { Clock } from "../../runtime/index.js";
import { parseJson, stringifyJson, withBigInts } from "../../core/index.js";
import { formatTime } from "../../schema/index.js";

export { type ApiObject, formatTime, setAt } from "../../schema/index.js";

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

/** In whole seconds, as the server keeps them. */
export function timestamp(clock: Clock, offsetSeconds = 0): string {
  return formatTime(clock.now() + offsetSeconds * 1000);
}
