import { getEventListeners } from "node:events";
import { SharedInformerFactory } from "kgen/runtime";
import { describe, expect, test } from "vitest";
import { ConfigError } from "../../src/runtime/rest/errors.js";
import { Barn, keysOf, Manor, quiet, record, simulate } from "./harness.js";
import { apiError, networkError } from "./simulated-server.js";

const failWith = (error: Error) => () => {
  throw error;
};

describe("sharing", () => {
  test("gives one list-and-watch for one kind and filter, however it is spelt", async () => {
    const { factory, server } = simulate({ namespace: "prod" });
    const spellings = [
      { labelSelector: { tier: "web", app: "shop" }, fieldSelector: { "metadata.name": "a" } },
      {
        labelSelector: "tier == web, app in (shop)",
        fieldSelector: "metadata.name==a",
        namespace: ["prod", "prod"],
      },
      { labelSelector: { matchLabels: { app: "shop", tier: "web" } }, fieldSelector: "metadata.name=a" },
    ];
    expect(new Set(spellings.map((options) => factory.informerFor({ ...Manor }, options))).size).toBe(1);
    await Promise.all([factory.start(), factory.start()]);
    expect(server.requests).toMatchObject([
      {
        path: "/apis/farm.example.com/v1/namespaces/prod/manors",
        query: { labelSelector: "app=shop,tier=web", fieldSelector: "metadata.name=a" },
      },
    ]);
  });

  test("keeps different kinds and filters apart", () => {
    const { factory } = simulate();
    for (const kind of [Manor, Barn, { ...Manor, version: "v2" }]) factory.informerFor(kind);
    factory.metadataInformerFor(Manor);
    for (const namespace of ["a", ["a", "b"]]) factory.informerFor(Manor, { namespace });
    for (const labelSelector of ["a in (b)", "a notin (b)", "a", "!a"])
      factory.informerFor(Manor, { labelSelector });
    factory.informerFor(Manor, { fieldSelector: "a=b" });
    expect(factory.informers()).toHaveLength(11);
  });

  test("allows one transform, set before the start", async () => {
    const { factory } = simulate();
    const transform = () => {};
    const informer = factory.informerFor(Manor);
    expect(factory.informerFor(Manor, { transform })).toBe(informer);
    expect(() => factory.informerFor(Manor, { transform: () => {} })).toThrow(
      "already has a different transform",
    );
    factory.informerFor(Barn);
    await factory.start();
    expect(factory.informerFor(Manor, { transform })).toBe(informer);
    expect(() => factory.informerFor(Barn, { transform })).toThrow("has started without a transform");
  });
});

test("several namespaces make one cache, synced when the last is", async () => {
  const { factory, server, clock } = simulate({ namespace: ["a", "b"] });
  for (const key of ["a/x", "b/x", "c/x"]) server.put(key);
  server.intercept = ({ path }) => {
    if (path.includes("/b/")) throw networkError("ECONNREFUSED");
  };
  const informer = factory.informerFor(Manor);
  const events = record(informer);
  const started = factory.start();
  await quiet();
  expect([informer.hasSynced(), factory.hasSynced()]).toEqual([false, false]);
  server.intercept = undefined;
  await Promise.all([started, clock.advance(1000)]);
  expect(keysOf(informer.lister().list())).toEqual(["a/x", "b/x"]);
  expect(events).toEqual(["add a/x initial", "add b/x initial"]);
  expect(informer.stats().lastSyncTime).toBeGreaterThan(server.requests[0]!.at);
});

describe("start()", () => {
  test.for([
    apiError(403, "Forbidden"),
    apiError(404, "NotFound"),
    apiError(400, "BadRequest"),
    networkError("CERT_HAS_EXPIRED"),
    new ConfigError("no such plugin"),
  ])("rejects with the cause, leaves nothing running, and can be tried again: $message", async (error) => {
    const { factory, server, clock } = simulate();
    server.intercept = failWith(error);
    const events = record(factory.informerFor(Manor));
    await expect(factory.start()).rejects.toBe(error);
    await quiet();
    expect(clock.pending).toEqual([]);
    server.intercept = undefined;
    server.put("prod/a");
    await factory.start();
    expect(events).toEqual(["add prod/a initial"]);
  });

  test("forgives one 401, but not two", async () => {
    const { factory, server, clock } = simulate({ streamingLists: false });
    server.intercept = failWith(apiError(401, "Unauthorized"));
    factory.informerFor(Manor);
    await Promise.all([expect(factory.start()).rejects.toThrow("401"), clock.advance(10_000)]);
    expect(server.requests).toHaveLength(2);
  });

  test("waits when told to, even if another caller would not", async () => {
    const { factory, server, clock, errors } = simulate();
    server.intercept = failWith(apiError(404, "NotFound"));
    const informer = factory.informerFor(Manor);
    const waiting = factory.start({ wait: true });
    await expect(informer.start()).rejects.toThrow("404");
    await clock.advance(10_000);
    expect(errors.length).toBeGreaterThan(3);
    server.intercept = undefined;
    await Promise.all([waiting, clock.advance(30_000)]);
    expect(informer.hasSynced()).toBe(true);
  });

  test.for([networkError("ECONNREFUSED"), apiError(503, "ServiceUnavailable")])(
    "outlasts a passing fault, until its signal aborts: $message",
    async (error) => {
      const { factory, server, clock } = simulate();
      server.intercept = failWith(error);
      factory.informerFor(Manor);
      const controller = new AbortController();
      const started = factory.start({ signal: controller.signal });
      await clock.advance(120_000);
      controller.abort(new Error("enough"));
      await expect(started).rejects.toThrow("enough");
    },
  );

  test("listens once to a signal, however many informers share it", async () => {
    const { factory } = simulate();
    const { signal } = new AbortController();
    for (let n = 0; n < 12; n++) record(factory.informerFor(Manor, { namespace: `n${n}` }), { signal });
    await factory.start({ signal });
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
  });

  test("covers informers asked for while it waits, and later ones start by themselves", async () => {
    const { factory } = simulate();
    factory.informerFor(Manor).addEventHandler({ onAdd() {} });
    const started = factory.start();
    const meanwhile = factory.informerFor(Barn);
    await started;
    expect(meanwhile.hasSynced()).toBe(true);
    const later = factory.metadataInformerFor(Barn);
    await quiet();
    expect(later.hasSynced()).toBe(true);
  });
});

describe("stopping", () => {
  test("rejects a pending start() without crashing a caller who ignored it", async () => {
    const { factory, server } = simulate();
    server.intercept = failWith(networkError("ECONNREFUSED"));
    void factory.informerFor(Manor).start();
    void factory.start();
    const awaited = factory.start();
    await quiet();
    await factory.stop();
    await expect(awaited).rejects.toThrow("has stopped");
    await quiet();
  });

  test("is final for a factory, whose listers stay readable", async () => {
    const { factory, server } = simulate();
    server.put("prod/a");
    {
      await using scoped = factory;
      scoped.informerFor(Manor);
      await scoped.start();
    }
    expect(server.connections.size).toBe(0);
    expect(factory.informerFor(Manor).lister().list()).toHaveLength(1);
    expect(() => record(factory.informerFor(Manor))).toThrow("has stopped");
    expect(() => factory.informerFor(Barn)).toThrow("has stopped");
    await expect(factory.start()).rejects.toThrow("has stopped");
  });

  test("one informer makes room for a new one", async () => {
    const { factory, server } = simulate();
    const first = factory.informerFor(Manor);
    await factory.start();
    await first.stop();
    expect(server.connections.size).toBe(0);
    const second = factory.informerFor(Manor);
    await second.start();
    await first.stop();
    expect(factory.informers()).toEqual([second]);
    expect(second).not.toBe(first);
  });

  test("follows when the transport closes", async () => {
    const { factory, server, clock } = simulate({ resyncPeriodMs: 1000 });
    record(factory.informerFor(Manor));
    await factory.start();
    await server.close();
    await quiet();
    expect(clock.pending).toEqual([]);
  });
});

test("bad options are refused at once, by name", () => {
  const { factory, server } = simulate();
  expect(() => factory.informerFor(Manor, { labelSelector: "a in b" })).toThrow("invalid label selector");
  expect(() => factory.informerFor(Manor, { fieldSelector: "a" })).toThrow("invalid field selector");
  expect(() => factory.informerFor(Manor, { namespace: [] })).toThrow("list of namespaces is empty");
  expect(() => factory.informerFor(Manor, { namespace: "a/b" })).toThrow('may not contain "/"');
  expect(() => new SharedInformerFactory({ transport: server }, { pageSize: NaN })).toThrow(
    "pageSize must be",
  );
  expect(() => new SharedInformerFactory(server as any)).toThrow("takes a clientset");
  expect(factory.informers()).toEqual([]);
});
