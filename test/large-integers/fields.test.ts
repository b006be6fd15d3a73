import { deepCopy, getBigInt, parseJson, stringifyJson } from "kgen/runtime";
import { expect, test } from "vitest";
import { canonicalJson, isEqual } from "../../src/core/json-values.js";
import { mergePatch } from "../../src/core/merge-patch.js";
import { withBigInts } from "../../src/core/exact-integers.js";

const TEXT = '{"spec":{"quota":1234567890123456789,"ids":[9007199254740993]}}';
const read = (text = TEXT) => parseJson(text) as any;

test.for<[string, (object: any) => any]>([
  ["structuredClone", (object) => structuredClone(object)],
  ["JSON", (object) => JSON.parse(JSON.stringify(object))],
  ["assignment", ({ spec }) => ({ spec: { quota: spec.quota } })],
  ["arithmetic", ({ spec }) => ({ spec: { ...spec, quota: spec.quota * 2 } })],
  ["a literal", () => ({ spec: { quota: -(2 ** 63) } })],
])("a number that %s left without digits is neither written nor read", ([, copy]) => {
  expect(() => stringifyJson(copy(read()))).toThrow(/^spec\.quota is a number beyond 2\^53/);
  expect(() => getBigInt(copy(read()).spec, "quota")).toThrow(/"quota" is a number beyond 2\^53/);
});

test("spreads, copies and merges keep the digits", () => {
  const { spec } = read();
  const copies = [
    { spec: { ...spec } },
    deepCopy({ spec }),
    mergePatch({}, { spec }),
    mergePatch({ spec }, { spec: {} }),
  ];
  expect(copies.map(stringifyJson)).toEqual([TEXT, TEXT, TEXT, TEXT]);
  expect(withBigInts({ spec })).toStrictEqual({
    spec: { quota: 1234567890123456789n, ids: [9007199254740993n] },
  });
});

test("a float is written as it was read, and one beyond 64 bits needs no digits", () => {
  expect(stringifyJson(read('{"a":1.5e18,"b":[1E+17]}'))).toBe(
    '{"a":1500000000000000000,"b":[100000000000000000]}',
  );
  expect(stringifyJson([2 ** 70, -1e300])).toBe(JSON.stringify([2 ** 70, -1e300]));
});

test("comparisons see the last digit, and take a bigint for the same integer", () => {
  for (const same of [isEqual, (a: unknown, b: unknown) => canonicalJson(a) === canonicalJson(b)]) {
    expect(same(read(), read())).toBe(true);
    expect(same(read(), withBigInts(read()))).toBe(true);
    expect(same({ a: 5n, b: undefined }, { a: 5 })).toBe(true);
    expect(same(read(), read(TEXT.replace("789", "788")))).toBe(false);
    expect(same(read(), read(TEXT.replace("993", "992")))).toBe(false);
    expect(same(read(), structuredClone(read()))).toBe(false);
  }
});
