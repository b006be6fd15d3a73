import fc from "fast-check";
import { deepCopy, getBigInt, parseJson, setBigInt, stringifyJson } from "kgen/runtime";
import { describe, expect, test } from "vitest";

/** All three round to one `number`. */
const [A, B, C] = [1234567890123456701n, 1234567890123456702n, 1234567890123456703n];
const LOST = /^spec\.ids(\.\d+)+ is a number beyond 2\^53 whose exact digits are not known; .* setBigInt\(\)/;

const read = (ids: unknown[]) => parseJson(stringifyJson({ ids })) as { ids: any[] };
const written = (spec: object) => stringifyJson({ spec }).slice('{"spec":{"ids":'.length, -2);

test("setting one element of a spread array leaves the others their digits", () => {
  const spec = read([1234567890123456789n, 5]);
  const copy = { ...spec, ids: [...spec.ids] };
  setBigInt(copy.ids, 2, 2n ** 62n + 1n);
  expect(written(copy)).toBe("[1234567890123456789,5,4611686018427387905]");
});

test("a filter tells apart elements that round to one number, whoever owns the result", () => {
  const spec = read([A, B, C]);
  const ids = spec.ids.filter((_, index) => getBigInt(spec.ids, index) !== A);
  expect([written({ ...spec, ids }), written({ ids })]).toEqual([`[${B},${C}]`, `[${B},${C}]`]);
});

describe("digits that cannot be known are refused by their path", () => {
  test.for<[string, unknown[], (spec: { ids: any[] }) => object]>([
    [
      "a spread that drops one of several alike",
      [A, B, C],
      (spec) => ({ ...spec, ids: [...spec.ids].slice(1) }),
    ],
    ["a spread that is reordered", [A, B, 5], (spec) => ({ ...spec, ids: [...spec.ids].reverse() })],
    ["a spread under a new owner", [A], (spec) => ({ ids: [...spec.ids, 5] })],
    ["a spread of two arrays", [A], (spec) => ({ ...spec, ids: [...spec.ids, ...read([B]).ids] })],
    ["a structured clone", [A], (spec) => structuredClone(spec)],
    [
      "copies of some rows",
      [[A], [B]],
      (spec) => ({ ...spec, ids: spec.ids.slice(1).map((row) => [...row]) }),
    ],
    [
      "a spread of an array that was set since it was read",
      [A],
      (spec) => (setBigInt(spec.ids, 0, B), { ...spec, ids: [...spec.ids] }),
    ],
    ["a removal behind the array's back", [A, B], (spec) => (Array.prototype.shift.call(spec.ids), spec)],
  ])("%s", ([, ids, edit]) => {
    expect(() => written(edit(read(ids)))).toThrow(LOST);
  });

  test("and by getBigInt", () => {
    expect(() => getBigInt([...read([A]).ids], 0)).toThrow(/"0" .* digits are not known/);
  });
});

test("a deep copy and its original are edited apart", () => {
  const spec = read([A, 5]);
  const copy = deepCopy(spec);
  setBigInt(copy.ids, 0, B);
  setBigInt(copy.ids, 1, 2n ** 62n + 1n);
  expect(written({ ...spec, ids: [...spec.ids] })).toBe(`[${A},5]`);
  expect(written({ ...copy, ids: [...copy.ids].slice(1) })).toBe("[4611686018427387905]");
  expect(written(copy)).toBe(`[${B},4611686018427387905]`);
});

test("the array still looks and behaves like any other", () => {
  const { ids } = read([A, 5, B]);
  expect(Object.keys(ids)).toEqual(["0", "1", "2"]);
  expect(Object.getPrototypeOf(ids)).toBe(Array.prototype);
  expect([ids.reverse() === ids, ids.unshift(1), ids.shift(), ids.pop()]).toEqual([true, 4, 1, Number(A)]);
  Object.freeze(ids);
  expect(() => ids.reverse()).toThrow(TypeError);
  expect(() => ids.pop()).toThrow(TypeError);
  expect(written({ ids: ids.slice() })).toBe(`[${B},5]`);
});

test("an array that contains itself is refused by its path", () => {
  const { ids } = read([A]);
  ids.push(ids);
  expect(() => written({ ids })).toThrow("spec.ids.1 contains itself");
});

describe("against the same edits on an array of bigint", () => {
  const integer = fc.oneof(
    fc.bigInt({ min: 0n, max: 3n }),
    fc.bigInt({ min: 0n, max: 3n }).map((offset) => A + offset),
    fc.bigInt({ min: -2n, max: 2n }).map((offset) => 2n ** 53n + offset),
    fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
  );
  const step = (names: string[]) =>
    fc.record({ name: fc.constantFrom(...names), at: fc.nat(6), mask: fc.nat(255), value: integer });
  const descending = (a: any, b: any) => Number(b) - Number(a);

  /** Each returns the array to go on with, and works on numbers and on bigints. */
  const EDITS: Record<string, (ids: any[], step: { at: number; mask: number; value: bigint }) => any[]> = {
    filter: (ids, { mask }) => ids.filter((_, index) => mask & (1 << index)),
    slice: (ids, { at }) => ids.slice(at % 3, at + 2),
    concat: (ids) => ids.concat(7, ids.slice(0, 2)),
    toReversed: (ids) => ids.toReversed(),
    toSorted: (ids) => ids.toSorted(descending),
    toSpliced: (ids, { at }) => ids.toSpliced(at, 1, 8, 9),
    with: (ids, { at }) => (at < ids.length ? ids.with(at, 7) : ids),
    reverse: (ids) => ids.reverse(),
    sort: (ids) => ids.sort(descending),
    splice: (ids, { at }) => (ids.splice(at, 1), ids),
    removed: (ids, { at }) => ids.splice(at % 3, 3),
    shift: (ids) => (ids.shift(), ids),
    pop: (ids) => (ids.pop(), ids),
    unshift: (ids) => (ids.unshift(7), ids),
    push: (ids, { mask }) => (ids.push(100 + mask), ids),
    copyWithin: (ids, { at }) => ids.copyWithin(0, at),
    fill: (ids, { at }) => ids.fill(7, at, at + 1),
  };

  function play(initial: bigint[], steps: any[]) {
    let spec = read(initial);
    let model: any[] = [...initial];
    for (const { name, ...given } of steps) {
      if (name === "deepCopy") spec = deepCopy(spec);
      else if (name === "spread") spec = { ...spec, ids: [...spec.ids] };
      else if (name === "set") {
        const at = Math.min(given.at, model.length);
        setBigInt(spec.ids, at, given.value);
        model[at] = given.value;
      } else {
        spec = { ...spec, ids: EDITS[name]!(spec.ids, given) };
        model = EDITS[name]!(model, given);
      }
    }
    return { spec, model };
  }

  test("the array's own methods, setBigInt and deepCopy always give the right digits", () => {
    const steps = fc.array(step([...Object.keys(EDITS), "set", "set", "deepCopy"]), { maxLength: 8 });
    const property = fc.property(fc.array(integer, { maxLength: 7 }), steps, (initial, steps) => {
      const { spec, model } = play(initial, steps);
      expect(written(spec)).toBe(`[${model.join()}]`);
      expect(model.map((_, index) => getBigInt(spec.ids, index))).toEqual(model.map(BigInt));
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  test("after a spread, removals and additions give the right digits or an error", () => {
    const names = [
      "filter",
      "slice",
      "toSpliced",
      "with",
      "splice",
      "shift",
      "pop",
      "unshift",
      "push",
      "set",
    ];
    const outcomes = { right: 0, refused: 0 };
    const steps = fc.array(step([...names, "deepCopy"]), { maxLength: 4 });
    const property = fc.property(fc.array(integer, { maxLength: 7 }), steps, (initial, steps) => {
      const { spec, model } = play(initial, [{ name: "spread" }, ...steps]);
      let text;
      try {
        text = written(spec);
      } catch (error) {
        outcomes.refused++;
        expect((error as Error).message).toMatch(LOST);
        return;
      }
      outcomes.right++;
      expect(text).toBe(`[${model.join()}]`);
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
    expect(outcomes.refused).toBeGreaterThan(0);
    expect(outcomes.right).toBeGreaterThan(outcomes.refused * 5);
  });
});
