import { setTimeout as delay } from "node:timers/promises";
import { jsonLogger, Manager } from "kgen/controller";
import { clientFor, connect, objectKey } from "kgen/runtime";
import { describe, expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { describeWithCluster, kubernetesMinor } from "../support/cluster.js";
import { sampleCrds } from "../support/paths.js";
import { ConfigMap, eventually, gate, Namespace, quiesce, setUp } from "./harness.js";

/** The namespaces of shard 0 and of shard 1, of two. */
const HALVES = [
  ["billing", "orders", "search", "staging", "web"],
  ["alpha", "prod"],
];
const NAMESPACES = HALVES.flat().sort();
const LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases";

async function populate(transport: any) {
  for (const name of NAMESPACES) {
    await clientFor(transport, Namespace).create({ metadata: { name } });
    await clientFor(transport, Manor, name).create({ metadata: { name: "m" }, spec: { image: "nginx" } });
  }
}

/** Two shards on the fake. `seen` is what each has noted since it was last asked. */
async function twoShards(build: (manager: Manager, note: (text: string) => void) => unknown) {
  const world = setUp();
  await populate(world.server.transport);
  const notes: string[][] = [[], []];
  const managers = [0, 1].map((index) => world.newManager({ shard: { index, count: 2 } }));
  for (const [index, manager] of managers.entries()) {
    build(manager, (text) => void notes[index]!.push(text));
    await manager.start();
  }
  const seen = async () => (await quiesce(), notes.map((texts) => [...new Set(texts.splice(0))].sort()));
  const cached = () => managers.map(({ informers }) => informers.informers().map(({ name }) => name));
  return { ...world, managers, seen, cached };
}

describe("a sharded manager", () => {
  test("reconciles and caches its namespaces, with their children", async () => {
    const { seen, server, managers } = await twoShards((manager, note) =>
      manager
        .controller()
        .for(Manor)
        .owns(ConfigMap)
        .reconcile(async ({ metadata }, { apply }) => {
          await apply(ConfigMap, { metadata: { name: "child" } });
          note(metadata.namespace);
        }),
    );
    expect(await seen()).toEqual(HALVES);
    const children = managers.map(({ informers }) => informers.informerFor(ConfigMap).lister().list());
    expect(children.map((maps) => maps.map(({ metadata }) => String(metadata.namespace)).sort())).toEqual(
      HALVES,
    );
    await clientFor(server.transport, ConfigMap, HALVES[1]![0]).delete("child");
    expect(await seen()).toEqual([[], [HALVES[1]![0]]]);
  });

  test("hears of watched objects in any namespace, and takes no other shard's object for gone", async () => {
    const everyManor = NAMESPACES.map((namespace) => ({ namespace, name: "m" }));
    const home = NAMESPACES[0]!;
    const { seen, server } = await twoShards((manager, note) => {
      const controller = manager
        .controller()
        .for(Manor)
        .watches(ConfigMap, () => everyManor)
        .whenGone(({ namespace }) => note(`gone ${namespace}`))
        .reconcile(({ metadata }, { lister }) =>
          note(lister(ConfigMap).get(home, "settings") ? metadata.namespace : "unset"),
        );
      for (const manor of everyManor) controller.enqueue(manor);
    });
    expect(await seen()).toEqual([["unset"], ["unset"]]);
    await clientFor(server.transport, ConfigMap, home).create({ metadata: { name: "settings" } });
    expect(await seen()).toEqual(HALVES);
  });

  test("refuses to read another shard's namespace, and keeps its writes there out of its lists", async () => {
    const other = HALVES[1]![0]!;
    const { seen, logs } = await twoShards((manager, note) =>
      manager
        .controller()
        .for(Manor, { namespace: HALVES[0]![0] })
        .watches(ConfigMap, () => [], { sameNamespace: true })
        .reconcile(async (_, { lister, transport }) => {
          await clientFor(transport, ConfigMap, other).create({ metadata: { name: "far" } });
          note(`${lister(ConfigMap).list().length} listed`);
          lister(ConfigMap).get(other, "far");
        }),
    );
    expect(await seen()).toEqual([["0 listed"], []]);
    expect(JSON.stringify(logs)).toContain(`${other}\\" are cached by another shard`);
  });

  test("leaves cluster-scoped objects to shard 0, which sees their children everywhere", async () => {
    const { seen, server, cached, managers } = await twoShards((manager, note) =>
      manager
        .controller()
        .for(Namespace, { predicate: ({ object }) => NAMESPACES.includes(object.metadata.name) })
        .owns(ConfigMap)
        .reconcile(async ({ metadata: { name } }, { apply }) => {
          await apply(ConfigMap, { metadata: { namespace: name, name: "child" } });
          note(name);
        }),
    );
    expect(await seen()).toEqual([NAMESPACES, []]);
    expect(cached()).toEqual([["namespaces/v1", "configmaps/v1"], ["namespaces/v1"]]);
    for (const { informers } of managers)
      expect(informers.informerFor(Namespace).lister().get(NAMESPACES[0]!)).toBeDefined();
    await clientFor(server.transport, ConfigMap, HALVES[1]![0]).delete("child");
    expect(await seen()).toEqual([[HALVES[1]![0]], []]);
  });

  test("cleans up an object that left the selector in its own shard alone", async () => {
    const { seen, server } = await twoShards((manager, note) =>
      manager
        .controller()
        .for(Manor, { labelSelector: "!retired" })
        .finalize("farm.example.com/test", ({ metadata }) => note(metadata.namespace))
        .reconcile(() => {}),
    );
    await quiesce();
    for (const namespace of NAMESPACES) {
      const manors = clientFor(server.transport, Manor, namespace);
      await manors.patch("m", { merge: { metadata: { labels: { retired: "yes" } } } });
      await manors.delete("m");
    }
    expect(await seen()).toEqual(HALVES);
  });

  test("with admission webhooks must be told which cache is meant", async () => {
    const { newManager, server } = setUp();
    await populate(server.transport);
    const [vague, exact] = [0, 1].map((index) => newManager({ shard: { index, count: 2 } }));
    for (const manager of [vague!, exact!]) {
      manager.webhook(Manor).validate(() => {});
      manager
        .controller()
        .for(Manor)
        .reconcile(() => {});
    }
    vague!.informers.informerFor(Manor);
    await expect(vague!.start()).rejects.toThrow("its informer of manors needs { shard: false }");
    const listers = [false as const, exact!.shard].map((shard) =>
      exact!.informers.informerFor(Manor, { shard }).lister(),
    );
    await exact!.start();
    expect(listers.map((lister) => lister.list().length)).toEqual([NAMESPACES.length, HALVES[1]!.length]);
    expect(() => exact!.informers.informerFor(Manor)).toThrow("{ shard: false }");
  });

  test("refuses a shard that is out of range, by uid or in the wrong place", () => {
    const { newManager } = setUp();
    const shard = { index: 0, count: 2 };
    expect(() => newManager({ shard: { index: 2, count: 2 } })).toThrow("from 0 to 1");
    expect(() => newManager({ shard: { ...shard, by: "uid" } as any })).toThrow("shards by namespace");
    expect(() => newManager({ informers: { shard } as any })).toThrow("not in informers");
    const start = newManager().controller();
    expect(() => start.for(Manor, { shard } as any)).toThrow("give shard to its manager");
  });
});

describe("the Leases of shards", () => {
  /** A count of 0 is a manager without shards. */
  async function startAll({ newManager }: ReturnType<typeof setUp>, count: number, election = {}) {
    const managers = Array.from({ length: count || 1 }, (_, index) =>
      newManager({ leaderElection: election, shard: count ? { index, count } : undefined }),
    );
    await Promise.all(managers.map((manager) => manager.start()));
    await quiesce();
    return managers;
  }
  const leading = (managers: Manager[]) => managers.filter(({ isLeader }) => isLeader).length;

  test("each shard has one leader, and a standby takes over one shard alone", async () => {
    const world = setUp();
    const [first, second] = [await startAll(world, 2), await startAll(world, 2)];
    await world.pass(20_000);
    expect([leading(first), leading(second)]).toEqual([2, 0]);
    await first[1]!.stop();
    await world.pass(4400);
    expect([...first, ...second].map(({ isLeader }) => isLeader)).toEqual([true, false, false, true]);
    const { items } = (await world.server.transport.request({ method: "GET", path: LEASES })).body as any;
    expect(items.map(({ metadata }: any) => metadata.name)).toEqual([
      "test",
      "test-shard-0-of-2",
      "test-shard-1-of-2",
    ]);
  });

  test.each([
    [2, 3],
    [3, 2],
    [0, 2],
    [2, 0],
    [0, 1],
  ])("after %i shards, %i lead only once the last has stopped, and then at once", async (from, to) => {
    const world = setUp();
    const [old, next] = [await startAll(world, from), await startAll(world, to)];
    for (const manager of old) {
      await world.pass(20_000);
      expect([manager.isLeader, leading(next)]).toEqual([true, 0]);
      await manager.stop();
    }
    await world.pass(4400);
    expect(leading(next)).toBe(next.length);
  });

  test("shards that renew at the same moments all keep the lead, and free it when they stop together", async () => {
    const world = setUp();
    const [old, next] = [await startAll(world, 12), await startAll(world, 0)];
    await world.pass(20_000);
    expect([leading(old), leading(next)]).toEqual([12, 0]);
    await Promise.all(old.map((manager) => manager.stop()));
    await world.pass(4400);
    expect(leading(next)).toBe(1);
    expect(world.logs.filter(({ level }) => level !== "info")).toEqual([]);
  });

  test("a shard that cannot renew the shared Lease gives up before another count can take it", async () => {
    const world = setUp();
    const inner = world.server.connect();
    let isCut = false;
    const request: typeof inner.request = (sent) =>
      isCut && sent.path === `${LEASES}/test` ? Promise.reject(new Error("cut off")) : inner.request(sent);
    const options = { name: "test", clock: world.clock, logger: jsonLogger({ write: () => {} }) };
    const old = new Manager({ ...inner, request }, { ...options, shard: { index: 0, count: 2 } });
    await old.start().then(quiesce);
    const next = await startAll(world, 3);
    isCut = true;
    const counts: string[] = [];
    for (let second = 0; second < 25; second++) {
      counts.push(`${leading([old])} old, ${leading(next) ? "some" : "no"} new`);
      await world.pass(1000);
    }
    expect([...new Set(counts)]).toEqual(["1 old, no new", "0 old, no new", "0 old, some new"]);
    await expect(old.stop()).rejects.toThrow("leader election lost");
  });

  test("a shard with a shorter lease does not cut short what another relies on", async () => {
    const { newManager, pass, server } = setUp();
    for (const [index, leaseDurationMs] of [60_000, 15_000].entries())
      await newManager({ shard: { index, count: 2 }, leaderElection: { leaseDurationMs } })
        .start()
        .then(quiesce);
    await pass(1000);
    const { spec } = (await server.transport.request({ method: "GET", path: `${LEASES}/test` })).body as any;
    expect(spec).toMatchObject({ holderIdentity: "shards-of-2", leaseDurationSeconds: 60 });
  });
});

const apiServerFlags = kubernetesMinor >= 36 ? ["--feature-gates=ShardedListAndWatch=true"] : [];
const users = [{ name: "operator", token: "operator-token" }];

describeWithCluster("shards on a real server", { crds: sampleCrds, apiServerFlags, users }, (cluster) => {
  test("no object is reconciled twice at once while the count goes from none to 2, 3 and none", async () => {
    await populate(cluster.transport);
    const rules = [
      { apiGroups: ["coordination.k8s.io"], resources: ["leases"], verbs: ["get", "create", "update"] },
      { apiGroups: ["", Manor.group], resources: ["namespaces", "manors"], verbs: ["list", "watch"] },
    ];
    const metadata = { name: "operator" };
    const grant = (resource: string, body: object) =>
      cluster.transport.request({
        method: "POST",
        path: `/apis/rbac.authorization.k8s.io/v1/${resource}`,
        body,
      });
    await grant("clusterroles", { metadata, rules });
    await grant("clusterrolebindings", {
      metadata,
      roleRef: { kind: "ClusterRole", ...metadata },
      subjects: [{ kind: "User", ...metadata }],
    });

    const reconciling = new Map<string, number>();
    const overlaps: string[] = [];
    const start = async (index: number, count: number) => {
      const transport = await connect({
        server: cluster.url,
        ca: cluster.ca,
        token: users[0]!.token,
        env: {},
      });
      const manager = new Manager(transport, {
        name: "farm",
        shard: count ? { index, count } : undefined,
        leaderElection: { retryPeriodMs: 100, leaseDurationMs: 120_000, renewDeadlineMs: 100_000 },
        logger: jsonLogger({ write: () => {} }),
      });
      // Each reconcile lasts until its manager has begun to stop, and a while longer.
      const { open, opened } = gate();
      const reconcile = async (object: any) => {
        const key = objectKey(object);
        if (reconciling.has(key)) overlaps.push(key);
        reconciling.set(key, count);
        await opened;
        reconciling.delete(key);
      };
      const predicate = ({ object }: any) => NAMESPACES.includes(object.metadata.name);
      manager.controller({ concurrency: 20 }).for(Manor).reconcile(reconcile);
      manager.controller({ concurrency: 20 }).for(Namespace, { predicate }).reconcile(reconcile);
      const stop = async () => {
        await Promise.all([manager.stop(), delay(300).then(open)]);
        await transport.close();
      };
      onTestFinished(stop);
      await manager.start();
      return stop;
    };

    let previous: (() => Promise<void>)[] = [];
    for (const count of [0, 2, 3, 0]) {
      const stops = await Promise.all(Array.from({ length: count || 1 }, (_, index) => start(index, count)));
      for (const stop of previous) await stop();
      const expected = Array.from({ length: NAMESPACES.length * 2 }, () => count);
      await eventually(() => expect([...reconciling.values()]).toEqual(expected));
      expect(overlaps).toEqual([]);
      previous = stops;
    }
  });
});
