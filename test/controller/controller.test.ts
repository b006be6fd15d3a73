import { generationChanged, ownerReference, TerminalError, withController, withOwner } from "kgen/controller";
import { clientFor, isNotFound } from "kgen/runtime";
import { describe, expect, test } from "vitest";
import { Barn, Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { Service } from "../../generated-samples/operator/gen/core/v1/index.js";
import { eventually, gate, quiesce, setUp } from "./harness.js";

const service = (name: string, port = 80) => ({ metadata: { name }, spec: { ports: [{ port }] } });

describe("what causes a reconcile", () => {
  test("changes during a reconcile make one more, which sees only the last state", async () => {
    const { newManager, create, manors } = setUp();
    const [manager, first, sizes] = [newManager(), gate(), [] as number[]];
    manager
      .controller({ concurrency: 4 })
      .for(Manor)
      .reconcile(async ({ spec }) => {
        sizes.push(spec.size);
        await first.opened;
      });
    await create("a");
    await manager.start();
    await eventually(() => expect(sizes).toEqual([1]));
    for (const size of [2, 3, 4]) await manors.patch("a", { merge: { spec: { size } } });
    await quiesce();
    expect(sizes).toEqual([1]);
    first.open();
    await quiesce();
    expect(sizes).toEqual([1, 4]);
  });

  test("as many run at once as concurrency allows, and a change overtakes the first list", async () => {
    const { newManager, create } = setUp();
    const [manager, held, names] = [newManager(), gate(), [] as string[]];
    manager
      .controller({ concurrency: 2 })
      .for(Manor)
      .reconcile(async ({ metadata }) => {
        names.push(metadata.name);
        await held.opened;
      });
    for (const name of "abcd") await create(name);
    await manager.start();
    await create("new");
    await quiesce();
    expect(names).toEqual(["a", "b"]);
    held.open();
    await eventually(() => expect(names).toEqual(["a", "b", "new", "c", "d"]));
  });

  test("generationChanged drops status updates but not resyncs", async () => {
    const { newManager, create, manors, pass } = setUp();
    const manager = newManager();
    let count = 0;
    manager
      .controller({ resyncPeriodMs: 60_000 })
      .for(Manor, { predicate: generationChanged })
      .reconcile(() => void count++);
    await manager.start();
    await create("a");
    await quiesce();
    await manors.applyStatus({ metadata: { name: "a" }, status: { replicas: 1 } }, { fieldManager: "x" });
    await pass(59_999);
    expect(count).toBe(1);
    await pass(1);
    expect(count).toBe(2);
  });

  test("owns wakes the controller of a child, and both when it changes hands", async () => {
    const { newManager, create, server } = setUp();
    const [manager, names] = [newManager(), [] as string[]];
    manager
      .controller()
      .for(Manor)
      .owns(Service)
      .reconcile(({ metadata }) => void names.push(metadata.name));
    const [a, b] = [await create("a"), await create("b")];
    await manager.start();
    const services = clientFor(server.transport, Service, "default");
    const woken = async (change: () => Promise<unknown>) => {
      await quiesce();
      names.length = 0;
      await change().then(quiesce);
      return [...names];
    };
    const mereOwner = { ...service("x"), metadata: { name: "x", ownerReferences: [ownerReference(b)] } };
    expect(await woken(() => services.create(mereOwner))).toEqual([]);
    expect(
      await woken(() => services.create(withController(service("y"), { ...a, apiVersion: "other.io/v1" }))),
    ).toEqual([]);
    expect(await woken(() => services.create(withController(service("s"), a)))).toEqual(["a"]);
    expect(await woken(() => services.patch("s", { merge: withController(service("s"), b) }))).toEqual([
      "a",
      "b",
    ]);
    expect(await woken(() => services.delete("s"))).toEqual(["b"]);
  });

  test("everyOwner follows plain owners too, and a kind without generations passes generationChanged", async () => {
    const { newManager, create, server } = setUp();
    const [manager, names] = [newManager(), [] as string[]];
    manager
      .controller()
      .for(Manor)
      .owns(Service, { everyOwner: true, predicate: generationChanged })
      .reconcile(({ metadata }) => void names.push(metadata.name));
    const services = clientFor(server.transport, Service, "default");
    await services.create(withOwner(withOwner(service("s"), await create("a")), await create("b")));
    await manager.start().then(quiesce);
    await services.patch("s", { merge: { metadata: { labels: { a: "b" } } } }).then(quiesce);
    expect(names).toEqual(["a", "b", "a", "b"]);
  });

  test("watches maps through the cache, enqueue works from outside, and whenGone hears of deletions", async () => {
    const { newManager, create, server, manors } = setUp();
    const [manager, calls] = [newManager(), [] as string[]];
    const controller = manager
      .controller()
      .for(Manor)
      .watches(Service, ({ metadata }, cached) => cached.list({ labelSelector: { uses: metadata.name } }))
      .whenGone(({ namespace, name }) => void calls.push(`gone ${namespace}/${name}`))
      .reconcile(
        ({ metadata }, { lister }) => void calls.push(`${metadata.name} ${lister(Service).list().length}`),
      );
    await create("a", { labels: { uses: "db" } });
    await create("b");
    await manager.start().then(quiesce);
    await clientFor(server.transport, Service, "default").create(service("db")).then(quiesce);
    controller.enqueue({ namespace: "default", name: "b" });
    await quiesce();
    await manors.delete("a").then(quiesce);
    expect(calls).toEqual(["a 0", "b 0", "a 1", "b 1", "gone default/a"]);
    expect(() => controller.enqueue({ name: "b" })).toThrow("needs a namespace");
  });
});

describe("results", () => {
  test("errors back off, requeueAfterMs waits and resets the backoff, and a TerminalError ends it", async () => {
    const { newManager, create, clock, pass, logs } = setUp();
    const [manager, start, calls] = [newManager(), clock.now(), [] as number[][]];
    manager
      .controller()
      .for(Manor)
      .reconcile((_, { retries }) => {
        const call = calls.push([clock.now() - start, retries]);
        if (call === 3) return { requeueAfterMs: 1000 };
        throw call === 5 ? new TerminalError("hopeless") : new Error("not yet");
      });
    await create("a");
    await manager.start();
    await pass(100_000);
    expect(calls).toEqual([
      [0, 0],
      [5, 1],
      [15, 2],
      [1015, 0],
      [1020, 1],
    ]);
    expect(logs.at(-1)).toMatchObject({
      level: "error",
      controller: "manor",
      namespace: "default",
      name: "a",
      error: "hopeless",
    });
    expect((await manager.metrics.metrics()).split("\n")).toEqual(
      expect.arrayContaining([
        'controller_runtime_reconcile_total{controller="manor",result="error"} 4',
        'controller_runtime_reconcile_total{controller="manor",result="requeue_after"} 1',
        'controller_runtime_reconcile_errors_total{controller="manor"} 4',
        'controller_runtime_terminal_reconcile_errors_total{controller="manor"} 1',
        'controller_runtime_reconcile_time_seconds_count{controller="manor"} 5',
        'workqueue_adds_total{name="manor",controller="manor"} 5',
        'workqueue_retries_total{name="manor",controller="manor"} 3',
        'workqueue_depth{name="manor",controller="manor",priority="0"} 0',
        'rest_client_requests_total{code="200",method="GET"} 1',
      ]),
    );
  });

  test("timeoutMs aborts the signal, and the object is tried again", async () => {
    const { newManager, create, pass, logs } = setUp();
    const manager = newManager();
    manager
      .controller({ timeoutMs: 500 })
      .for(Manor)
      .reconcile(
        (_, { signal }) =>
          new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
      );
    await create("a");
    await manager.start();
    await pass(1005);
    expect(logs.flatMap(({ error }) => error ?? [])).toEqual(Array(2).fill("the reconcile took over 500 ms"));
  });
});

test("finalize holds an object until its clean-up has succeeded, and leaves other finalizers", async () => {
  const { newManager, create, manors, pass } = setUp();
  const [manager, calls] = [newManager(), [] as unknown[]];
  manager
    .controller()
    .for(Manor, { predicate: generationChanged })
    .finalize("example.com/mine", () => {
      const call = calls.push("clean");
      if (call === 3) throw new Error("not yet");
      return call === 4 ? { requeueAfterMs: 1000 } : undefined;
    })
    .reconcile(({ metadata }) => void calls.push(metadata.finalizers));
  await manager.start();
  await create("a").then(quiesce);
  await create("b", { finalizers: ["example.com/theirs"] }).then(quiesce);
  expect(calls).toEqual([["example.com/mine"], ["example.com/theirs", "example.com/mine"]]);
  await manors.delete("a");
  await pass(1004);
  expect((await manors.get("a")).metadata.finalizers).toEqual(["example.com/mine"]);
  await pass(1);
  await expect(manors.get("a")).rejects.toSatisfy(isNotFound);
  await manors.delete("b").then(quiesce);
  expect((await manors.get("b")).metadata.finalizers).toEqual(["example.com/theirs"]);
  expect(calls.slice(2)).toEqual(Array(4).fill("clean"));
});

describe("apply and applyStatus", () => {
  test("a cache that lags behind the controller's own write does not make it skip the next", async () => {
    const { newManager, create, manors, server } = setUp();
    const manager = newManager();
    let replicas = 1;
    const controller = manager
      .controller()
      .for(Manor, { predicate: generationChanged })
      .reconcile((_, { applyStatus }) => applyStatus({ replicas }));
    const manor = await create("a");
    await manager.start().then(quiesce);
    server.fail({ verb: "watch", times: Infinity, network: "refused" });
    server.fail({ verb: "list", times: Infinity, network: "refused" });
    server.dropWatches();
    for (replicas of [2, 2, 1]) {
      controller.enqueue(manor);
      await quiesce();
    }
    expect((await manors.get("a")).status).toEqual({ replicas: 1 });
    expect(server.requestsTo({ subresource: "status" })).toHaveLength(3);
  });

  test("a slow reconcile does not put its status on a new object of the same name", async () => {
    const { newManager, create, manors, server } = setUp();
    const [manager, slow] = [newManager(), gate()];
    manager
      .controller()
      .for(Manor)
      .reconcile(async ({ metadata }, { applyStatus }) => {
        await slow.opened;
        await applyStatus({ selector: metadata.uid });
      });
    await create("a");
    await manager.start().then(quiesce);
    await manors.delete("a");
    const { uid } = (await create("a")).metadata;
    await quiesce().then(slow.open).then(quiesce);
    expect(server.requestsTo({ subresource: "status" })).toMatchObject([
      { body: { status: { selector: uid } } },
    ]);
  });

  test("a child that another object controls is left alone", async () => {
    const { newManager, create, server, logs } = setUp();
    const manager = newManager();
    manager
      .controller()
      .for(Manor)
      .owns(Service)
      .reconcile(async (_, { apply }) => void (await apply(Service, service("shared"))));
    await manager.start();
    await create("a").then(quiesce);
    await create("b").then(quiesce);
    expect(logs.at(-1)).toMatchObject({
      name: "b",
      error: 'Service "shared" is already controlled by Manor "a"',
    });
    expect(server.requestsTo({ verb: "apply" }).map(({ query }) => query["fieldManager"])).toEqual([
      "test/manor",
    ]);
  });

  test("a cluster-scoped object owns children in the namespaces that it names", async () => {
    const { newManager, server } = setUp();
    const manager = newManager();
    manager
      .controller()
      .for(Barn)
      .owns(Service)
      .reconcile(async (_, { apply }) => {
        await apply(Service, { ...service("s"), metadata: { name: "s", namespace: "kube-public" } });
      });
    await manager.start();
    await clientFor(server.transport, Barn)
      .create({ metadata: { name: "red" }, spec: {} })
      .then(quiesce);
    const services = clientFor(server.transport, Service, "kube-public");
    const { metadata } = await services.get("s");
    await services.delete("s").then(quiesce);
    expect((await services.get("s")).metadata.uid).not.toBe(metadata.uid);
  });
});

test("mistakes in setting up are named", async () => {
  const manager = setUp().newManager();
  const idle = () => {};
  expect(() => manager.controller({ concurrency: 0 }).for(Manor).reconcile(idle)).toThrow("concurrency");
  manager.controller().for(Manor).reconcile(idle);
  expect(() => manager.controller().for(Manor).reconcile(idle)).toThrow(
    'already has a controller named "manor"',
  );
  expect(() => manager.controller().for(Manor).owns(Barn)).toThrow("cannot own the cluster-scoped Barn");
  await manager.start();
  expect(() => manager.controller().for(Barn).reconcile(idle)).toThrow("already been started");
});
