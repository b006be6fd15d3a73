import { jsonLogger, Manager } from "kgen/controller";
import { clientFor } from "kgen/runtime";
import { FakeClock, FakeServer } from "kgen/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/operator/gen/farm.example.com/v1/index.js";
import { schemas } from "../../generated-samples/operator/gen/schemas.js";
import { ConfigMap } from "./harness.js";
import { describeIdle } from "./idle.js";

const shared = new FakeServer({ schemas });
describeIdle(() => shared.connect());

describe("on a fake server with the manager's clock", () => {
  async function setUp(leaderElection = false) {
    const clock = new FakeClock("2030-01-01T00:00:00Z");
    const server = new FakeServer({ schemas, clock });
    const logger = jsonLogger({ level: "silent" });
    const manager = new Manager(server.connect(), { name: "idle", clock, logger, leaderElection });
    onTestFinished(() => manager.stop());
    const calls: string[] = [];
    manager
      .controller()
      .for(Manor)
      .owns(ConfigMap)
      .reconcile(async ({ metadata }, { apply }) => {
        calls.push(metadata.name);
        const minute = new Date(clock.now()).toISOString().slice(11, 16);
        await apply(ConfigMap, { metadata: { name: `${metadata.name}-${minute.replace(":", "")}` } });
        return { requeueAfterMs: 60_000 };
      });
    await manager.start();
    await manager.idle();
    const manors = clientFor(server.transport, Manor, "default");
    const create = (name: string) => manors.create({ metadata: { name }, spec: { image: "nginx" } });
    return { clock, server, manager, calls, create };
  }

  test.for([false, true])("one advance runs each requeue to its end; leader election: %s", async (elects) => {
    const { clock, server, manager, create } = await setUp(elects);
    await create("web");
    await clock.advance(180_000);
    const { items } = await (clientFor(server.transport, ConfigMap, "default") as any).list();
    expect(items.map(({ metadata }: any) => [metadata.name, metadata.creationTimestamp])).toEqual(
      [0, 1, 2, 3].map((minute) => [`web-000${minute}`, `2030-01-01T00:0${minute}:00Z`]),
    );
    expect(manager.isLeader).toBe(true);
  });

  test("a month passes with one renewal of each watch", async () => {
    const { clock, server } = await setUp();
    server.requests.length = 0;
    await clock.advance(31 * 24 * 3_600_000);
    expect(server.requestsTo({ verb: "watch" })).toHaveLength(2);
  });

  test("an advance waits for slow reconcilers that make no request", async () => {
    const clock = new FakeClock(0);
    const manor = { apiVersion: Manor.apiVersion, kind: "Manor", spec: { image: "nginx" } };
    const objects = "abcdefgh".split("").map((name) => ({ ...manor, metadata: { name } }));
    const { transport } = new FakeServer({ schemas, clock, objects });
    await using manager = new Manager(transport, {
      name: "idle",
      clock,
      logger: jsonLogger({ level: "silent" }),
    });
    const times: number[] = [];
    manager
      .controller()
      .for(Manor)
      .reconcile(() => {
        times.push(clock.now());
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 9);
      });
    await manager.start();
    await clock.advance(1000);
    expect(times).toEqual(objects.map(() => 0));
  });

  test("idle's own lists are not recorded, failed or intercepted", async () => {
    const { server, manager } = await setUp();
    server.requests.length = 0;
    server.fail({ times: Infinity });
    server.intercept(() => new Promise(() => {}));
    await manager.idle();
    expect(server.requests).toEqual([]);
  });

  test("idle mends a dropped watch without its backoff, and rejects if that cannot be done", async () => {
    const { server, manager, calls, create } = await setUp();
    server.dropWatches();
    await create("a");
    await manager.idle();
    expect(calls).toContain("a");

    server.fail({ verb: "watch", resource: "manors", code: 403, times: Infinity });
    server.dropWatches();
    await expect(manager.idle()).rejects.toMatchObject({ code: 403 });
  });

  test("idle tries a first list again without its backoff, and says why it fails", async () => {
    const server = new FakeServer({ schemas });
    const logger = jsonLogger({ level: "silent" });
    await using manager = new Manager(server.transport, { name: "idle", clock: new FakeClock(), logger });
    manager
      .controller()
      .for(Manor)
      .reconcile(() => {});
    const recover = server.fail({ code: 403, message: "no role yet", times: Infinity });
    const started = manager.start();
    await expect.poll(() => manager.informers.informers()[0]!.stats().errors).toBe(1);
    await expect(manager.idle({ timeoutMs: 1 })).rejects.toThrow("no role yet");
    recover();
    await manager.idle();
    await started;
  });

  test("idle ends with the manager", async () => {
    const { manager } = await setUp();
    await manager.stop();
    await expect(manager.idle()).resolves.toBeUndefined();
  });
});
