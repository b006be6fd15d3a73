// What a reconciler may rely on. It runs on the fake server and on a real one.
import { inspect } from "node:util";
import { controllerOf, labelsChanged, Manager, withController } from "kgen/controller";
import {
  ApiError,
  type ApiRequest,
  clientFor,
  DynamicClient,
  isNotFound,
  type Transport,
} from "kgen/runtime";
import { describe, expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/operator/gen/farm.example.com/v1/index.js";
import { createNamespace } from "../support/cluster.js";
import { eventually, gate, Secret } from "./harness.js";

const FINALIZER = "example.com/mine";
const secret = (name: string, text = "ours", metadata = {}) => ({
  metadata: { name, ...metadata },
  data: { key: btoa(text) },
});
const namesOf = (objects: any[]) => objects.map(({ metadata }) => String(metadata.name)).sort();

export function describeReconciling(connect: () => Transport): void {
  async function setUp() {
    const direct = connect();
    const namespace = await createNamespace(direct);
    const manors = clientFor(direct, Manor, namespace);
    const secrets: any = clientFor(direct, Secret, namespace);
    const create = (name: string, labels = {}) =>
      manors.create({ metadata: { name, labels }, spec: { image: "nginx" } });
    const logs: unknown[] = [];
    const sent: ApiRequest[] = [];
    const hooks = { before: async (_request: ApiRequest): Promise<unknown> => undefined };
    let watches = { opened: Promise.resolve(), open() {} };
    async function* held(body: AsyncIterable<Uint8Array>) {
      for await (const chunk of body) yield await watches.opened.then(() => chunk);
    }
    const transport = {
      namespace,
      request: async (request: ApiRequest) => {
        if (request.operation?.resource !== "events") sent.push(request);
        await hooks.before(request);
        return direct.request(request);
      },
      stream: (request: ApiRequest) =>
        direct.stream(request).then((stream) => ({ ...stream, body: held(stream.body) })),
    } as Transport;
    const newManager = (options = {}) => {
      const write = (...entry: unknown[]) => void logs.push(entry);
      const logger = { debug: write, info: write, warn: write, error: write };
      const manager = new Manager(transport, { name: "test", logger, informers: { namespace }, ...options });
      onTestFinished(() => (watches.open(), manager.stop()));
      return manager;
    };
    /** The context of a reconcile of a new Manor. From then on the caches hear nothing until `catchUp`. */
    const reconcile = async (declare = (builder: any, _manager: Manager) => builder.owns(Secret)) => {
      const manor = await create("web");
      const manager = newManager();
      const context = await new Promise<any>((resolve, reject) => {
        declare(manager.controller().for(Manor), manager).reconcile((object: any, given: unknown) => {
          if (object.metadata.name === "web") resolve(given);
        });
        manager.start().catch(reject);
      });
      watches = gate();
      sent.length = 0;
      return { ...context, manor, manager, own: clientFor(context.transport, Secret, namespace) };
    };
    const catchUp = () => watches.open();
    const verbs = () => sent.splice(0).map(({ operation }) => operation?.verb);
    const gone = (name: string) => eventually(() => expect(manors.get(name)).rejects.toSatisfy(isNotFound));
    return {
      direct,
      namespace,
      manors,
      secrets,
      create,
      logs,
      hooks,
      newManager,
      reconcile,
      catchUp,
      verbs,
      gone,
    };
  }

  describe.each<[string, (builder: any) => unknown]>([
    ["a cache that lags", (builder) => builder.owns(Secret)],
    ["a cache that selects others", (builder) => builder.owns(Secret, { labelSelector: "a=b" })],
    ["no cache", (builder) => builder],
  ])("apply, with %s,", (_, declare) => {
    test("leaves alone what is not its own, and adopts only an unowned object on request", async () => {
      const { reconcile, secrets, create } = await setUp();
      const { apply, manor } = await reconcile(declare);
      const before = [
        await secrets.create(secret("users", "theirs")),
        await secrets.apply(withController(secret("taken", "theirs"), await create("other")), {
          fieldManager: "test/manor",
        }),
      ];
      await expect(apply(Secret, secret("users"))).rejects.toThrow(/Secret "users" exists.*{ adopt: true }/);
      for (const adopt of [false, true])
        await expect(apply(Secret, secret("taken"), { adopt })).rejects.toThrow(
          'controlled by Manor "other"',
        );
      expect([await secrets.get("users"), await secrets.get("taken")]).toEqual(before);
      expect(controllerOf(await apply(Secret, secret("users"), { adopt: true }))?.uid).toBe(
        manor.metadata.uid,
      );
    });

    test("loses a race to whoever creates the object, or lets go of it, just before the write", async () => {
      const { reconcile, secrets, hooks } = await setUp();
      const { apply } = await reconcile(declare);
      await apply(Secret, secret("kept", "theirs"));
      const rivals = {
        fresh: () => secrets.create(secret("fresh", "theirs")),
        kept: () => secrets.patch("kept", { merge: { metadata: { ownerReferences: null } } }),
      };
      for (const [name, rival] of Object.entries(rivals)) {
        hooks.before = async ({ operation }) => operation?.verb === "apply" && rival();
        await expect(apply(Secret, secret(name))).rejects.toThrow("does not control it");
        const stored = await secrets.get(name);
        expect([stored.data.key, controllerOf(stored)]).toEqual([btoa("theirs"), undefined]);
      }
    });

    test("updates its own child after another's edit, even if its role may not get", async () => {
      const { reconcile, secrets, hooks } = await setUp();
      const { apply } = await reconcile(declare);
      hooks.before = async ({ operation }) =>
        operation?.verb === "get" &&
        Promise.reject(new ApiError({ code: 403, reason: "Forbidden" } as never));
      await apply(Secret, secret("a", "first"));
      await secrets.patch("a", { merge: { data: { added: "" } } });
      expect((await apply(Secret, secret("a"))).data).toEqual({ key: btoa("ours"), added: "" });
    });

    test("removes a key that stringData has lost, and writes nothing twice", async () => {
      const { reconcile, verbs } = await setUp();
      const { apply } = await reconcile(declare);
      const applyText = (stringData: object) => apply(Secret, { metadata: { name: "a" }, stringData });
      await applyText({ kept: "é", revoked: "old" });
      for (const [stringData, data] of [[{ kept: "é" }, { kept: "w6k=" }], [{}]]) {
        expect((await applyText(stringData!)).data).toEqual(data);
        verbs();
        await applyText(stringData!);
        expect(verbs()).not.toContain("apply");
      }
    });
  });

  describe("a reconciler whose caches lag", () => {
    test("makes, changes and keeps a child with one request, one and none", async () => {
      const { reconcile, verbs } = await setUp();
      const { apply } = await reconcile();
      for (const text of ["a", "b", "b"]) await apply(Secret, secret("a", text));
      expect(verbs()).toEqual(["apply", "apply"]);
    });

    test("finds its writes in every read of the lister, selected and transformed", async () => {
      const { reconcile, namespace } = await setUp();
      const options = { labelSelector: "!hidden", transform: (object: any) => void delete object.data };
      const { apply, lister, own, manor } = await reconcile((builder, manager) => {
        manager.informers.informerFor(Secret, options).addIndex("tier", (s: any) => s.metadata.labels?.tier);
        return builder.owns(Secret, options);
      });
      await apply(Secret, secret("applied"));
      (await own.create(secret("created", "", { labels: { tier: "db" } }))).metadata.labels.tier = "edited";
      await own.create(secret("dry"), { dryRun: true });
      await own.create(secret("left"));
      await own.patch("left", { merge: { metadata: { labels: { hidden: "yes" } } } });
      const cache = lister(Secret);
      expect(namesOf(cache.list())).toEqual(["applied", "created"]);
      expect(namesOf(cache.list({ owner: manor }))).toEqual(["applied"]);
      expect(namesOf(cache.list({ labelSelector: "tier=db" }))).toEqual(["created"]);
      expect(namesOf(cache.byIndex("tier", "db"))).toEqual(["created"]);
      expect(cache.list({ namespace: "elsewhere" })).toEqual([]);
      expect(cache.get(namespace, "applied")).not.toHaveProperty("data");
    });

    test.each<[string, (own: any, direct: any) => Promise<unknown>]>([
      ["delete", (own) => own.delete("a")],
      ["deleteCollection", (own) => own.deleteCollection()],
      [
        "a delete that comes second",
        (own, direct) => direct.delete("a").then(() => own.delete("a").catch(String)),
      ],
      [
        "the removal of its last finalizer",
        async (own) => {
          await own.patch("a", { merge: { metadata: { finalizers: [FINALIZER] } } });
          await own.delete("a");
          await own.patch("a", { merge: { metadata: { finalizers: null } } });
        },
      ],
    ])("makes a child again after %s", async (_, remove) => {
      const { reconcile, secrets } = await setUp();
      const { apply, lister, own } = await reconcile();
      const first = await apply(Secret, secret("a"));
      await remove(own, secrets);
      expect(lister(Secret).list()).toEqual([]);
      await apply(Secret, secret("a"));
      expect((await secrets.get("a")).metadata.uid).not.toBe(first.metadata.uid);
    });

    test("sees its write of a scale, and believes the cache once that has caught up", async () => {
      const { reconcile, secrets, namespace, catchUp } = await setUp();
      const { apply, lister, transport } = await reconcile();
      const manors = clientFor(transport as Transport, Manor, namespace);
      await manors.updateScale("web", { ...(await manors.getScale("web")), spec: { replicas: 7 } });
      expect(lister(Manor).get(namespace, "web").spec.size).toBe(7);
      await apply(Secret, secret("a"));
      await secrets.delete("a");
      catchUp();
      await eventually(() => expect(lister(Secret).list()).toEqual([]));
    });

    test("puts no status on a new object of the same name", async () => {
      const { reconcile, manors, create } = await setUp();
      const { applyStatus } = await reconcile();
      await manors.patch("web", { merge: { spec: { size: 3 } } });
      await applyStatus({ selector: "first" });
      expect((await manors.get("web")).status?.selector).toBe("first");
      await manors.delete("web");
      await create("web");
      await applyStatus({ selector: "stale" });
      expect((await manors.get("web")).status?.selector).toBeUndefined();
    });

    test("reads every source of a kind, and each object once", async () => {
      const { reconcile, secrets, namespace } = await setUp();
      for (const labels of [{ a: "" }, { b: "" }, { a: "", b: "" }, { c: "" }])
        await secrets.create(secret(Object.keys(labels).join(""), "", { labels }));
      const { lister } = await reconcile((builder) =>
        builder.owns(Secret, { labelSelector: "a" }).watches(Secret, () => [], { labelSelector: "b" }),
      );
      expect(namesOf(lister(Secret).list())).toEqual(["a", "ab", "b"]);
      expect(lister(Secret).get(namespace, "b")).toBeDefined();
    });
  });

  describe("finalize", () => {
    async function setUpFinalizing() {
      const tools = await setUp();
      const cleaned: string[] = [];
      const start = async (source: object, label = "", options = {}) => {
        const manager = tools.newManager(options);
        manager
          .controller()
          .for(Manor, source)
          .finalize(
            FINALIZER,
            ({ metadata, spec }) => void cleaned.push(`${label}${metadata.name} ${spec.image}`),
          )
          .reconcile(() => {});
        await manager.start();
        return manager;
      };
      const createHeld = async (name: string, tier: string) => {
        await tools.create(name, { tier });
        await eventually(async () =>
          expect((await tools.manors.get(name)).metadata.finalizers).toEqual([FINALIZER]),
        );
      };
      const move = (name: string, tier: string) =>
        tools.manors.patch(name, { merge: { metadata: { labels: { tier } } } });
      return { ...tools, cleaned, start, createHeld, move };
    }

    test.each([
      ["a predicate", { predicate: labelsChanged }],
      ["a selector", { labelSelector: "tier=web" }],
      ["both", { labelSelector: "tier=web", predicate: ({ type }: any) => type === "add" }],
    ])("cleans up behind %s, and not before the deletion", async (_, source) => {
      const { start, createHeld, move, manors, cleaned, gone } = await setUpFinalizing();
      await start(source);
      await createHeld("a", "web");
      await move("a", "other");
      await createHeld("later", "web");
      expect(cleaned).toEqual([]);
      await manors.delete("a");
      await gone("a");
      expect(cleaned).toEqual(["a nginx"]);
    });

    test("cleans up what left and was deleted while the controller was down", async () => {
      const { start, createHeld, move, manors, cleaned, gone } = await setUpFinalizing();
      const first = await start({ labelSelector: "tier=web" });
      await createHeld("a", "web");
      await first.stop();
      await move("a", "other");
      await manors.delete("a");
      await start({ labelSelector: "tier=web" });
      await gone("a");
      expect(cleaned).toEqual(["a nginx"]);
    });

    test("cleans up what only its old selector matches, and not what another Lease's does", async () => {
      const { start, createHeld, manors, cleaned, gone, logs } = await setUpFinalizing();
      for (const [name, tier] of [
        ["ours", "old"],
        ["theirs", "db"],
      ] as const) {
        const manager = await start({ labelSelector: { tier } }, "", { leaderElection: { name } });
        await createHeld(name, tier);
        await manager.stop();
        await manors.delete(name);
      }
      await start({ labelSelector: "tier=new" }, "", { leaderElection: { name: "ours" } });
      await gone("ours");
      await eventually(() => expect(inspect(logs)).toContain("Leaving the clean-up"));
      expect(cleaned).toEqual(["ours nginx"]);
    });

    test("takes over the record of a controller with the same selectors, once", async () => {
      const { start, createHeld, manors } = await setUpFinalizing();
      const startAs = (name: string) => start({ labelSelector: "tier" }, "", { leaderElection: { name } });
      const recorded = async () => (await manors.get("a")).metadata.annotations?.[`${FINALIZER}-selector`];
      const first = await startAs("first");
      await createHeld("a", "web");
      await first.stop();
      await startAs("second");
      await eventually(async () => expect(await recorded()).toContain("/second/manor"));
      await startAs("third");
      await eventually(async () => expect(await recorded()).toContain("/third/manor"));
      await createHeld("b", "web");
      expect(await recorded()).toContain("/third/manor");
    });

    test("leaves an object to the controller that shares the finalizer and selects it", async () => {
      const { start, createHeld, manors, cleaned, gone, logs } = await setUpFinalizing();
      await start({ labelSelector: "tier=web" }, "web: ");
      const other = await start({ labelSelector: "tier=db" });
      await createHeld("a", "db");
      await other.stop();
      await manors.delete("a");
      await eventually(() => expect(inspect(logs)).toContain("Leaving the clean-up"));
      await start({ labelSelector: "tier=db" }, "db: ");
      await gone("a");
      expect(cleaned).toEqual(["db: a nginx"]);
    });
  });

  test("no log or event holds the values of a Secret that a reconcile read or wrote", async () => {
    const { newManager, create, secrets, logs, direct, namespace } = await setUp();
    const manager = newManager();
    await secrets.create(secret("cached", "swordfish-cached", { labels: { a: "b" } }));
    await secrets.create(secret("fetched", "swordfish-fetched"));
    await create("web");
    manager
      .controller({ retry: { initialMs: 1e6 } })
      .for(Manor)
      .watches(Secret, ({ data }: any) => JSON.parse(atob(data.key)), { labelSelector: "a=b" })
      .reconcile(async (_, { apply, lister, transport, log, event }: any) => {
        const cached = lister(Secret).get(namespace, "cached");
        const fetched: any = await clientFor(transport, Secret, namespace).get("fetched");
        await apply(Secret, { metadata: { name: "made" }, stringData: { key: "swordfish-made" } });
        const text = `${atob(cached.data.key)} ${fetched.data.key} swordfish-made`;
        manager.log.info("Outside the reconcile", { found: new Map([["a", [cached]]]) });
        log.info(text);
        event("Warning", "Failed", text);
        throw new Error("cannot connect", { cause: new Error(text) });
      });
    await manager.start();
    const events = new DynamicClient(direct).resource(
      { group: "", version: "v1", resource: "events" },
      namespace,
    );
    await eventually(async () =>
      expect((await events.list()).items).toMatchObject([{ message: "[redacted] [redacted] [redacted]" }]),
    );
    const printed = inspect(logs, { depth: null, showHidden: true });
    expect(printed).toMatch(/Informer error[^]*Outside the reconcile[^]*cannot connect/);
    expect(printed).not.toMatch(new RegExp(`swordf|${btoa("swordfish")}`));
  });
}
