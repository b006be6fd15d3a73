// Metadata-only, optional and remote sources, and applies without an owner.
import { join } from "node:path";
import { inspect } from "node:util";
import { controllerOf, Manager, type ManagerOptions, withController, withOwner } from "kgen/controller";
import {
  ApiError,
  type ApiRequest,
  clientFor,
  dropManagedFields,
  isNotFound,
  NetworkError,
  type Transport,
} from "kgen/runtime";
import { describe, expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/operator/gen/farm.example.com/v1/index.js";
import { createNamespace, describeWithCluster, useCluster } from "../support/cluster.js";
import { SAMPLE } from "../support/operator.js";
import { ConfigMap, eventually, gate, Namespace, Secret, siloKind } from "./harness.js";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const FINALIZER = "example.com/mine";
const secret = (name: string, text = "ours", metadata = {}) => ({
  metadata: { name, ...metadata },
  data: { key: btoa(text) },
});
const namesOf = (objects: any[]) => objects.map(({ metadata }) => String(metadata.name)).sort();
const failure = (code: number, reason: string) => new ApiError({ code, reason, message: reason } as never);

/** Records requests, and lets a test fail them or break the watches. */
function tapped(direct: Transport) {
  const tap = {
    sent: [] as ApiRequest[],
    closed: false,
    before: (_request: ApiRequest): unknown => undefined,
  };
  let watches = new AbortController();
  const through = async (request: ApiRequest) => {
    tap.sent.push(request);
    await tap.before(request);
    return request;
  };
  const transport = {
    namespace: "default",
    request: async (request: ApiRequest) => direct.request(await through(request)),
    stream: async (request: ApiRequest) =>
      direct.stream({
        ...(await through(request)),
        signal: AbortSignal.any([request.signal!, watches.signal]),
      }),
    close: async () => void (tap.closed = true),
  } as Transport;
  const failWith = (error: Error | undefined) => {
    tap.before = () => error && Promise.reject(error);
    if (error) watches.abort(error);
    watches = new AbortController();
  };
  return Object.assign(tap, { transport, failWith });
}

describeWithCluster("on two real servers", { crds: join(SAMPLE, "config/crd") }, (cluster) => {
  const otherCluster = useCluster();

  async function setUp() {
    const direct = cluster.transport;
    const namespace = await createNamespace(direct);
    const manors = clientFor(direct, Manor, namespace);
    const secrets: any = clientFor(direct, Secret, namespace);
    const create = (name: string, labels = {}) =>
      manors.create({ metadata: { name, labels }, spec: { image: "nginx" } });
    const tap = tapped(direct);
    const complaints: any[] = [];
    const newManager = ({ informers, ...options }: Partial<ManagerOptions> = {}) => {
      const complain = (message: string, fields = {}) => void complaints.push({ message, ...fields });
      const manager = new Manager(tap.transport, {
        name: "test",
        logger: { debug() {}, info() {}, warn: complain, error: complain },
        informers: { namespace, backoff: { initialMs: 10, maxMs: 50 }, ...informers },
        ...options,
      });
      onTestFinished(() => manager.stop().catch(() => {}));
      return manager;
    };
    /** Starts a controller. Its `contextOf` waits for a Manor's next reconcile. */
    const run = async (declare = (builder: any) => builder, options: Partial<ManagerOptions> = {}) => {
      const manager = newManager(options);
      const contexts = new Map<string, any>();
      declare(manager.controller().for(Manor)).reconcile((manor: any, context: any) => {
        contexts.set(manor.metadata.name, context);
      });
      await manager.start();
      const contextOf = async (name: string) => {
        await eventually(() => expect(contexts.has(name)).toBe(true));
        const context = contexts.get(name);
        contexts.delete(name);
        return context;
      };
      return { manager, contextOf };
    };
    const verbs = () =>
      tap.sent.splice(0).flatMap(({ operation }) => (operation && operation.name ? [operation.verb] : []));
    return { direct, namespace, manors, secrets, create, tap, complaints, newManager, run, verbs };
  }

  describe("metadataOnly", () => {
    const owns = (builder: any) => builder.owns(Secret, { metadataOnly: true });

    test("holds no data, from a list, a watch or an own write", async () => {
      const { run, create, secrets, namespace } = await setUp();
      const withCopy = (name: string) =>
        secret(name, "swordfish", { annotations: { [LAST_APPLIED]: "swordfish", a: "b" } });
      await Promise.all([create("web"), secrets.create(withCopy("listed"))]);
      const mapped: unknown[] = [];
      const { contextOf } = await run((builder) =>
        builder.watches(Secret, (object: unknown) => void mapped.push(object), { metadataOnly: true }),
      );
      const { apply, lister } = await contextOf("web");
      await secrets.create(withCopy("watched"));
      await eventually(() => expect(mapped).toHaveLength(2));
      expect((await apply(Secret, withCopy("applied"))).data).toEqual({ key: btoa("swordfish") });
      const cached = lister(Secret).list();
      expect(namesOf(cached)).toEqual(["applied", "listed", "watched"]);
      expect(inspect([cached, mapped], { depth: null })).not.toMatch(
        new RegExp(`swordfish|${btoa("swordfish")}`),
      );
      expect(lister(Secret).get(namespace, "listed").metadata.annotations).toEqual({ a: "b" });
      expect(() => withOwner(secret("child"), cached[0])).toThrow("metadata-only");
    });

    test("an apply skips what is there, repairs drift and leaves another's alone", async () => {
      const { run, create, secrets, verbs } = await setUp();
      await Promise.all([create("web"), secrets.create(secret("users", "theirs"))]);
      const { contextOf } = await run(owns);
      const { apply } = await contextOf("web");
      verbs();
      await apply(Secret, secret("a"));
      expect((await apply(Secret, secret("a"))).data).toEqual(secret("a").data);
      expect(verbs()).toEqual(["apply", "get"]);
      await contextOf("web");
      await secrets.patch("a", { merge: { data: { key: btoa("drift") } } });
      await (await contextOf("web")).apply(Secret, secret("a"));
      expect((await secrets.get("a")).data).toEqual(secret("a").data);
      await expect(apply(Secret, secret("users"))).rejects.toThrow("does not control it");
    });

    test("is kept apart from a whole cache of the kind", async () => {
      const { run, create, secrets, namespace } = await setUp();
      await Promise.all([
        create("web"),
        secrets.create(secret("a", "x", { labels: { whole: "" } })),
        secrets.create(secret("b")),
      ]);
      const { contextOf, manager } = await run((builder) =>
        owns(builder).watches(Secret, () => [], { labelSelector: "whole" }),
      );
      const { lister } = await contextOf("web");
      expect(namesOf(lister(Secret).list())).toEqual(["a", "b"]);
      expect(lister(Secret).get(namespace, "a")).not.toHaveProperty("data");
      expect(lister(Secret, { metadataOnly: false }).list()).toMatchObject([secret("a", "x")]);
      const shared = manager.informers.informerFor(Secret);
      await shared.start();
      expect(shared.lister().getByKey(`${namespace}/b`)).toMatchObject(secret("b"));
    });

    test("an apply does not believe a whole cache that is behind the one that woke it", async () => {
      const { run, create, secrets, tap, direct } = await setUp();
      let hold = Promise.resolve();
      async function* held(body: AsyncIterable<Uint8Array>) {
        for await (const chunk of body) yield await hold.then(() => chunk);
      }
      tap.transport.stream = async (request) => {
        const stream = await direct.stream(request);
        return request.headers?.["accept"] ? stream : { ...stream, body: held(stream.body) };
      };
      await create("web");
      const { contextOf } = await run((builder) => owns(builder).watches(Secret, () => []));
      const { apply } = await contextOf("web");
      const { open, opened } = gate();
      hold = opened;
      onTestFinished(open);
      await apply(Secret, secret("a"));
      await contextOf("web");
      await secrets.delete("a");
      await (await contextOf("web")).apply(Secret, secret("a"));
      expect(await secrets.get("a")).toMatchObject(secret("a"));
    });

    test("on for, still makes children, events and a finalizer for the real kind", async () => {
      const { newManager, create, manors, secrets, direct, namespace } = await setUp();
      const manager = newManager();
      const seen: unknown[] = [];
      manager
        .controller()
        .for(Manor, { metadataOnly: true, labelSelector: "tier" })
        .finalize(FINALIZER, (manor) => void seen.push(manor))
        .reconcile(async (manor, { apply, event }) => {
          seen.push(manor);
          await apply(Secret, secret("a"));
          event("Normal", "Made", "a Secret");
        });
      await manager.start();
      const { uid } = (await create("web", { tier: "web" })).metadata;
      const events = clientFor(direct, { ...Secret, kind: "Event", plural: "events" }, namespace);
      await eventually(async () =>
        expect((await events.list()).items[0].involvedObject).toMatchObject({ kind: "Manor", uid }),
      );
      expect(controllerOf(await secrets.get("a"))).toMatchObject({
        apiVersion: Manor.apiVersion,
        kind: "Manor",
        uid,
      });
      await manors.delete("web");
      await eventually(() => expect(manors.get("web")).rejects.toSatisfy(isNotFound));
      for (const manor of seen) expect(manor).not.toHaveProperty("spec");
    });

    test("a clean-up that was typed before the source cannot list it", async () => {
      const { run, create, manors, complaints } = await setUp();
      await create("web");
      const { contextOf } = await run((builder) =>
        owns(builder.finalize(FINALIZER, (_: unknown, { lister }: any) => void lister(Secret))),
      );
      await contextOf("web");
      await manors.delete("web");
      await eventually(() =>
        expect(inspect(complaints)).toContain("name its metadataOnly source before finalize"),
      );
    });
  });

  describe("optional", () => {
    test("follows a CRD that comes, goes and comes again", async () => {
      const { newManager, create, direct, namespace, complaints } = await setUp();
      const { Silo, install, remove } = siloKind(direct, `${namespace}.example.com`);
      await create("web");
      const manager = newManager({ healthAddress: "127.0.0.1:0" });
      let state: unknown;
      let context: any;
      let reconciled = 0;
      manager
        .controller()
        .for(Silo, { optional: true, labelSelector: "!a" })
        .finalize(FINALIZER, () => {})
        .reconcile(() => void reconciled++);
      manager
        .controller()
        .for(Manor)
        .owns(Silo, { optional: true })
        .reconcile(async (_, given) => {
          const { isInstalled, apply, lister } = (context = given);
          if (isInstalled(Silo)) await apply(Silo, { metadata: { name: "a" } });
          state = [isInstalled(Silo), namesOf(lister(Silo).list())];
        });
      await manager.start();
      expect((await fetch(`http://127.0.0.1:${manager.ports.health}/readyz`)).status).toBe(200);
      await eventually(() => expect(state).toEqual([false, []]));
      const error = await context.apply(Silo, { metadata: { name: "a" } }).catch((thrown: unknown) => thrown);
      expect([isNotFound(error), error.message]).toEqual([
        true,
        expect.stringContaining("check isInstalled"),
      ]);
      await install();
      await eventually(() => expect([state, reconciled > 0]).toEqual([[true, ["a"]], true]));
      await remove();
      await eventually(() => expect(state).toEqual([false, []]));
      await install();
      await eventually(() => expect(state).toEqual([true, ["a"]]));
      // Discovery may list the kind for a moment after it has gone, which the cache reports.
      expect(complaints.filter(({ source }) => source !== "list")).toEqual([]);
    });

    test("shows an own write that came before the cache found the CRD", async () => {
      const { run, create, direct, namespace, tap } = await setUp();
      const { Silo, install } = siloKind(direct, `${namespace}.example.com`);
      await create("web");
      const { apply, lister } = await (
        await run((builder) => builder.owns(Silo, { optional: true }))
      ).contextOf("web");
      tap.before = ({ operation }) => operation?.verb === "list" && Promise.reject(failure(404, "NotFound"));
      await install();
      await eventually(() => apply(Silo, { metadata: { name: "a" } }), 50);
      expect(namesOf(lister(Silo).list())).toEqual(["a"]);
    });

    test.each([
      ["a 403", failure(403, "Forbidden")],
      ["a 503", failure(503, "ServiceUnavailable")],
      ["a gateway's 404", failure(404, "NotFound")],
    ])("does not take %s for a missing CRD", async (_, error) => {
      const { run, create, tap, complaints, newManager } = await setUp();
      await create("web");
      const { contextOf } = await run((builder) => builder.watches(Manor, () => [], { optional: true }));
      const { lister, isInstalled } = await contextOf("web");
      tap.failWith(error);
      const failedLists = () =>
        complaints.filter(({ informer, source }) => source === "list" && informer.includes("installed"));
      await eventually(() => expect(failedLists().length).toBeGreaterThan(1));
      expect(isInstalled(Manor)).toBe(true);
      expect(namesOf(lister(Manor).list())).toEqual(["web"]);

      const late = newManager({ cacheSyncTimeoutMs: 200 });
      late
        .controller()
        .for(Manor, { optional: true })
        .reconcile(() => {});
      await expect(late.start()).rejects.toThrow("did not sync");
    });

    test("is named by the error of a source that lacks it, even beside one that has it", async () => {
      const { run, direct, complaints } = await setUp();
      const { Silo } = siloKind(direct, "never.example.com");
      const declare = (builder: any) => builder.owns(Silo).owns(Silo, { optional: true });
      await expect(run(declare, { cacheSyncTimeoutMs: 1500 })).rejects.toThrow("{ optional: true }");
      expect(complaints[0].hint).toContain("{ optional: true }");
    });
  });

  describe("transport", () => {
    async function setUpTwo() {
      const tools = await setUp();
      const direct = otherCluster.transport;
      await clientFor(direct, Namespace).create({ metadata: { name: tools.namespace } });
      const theirs: any = clientFor(direct, Secret, tools.namespace);
      await Promise.all([tools.create("web"), theirs.create(secret("a", "theirs"))]);
      const toWeb = () => ({ namespace: tools.namespace, name: "web" });
      return { ...tools, other: tapped(direct), theirs, toWeb, otherDirect: direct };
    }
    const down = new NetworkError("refused", { code: "ECONNREFUSED" });

    test("keeps two clusters' objects of one kind apart", async () => {
      const { run, other, theirs, toWeb, secrets, tap, complaints, namespace, otherDirect } =
        await setUpTwo();
      const { transport } = other;
      await clientFor(otherDirect, Secret, await createNamespace(otherDirect)).create(secret("elsewhere"));
      const { contextOf, manager } = await run((builder) =>
        builder.owns(Secret).watches(Secret, toWeb, { transport }).watches(ConfigMap, toWeb, { transport }),
      );
      const { lister, apply } = await contextOf("web");
      expect(lister(Secret).list()).toEqual([]);
      await apply(Secret, secret("a"));
      expect(await secrets.get("a")).toMatchObject(secret("a"));
      for (const options of [{}, { transport: tap.transport }, { transport: manager.transport }])
        expect(lister(Secret, options).list()).toMatchObject([secret("a")]);
      expect(lister(Secret, { transport }).list()).toMatchObject([secret("a", "theirs")]);
      expect(() => lister(Manor, { transport })).toThrow("caches no Manor through this transport");
      await contextOf("web");
      await clientFor(otherDirect, ConfigMap, namespace).create({ metadata: { name: "settings" } });
      await eventually(() => expect(namesOf(lister(ConfigMap).list())).toEqual(["settings"]));
      await contextOf("web");
      await manager.stop();
      expect([other.closed, complaints]).toEqual([false, []]);
      expect(await theirs.get("a")).toMatchObject(secret("a", "theirs"));
    });

    test.each([
      ["down", down],
      ["forbidden", failure(403, "Forbidden")],
    ])("runs while the other cluster is %s, and never reads it as empty", async (_, error) => {
      const { run, other, theirs, create } = await setUpTwo();
      other.failWith(error);
      const { contextOf, manager } = await run(
        (builder) => builder.watches(Secret, () => [], { transport: other.transport, optional: true }),
        { healthAddress: "127.0.0.1:0" },
      );
      const ready = async () => (await fetch(`http://127.0.0.1:${manager.ports.health}/readyz`)).status;
      const { lister, hasSynced, isInstalled } = await contextOf("web");
      expect([await ready(), hasSynced(Secret)]).toEqual([200, false]);
      expect(() => lister(Secret)).toThrow("has not synced");
      expect(() => isInstalled(Secret)).toThrow("has not synced");
      other.failWith(undefined);
      await contextOf("web");
      expect([hasSynced(Secret), namesOf(lister(Secret).list())]).toEqual([true, ["a"]]);

      other.failWith(error);
      await Promise.all([theirs.create(secret("b")), create("second")]);
      await contextOf("second");
      expect([await ready(), namesOf(lister(Secret).list())]).toEqual([200, ["a"]]);
      other.failWith(undefined);
      await eventually(() => expect(namesOf(lister(Secret).list())).toEqual(["a", "b"]));
    });

    test("outlasts a transport that is closed, and asks which of two other clusters to read", async () => {
      const { run, other, otherDirect } = await setUpTwo();
      other.failWith(new NetworkError("closed", { code: "ERR_TRANSPORT_CLOSED" }));
      const { contextOf } = await run((builder) =>
        builder
          .watches(Secret, () => [], { transport: other.transport })
          .watches(Secret, () => [], { transport: otherDirect }),
      );
      const { lister } = await contextOf("web");
      expect(() => lister(Secret)).toThrow("choose one with { transport }");
      expect(() => lister(Secret, { transport: other.transport })).toThrow("has not synced");
    });

    test("a shard caches all of the other cluster, unless told sameNamespace", async () => {
      const { newManager, other } = await setUpTwo();
      const manager = newManager({ shard: { index: 0, count: 2 }, leaderElection: false });
      manager
        .controller()
        .for(Manor)
        .watches(Secret, () => [], { transport: other.transport })
        .watches(ConfigMap, () => [], { transport: other.transport, sameNamespace: true })
        .reconcile(() => {});
      await manager.start();
      const sharded = other.sent.flatMap(({ operation, query }) =>
        operation ? [[operation.resource, Boolean(query?.["shardSelector"])]] : [],
      );
      expect(Object.fromEntries(sharded)).toEqual({ secrets: false, configmaps: true });
    });

    test("is refused where an owner reference would cross clusters", async () => {
      const { newManager, other } = await setUpTwo();
      const start: any = newManager().controller();
      const options = { transport: other.transport };
      expect(() => start.for(Manor, options)).toThrow("do not cross clusters");
      expect(() => start.for(Manor).owns(Secret, options)).toThrow("do not cross clusters");
      expect(() => start.for(Manor).watches(Secret, () => [], { transport: Promise.resolve() })).toThrow(
        "must be a transport",
      );
      expect(() => start.for(Manor).owns(Secret, { metadataonly: true })).toThrow("metadataOnly");
    });
  });

  describe.each<[string, (builder: any) => unknown]>([
    ["a cache", (builder) => builder.owns(Secret)],
    ["a metadata-only cache", (builder) => builder.owns(Secret, { metadataOnly: true })],
    ["a cache without managedFields", (builder) => builder.owns(Secret, { transform: dropManagedFields })],
    ["no cache", (builder) => builder],
  ])("owner: false, with %s,", (cache, declare) => {
    const free = { owner: false };

    test("keeps an object from users, other objects and other controllers", async () => {
      const { run, create, secrets } = await setUp();
      await Promise.all([create("web"), create("other"), secrets.create(secret("users", "theirs"))]);
      const { contextOf } = await run(declare);
      const [web, other] = [await contextOf("web"), await contextOf("other")];
      const rival = await (await run(declare, { name: "rival" })).contextOf("web");
      const made = await web.apply(Secret, secret("a"), free);
      expect(made.metadata.ownerReferences).toBeUndefined();
      const copy = await secrets.create(secret("copy", "theirs", { annotations: made.metadata.annotations }));
      for (const name of ["users", "copy"])
        await expect(web.apply(Secret, secret(name), free)).rejects.toThrow("{ adopt: true }");
      for (const context of [other, rival]) {
        for (const options of [{}, free, { adopt: true }, { ...free, adopt: true }])
          await expect(context.apply(Secret, secret("a", "stolen"), options)).rejects.toThrow(
            /applied for Manor ".*\/web" by "test\/manor"/,
          );
      }
      expect(await secrets.get("a")).toEqual(made);
      expect([web.controls(made), web.controls(copy), other.controls(made), rival.controls(made)]).toEqual([
        true,
        false,
        false,
        false,
      ]);
      expect(web.controls(await web.apply(Secret, secret("users"), { ...free, adopt: true }))).toBe(true);
    });

    test("knows it after a restart and for a new owner of the name, and lets another adopt it once that is gone", async () => {
      const { run, create, manors, verbs } = await setUp();
      await create("web");
      const first = await run(declare);
      await (await first.contextOf("web")).apply(Secret, secret("a"), free);
      await first.manager.stop();
      await manors.delete("web");
      await Promise.all([create("web"), create("heir")]);
      const { contextOf } = await run(declare);
      const [web, heir] = [await contextOf("web"), await contextOf("heir")];
      verbs();
      await web.apply(Secret, secret("a"), free);
      expect(verbs().includes("apply")).toBe(cache.endsWith("without managedFields"));
      expect(await web.apply(Secret, secret("a", "new"), free)).toMatchObject(secret("a", "new"));
      await manors.delete("web");
      await expect(heir.apply(Secret, secret("a"), free)).rejects.toThrow("was applied for");
      expect(heir.controls(await heir.apply(Secret, secret("a"), { ...free, adopt: true }))).toBe(true);
    });

    test("does not take a child of a namesake in another namespace", async () => {
      const { run, create, direct } = await setUp();
      const [namespace] = await Promise.all([createNamespace(direct), create("web")]);
      const namesake = await clientFor(direct, Manor, namespace).create({
        metadata: { name: "web" },
        spec: { image: "a" },
      });
      const theirs = await clientFor(direct, Secret, namespace).create(withController(secret("a"), namesake));
      const { apply, controls } = await (await run(declare)).contextOf("web");
      const options = { ...free, adopt: true };
      await expect(apply(Secret, secret("a", "ours", { namespace }), options)).rejects.toThrow(
        "already controlled",
      );
      expect([controls(theirs), controls(await apply(Secret, secret("b")))]).toEqual([false, true]);
    });

    test("switches a child between owned and not", async () => {
      const { run, create, secrets } = await setUp();
      const manor = await create("web");
      const { apply } = await (await run(declare)).contextOf("web");
      await apply(Secret, secret("a"));
      expect((await apply(Secret, secret("a"), free)).metadata.ownerReferences).toBeUndefined();
      const owned = await apply(Secret, secret("a"));
      expect([controllerOf(owned)?.name, owned.metadata.annotations]).toEqual(["web", undefined]);

      await secrets.create(withController(secret("created"), manor));
      await expect(apply(Secret, secret("created"), free)).rejects.toThrow("{ adopt: true }");
      await apply(Secret, secret("created"), { ...free, adopt: true });
      expect(controllerOf(await secrets.get("created"))).toBeUndefined();
    });
  });

  test("owner: false makes, watches and cleans up objects that could not have the owner", async () => {
    const { run, newManager, create, manors, direct, namespace } = await setUp();
    const far = await createNamespace(direct);
    const secrets: any = clientFor(direct, Secret, far);
    const wanted = secret("a", "ours", { namespace: far });
    const space = { metadata: { name: `${namespace}-made` } };
    await Promise.all([create("web"), secrets.create(secret("users"))]);
    const plain = await run();
    const context = await plain.contextOf("web");
    await expect(context.apply(Secret, wanted)).rejects.toThrow("{ owner: false }");
    await expect(context.apply(Namespace, space)).rejects.toThrow("{ owner: false }");
    await expect(context.apply(Secret, secret("a"), { owners: false })).rejects.toThrow('no option "owners"');
    await plain.manager.stop();

    const manager = newManager();
    manager
      .controller()
      .for(Manor)
      .owns(Secret, { owner: false, namespace: far })
      .owns(Namespace, { owner: false })
      .finalize(FINALIZER, async (_, { lister, controls, transport }) => {
        for (const { metadata } of lister(Secret).list().filter(controls))
          await clientFor(transport, Secret, far).delete(metadata.name, {
            preconditions: { uid: metadata.uid },
          });
      })
      .reconcile(async (_, { apply }) => {
        await apply(Namespace, { metadata: { ...space.metadata, labels: { a: "b" } } }, { owner: false });
        await apply(Secret, wanted, { owner: false });
      });
    await manager.start();
    await eventually(() => secrets.delete("a"));
    await eventually(() => secrets.get("a"));
    const spaces: any = clientFor(direct, Namespace);
    await spaces.patch(space.metadata.name, { merge: { metadata: { labels: { a: "drift" } } } });
    await eventually(async () => expect((await spaces.get(space.metadata.name)).metadata.labels.a).toBe("b"));
    await manors.delete("web");
    await eventually(() => expect(manors.get("web")).rejects.toSatisfy(isNotFound));
    expect(namesOf((await secrets.list()).items)).toEqual(["users"]);
  });
});
