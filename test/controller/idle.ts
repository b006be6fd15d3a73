// manager.idle() runs on the fake server and on a real one. Nothing here polls.
import { jsonLogger, Manager, type ManagerOptions, TerminalError } from "kgen/controller";
import { clientFor, DynamicClient, type Transport } from "kgen/runtime";
import { FakeClock } from "kgen/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/operator/gen/farm.example.com/v1/index.js";
import { createNamespace } from "../support/cluster.js";
import { ConfigMap, gate } from "./harness.js";

export function describeIdle(connect: () => Transport): void {
  async function setUp(options: Partial<ManagerOptions> = {}) {
    const direct = connect();
    const namespace = await createNamespace(direct);
    const logs: string[] = [];
    const manager = new Manager(connect(), {
      name: "idle",
      informers: { namespace },
      logger: jsonLogger({ level: "warn", write: (line) => logs.push(JSON.parse(line).msg) }),
      ...options,
    });
    onTestFinished(() => manager.stop());
    const manors = clientFor(direct, Manor, namespace);
    const configMaps: any = clientFor(direct, ConfigMap, namespace);
    const create = (name: string) => manors.create({ metadata: { name }, spec: { image: "nginx" } });
    return { direct, namespace, manager, manors, configMaps, create, logs };
  }

  describe("idle", () => {
    test("waits for all that follows from another client's write, across controllers", async () => {
      const { direct, namespace, manager, manors, configMaps, create } = await setUp();
      manager
        .controller()
        .for(Manor)
        .owns(ConfigMap)
        .reconcile(async ({ metadata, spec }, { apply, event }) => {
          await apply(ConfigMap, { metadata: { name: metadata.name }, data: { size: String(spec.size) } });
          event("Normal", `Size${spec.size}`, "applied");
        });
      const sizes = new Map<string, string>();
      manager
        .controller()
        .for(ConfigMap)
        .reconcile(({ metadata, data }: any) => void sizes.set(metadata.name, data.size));
      await manager.start();
      await create("web");
      const events = new DynamicClient(direct).resource(
        { version: "v1", group: "", resource: "events" },
        namespace,
      );
      for (let size = 2; size < 12; size++) {
        await manors.patch("web", { merge: { spec: { size } } });
        await manager.idle();
        expect(sizes.get("web")).toBe(String(size));
        if (size === 2) expect((await events.list()).items.map(({ reason }) => reason)).toContain("Size2");
        await configMaps.delete("web");
        await manager.idle();
        expect((await configMaps.get("web")).data).toEqual({ size: String(size) });
      }
    });

    test("waits for a watch that lags, and for a map function", async () => {
      const { namespace, configMaps, create } = await setUp();
      const slowly = () => new Promise((resolve) => setTimeout(resolve, 30));
      const inner = connect();
      const lagging = Object.assign(Object.create(null) as Transport, {
        namespace,
        request: inner.request.bind(inner),
        stream: async (request: any) => {
          const answer = await inner.stream(request);
          async function* body() {
            for await (const chunk of answer.body) yield await slowly().then(() => chunk);
          }
          return { ...answer, body: body() };
        },
      });
      const logger = jsonLogger({ level: "silent" });
      await using manager = new Manager(lagging, { name: "idle", informers: { namespace }, logger });
      let count = 0;
      manager
        .controller()
        .for(Manor)
        .watches(ConfigMap, () => slowly().then(() => ({ namespace, name: "web" })))
        .reconcile(() => void (count += 1));
      await create("web");
      await manager.start();
      await manager.idle();
      expect(count).toBe(1);
      await configMaps.create({ metadata: { name: "settings" } });
      await manager.idle();
      expect(count).toBe(2);
      await configMaps.delete("settings");
      await manager.idle();
      expect(count).toBe(3);
    });

    test("does not wait for a requeue, which a fake clock brings on time", async () => {
      const clock = new FakeClock();
      const { manager, create, logs } = await setUp({ clock });
      const start = clock.now();
      const times: number[] = [];
      manager
        .controller()
        .for(Manor)
        .reconcile(() => {
          times.push(manager.clock.now() - start);
          return { requeueAfterMs: 3_600_000 };
        });
      await manager.start();
      await create("web");
      await manager.idle();
      await clock.advance(3_599_999);
      await manager.idle();
      expect(times).toEqual([0]);
      await clock.advance(3_600_001);
      await manager.idle();
      expect(times).toEqual([0, 3_600_000, 7_200_000]);
      // No watch was given up for the hours that passed.
      expect(logs).toEqual([]);
    });

    test.for([
      ["the system's", () => undefined],
      ["a fake", () => new FakeClock()],
    ] as const)("tries failures again on %s clock, and rejects if they go on", async ([, newClock]) => {
      const { manager, create } = await setUp({ clock: newClock() });
      const broken = new Error("broken");
      let [failures, calls] = [3, 0];
      manager
        .controller({ retry: { initialMs: 60_000 } })
        .for(Manor)
        .reconcile(() => {
          calls += 1;
          if (failures-- > 0) throw broken;
        });
      await manager.start();
      await create("a");
      await manager.idle();
      expect(calls).toBe(4);

      failures = Infinity;
      await create("b");
      await expect(manager.idle()).rejects.toBe(broken);
      failures = 1;
      await manager.idle();
      expect(failures).toBe(-1);
    });

    test("takes a terminal error for an end, and a requeue without delay for due", async () => {
      const { manager, create } = await setUp({ clock: new FakeClock() });
      let calls = 0;
      manager
        .controller()
        .for(Manor)
        .reconcile(() => {
          if (++calls < 3) return { requeueAfterMs: 0 };
          throw new TerminalError("no");
        });
      await manager.start();
      await create("web");
      await manager.idle();
      expect(calls).toBe(3);
    });

    test("does not take a requeue of one millisecond for due", async () => {
      const { manager, create } = await setUp({ clock: new FakeClock() });
      let calls = 0;
      manager
        .controller()
        .for(Manor)
        .reconcile(() => ({ requeueAfterMs: ++calls }));
      await manager.start();
      await create("web");
      await manager.idle();
      expect(calls).toBe(1);
    });

    test("names the reconcile that never returns", async () => {
      const { namespace, manager, create } = await setUp();
      const [entered, held] = [gate(), gate()];
      manager
        .controller()
        .for(Manor)
        .reconcile(() => (entered.open(), held.opened));
      await manager.start();
      await create("web");
      await entered.opened;
      await expect(manager.idle({ timeoutMs: 20 })).rejects.toThrow(
        `the manager was not idle after 20 ms: the controller "manor" is reconciling ${namespace}/web`,
      );
      held.open();
    });

    test("waits for the start and the election, and a standby is idle", async () => {
      const { namespace, manager: unstarted, create } = await setUp();
      await expect(unstarted.idle()).rejects.toThrow("start the manager");
      await create("web");
      const calls: string[] = [];
      const logger = jsonLogger({ level: "silent" });
      for (const identity of ["first", "second"]) {
        const options = {
          name: "idle",
          informers: { namespace },
          leaderElection: { namespace, identity },
          logger,
        };
        const manager = new Manager(connect(), options);
        onTestFinished(() => manager.stop());
        manager
          .controller()
          .for(Manor)
          .reconcile(() => void calls.push(identity));
        void manager.start();
        await manager.idle();
        expect(calls).toEqual(["first"]);
      }
    });
  });
}
