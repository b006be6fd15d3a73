import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { Manager } from "kgen/controller";
import { isForbidden } from "kgen/runtime";
import type { FakeServer } from "kgen/testing";
import { describe, expect, test } from "vitest";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { root } from "../support/generate.js";
import { eventually, gate, quiesce, setUp } from "./harness.js";

const LEASE = "/apis/coordination.k8s.io/v1/namespaces/default/leases/test";
const read = async (server: FakeServer, path: string): Promise<any> =>
  (await server.transport.request({ method: "GET", path })).body;
const elected = (identity: string) => ({ leaderElection: { identity } });

/** Adds a controller whose reconciles last until they are let go, whatever the signal says. */
function addStubbornController(manager: Manager) {
  const [{ open, opened }, signals] = [gate(), [] as AbortSignal[]];
  manager
    .controller()
    .for(Manor)
    .reconcile((_, { signal }) => (signals.push(signal), opened));
  return { letGo: open, signals };
}

describe("leader election", () => {
  test("one leads and renews every 2 s; the other runs only what is not leaderOnly", async () => {
    const { newManager, server, pass } = setUp();
    const ran: string[] = [];
    for (const name of "ab") {
      const manager = newManager(elected(name));
      manager.addTask(() => ran.push(`${name} leads`));
      manager.addTask(() => ran.push(`${name} runs`), { leaderOnly: false });
      await manager.start().then(quiesce);
    }
    await pass(61_000);
    expect(ran).toEqual(["a runs", "a leads", "b runs"]);
    expect((await read(server, LEASE)).spec).toEqual({
      holderIdentity: "a",
      leaseDurationSeconds: 15,
      leaseTransitions: 0,
      acquireTime: "2026-01-01T00:00:00.000000Z",
      renewTime: "2026-01-01T00:01:00.000000Z",
    });
    expect(server.requestsTo({ verb: "update", resource: "leases" })).toHaveLength(30);
  });

  test("a dead holder's lease is taken 15 s after it was first seen, whatever its renewTime says", async () => {
    const { newManager, server, pass } = setUp();
    const spec = {
      holderIdentity: "dead",
      leaseDurationSeconds: 15,
      leaseTransitions: 4,
      renewTime: "2001-01-01T00:00:00.000000Z",
    };
    server.add({ apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: { name: "test" }, spec });
    const manager = newManager(elected("a"));
    await manager.start();
    await pass(14_999);
    expect(manager.isLeader).toBe(false);
    await pass(4401);
    expect(manager.isLeader).toBe(true);
    expect((await read(server, LEASE)).spec).toMatchObject({ holderIdentity: "a", leaseTransitions: 5 });
  });

  test.each([
    ["a late renewal", "a", ""],
    ["a new holder", "b", "b"],
  ])("a release that conflicts with %s reads the lease again", async (_, holderIdentity, expected) => {
    const { newManager, server, logs } = setUp();
    const manager = newManager(elected("a"));
    await manager.start().then(quiesce);
    const remove = server.intercept(async ({ verb }) => {
      if (verb !== "update") return;
      remove();
      const lease = await read(server, LEASE);
      const body = { ...lease, spec: { ...lease.spec, holderIdentity, leaseDurationSeconds: 16 } };
      await server.transport.request({ method: "PUT", path: LEASE, body });
    });
    await manager.stop();
    expect((await read(server, LEASE)).spec.holderIdentity).toBe(expected);
    expect(logs.filter(({ level }) => level === "warn")).toEqual([]);
  });

  test("of several that start at once, one wins", async () => {
    const { newManager, pass, logs } = setUp();
    const managers = ["a", "b", "c"].map((name) => newManager(elected(name)));
    await Promise.all(managers.map((manager) => manager.start()));
    await pass(30_000);
    expect(managers.filter(({ isLeader }) => isLeader)).toHaveLength(1);
    expect(logs.filter(({ level }) => level !== "info")).toEqual([]);
  });

  test("a short outage is ridden out; a long one aborts the reconciles and fails before the lease ends", async () => {
    const { newManager, server, pass, create } = setUp();
    const manager = newManager(elected("a"));
    const { signals } = addStubbornController(manager);
    await create("a");
    const outcome = manager.run({ stopOn: [] }).catch((error: Error) => error.message);
    const cut = () => server.fail({ resource: "leases", times: Infinity, network: "refused" });
    await quiesce();
    const mend = cut();
    await pass(9000);
    mend();
    await pass(1000);
    cut();
    await pass(11_999);
    expect([manager.isLeader, signals[0]?.aborted]).toEqual([true, false]);
    await pass(1);
    expect([manager.isLeader, signals[0]?.aborted]).toEqual([false, true]);
    expect(await outcome).toBe("leader election lost: it could not be renewed in time");
  });

  test("a leader that finds another holder gives up at once", async () => {
    const { newManager, server, pass } = setUp();
    const manager = newManager(elected("a"));
    await manager.start().then(quiesce);
    const lease = await read(server, LEASE);
    await server.transport.request({
      method: "PUT",
      path: LEASE,
      body: { ...lease, spec: { ...lease.spec, holderIdentity: "b" } },
    });
    await pass(2000);
    await expect(manager.stop()).rejects.toThrow("leader election lost: b holds the lease");
    expect((await read(server, LEASE)).spec.holderIdentity).toBe("b");
  });

  test("times that could not keep a lease are refused", () => {
    expect(() => setUp().newManager({ leaderElection: { leaseDurationMs: 5000 } })).toThrow(
      "not 5000, 10000 and 2000",
    );
  });
});

describe("stopping", () => {
  test("aborts the reconcile, starts no other, renews until it returns, and then frees the lease", async () => {
    const { newManager, pass, create, clock } = setUp();
    const [leader, standby] = [newManager(elected("a")), newManager(elected("b"))];
    const { signals, letGo } = addStubbornController(leader);
    await Promise.all([create("a"), create("b")]);
    await leader.start().then(quiesce);
    await standby.start();
    const stopped = leader.stop();
    await pass(25_000);
    expect([standby.isLeader, signals[0]?.aborted]).toEqual([false, true]);
    letGo();
    await stopped;
    await pass(4400);
    expect([standby.isLeader, signals.length]).toEqual([true, 1]);
    await standby.stop().then(quiesce);
    expect(clock.pending).toEqual([]);
  });

  test("gives up after 30 s, and keeps the lease since the reconcile may still write", async () => {
    const { newManager, pass, create, server } = setUp();
    const manager = newManager(elected("a"));
    addStubbornController(manager);
    await create("a");
    await manager.start().then(quiesce);
    const outcome = manager.stop().catch((error: Error) => error.message);
    await pass(30_000);
    expect(await outcome).toContain("still running 30000 ms after the stop");
    expect((await read(server, LEASE)).spec.holderIdentity).toBe("a");
  });

  test("a task that throws fails the manager, which leaves no signal handler", async () => {
    const manager = setUp().newManager();
    const listeners = process.listenerCount("SIGTERM");
    manager.addTask(() => Promise.reject(new Error("broken")));
    await expect(manager.run()).rejects.toThrow("broken");
    expect(process.listenerCount("SIGTERM")).toBe(listeners);
  });

  test("caches that do not sync in 2 minutes fail with the cause, and a stop before then is clean", async () => {
    const { newManager, server, pass } = setUp();
    server.fail({ resource: "manors", code: 403, message: "no role", times: Infinity });
    const [patient, impatient] = [newManager(), newManager()];
    const outcomes = [patient, impatient].map((manager) => {
      addStubbornController(manager);
      return manager.run({ stopOn: [] }).catch((error: Error) => error);
    });
    await pass(1000);
    await impatient.stop();
    await pass(119_000);
    const [failure, none] = await Promise.all(outcomes);
    expect(failure?.message).toMatch(/did not sync within 120000 ms: manors.farm.example.com\/v1: .*no role/);
    expect([isForbidden(failure?.cause), none]).toEqual([true, undefined]);
  });
});

test("a process whose manager has nothing to do lives until SIGTERM, and then ends cleanly", async () => {
  // The timer holds nothing, so it fires only in a process that the manager keeps alive.
  const program = `import { Manager } from "kgen/controller";
    import { connect } from "kgen/runtime";
    setTimeout(() => process.kill(process.pid, "SIGTERM"), 300).unref();
    await new Manager(await connect({ server: "http://127.0.0.1:1" }), { name: "idle" }).run();`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", program], { cwd: root, env: {} });
  const [log, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
  expect([code, log]).toEqual([0, expect.stringContaining("Stopped the manager")]);
});

test("metrics are plain only at a loopback address, or on request", () => {
  const { newManager } = setUp();
  // Probes are always plain, so they can share the address of plain metrics alone. Nothing listens before the start.
  const share = (address: string, secureMetrics?: boolean) => () =>
    newManager({ healthAddress: address, metricsAddress: address, secureMetrics });
  for (const host of ["", "0.0.0.0", "[::]", "192.0.2.1", "127.example.com"]) {
    expect(share(`${host}:8080`)).toThrow(/only one of them is TLS.*secureMetrics: false/);
    expect(share(`${host}:8080`, false)).not.toThrow();
  }
  for (const host of ["127.0.0.1", "[::1]", "localhost"]) expect(share(`${host}:8080`)).not.toThrow();
});

test("serves probes and metrics, and is ready only once the caches are synced", async () => {
  const { newManager, server } = setUp();
  const address = "127.0.0.1:0";
  const manager = newManager({ healthAddress: address, metricsAddress: address, leaderElection: true });
  const listing = gate();
  server.intercept(() => listing.opened);
  addStubbornController(manager);
  const started = manager.start();
  await eventually(() => expect(manager.ports.health).toBeDefined());
  const { health: port } = manager.ports;
  const get = (path: string) =>
    fetch(`http://127.0.0.1:${port}${path}`).then(async (reply) => `${reply.status} ${await reply.text()}`);

  expect(await get("/healthz")).toBe("200 ok");
  expect(await get("/readyz")).toBe("500 [-]informer-sync failed\n[+]shutdown ok\n");
  listing.open();
  await started.then(quiesce);
  expect(await get("/readyz")).toBe("200 ok");
  manager.addHealthCheck("db", () => Promise.reject(new Error("the password is wrong")));
  expect(await get("/healthz")).toBe("500 [+]ping ok\n[-]db failed\n");
  expect(await get("/healthz?exclude=db&verbose")).toBe("200 [+]ping ok\nok");
  expect([await get("/healthz/ping"), await get("/healthz/none")]).toEqual(["200 ok", "404 not found\n"]);
  expect(await get("/metrics")).toMatch(
    /^leader_election_master_status\{name="test"\} 1$[^]*^process_cpu_seconds_total /m,
  );

  await expect(newManager({ healthAddress: `127.0.0.1:${port}` }).start()).rejects.toThrow(
    "cannot serve on 127.0.0.1",
  );
  expect(() => newManager({ healthAddress: "8081" })).toThrow("host:port or :port");
  await manager.stop();
  expect(manager.ports.health).toBeUndefined();
});

describe("events", () => {
  async function setUpEvents() {
    const world = setUp();
    const manager = world.newManager();
    const manor = await world.create("a");
    const record = (message: string) => manager.events.record(manor, "Normal", "Tested", message);
    const recorded = async () => {
      for (let round = 0; round < 5; round++) await quiesce();
      const { items } = await read(world.server, "/api/v1/namespaces/default/events");
      return Object.fromEntries(items.map(({ message, count }: any) => [message, count]));
    };
    return { ...world, record, recorded };
  }

  test("repeats raise a count; past 25, one gets through every 5 minutes", async () => {
    const { record, recorded, pass } = await setUpEvents();
    for (let repeat = 0; repeat < 40; repeat++) record("same");
    expect(await recorded()).toEqual({ same: 25 });
    await pass(300_000);
    record("same");
    expect(await recorded()).toEqual({ same: 41 });
  });

  test("from the tenth message of one reason they are combined", async () => {
    const { record, recorded } = await setUpEvents();
    for (let index = 1; index <= 12; index++) record(`m${index}`);
    const events = await recorded();
    expect(Object.keys(events)).toHaveLength(10);
    expect(events).toMatchObject({ m9: 1, "(combined from similar events): m12": 3 });
  });

  test("a lost connection is retried, a refusal is only logged, and a missing event is made again", async () => {
    const { record, recorded, server, pass, logs } = await setUpEvents();
    server.fail({ resource: "events", network: "reset" });
    record("lost");
    await pass(10_000);
    server.fail({ resource: "events", code: 403 });
    record("refused");
    record("refused");
    expect(await recorded()).toEqual({ lost: 1, refused: 2 });
    expect(logs.map(({ msg }) => msg)).toEqual(["Could not record an event"]);
  });
});

test("the manager's transport can upgrade only if the given one can", async () => {
  const plain = { namespace: "default", request: () => {} } as never;
  expect(new Manager(plain, { name: "test" }).transport).not.toHaveProperty("upgrade");

  const upgrade = async (request: unknown) => ({ request });
  const manager = new Manager(Object.assign({ upgrade }, plain), { name: "test" });
  const request = {
    method: "GET",
    path: "/exec",
    protocols: ["v5.channel.k8s.io"],
    "~webSocket": 1,
  } as const;
  expect(await manager.transport.upgrade!(request)).toEqual({ request });
  expect(await manager.metrics.metrics()).toContain('rest_client_requests_total{code="101",method="GET"} 1');
});
