/**
 * Adds a field that can be read, but that `JSON.stringify` and `util.inspect` leave out. It is a getter because
 * `console.log("%o")` prints the value of a field that is merely not enumerable.
 */
export function withUnprinted<Holder extends object, Key extends string, Value>(
  holder: Holder,
  key: Key,
  value: Value,
): Holder & Readonly<Record<Key, Value>> {
  return Object.defineProperty(holder, key, { get: () => value }) as Holder & Record<Key, Value>;
}
