import fc from "fast-check";
import { deepCopy, dropManagedFields, parseJson, setBigInt, stringifyJson, Unstructured } from "kgen/runtime";
import { expect, test } from "vitest";
import { RecentModels, shareEqualParts } from "../../src/runtime/cache/sharing.js";
import { deepFreeze } from "../../src/runtime/cache/objects.js";
import { containers } from "../support/containers.js";
import { Manor, quiet, simulate } from "./harness.js";

/** Few keys and values, so that two documents often have parts in common. */
const { text } = fc.letrec<{ text: string }>((tie) => ({
  text: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("{}", "[]", "null", "0", "-0", '"0"', "9007199254740992", "9007199254740993"),
    fc.array(tie("text"), { maxLength: 2 }).map((items) => `[${items.join()}]`),
    fc
      .uniqueArray(fc.tuple(fc.constantFrom("a", "b", "0", "__proto__", "constructor"), tie("text")), {
        selector: ([key]) => key,
        maxLength: 3,
      })
      .map((members) => `{${members.map(([key, value]) => `"${key}":${value}`).join()}}`),
  ),
}));

test("sharing changes no value, key order or digit, leaves the model alone, and keeps the object a tree", () => {
  let sharedParts = 0;
  const parts = fc.array(text, { minLength: 4, maxLength: 4 }).map((items) => `{"parts":[${items.join()}]}`);
  const property = fc.property(parts, parts, fc.boolean(), (own, other, isTwin) => {
    const [object, model] = [own, isTwin ? own.replace("993", "992") : other].map(parseJson) as [
      object,
      object,
    ];
    deepFreeze(model);
    shareEqualParts(object, model);
    expect(stringifyJson(object)).toBe(stringifyJson(parseJson(own)));
    expect(
      JSON.stringify(object, (_, value) => (Object.is(value, -0) ? "-0" : value)).split('"-0"'),
    ).toHaveLength(own.split("-0").length);
    expect(new Set(containers(object)).size).toBe(containers(object).length);
    expect(containers(deepCopy(object)).filter(Object.isFrozen)).toEqual([]);
    sharedParts += containers(object).filter(Object.isFrozen).length;
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(sharedParts).toBeGreaterThan(500);
});

test("an object of any depth is cached", () => {
  const deep = () => JSON.parse(`${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`);
  expect(() => shareEqualParts(deep(), deep())).not.toThrow();
  expect(() => new RecentModels().modelFor(deep())).not.toThrow();
});

test("objects without an owner share with the largest recent one, or with the previous one in a run", async () => {
  const { server, factory } = simulate();
  const lister = factory.informerFor(Manor).lister();
  await factory.start();
  const ports = [[{ a: 1 }, { b: 1 }, { c: 1 }], [], [{ a: 1 }, { b: 1 }], [{ d: 1 }], [{ d: 1 }]];
  ports.forEach((each, index) => server.put(`prod/m${index}`, { spec: { ports: each } }));
  await quiet();
  const [large, , smaller, first, second] = ports.map(
    (_, index) => (lister.get("prod", `m${index}`) as any).spec.ports,
  );
  expect(smaller[1]).toBe(large[1]);
  expect(second).toBe(first);
});

test("an odd large object does not stay the model", () => {
  const models = new RecentModels();
  const odd = [1, 2, 3];
  models.modelFor(odd);
  const chosen = Array.from({ length: 100 }, (_, index) => models.modelFor(index % 2 ? [1] : [1, 2]));
  expect([chosen[1] === odd, chosen[99] === odd]).toEqual([true, false]);
});

async function siblings(options = {}) {
  const { server, factory } = simulate(options);
  const put = (name: string, owner: string) =>
    server.put(`prod/${name}`, { metadata: { ownerReferences: [{ uid: owner }] }, spec: { ports: [owner] } });
  const sent = [put("a1", "a"), put("b1", "b"), put("a2", "a")];
  const lister = factory.informerFor(Manor).lister();
  await factory.start();
  sent.push(put("b2", "b"));
  await quiet();
  return { sent, cached: sent.map(({ metadata }) => lister.get("prod", metadata.name) as any) };
}

test.for([{}, { transform: dropManagedFields }, { streamingLists: false }])(
  "objects of one owner share their equal parts, in whatever order they come (%o)",
  async (options) => {
    const { sent, cached } = await siblings(options);
    const [a1, b1, a2, b2] = cached;
    expect(cached).toEqual(sent);
    expect([a1.spec === a2.spec, b1.spec === b2.spec]).toEqual([true, true]);
  },
);

test.for([{}, { transform: dropManagedFields }])(
  "no change to one object shows in another (%o)",
  async (options) => {
    const { sent, cached } = await siblings(options);
    const [a1] = cached;
    expect(cached.flatMap((object) => containers(object)).every(Object.isFrozen)).toBe(true);
    expect(() => a1.spec.ports.push("x")).toThrow(TypeError);
    expect(() => setBigInt(a1.spec, "size", 1n)).toThrow(TypeError);
    expect(() => Unstructured.set(a1, "spec.ports.0", "x")).toThrow(/^spec.ports.0 is frozen.*deepCopy/);
    expect(() => Unstructured.remove(a1, "spec.ports")).toThrow(/^spec.ports is frozen/);
    deepCopy(a1).spec.ports.push("x");
    expect(cached).toEqual(sent);
  },
);

test("objects that are not frozen share nothing", async () => {
  const parts = (await siblings({ freeze: false })).cached.flatMap((object) => containers(object));
  expect([new Set(parts).size, parts.some(Object.isFrozen)]).toEqual([parts.length, false]);
});

test("a transform edits only its own object, and what it adds stays that object's own", async () => {
  const transform = (manor: any) => {
    manor.spec.ports.push(manor.metadata.name);
    manor.notes = [];
  };
  const { cached } = await siblings({ transform });
  expect(cached.map(({ spec }) => spec.ports.join())).toEqual(["a,a1", "b,b1", "a,a2", "b,b2"]);
  expect(new Set(cached.map(({ notes }) => notes)).size).toBe(4);
});
