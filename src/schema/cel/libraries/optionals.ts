// `or`, `orValue`, `optMap` and `optFlatMap` are macros.
import { ArrayList, EntryMap, type List } from "../collections.js";
import { fail } from "../errors.js";
import type { Library } from "../overload.js";
import { Duration, Optional, SECOND, Timestamp, Uint, type Value } from "../values.js";

function isZero(value: Value): boolean {
  // To the server, a list or a map of the object is never zero.
  if (value instanceof ArrayList || value instanceof EntryMap) return value.size === 0;
  if (value instanceof Uint8Array) return value.length === 0;
  if (value instanceof Duration) return value.nanoseconds === 0n;
  if (value instanceof Timestamp) return value.nanoseconds === -62_135_596_800n * SECOND;
  return value instanceof Uint ? value.value === 0n : !value && !Number.isNaN(value);
}

function unwrap(list: List): List {
  const values = list
    .toArray()
    .map((item) => (item instanceof Optional ? item.value : fail("no such overload")));
  return new ArrayList(values.filter((value) => value !== undefined));
}

export const optionals: Library = {
  "optional.none(): optional<dyn>": () => new Optional(),
  "optional.of(T): optional<T>": (value: Value) => new Optional(value),
  "optional.ofNonZeroValue(T): optional<T>": (value: Value) =>
    new Optional(isZero(value) ? undefined : value),
  "optional.unwrap(list<optional<T>>): list<T>": unwrap,
  "(list<optional<T>>).unwrapOpt(): list<T>": unwrap,
  "(optional<T>).hasValue(): bool": ({ value }: Optional) => value !== undefined,
  "(optional<T>).value(): T": ({ value }: Optional) =>
    value === undefined ? fail("optional.none() dereference") : value,
  "(list<T>).first(): optional<T>": (list: List) => new Optional(list.size > 0 ? list.at(0) : undefined),
  "(list<T>).last(): optional<T>": (list: List) =>
    new Optional(list.size > 0 ? list.at(list.size - 1) : undefined),
};
