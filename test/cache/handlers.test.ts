import { describe, expect, test, vi } from "vitest";
import { byKey, describeEvent, Manor, quiet, record, Replica, simulate } from "./harness.js";

async function started(options = {}) {
  const world = simulate(options);
  world.server.put("prod/a");
  const informer = world.factory.informerFor(Manor);
  await world.factory.start();
  return { ...world, informer };
}

function gate() {
  let open!: () => void;
  return { passed: new Promise<void>((resolve) => (open = resolve)), open };
}

test("an early handler has seen the first list when start() resolves", async () => {
  const { server, factory } = simulate();
  server.put("prod/a");
  const events = record(factory.informerFor(Manor));
  await factory.start();
  expect(events).toEqual(["add prod/a initial"]);
});

test("a late handler gets the cache as adds, then what follows, and the cache is ahead of it", async () => {
  const { server, informer } = await started();
  const events = record(informer);
  const cachedOnDelete: unknown[] = [];
  informer.addEventHandler({ onDelete: () => cachedOnDelete.push(informer.lister().get("prod", "a")) });
  expect(events).toEqual([]);
  server.put("prod/a");
  server.delete("prod/a");
  await quiet();
  expect(events).toEqual(["add prod/a initial", "update prod/a", "delete prod/a"]);
  expect(cachedOnDelete).toEqual([undefined]);
});

test("a repeated event is no update", async () => {
  const { server, informer } = await started();
  const events = record(informer);
  server.endWatches(`${JSON.stringify({ type: "MODIFIED", object: server.objects.get("prod/a") })}\n`);
  await quiet();
  expect(events).toEqual(["add prod/a initial"]);
});

test("an async handler takes one event at a time, and is synced only after its initial adds", async () => {
  const { server, informer } = await started();
  const { passed, open } = gate();
  const log: string[] = [];
  const registration = informer.addEventHandler({
    async onAdd({ metadata }) {
      log.push(`begin ${metadata.name}`);
      await passed;
      log.push(`end ${metadata.name}`);
    },
  });
  server.put("prod/b");
  await quiet();
  expect([log, registration.hasSynced()]).toEqual([["begin a"], false]);
  open();
  await registration.whenSynced();
  await quiet();
  expect(log).toEqual(["begin a", "end a", "begin b", "end b"]);
});

test("a handler of an empty cache syncs with the informer", async () => {
  const { factory } = simulate();
  const registration = factory.informerFor(Manor).addEventHandler({ onAdd() {} });
  await quiet();
  expect(registration.hasSynced()).toBe(false);
  await factory.start();
  await expect(registration.whenSynced()).resolves.toBeUndefined();
});

test("a handler can be removed by call, by signal, or from within itself", async () => {
  const { server, informer } = await started({ resyncPeriodMs: 1000 });
  server.put("prod/b");
  await quiet();
  const calls: string[] = [];
  const controller = new AbortController();
  const removed = informer.addEventHandler({ onAdd: () => calls.push("call") });
  informer.addEventHandler({ onAdd: () => calls.push("signal") }, { signal: controller.signal });
  const own = informer.addEventHandler({
    onAdd() {
      calls.push("self");
      own.remove();
    },
  });
  removed.remove();
  controller.abort();
  await expect(removed.whenSynced()).rejects.toThrow("removed before it synced");
  server.put("prod/c");
  await quiet();
  expect(calls).toEqual(["self"]);
});

test("each handler resyncs at its own period, without a request", async () => {
  const { server, clock, informer } = await started({ resyncPeriodMs: 4000 });
  const logs = [undefined, 0, 1, 2000].map((resyncPeriodMs) => record(informer, { resyncPeriodMs }));
  await clock.advance(8000);
  await quiet();
  const resyncs = logs.map((log) => log.filter((line) => line === "update prod/a resync").length);
  expect(resyncs).toEqual([2, 0, 8, 4]);
  expect(server.requests).toHaveLength(1);
});

describe("a faulty handler", () => {
  test("that throws or rejects is reported, and everyone carries on", async () => {
    const { server, informer, errors } = await started();
    informer.addEventHandler({
      onAdd() {
        throw new Error("thrown");
      },
      onUpdate: () => Promise.reject(new Error("rejected")),
    });
    const events = record(informer);
    server.put("prod/a");
    server.put("prod/b");
    await quiet();
    expect(events).toHaveLength(3);
    expect(errors.map(({ source, key, error }) => `${source} ${key} ${error.message}`)).toEqual([
      "handler prod/a thrown",
      "handler prod/a rejected",
      "handler prod/b thrown",
    ]);
  });

  test("is logged when nobody listens, and a faulty listener does no harm", async () => {
    using logged = vi.spyOn(console, "error").mockImplementation(() => {});
    const { server, informer } = await started({ onError: undefined });
    const error = new Error("thrown");
    informer.addEventHandler({ onAdd: () => Promise.reject(error) });
    await quiet();
    informer.onError(() => Promise.reject(new Error("worse")));
    server.put("prod/b");
    await quiet();
    expect(logged.mock.calls.map((call) => call.at(-1).message)).toEqual(["thrown", "worse"]);
    expect(informer.stats()).toMatchObject({ errors: 2, lastError: error, objects: 2 });
  });

  test("that never returns is reported, holds a bounded backlog, and misses no final state", async () => {
    const { server, clock, informer, errors } = await started({ maxBacklog: 50 });
    const { passed, open } = gate();
    const stuck = new Replica().follow(informer, {}, () => passed);
    const healthy = new Replica().follow(informer);
    for (let n = 0; n < 3000; n++) {
      server.put("prod/a", { spec: { n } });
      server.put(`prod/passing-${n}`);
      server.delete(`prod/passing-${n - 2}`);
      if (n % 50 === 0) await quiet();
    }
    await vi.waitFor(() => expect(byKey(healthy.objects.values())).toEqual(byKey(server.objects.values())));
    await clock.advance(30_000);
    expect(errors).toMatchObject([{ source: "handler", key: "prod/a" }]);
    expect(errors[0]?.error.message).toContain("not finished this add after 30000 ms");
    expect(informer.stats().backlog).toSatisfy((size: number) => size > 50 && size <= 50 + 4 * 4);
    open();
    await quiet();
    expect(byKey(stuck.objects.values())).toEqual(byKey(server.objects.values()));
    expect(stuck.faults).toEqual([]);
  });

  test("that never returns does not hold up stop()", async () => {
    const { informer, factory, clock } = await started();
    informer.addEventHandler({ onAdd: () => new Promise(() => {}) });
    await quiet();
    await factory.stop();
    expect(clock.pending).toEqual([]);
  });

  test("that is slow lets timers run between its calls", async () => {
    const { server, informer } = await started();
    // Brings back the pacing that the harness turns off.
    vi.restoreAllMocks();
    for (let n = 0; n < 5; n++) server.put(`prod/m${n}`);
    await quiet();
    const order: string[] = [];
    setImmediate(() => order.push("other work"));
    await informer
      .addEventHandler({
        onAdd() {
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
          order.push("add");
        },
      })
      .whenSynced();
    expect(order.indexOf("other work")).toBe(1);
  });
});

describe("the iterator", () => {
  test("gives what a handler would get, and ends at stop()", async () => {
    const { server, informer, factory } = await started();
    const events = informer.events();
    server.delete("prod/a");
    const lines = [];
    for await (const event of events) {
      lines.push(describeEvent(event));
      if (event.type === "delete") void factory.stop();
    }
    expect(lines).toEqual(["add prod/a initial", "delete prod/a"]);
  });

  test("lets go of its backlog on break, and ends on abort", async () => {
    const { server, informer } = await started();
    for await (const _ of informer) break;
    server.put("prod/a");
    await quiet();
    expect(informer.stats().backlog).toBe(0);

    const controller = new AbortController();
    const events = informer.events({ signal: controller.signal });
    const [first, second] = [events.next(), events.next()];
    expect((await first).done).toBe(false);
    controller.abort();
    expect(await second).toEqual({ done: true, value: undefined });
  });
});

test("a handler with no callback is refused", async () => {
  const { informer } = await started();
  expect(() => informer.addEventHandler((() => {}) as any)).toThrow("at least one of onAdd");
});
