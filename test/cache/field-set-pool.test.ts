import fc from "fast-check";
import { dropManagedFields, parseJson, stringifyJson } from "kgen/runtime";
import { expect, test } from "vitest";
import { FieldSetPool } from "../../src/runtime/cache/field-set-pool.js";
import { deepFreeze } from "../../src/runtime/cache/objects.js";
import { shareEqualParts } from "../../src/runtime/cache/sharing.js";
import { containers } from "../support/containers.js";
import { Manor, quiet, simulate } from "./harness.js";

const fieldsV1 = { "f:spec": { ".": {}, 'k:{"port":80}': {} } };
const managed = (...fieldSets: unknown[]) => ({
  metadata: { managedFields: fieldSets.map((fieldSet) => ({ manager: "a", fieldsV1: fieldSet })) },
});
const parse = (pool: FieldSetPool, text: string) => pool.parse(text, (items) => items as unknown[]) as any[];
const fieldSetsOf = (object: any) => object.metadata.managedFields.map((entry: any) => entry.fieldsV1);
const through = (pool: FieldSetPool, object: object) => fieldSetsOf(parse(pool, JSON.stringify([object]))[0]);

test("objects share equal field sets, in either order of an entry's keys, and each stays a tree", () => {
  const managedFields = [
    { fieldsType: "FieldsV1", fieldsV1, manager: "a" },
    { manager: "a", fieldsV1 },
    { manager: "a", fieldsV1, subresource: "status" },
    { manager: "a", fieldsV1 },
  ];
  const object = { metadata: { managedFields } };
  const [first, second] = parse(new FieldSetPool(), JSON.stringify([object, object]));
  expect([first, second]).toEqual([object, object]);
  expect(new Set(fieldSetsOf(first)).size).toBe(4);
  expect(new Set([first, second].flatMap(fieldSetsOf)).size).toBe(4);
});

test("with sharing after it, it changes no value, key order or digit, and writes to nothing cached", () => {
  const word = fc.constantFrom(
    "fieldsV1",
    "manager",
    "subresource",
    ',"fieldsV1":{',
    '},"manager"',
    "}}]",
    "[{",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.constantFrom(0, null, 9007199254740992n, 9007199254740993n),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(word, tie("value"), { maxKeys: 3 }),
    ),
  }));
  const usual = fc.dictionary(fc.constantFrom("f:a", "f:b"), fc.constantFrom({}, fieldsV1));
  const often = (arbitrary: fc.Arbitrary<unknown>) => fc.oneof({ arbitrary, weight: 8 }, value);
  const entry = fc.record({ time: word, fieldsV1: often(usual), manager: word }, { requiredKeys: ["time"] });
  const metadata = fc.record({ managedFields: often(fc.array(entry, { maxLength: 3 })) });
  const object = fc.record({ data: value, metadata, spec: fc.oneof(often(usual), fc.record({ metadata })) });
  let reused = 0;
  const agrees = fc.property(fc.array(fc.array(object, { maxLength: 2 })), (batches) => {
    const pool = new FieldSetPool();
    let model = {};
    for (const text of batches.map(stringifyJson)) {
      const objects = parse(pool, text);
      reused += containers(objects).filter(Object.isFrozen).length;
      for (const parsed of objects) {
        shareEqualParts(parsed, model);
        deepFreeze((model = parsed));
        expect(new Set(containers(parsed)).size).toBe(containers(parsed).length);
      }
      expect(stringifyJson(objects)).toBe(stringifyJson(parseJson(text)));
    }
  });
  fc.assert(agrees, { seed: 11, numRuns: 1500 });
  expect(reused).toBeGreaterThan(300);
});

test.for(["5", "e", ".0", "{}"])("malformed text stays malformed: %s after a known field set", (stray) => {
  const pool = new FieldSetPool();
  const text = JSON.stringify([managed({})]);
  parse(pool, text);
  expect(() => parse(pool, text.replace("{}", `{}${stray}`))).toThrow(SyntaxError);
});

test("it lets go of an entry whose field sets never repeat, keeps the others, and later tries again", () => {
  const pool = new FieldSetPool();
  const sharedOfTwo = () => {
    const [first, second] = [1, 2].map(() => through(pool, managed(fieldsV1, fieldsV1)));
    return first.map((fieldSet: object, index: number) => fieldSet === second[index]);
  };
  for (let n = 0; n < 1000; n++) through(pool, managed(fieldsV1, { [`f:${n}`]: {} }));
  expect(sharedOfTwo()).toEqual([true, false]);
  for (let n = 0; n < 20_000; n++) through(pool, managed(fieldsV1, fieldsV1));
  expect(sharedOfTwo()).toEqual([true, true]);
});

test("it forgets old field sets, however well new ones repeat", () => {
  const pool = new FieldSetPool();
  const large = (n: number) => managed({ [String(n).padEnd(10_000, "x")]: {} });
  const [first] = through(pool, large(0));
  for (let n = 1; n < 100; n++) for (let again = 0; again < 6; again++) through(pool, large(n));
  const [later] = through(pool, large(0));
  expect(later).not.toBe(first);
  expect(through(pool, large(0))[0]).toBe(later);
});

async function cachedWith(options: object) {
  const { server, factory } = simulate(options);
  // No object has the field set of the one before it, so sharing alone would find nothing.
  const put = (name: string, n: number) => server.put(`p/${name}`, managed({ [`f:${n % 2}`]: {} }));
  ["a", "b", "c", "d"].forEach(put);
  const lister = factory.informerFor(Manor).lister();
  await factory.start();
  ["e", "f"].forEach(put);
  await quiet();
  return lister.list();
}

test.for([
  { options: {}, distinct: 2 },
  { options: { streamingLists: false }, distinct: 2 },
  { options: { freeze: true }, distinct: 2 },
  { options: { transform: () => {} }, distinct: 6 },
])("an informer pools field sets, unless a transform may edit them: %o", async ({ options, distinct }) => {
  expect(new Set((await cachedWith(options)).flatMap(fieldSetsOf)).size).toBe(distinct);
});

test("dropManagedFields leaves nothing of them", async () => {
  const cached = await cachedWith({ transform: dropManagedFields });
  expect(cached.map(({ metadata }) => "managedFields" in metadata)).toEqual(Array(6).fill(false));
});
