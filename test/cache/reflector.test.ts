import { isForbidden, isTimeout } from "kgen/runtime";
import { describe, expect, test, vi } from "vitest";
import { stringifyJson } from "../../src/core/json.js";
import { keysOf, Manor, quiet, record, simulate } from "./harness.js";
import { apiError, networkError, type SimulatedServer } from "./simulated-server.js";

async function synced(options = {}, keys = ["prod/a", "prod/b"]) {
  const world = simulate(options);
  for (const key of keys) world.server.put(key);
  const informer = world.factory.informerFor(Manor);
  await world.factory.start();
  const events = record(informer);
  await quiet();
  events.length = 0;
  return { ...world, informer, events };
}

describe("the first list", () => {
  test("is streamed, and the same stream goes on as the watch", async () => {
    const { server, events, informer } = await synced();
    server.put("prod/c");
    await quiet();
    expect(events).toEqual(["add prod/c"]);
    expect(server.verbs).toEqual(["stream"]);
    expect(server.requests[0]?.query).toMatchObject({
      resourceVersionMatch: "NotOlderThan",
      allowWatchBookmarks: true,
    });
    expect(informer.stats()).toMatchObject({
      lists: 1,
      watches: 1,
      events: 1,
      errors: 0,
      objects: 3,
      watching: true,
    });
  });

  test.for(["fails", "refused", "ignored"] as const)(
    "falls back to pages when streaming is %s",
    async (mode) => {
      const { server, factory, clock, errors } = simulate({ pageSize: 2 });
      server.streaming = mode;
      const objects = ["a", "b", "c"].map((name) => server.put(`prod/${name}`));
      const informer = factory.informerFor(Manor);
      const started = factory.start();
      if (mode === "ignored") await quiet().then(() => clock.advance(3000));
      await started;
      await quiet();
      expect(informer.lister().list()).toEqual(objects);
      expect(server.verbs).toEqual(["stream", "list", "list", "watch"]);
      expect(server.requests[3]?.query.resourceVersion).toBe(objects[2].metadata.resourceVersion);
      expect(errors).toEqual([]);
    },
  );

  test("starts over unpaged when its token expires, and keeps nothing of the first try", async () => {
    const { server, factory } = simulate({ pageSize: 1, streamingLists: false });
    for (const name of ["a", "b", "c"]) server.put(`prod/${name}`);
    server.intercept = ({ query }) => {
      if (!query.continue) return;
      server.delete("prod/a");
      server.compact();
    };
    const informer = factory.informerFor(Manor);
    await factory.start();
    expect(keysOf(informer.lister().list())).toEqual(["prod/b", "prod/c"]);
    expect(server.requests.slice(0, 3).map(({ query }) => query.limit)).toEqual([1, 1, undefined]);
  });

  test("gets more time after each timeout", async () => {
    const { server, factory, clock } = simulate({ streamingLists: false });
    server.intercept = ({ timeoutMs, query }) => {
      if (!query.watch && timeoutMs! < 90_000) throw networkError("ETIMEDOUT");
    };
    factory.informerFor(Manor);
    await Promise.all([factory.start(), clock.advance(5000)]);
    expect(server.requests.slice(0, 3).map(({ timeoutMs }) => timeoutMs)).toEqual([25_000, 50_000, 100_000]);
  });
});

test("large integers keep their digits through lists and watches", async () => {
  const { server, factory } = simulate({ streamingLists: false });
  const manor = (name: string) =>
    `{"metadata":{"name":"${name}","namespace":"p"},"spec":{"n":9007199254740993}}`;
  server.intercept = () => {
    if (server.requests.length === 1) return `{"items":[${manor("a")}],"metadata":{"resourceVersion":"1"}}`;
    return server.requests.length === 2 ? `{"type":"ADDED","object":${manor("b")}}\n` : undefined;
  };
  const informer = factory.informerFor(Manor);
  await factory.start();
  await quiet();
  expect(stringifyJson(informer.lister().list()).match(/9007199254740993/g)).toHaveLength(2);
});

describe("with default settings", () => {
  test.for([true, false])(
    "an idle watch lasts an hour without a relist (bookmarks: %s)",
    async (sendsBookmarks) => {
      const { server, clock, informer, events, errors } = await synced();
      server.sendsBookmarks = sendsBookmarks;
      await clock.advance(3_600_000);
      expect(informer.stats().lists).toBe(1);
      expect(server.requests.length).toBeLessThan(220);
      expect({ events, errors }).toEqual({ events: [], errors: [] });
    },
  );

  test("bookmarks carry the version past a compaction", async () => {
    const { server, clock, informer } = await synced();
    await clock.advance(30_000);
    server.compact();
    await clock.advance(60_000);
    expect(informer.stats().lists).toBe(1);
  });

  test.for([0, 26_000, 40_000])(
    "a black hole after %i ms is mended within 30 s, with no relist",
    async (ms) => {
      const { server, clock, informer, events, errors } = await synced();
      await clock.advance(ms);
      server.blackHole();
      server.delete("prod/a");
      await clock.advance(26_000);
      await quiet();
      expect(events).toEqual(["delete prod/a"]);
      expect(server.requests.filter((request) => request.newConnection)).toHaveLength(ms === 0 ? 1 : 2);
      expect(informer.stats().lists).toBe(1);
      expect(errors.map(({ error }) => isTimeout(error))).toEqual(ms === 0 ? [] : [true]);
    },
  );

  test("failures back off from a quarter second to at most 30, and recovery resets the wait", async () => {
    const { server, clock, informer } = await synced();
    server.intercept = () => {
      throw networkError("EHOSTUNREACH");
    };
    await clock.advance(1000);
    server.reset();
    await quiet();
    for (const floor of [250, 500, 1000, 2000, 4000, 8000, 15_000, 15_000]) {
      expect(await clock.advanceToNext()).toSatisfy((ms: number) => ms >= floor && ms <= 2 * floor);
    }
    expect(informer.stats().watching).toBe(false);
    server.intercept = undefined;
    await clock.advance(60_000);
    server.reset();
    await quiet();
    expect(await clock.advanceToNext()).toBeLessThanOrEqual(500);
    expect(informer.stats()).toMatchObject({ lists: 2, watching: true });
  });

  test("after a long restart that expires the version, the cache is fresh within five seconds", async () => {
    const { server, clock, events } = await synced();
    server.intercept = () => {
      throw networkError("ECONNREFUSED");
    };
    server.reset();
    await clock.advance(600_000);
    expect(server.requests.length).toBeLessThan(310);
    server.delete("prod/a");
    server.compact();
    server.intercept = undefined;
    await clock.advance(5000);
    expect(events).toEqual(["delete prod/a finalStateUnknown"]);
  });

  test.for(["stream", "watch"])("Retry-After on a %s is honoured", async (verb) => {
    const { server, clock, factory } = verb === "watch" ? await synced() : simulate();
    const before = server.requests.length;
    server.intercept = () => {
      if (server.requests.length === before + 1)
        throw apiError(429, "TooManyRequests", { retryAfterSeconds: 7 });
    };
    server.endWatches();
    factory.informerFor(Manor);
    await Promise.all([factory.start(), clock.advance(10_000)]);
    expect(server.verbs.slice(before)).toEqual([verb, verb]);
    expect(server.requests[before + 1]!.at - server.requests[before]!.at).toBe(7000);
  });

  test("a server that ends every watch at once is not hammered, and is relisted", async () => {
    const { server, clock, informer } = await synced({ streamingLists: false });
    server.intercept = ({ query }) => (query.watch ? "" : undefined);
    server.endWatches();
    server.put("prod/c");
    await clock.advance(120_000);
    expect(keysOf(informer.lister().list())).toContain("prod/c");
    expect(server.requests.length).toBeLessThan(25);
  });

  test("where only watching is forbidden, it says so and keeps listing", async () => {
    const { server, clock, informer, errors } = await synced();
    server.intercept = ({ query }) => {
      if (query.watch) throw apiError(403, "Forbidden");
    };
    server.endWatches();
    server.put("prod/c");
    await clock.advance(5000);
    expect(keysOf(informer.lister().list())).toContain("prod/c");
    expect(errors[0]).toMatchObject({ source: "watch", error: expect.toSatisfy(isForbidden) });
  });
});

describe("after a restore of etcd", () => {
  /** `prod/a` changes and `prod/lost` appears after the backup, at versions that the restored server gives out again. */
  async function diverged() {
    const world = await synced();
    const restore = world.server.backUp();
    world.server.put("prod/a", { spec: { size: 1 } });
    world.server.put("prod/lost");
    await world.clock.advance(1000);
    world.events.length = 0;
    return { ...world, restore };
  }

  test.for([true, false])(
    "a lower version is reported and mended (bookmarks: %s)",
    async (sendsBookmarks) => {
      const { server, clock, events, errors, restore } = await diverged();
      server.sendsBookmarks = sendsBookmarks;
      restore();
      await clock.advance(15_000);
      expect(events).toEqual(["delete prod/lost finalStateUnknown", "update prod/a"]);
      expect(errors.at(-1)?.error.message).toMatch(/resourceVersion went back from 104 to 102/);
    },
  );

  test("a history that has passed the cache's version is mended too, though versions repeat", async () => {
    const { server, clock, events, informer, restore } = await diverged();
    server.intercept = () => {
      throw networkError("ECONNREFUSED");
    };
    restore();
    server.put("prod/a", { spec: { size: 2 } });
    server.put("prod/c");
    server.put("prod/d");
    await clock.advance(5000);
    // A server that has just started refuses watches while it fills its cache.
    server.intercept = () => {
      server.intercept = undefined;
      throw apiError(429, "TooManyRequests");
    };
    await clock.advance(30_000);
    expect(events).toEqual([
      "add prod/d",
      "delete prod/lost finalStateUnknown",
      "update prod/a",
      "add prod/c",
    ]);
    expect(informer.lister().list()).toEqual([...server.objects.values()]);
  });

  test("an overloaded server is not taken for a restored one", async () => {
    const { server, clock, informer } = await synced();
    server.intercept = () => {
      server.intercept = undefined;
      throw apiError(429, "TooManyRequests", { retryAfterSeconds: 30 });
    };
    server.reset();
    await clock.advance(120_000);
    expect(informer.stats()).toMatchObject({ lists: 1, watching: true });
  });
});

test("an event that never ends is refused at 64 MiB, and the cache recovers", async () => {
  const { server, clock, informer, errors } = await synced();
  server.endWatches("x".repeat(65 * 2 ** 20));
  await vi.waitFor(() => expect(errors).toHaveLength(1), 30_000);
  expect(errors[0]?.error.message).toMatch(/^watch manors.farm.example.com: .* limit of 64 MiB$/);
  server.put("prod/c");
  await clock.advance(1000);
  expect(informer.stats().objects).toBe(3);
});

describe("a kind without a watch cache", () => {
  const timeouts = (server: SimulatedServer) =>
    server.requests.flatMap(({ query }): number[] => (query.watch ? [query.timeoutSeconds] : []));
  const isLong = (seconds: number) => seconds >= 300 && seconds <= 600;

  async function events() {
    const world = simulate();
    world.server.sendsBookmarks = false;
    const informer = world.factory.informerFor({ ...Manor, group: "", plural: "events" });
    await world.factory.start();
    return { ...world, informer };
  }

  test("Events are watched for five to ten minutes at a time from the start, as by client-go", async () => {
    const { server, clock, errors } = await events();
    await clock.advance(3_600_000);
    expect(timeouts(server).filter((seconds) => !isLong(seconds))).toEqual([]);
    expect(timeouts(server).length).toBeLessThanOrEqual(12);
    expect(errors).toEqual([]);
  });

  test("any other kind's watches grow to that length while they get no bookmark", async () => {
    const { server, clock, errors } = await synced();
    server.sendsBookmarks = false;
    await clock.advance(3_600_000);
    expect(timeouts(server).filter((seconds) => !isLong(seconds)).length).toBeOneOf([4, 5]);
    expect(timeouts(server).length).toBeLessThanOrEqual(18);
    expect(errors).toEqual([]);
  });

  test("one bookmark brings back the short watches and ends the probes", async () => {
    const { server, clock, errors } = await events();
    server.sendsBookmarks = true;
    for (const connection of server.connections.keys())
      connection.send("BOOKMARK", { metadata: { resourceVersion: "100" } });
    await clock.advance(60_000);
    expect(timeouts(server).map(isLong)).toEqual([
      true,
      false,
      false,
      ...timeouts(server)
        .slice(3)
        .map(() => false),
    ]);
    expect({ errors, probes: server.probes }).toEqual({ errors: [], probes: ["/version"] });
  });

  test("a server that stops answering is still noticed within the silence timeout", async () => {
    const { server, clock, errors, informer } = await events();
    await clock.advance(100_000);
    server.blackHole();
    server.put("prod/a");
    await clock.advance(26_000);
    expect(errors.map(({ error }) => isTimeout(error))).toEqual([true]);
    expect(server.requests[1]?.newConnection).toBe(true);
    expect(informer.stats()).toMatchObject({ objects: 1, lists: 1 });
  });

  test("a dead watch beside a server that answers is given up soon after its timeout", async () => {
    const { server, clock, informer } = await events();
    server.blackHole();
    server.answersProbes = true;
    server.put("prod/a");
    await clock.advance(626_000);
    expect(informer.stats()).toMatchObject({ objects: 1, lists: 1 });
  });
});

test("no request of a reflector waits behind the user's", async () => {
  const { server } = await synced({ streamingLists: false });
  expect(server.requests.map(({ urgent }) => urgent)).toEqual([true, true]);
});

describe("a relist", () => {
  test("delivers the net change, marks missed deletes, and keeps unchanged objects", async () => {
    const keys = ["prod/same", "prod/changed", "prod/gone", "prod/reborn"];
    const { server, clock, informer, events } = await synced({}, keys);
    const same = informer.lister().get("prod", "same");
    server.blackHole();
    server.put("prod/changed");
    server.delete("prod/gone");
    server.delete("prod/reborn");
    server.put("prod/reborn");
    server.put("prod/new");
    server.compact();
    await clock.advance(30_000);
    await quiet();
    expect(events).toEqual([
      "delete prod/gone finalStateUnknown",
      "update prod/changed",
      "delete prod/reborn finalStateUnknown",
      "add prod/reborn",
      "add prod/new",
    ]);
    expect(informer.lister().get("prod", "same")).toBe(same);
  });

  test("shows readers the old state until the last page is in", async () => {
    const { server, clock, informer } = await synced({ streamingLists: false, pageSize: 1 });
    const seen: string[][] = [];
    server.intercept = () => void seen.push(keysOf(informer.lister().list()));
    server.reset();
    server.delete("prod/a");
    server.put("prod/c");
    server.put("prod/d");
    server.compact();
    await clock.advance(5000);
    const old = ["prod/a", "prod/b"];
    expect(seen).toEqual([old, old, old, old, ["prod/b", "prod/c", "prod/d"]]);
  });

  test.for([
    "",
    "<html>",
    "{}",
    "null",
    '{"kind":"Status","metadata":{}}',
    '{"items":[{"secret":"hunter2',
    '{"items":[{}]}',
  ])("that answers %j leaves the cache alone and is reported", async (body) => {
    const { server, clock, informer, errors } = await synced();
    server.intercept = ({ query }) => (query.watch ? "hunter2\n" : body);
    server.endWatches();
    await clock.advance(5000);
    expect(keysOf(informer.lister().list())).toEqual(["prod/a", "prod/b"]);
    expect(new Set(errors.map(({ source }) => source))).toEqual(new Set(["watch", "list"]));
    for (const { error } of errors)
      expect(error.message).toMatch(/^\w+ manors.farm.example.com: the server's [a-zA-Z ]+$/);
  });
});
