import fc from "fast-check";
import { WorkQueue, type WorkQueueOptions } from "kgen/controller";
import { expect, test } from "vitest";
import { ManualClock, settle } from "../support/manual-clock.js";

function setUp(options: WorkQueueOptions = {}) {
  const clock = new ManualClock();
  const queue = new WorkQueue({ clock, ...options });
  const takeAll = async () => {
    const keys = [];
    while (queue.size > 0) keys.push((await queue.get())!.key);
    for (const key of keys) queue.done(key);
    return keys;
  };
  return { clock, queue, takeAll };
}

test("keys come out once each, in the order they first came", async () => {
  const { queue, takeAll } = setUp();
  for (const key of "abacb") queue.add(key);
  expect(await takeAll()).toEqual(["a", "b", "c"]);
  expect(queue.stats().adds).toBe(3);
});

test("a key added while a worker holds it goes to no other worker until that one is done", async () => {
  const { queue } = setUp();
  queue.add("a");
  await queue.get();
  queue.add("a");
  const second = queue.get();
  expect(await Promise.race([second, settle()])).toBeUndefined();
  queue.done("a");
  expect(await second).toMatchObject({ key: "a" });
});

test("higher priorities go first, and a second add can raise a key but not lower it", async () => {
  const { queue, takeAll } = setUp();
  queue.add("low", { priority: -100 });
  queue.add("raised", { priority: -100 });
  queue.add("plain");
  queue.add("high", { priority: 5 });
  queue.add("raised");
  queue.add("high", { priority: -200 });
  expect(await takeAll()).toEqual(["high", "plain", "raised", "low"]);
});

test("of several delays the earliest counts, with the highest priority", async () => {
  const { queue, clock } = setUp();
  queue.addAfter("a", 500, { priority: 2 });
  queue.addAfter("a", 100);
  queue.addAfter("a", 300, { priority: 7 });
  expect(clock.pending).toEqual([100]);
  await clock.advance(130);
  expect(await queue.get()).toEqual({ key: "a", priority: 7, waitedMs: 30 });
});

test("a key's backoff doubles from 5 ms to 1,000 s, until it is forgotten", async () => {
  const { queue, clock, takeAll } = setUp();
  const delays = [];
  for (let failure = 0; failure < 20; failure++) {
    queue.addRateLimited("a");
    delays.push(await clock.advanceToNext());
    await takeAll();
  }
  expect(delays.slice(0, 4)).toEqual([5, 10, 20, 40]);
  expect(delays.slice(17)).toEqual([655_360, 1_000_000, 1_000_000]);
  expect(queue.numRequeues("a")).toBe(20);
  queue.forget("a");
  queue.addRateLimited("a");
  expect(clock.pending).toEqual([5]);
});

test("past a burst of 100, retries go at 10 a second", () => {
  const { queue, clock } = setUp();
  for (let key = 0; key < 103; key++) queue.addRateLimited(`k${key}`);
  expect(clock.pending.slice(99)).toEqual([5, 100, 200, 300]);
});

test("a key that fails again before its retry takes no further turn from the others", async () => {
  const { queue, clock } = setUp();
  for (let failure = 0; failure < 3000; failure++) {
    if (failure % 2 === 0) queue.forget("hot");
    queue.addRateLimited("hot");
  }
  queue.addRateLimited("quiet");
  expect(clock.pending).toEqual([5, 5]);
});

test("a retry that a shorter delay replaces gives its turn back", () => {
  const { queue, clock } = setUp();
  for (let round = 0; round < 3000; round++) {
    queue.addRateLimited(`k${round}`);
    queue.addAfter(`k${round}`, 1);
  }
  queue.addRateLimited("quiet");
  expect(clock.pending.at(-1)).toBe(5);
});

test("keys of many priorities come out in order, also after they were raised", async () => {
  const adds = fc.array(fc.tuple(fc.nat(150), fc.nat(1000)), { maxLength: 400, size: "max" });
  const property = fc.asyncProperty(adds, async (steps) => {
    const { queue, takeAll } = setUp();
    const highest = new Map<string, number>();
    for (const [key, priority] of steps) {
      queue.add(`k${key}`, { priority });
      highest.set(`k${key}`, Math.max(priority, highest.get(`k${key}`) ?? 0));
    }
    const priorities = (await takeAll()).map((key) => highest.get(key));
    expect(priorities).toEqual([...highest.values()].sort((a, b) => b - a));
  });
  await fc.assert(property, { seed: 7, numRuns: 50 });
});

test("a shutdown frees idle workers, drops delays, ignores new keys and hands out the waiting ones", async () => {
  const idle = setUp().queue;
  const waiting = idle.get();
  idle.shutDown();
  expect(await waiting).toBeUndefined();

  const { queue, clock, takeAll } = setUp();
  queue.add("a");
  queue.addAfter("late", 10);
  queue.shutDown();
  queue.add("b");
  queue.addRateLimited("c");
  expect(clock.pending).toEqual([]);
  expect(await takeAll()).toEqual(["a"]);
});

test("a drain waits for the keys in flight and for those that workers go on to take", async () => {
  const { queue } = setUp();
  const finished: string[] = [];
  for (const key of "abc") queue.add(key);
  const worker = (async () => {
    for await (const { key } of queue) await settle().then(() => finished.push(key));
  })();
  await queue.shutDownWithDrain();
  expect(finished).toEqual(["a", "b", "c"]);
  await worker;
});

test("a loop that throws gives its key back", async () => {
  const { queue } = setUp();
  queue.add("a");
  const worker = async () => {
    for await (const { key } of queue) throw new Error(key);
  };
  await expect(worker()).rejects.toThrow("a");
  expect(queue.stats().activeMs).toEqual([]);
});

test("numbers that would lose a key are refused", () => {
  const { queue } = setUp();
  expect(() => queue.add("a", { priority: NaN })).toThrow("a priority must be a finite number");
  expect(() => queue.addAfter("a", NaN)).toThrow("a delay must be a finite number");
  expect(() => setUp({ retry: { qps: 0 } })).toThrow("retry.qps");
});

test("in any order of calls, it hands out what a plain list would", async () => {
  const step = fc.tuple(
    fc.constantFrom("add", "add", "get", "done"),
    fc.constantFrom("a", "b", "c", "d", "e"),
    fc.nat(2),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 80, size: "max" }), async (steps) => {
    const { queue } = setUp();
    let list: { key: string; priority: number }[] = [];
    const held = new Set<string>();
    const moveToEnd = (key: string) => list.sort((a, b) => Number(a.key === key) - Number(b.key === key));
    for (const [call, key, priority] of steps) {
      const ready = list.filter((item) => !held.has(item.key)).sort((a, b) => b.priority - a.priority);
      expect(queue.size).toBe(ready.length);
      if (call === "add") {
        queue.add(key, { priority });
        if (list.some((item) => item.key === key && item.priority >= priority)) continue;
        list = [...list.filter((item) => item.key !== key), { key, priority }];
      } else if (call === "done") {
        queue.done(key);
        if (held.delete(key)) moveToEnd(key);
      } else if (ready[0]) {
        expect(await queue.get()).toMatchObject(ready[0]);
        held.add(ready[0].key);
        list = list.filter((item) => item !== ready[0]);
      }
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 200 });
});
