import { DynamicInformerFactory, type InformerFactoryOptions, objectKey } from "kgen/runtime";
import { expect, onTestFinished, test, vi } from "vitest";
import { Store } from "../../src/runtime/cache/store.js";
import { Manor, simulate } from "./harness.js";
import { apiError } from "./simulated-server.js";

async function following(keys: string[], options?: InformerFactoryOptions) {
  const world = simulate(options);
  for (const key of keys) world.server.put(key);
  const informer = world.factory.informerFor(Manor);
  const { subscribe, snapshot } = informer;
  await informer.start();
  const calls: string[][] = [];
  const unsubscribe = subscribe((objects) => calls.push(objects.map(objectKey)));
  return { ...world, informer, subscribe, snapshot, calls, unsubscribe };
}

test("a snapshot is sorted, frozen, and the same until something changes, even across a relist", async () => {
  const { server, clock, informer, snapshot, calls } = await following(["a-b/x", "a/z", "a/y"]);
  const first = snapshot();
  expect([calls, Object.isFrozen(first)]).toEqual([[["a/y", "a/z", "a-b/x"]], true]);
  const relist = async (change = () => {}) => {
    server.reset();
    change();
    server.compact();
    await clock.advance(5000);
  };

  await relist();
  expect([informer.stats().lists, calls.length]).toEqual([2, 1]);
  expect(snapshot()).toBe(first);

  await relist(() => void server.put("a/z", { spec: { size: 2 } }));
  expect([informer.stats().lists, calls.length]).toEqual([3, 2]);
  expect(snapshot().map((object, index) => object === first[index])).toEqual([true, false, true]);
});

test("a burst over many tasks is one call, and changes that never pause are still shown", async () => {
  const { server, clock, calls } = await following([]);
  const write = async (count: number) => {
    for (let index = 0; index < count; index++) {
      server.put(`prod/${index}`);
      await clock.advance(10);
    }
  };
  await write(20);
  await clock.advance(50);
  expect(calls.map(({ length }) => length)).toEqual([0, 20]);
  await write(100);
  expect(calls).toHaveLength(5);
});

test("nothing shows until every namespace has synced, and an empty sync is news", async () => {
  const { server, clock, factory } = simulate();
  server.put("a/early");
  server.intercept = ({ path }) => {
    if (path.includes("/b/")) throw apiError(500, "InternalError");
  };
  const informers = [["a", "b"], "b"].map((namespace) => factory.informerFor(Manor, { namespace }));
  const calls = informers.map((informer) => {
    const seen: unknown[] = [];
    informer.subscribe((objects) => seen.push([informer.hasSynced(), ...objects.map(objectKey)]));
    return seen;
  });
  const started = factory.start();
  await clock.advance(100);
  server.put("a/late");
  await clock.advance(100);
  expect(informers[0]!.snapshot()).toEqual([]);
  server.intercept = undefined;
  await clock.advance(1000);
  await started;
  expect(calls).toEqual([
    [[false], [true, "a/early", "a/late"]],
    [[false], [true]],
  ]);
});

test("a listener that throws or rejects is reported, and harms no other", async () => {
  const { server, clock, subscribe, errors } = await following([]);
  subscribe(() => JSON.parse("{"));
  subscribe(() => Promise.reject(new Error("later")));
  const last = vi.fn();
  subscribe(last);
  server.put("prod/web");
  await clock.advance(50);
  expect(last).toHaveBeenCalledTimes(2);
  expect(errors.map(({ source }) => source)).toEqual(Array(4).fill("handler"));
  expect(() => subscribe({} as any)).toThrow("subscribe takes a function");
});

test("listeners come and go within a batch, and none hears of a snapshot twice or after the stop", async () => {
  const { server, clock, informer, subscribe, calls, unsubscribe } = await following([]);
  server.put("prod/web");
  await clock.advance(1);
  const late = vi.fn();
  subscribe(late);
  unsubscribe();
  await clock.advance(50);
  server.delete("prod/web");
  await clock.advance(1);
  await informer.stop();
  expect([calls.length, late.mock.calls.length, clock.pending]).toEqual([1, 1, []]);
});

test("with no listener, a change makes no array and no timer", async () => {
  const { server, clock, snapshot, unsubscribe } = await following(["prod/a"]);
  unsubscribe();
  const list = vi.spyOn(Store.prototype, "list");
  onTestFinished(() => list.mockRestore());
  server.put("prod/b");
  await clock.advance(0);
  expect(list).not.toHaveBeenCalled();
  expect(clock.pending[0]).toBeGreaterThan(1000);
  expect(snapshot()).toHaveLength(2);
});

test("dynamic and sharded informers have them too", async () => {
  const { server, clock } = simulate();
  const keys = Array.from({ length: 40 }, (_, index) => objectKey(server.put(`n${index * 997}/web`)));
  const factory = new DynamicInformerFactory({ transport: server }, { clock });
  const shown: (readonly any[])[] = [];
  for (const index of [0, 1]) {
    const shard = { index, count: 2, by: "namespace" } as const;
    factory.forResource(Manor, { shard }).subscribe((objects) => (shown[index] = objects));
  }
  await factory.start();
  await factory.stop();
  expect(shown.flat().map(objectKey).sort()).toEqual(keys.sort());
});
