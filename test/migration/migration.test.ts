// Each case runs on the fake and on a real server, and must end the same way on both.
import { EventEmitter, once } from "node:events";
import { describe, expect, test } from "vitest";
import {
  migrateStorage,
  type MigrationProgress,
  StorageMigrationError,
  Webhooks,
} from "../../src/controller/public.js";
import { ApiError, getBigInt, NetworkError } from "../../src/runtime/public.js";
import { FakeServer } from "../../src/testing/index.js";
import { createNamespace, describeWithCluster, kubernetes, kubernetesMinor } from "../support/cluster.js";
import { integer, object, text } from "../support/crds.js";
import { CREATED, GROUPED, REGROUPED, RESHAPED, SHARED, type Write } from "./cases.js";
import { followManual } from "./manual.js";
import {
  ALIKE,
  defineKind,
  keyed,
  list,
  logger,
  outcome,
  type Server,
  serverOf,
  set,
  type Versions,
  watched,
} from "./support.js";

const RENAMED: Versions = {
  v1: ALIKE.v1,
  v2: { spec: { replicas: integer, image: text, note: text }, status: { phase: text }, count: "replicas" },
  up: ({ spec: { size, ...rest } = {} as any, status }) => ({ spec: { ...rest, replicas: size }, status }),
  down: ({ spec: { replicas, ...rest } = {} as any, status }) => ({
    spec: { ...rest, size: replicas },
    status,
  }),
};

function describeMigration(server: Server) {
  /** Objects that `ann` applied in v1, of a kind that now stores v2. */
  async function prepare(versions: Versions, names = ["a"], spec: object = { size: 1, image: "nginx" }) {
    const kind = await defineKind(server, versions);
    for (const name of names) await kind.apply("ann", "v1", name, { spec });
    await kind.store("v2", { v1: true });
    return kind;
  }

  describe.concurrent("without a migration", () => {
    test("a removed version breaks every apply, and other writes lose track of owners", async () => {
      const kind = await prepare(RENAMED, ["a", "b"]);
      expect(await kind.storedVersions()).toEqual(["v1", "v2"]);
      expect(await outcome(kind.store("v2"))).toMatch(
        /^422 .*storedVersions\[0\].*missing from spec.versions/,
      );
      await kind.apply("bob", "v2", "b", { spec: { note: "x" } });
      await kind.patch("scaler", "v2", "b/scale", { spec: { replicas: 2 } });
      expect(await kind.owners("b")).toEqual({
        'Apply "ann" v1': [".spec.image"],
        'Apply "bob" v2': [".spec.note"],
        'Update "scaler" with subresource "scale" v2': [".spec.replicas"],
      });
      await kind.patch("admin", "v2", "a", {});
      await kind.trimByHand();
      await kind.store("v2");

      const broken = `500 request to convert CR to an invalid group/version: ${kind.group}/v1`;
      expect(await outcome(kind.apply("ann", "v2", "a", { spec: { replicas: 1 } }))).toBe(broken);
      expect(await outcome(kind.apply("bob", "v2", "a/status", { status: { phase: "x" } }))).toBe(broken);
      await kind.patch("bob", "v2", "a", { spec: { image: "redis" } });
      expect(await kind.owners("a")).toEqual(
        kubernetesMinor >= 37 ? { 'Apply "ann" v1': [".spec.image", ".spec.size"] } : {},
      );
      await kind.patch("scaler", "v2", "b/scale", { spec: { replicas: 3 } });
      expect(await kind.owners("b")).not.toHaveProperty(['Apply "ann" v1']);
    });

    test("with no webhook, a field that an owner's version lacks breaks an apply", async () => {
      const kind = await prepare(
        { v1: { spec: { size: integer } }, v2: { spec: { size: integer, note: text } } },
        ["a"],
        { size: 1 },
      );
      const apply = () => outcome(kind.apply("bob", "v2", "a", { spec: { note: "x" } }));
      expect(await apply()).toMatch(/^500 .*\.spec\.note: field not declared in schema/);
      await kind.migrate();
      expect(await apply()).toBe("accepted");
    });
  });

  describe.concurrent("owners", () => {
    test.each([
      ["several managers' fields that a webhook moves", RESHAPED, SHARED, true],
      ["the same, once v1 is no longer served", RESHAPED, SHARED, false],
      ["an object that was created and patched", RESHAPED, CREATED, false],
      ["lists and maps that are divided differently", REGROUPED, GROUPED, false],
    ])("are as if they had written v2: %s", async (_, versions, writes, isServed) => {
      const kind = await defineKind(server, versions);
      const perform = async (version: string, name: string, [verb, manager, subresource, content]: Write) => {
        const isConverted = version === "v2" && subresource !== "/scale";
        await kind[verb](manager, version, name + subresource, {
          ...content,
          ...(isConverted && JSON.parse(JSON.stringify(versions.up!(content)))),
        });
      };
      for (const write of writes) for (const name of ["a", "b"]) await perform("v1", name, write);
      await kind.store("v2", { v1: isServed });
      for (const write of writes) await perform("v2", "native", write);
      const before = await kind.content("a");

      expect(await kind.migrate()).toEqual({ storageVersion: "v2", migrated: 3, failed: 0, remaining: 0 });
      expect(await kind.storedVersions()).toEqual(["v2"]);
      await kind.store("v2");
      expect(await kind.content("a")).toEqual(before);
      for (const name of ["a", "b"]) expect(await kind.owners(name)).toEqual(await kind.owners("native"));
    });

    test("are not misled by an earlier object, or by a value that is also a name", async () => {
      const kind = await prepare(RESHAPED, ["a"], { left: "x", right: "x" });
      await kind.apply("ann", "v1", "b", { spec: { left: "x", tags: ["x"], rooms: { x: { beds: 1 } } } });
      await kind.apply("bob", "v2", "b", { spec: { left: "x" } });
      await kind.migrate();
      expect((await kind.owners("b"))['Apply "ann" v2']).toEqual([
        ".spec.chambers.x",
        ".spec.chambers.x.beds",
        '.spec.marks[="x"]',
        ".spec.right",
      ]);
    });

    test("keep an empty object that another manager has filled in v2", async () => {
      const kind = await prepare(RESHAPED, ["a"], { scratch: {} });
      await kind.apply("bob", "v2", "a", {
        spec: { container: { scratch: { medium: "x" } }, chambers: { x: {} } },
      });
      await kind.migrate();
      expect((await kind.owners("a"))['Apply "ann" v2']).toEqual([".spec.container.scratch"]);
    });

    test("can apply afterwards, lose what they drop, and conflict as before", async () => {
      const serial = 2n ** 62n + 1n;
      const kind = await prepare(RESHAPED, ["a"], { size: 2, left: "x", serial, tags: ["a"] });
      await kind.apply("bob", "v1", "a", { spec: { workers: 2, right: "x" } });
      await kind.patch("eve", "v1", "a", { spec: { image: "nginx" } });
      await kind.patch("eve", "v2", "a", { spec: { level: 1 } });
      await kind.migrate();
      await kind.store("v2");
      expect(getBigInt((await kind.get("v2", "a")).spec, "id")).toBe(serial);
      expect((await kind.owners("a"))['Update "eve" v2']).toEqual([".spec.container.image", ".spec.level"]);
      expect(await outcome(kind.apply("bob", "v2", "a", { spec: { right: "y" } }))).toMatch(
        /^409 .*"ann": .spec.right$/,
      );
      const { spec } = await kind.apply("ann", "v2", "a", { spec: { replicas: 5 } });
      expect(spec).toEqual({ replicas: 5, pool: 2, left: "x", level: 1, container: { image: "nginx" } });
    });

    test("follow a list that is divided differently without a webhook", async () => {
      const item = { name: text };
      const v1 = { spec: { a: list(object(item)), b: set(text) } };
      const spec = { a: [{ name: "x" }], b: ["y"] };
      const kind = await prepare(
        { v1, v2: { spec: { a: keyed("name", item), b: list(text) } } },
        ["a"],
        spec,
      );
      await kind.apply("ann", "v2", "native", { spec });
      await kind.migrate();
      expect(await kind.owners("a")).toEqual(await kind.owners("native"));
    });

    test.each([
      ["pruning", {}],
      [
        "a webhook",
        {
          up: ({ spec }) => ({ spec }),
          down: ({ spec }) => ({ spec: { ports: spec?.ports?.map(({ port, name }) => ({ port, name })) } }),
        },
      ],
    ])("keep the items of a list that gains a key with a default, with %s", async (_, converters) => {
      const item = { port: integer, name: text };
      const ports = {
        ...keyed("port", { ...item, protocol: { ...text, default: "TCP" } }),
        "x-kubernetes-list-map-keys": ["port", "protocol"],
      };
      const spec = { ports: [{ port: 80, name: "http" }, { port: 81 }] };
      const kind = await prepare(
        { v1: { spec: { ports: keyed("port", item) } }, v2: { spec: { ports } }, ...converters },
        ["a"],
        spec,
      );
      await kind.migrate();
      await kind.store("v2");
      const apply = (manager, item) => kind.apply(manager, "v2", "a", { spec: { ports: [item] } });
      expect(await outcome(apply("bob", { port: 80, name: "web" }))).toMatch(/^409 .*"ann"/);
      expect((await apply("ann", { port: 82 })).spec.ports).toEqual([{ port: 82, protocol: "TCP" }]);
    });

    test("that are updaters are not told to apply", async () => {
      const kind = await defineKind(server, {
        v1: { spec: { host: text } },
        v2: { spec: { hosts: keyed("name", { name: text }) } },
        up: ({ spec }) => ({ spec: { hosts: spec?.host && [{ name: spec.host }] } }),
        down: ({ spec }) => ({ spec: { host: spec?.hosts?.[0]?.name } }),
      });
      await kind.apply("ann", "v1", "applied", { spec: { host: "x" } });
      await kind.create("bob", "v1", "created", { spec: { host: "x" } });
      await kind.store("v2", { v1: true });
      expect(await outcome(kind.migrate())).toMatch(
        /applied: .*; apply it in v2 .*\n.*created: .*; give up the ownership/,
      );
    });

    test("are not guessed at", async () => {
      const kind = await prepare(
        {
          v1: { spec: { allow: set(text), deny: set(text) } },
          v2: { spec: { pass: set(text), block: set(text) } },
          up: ({ spec }) => ({ spec: { pass: spec?.allow, block: spec?.deny } }),
          down: ({ spec }) => ({ spec: { allow: spec?.pass, deny: spec?.block } }),
        },
        ["a"],
        { allow: ["hunter2"] },
      );
      await kind.apply("bob", "v1", "a", { spec: { deny: ["hunter2"] } });
      await kind.apply("ann", "v1", "one-owner", { spec: { allow: ["x"], deny: ["x"] } });
      const owners = await kind.owners("a");
      const message = await outcome(kind.migrate());
      expect(message).toContain(
        `1 object was not migrated, so no version can be removed yet\n  default/a: "ann" owns spec.allow[] in ${kind.group}/v1, and "bob" owns spec.deny[]`,
      );
      expect(message).not.toContain("hunter2");
      expect(await kind.owners("a")).toEqual(owners);
      expect(await kind.owners("one-owner")).toEqual({
        'Apply "ann" v2': ['.spec.block[="x"]', '.spec.pass[="x"]'],
      });
      expect(await kind.storedVersions()).toEqual(["v1", "v2"]);

      await kind.apply("ann", "v2", "a", { spec: { pass: ["hunter2"] } });
      await kind.apply("bob", "v2", "a", { spec: { block: ["hunter2"] } });
      expect(await outcome(kind.migrate())).toBe("accepted");
    });

    test("are not guessed at while the converter is down, or takes no other value", async () => {
      let accepts = (_thing: any) => true;
      const down = (thing) => (accepts(thing) ? RESHAPED.down!(thing) : Promise.reject(new Error("hunter2")));
      const kind = await prepare({ ...RESHAPED, down }, ["a"], { left: "x" });
      await kind.apply("bob", "v1", "a", { spec: { right: "x" } });
      await kind.trimByHand();
      accepts = () => false;
      expect(await outcome(kind.migrate())).toMatch(
        /default\/a: the server answered 500.* because of the conversion webhook;[^2]*$/,
      );
      accepts = ({ spec }) => spec.left === "x" && spec.right === "x";
      expect(await outcome(kind.migrate())).toContain("takes no other value of spec.left, spec.right");
      accepts = () => true;
      await kind.migrate();
      expect(await kind.owners("a")).toEqual({
        'Apply "ann" v2': [".spec.right"],
        'Apply "bob" v2': [".spec.left"],
      });
    });

    test("of a version that is gone are rescued where their fields still exist", async () => {
      const kind = await prepare(RENAMED, ["moved"]);
      await kind.apply("ann", "v1", "unmoved", { spec: { image: "nginx" } });
      await kind.patch("admin", "v2", "moved", {});
      await kind.trimByHand();
      await kind.store("v2");
      expect(await outcome(kind.migrate())).toMatch(
        /1 object .*\n.*moved: "ann" owns spec.size .*put that version back/,
      );
      expect((await kind.apply("ann", "v2", "unmoved", { spec: { note: "x" } })).spec).toEqual({ note: "x" });
      await kind.store("v2", { v1: false });
      await kind.migrate();
      expect(await kind.owners("moved")).toEqual({ 'Apply "ann" v2': [".spec.image", ".spec.replicas"] });
    });
  });

  describe.concurrent("values", () => {
    const v2 = { ...ALIKE.v2, spec: { size: integer, image: text } };
    const forget = ({ spec: { note: _note, ...spec } = {} as any, status }) => ({ spec, status });

    test.each([
      ["pruning", { v1: ALIKE.v1, v2 }],
      ["a converter", { v1: ALIKE.v1, v2, up: forget, down: forget }],
    ])("that %s would lose are kept, unless given up", async (_, versions) => {
      const kind = await prepare(versions, ["a"], { size: 1, note: "hunter2" });
      expect(await outcome(kind.migrate())).toMatch(
        /a: v2 cannot store spec.note of v1; .* dropUnconverted$/,
      );
      await kind.store("v2", { v1: false });
      expect(await outcome(kind.migrate())).toMatch(/a: "ann" owns spec.note in .* dropUnconverted$/);
      await kind.store("v2", { v1: true });
      expect((await kind.get("v1", "a")).spec.note).toBe("hunter2");
      await kind.migrate({ dropUnconverted: true });
      expect(await kind.owners("a")).toEqual({ 'Apply "ann" v2': [".spec.size"] });
    });

    test.each([
      ["through v1", { spec: v2.spec }, true],
      ["through the status", v2, false],
    ])("get a new default with no new owner or generation, %s", async (_, v1, isServed) => {
      const kind = await prepare({
        v1,
        v2: { ...v1, spec: { ...v1.spec, tier: { ...text, default: "web" } } },
      });
      await kind.store("v2", { v1: isServed });
      // Before 1.37, a write that adds a field which an owner's version lacks erases managedFields.
      if (!isServed && kubernetesMinor < 37) {
        await expect(kind.migrate()).rejects.toThrow("a write would change spec.tier");
        await kind.store("v2", { v1: true });
      }
      await kind.migrate();
      expect(await kind.get("v2", "a")).toMatchObject({ metadata: { generation: 1 }, spec: { tier: "web" } });
      expect(await kind.owners("a")).toEqual({ 'Apply "ann" v2': [".spec.image", ".spec.size"] });
    });

    test("that only v2 has are never written through v1", async () => {
      const kind = await prepare({ v1: v2, v2: ALIKE.v2, up: forget, down: forget });
      await kind.patch("bob", "v2", "a", { spec: { note: "x" } });
      server.webhooks
        .webhook(kind.kindIn("v2"))
        .validate((_, { request }) =>
          request.requestKind?.version === "v2" ? [{ path: "spec" as never, message: "no" }] : [],
        );
      await server.admit(kind.kindIn("v2"), "Validating");
      expect(await outcome(kind.migrate())).toContain("the server answered 422");
      expect((await kind.get("v2", "a")).spec.note).toBe("x");
    });

    test("that a converter packs into an annotation keep their owner", async () => {
      const kind = await prepare(
        {
          v1: ALIKE.v1,
          v2,
          up: ({ spec: { note, ...spec } = {} as any }) => ({
            spec,
            metadata: { annotations: note ? { v1: JSON.stringify({ note }) } : {} },
          }),
          down: ({ spec, metadata }) => ({
            spec: { ...spec, ...JSON.parse(metadata.annotations?.v1 ?? "{}") },
            metadata: { annotations: {} },
          }),
        },
        ["a"],
        { size: 1, note: "x" },
      );
      await kind.migrate();
      expect(await kind.owners("a")).toEqual({
        'Apply "ann" v2': [".metadata.annotations.v1", ".spec.size"],
      });
    });

    test("of a list that is packed into an annotation keep their owners, unless the converter drops it", async () => {
      const kind = await prepare(
        {
          v1: {
            spec: {
              size: integer,
              ports: keyed("port", { port: integer, name: text }),
              tags: set(text),
              lost: set(text),
            },
          },
          v2: { spec: { size: integer } },
          up: ({ spec: { size, ports, tags } = {} as any }) => ({
            spec: { size },
            metadata: { annotations: { v1: JSON.stringify({ spec: { ports, tags } }) } },
          }),
          down: ({ spec, metadata }) => ({
            spec: { ...spec, ...JSON.parse(metadata.annotations?.v1 ?? "{}").spec },
            metadata: { annotations: {} },
          }),
        },
        ["a"],
        { size: 1, ports: [{ port: 80, name: "http" }] },
      );
      await kind.apply("bob", "v1", "a", { spec: { tags: ["x"] } });
      await kind.migrate();
      expect(await kind.owners("a")).toEqual({
        'Apply "ann" v2': [".metadata.annotations.v1", ".spec.size"],
        'Apply "bob" v2': [".metadata.annotations.v1"],
      });

      await kind.store("v1", { v2: true });
      await kind.apply("ann", "v1", "b", { spec: { tags: ["x"], lost: ["x"] } });
      await kind.store("v2", { v1: false });
      expect(await outcome(kind.migrate())).toContain('b: "ann" owns spec.lost[] in');
    });

    test("are not taken to be in an annotation that only has a copy of them", async () => {
      const kind = await prepare(
        {
          v1: { spec: { tags: set(text) } },
          v2: { spec: { marks: set(text) } },
          up: ({ spec = {} as any }) => ({
            spec: { marks: spec.tags?.map((tag) => tag.toUpperCase()) },
            metadata: { annotations: { v1: JSON.stringify(spec) } },
          }),
          down: ({ spec }) => ({
            spec: { tags: spec?.marks?.map((mark) => mark.toLowerCase()) },
            metadata: { annotations: {} },
          }),
        },
        ["a"],
        { tags: ["x"] },
      );
      expect(await outcome(kind.migrate())).toContain('a: "ann" owns spec.tags[] in');
    });

    test("that a newer schema rejects are migrated as they are", async () => {
      const kind = await prepare({
        ...RENAMED,
        v2: { ...RENAMED.v2, spec: { ...RENAMED.v2.spec, replicas: { ...integer, minimum: 5, maximum: 5 } } },
      });
      await kind.migrate();
      expect(await kind.owners("a")).toEqual({ 'Apply "ann" v2': [".spec.image", ".spec.replicas"] });
    });

    test("are not changed by a defaulter, unless that is accepted", async () => {
      const kind = await prepare(RENAMED);
      server.webhooks.webhook(kind.kindIn("v1")).default((thing: any) => void (thing.spec.note = "hunter2"));
      await server.admit(kind.kindIn("v1"), "Mutating");
      const before = await kind.content("a");
      expect(await outcome(kind.migrate())).toMatch(/a: a write would change spec.note, .* acceptMutations$/);
      expect(await kind.content("a")).toEqual(before);
      await kind.migrate({ acceptMutations: true });
      expect((await kind.get("v2", "a")).spec.note).toBe("hunter2");
    });

    test("are not quoted from a validator's denial, which holds up no other object", async () => {
      const kind = await prepare(RENAMED, ["a", "b"], { image: "hunter2" });
      server.webhooks
        .webhook(kind.kindIn("v1"))
        .validate((thing: any) =>
          thing.metadata.name === "a" ? [{ path: "spec.image" as never, message: "no" }] : [],
        );
      await server.admit(kind.kindIn("v1"), "Validating");
      const error = await kind.migrate().catch((thrown) => thrown);
      expect(error).toBeInstanceOf(StorageMigrationError);
      expect(error.failures).toEqual([
        {
          namespace: "default",
          name: "a",
          reason: expect.stringMatching(/422 .*webhook "[^2]*.* at spec.image;/),
        },
      ]);
      expect(error.stack + String(error.cause)).not.toContain("hunter2");
      expect(await kind.owners("b")).toEqual({ 'Apply "ann" v2': [".spec.image"] });
      expect(await kind.storedVersions()).toEqual(["v1", "v2"]);
    });
  });

  describe.concurrent("a run", () => {
    test("outlasts conflicts, deletions and outages, and reaches objects that are being deleted", async () => {
      const kind = await prepare(RENAMED, ["busy", "deleted", "replaced"]);
      const namespace = await createNamespace(server.transport);
      await kind.create(
        "ann",
        "v1",
        "held",
        { metadata: { finalizers: ["example.com/hold"] }, spec: { size: 1 } },
        namespace,
      );
      await kind.remove("held", namespace);
      await server.transport.request({ method: "DELETE", path: `/api/v1/namespaces/${namespace}` });
      const failures = [
        new NetworkError("refused", { code: "ECONNREFUSED" }),
        new ApiError({ code: 403 }),
        new ApiError({ code: 503 }),
      ];
      let edits = 0;
      const gone = new Set<string>();
      const transport = watched(
        server.transport,
        async ({ operation: { name = "", verb } = {} as any, query }) => {
          if (verb === "list" && failures.length > 0) throw failures.shift();
          if (verb === "patch" && name === "busy" && !query?.["dryRun"] && edits < 3)
            await kind.patch("bob", "v1", name, { spec: { note: `edit ${++edits}` } });
          if (verb !== "apply" || !["deleted", "replaced"].includes(name) || gone.has(name)) return;
          gone.add(name);
          await kind.remove(name);
          if (name === "replaced") await kind.apply("eve", "v1", name, { spec: { size: 7 } });
        },
      );
      await kind.migrate({}, transport);
      expect((await kind.get("v2", "busy")).spec.note).toBe("edit 3");
      expect(await kind.owners("busy")).toEqual({
        'Apply "ann" v2': [".spec.image", ".spec.replicas"],
        'Update "bob" v2': [".spec.note"],
      });
      expect(await kind.owners("replaced")).toEqual({ 'Apply "eve" v2': [".spec.replicas"] });
      const { body }: any = await server.transport.request({
        method: "GET",
        path: `/apis/${kind.group}/v2/things`,
      });
      expect(body.items.map(({ metadata }) => metadata.name)).toEqual(["busy", "replaced", "held"]);
      expect(JSON.stringify(body)).not.toContain(`${kind.group}/v1`);
    });

    test("can be stopped and run again, and then writes nothing", async () => {
      const kind = await prepare(ALIKE, ["a", "b"]);
      const stop = new AbortController();
      await expect(
        kind.migrate({ signal: stop.signal, onProgress: () => stop.abort("enough") }),
      ).rejects.toBe("enough");
      expect(await kind.storedVersions()).toEqual(["v1", "v2"]);
      await kind.migrate();
      const methods = new Set<string>();
      await kind.migrate(
        {},
        watched(server.transport, ({ method }) => methods.add(method)),
      );
      expect([...methods]).toEqual(["GET"]);
      expect(await kind.owners("b")).toEqual({ 'Apply "ann" v2': [".spec.image", ".spec.size"] });
    });

    test("refuses if the storage version changes, even back again, but not for one other edit", async () => {
      const kind = await prepare(ALIKE);
      const there = () => kind.store("v1", { v2: true });
      const back = () => kind.store("v2", { v1: true });
      expect(await outcome(kind.migrate({ onProgress: there }))).toContain(
        "the storage version changed from v2 to v1",
      );
      await back();
      expect(await outcome(kind.migrate({ onProgress: () => there().then(back) }))).toContain("changed back");
      let isFirst = true;
      const atTheLastMoment = watched(server.transport, async ({ path }) => {
        if (!isFirst || !path.endsWith(`${kind.group}/status`)) return;
        isFirst = false;
        await there().then(back);
      });
      expect(await outcome(kind.migrate({}, atTheLastMoment))).toContain("changed back");
      expect(await kind.storedVersions()).toEqual(["v1", "v2"]);
      await kind.migrate({ onProgress: back });
      expect(await kind.storedVersions()).toEqual(["v2"]);
    });
  });

  test("a run pages past an expired token, and reports each object once", async () => {
    const kind = await prepare(ALIKE, ["a", "b", "c"]);
    const reports: MigrationProgress[] = [];
    await kind.migrate({
      pageSize: 2,
      onProgress: (progress) => reports.push(progress) === 1 && server.compact(),
    });
    expect(reports.map(({ migrated, remaining }) => [migrated, remaining])).toEqual([
      [1, 2],
      [2, 1],
      [3, 0],
    ]);
    expect(await kind.owners("c")).toEqual({ 'Apply "ann" v2': [".spec.image", ".spec.size"] });
  });
}

describe("FakeServer", () => {
  const webhooks = new Webhooks({ logger });
  const fake = new FakeServer({ kubernetes, webhooks });
  const server = {
    transport: fake.transport,
    compact: () => fake.compact(),
    webhooks,
    clientConfig: () => ({ url: "https://127.0.0.1/convert" }),
    admit: async () => {},
  };
  describeMigration(server);

  test("needs no time to settle", async () => {
    const kind = await defineKind(server, ALIKE);
    await kind.store("v2", { v1: true });
    await kind.migrate({ settleMs: 3_600_000 });
    expect(await kind.storedVersions()).toEqual(["v2"]);
  });

  test("asks about an object in a few requests once it has seen one like it", async () => {
    const kind = await defineKind(server, RESHAPED);
    const rooms = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`r${index}`, { beds: 1 }]));
    for (const name of ["a", "b"]) await kind.apply("ann", "v1", name, { spec: { size: 1, rooms } });
    await kind.store("v2", { v1: true });
    const verbs: unknown[] = [];
    let probes = 0;
    await kind.migrate(
      {},
      watched(fake.transport, ({ operation }) => {
        if (operation?.name === "b") verbs.push(operation.verb);
        else if (operation?.verb === "apply") probes++;
      }),
    );
    expect(probes).toBeLessThan(20);
    expect(verbs).toEqual(["get", "patch", "apply", "patch", "patch"]);
  });

  test("a wrong call is named", async () => {
    const kind: any = { group: "apps", plural: "deployments" };
    const call = (given: any, options?: any) => outcome(migrateStorage(fake.transport, given, options));
    expect(await call({ ...kind, builtin: true })).toContain("deployments.apps: a built-in kind has no CRD");
    expect(await call(kind)).toContain("the server has no CustomResourceDefinition of this name");
    expect(await call(kind, { dryRun: true })).toContain('there is no option "dryRun"');
    expect(await call(kind, { pageSize: 0 })).toContain("pageSize must be");
    expect(await call(undefined)).toContain("needs a kind");
  });
});

describeWithCluster("kube-apiserver", { webhooks: true, watchCache: false }, (cluster) => {
  const server = serverOf(cluster);
  describeMigration(server);

  test.each([
    ["settling", { settleMs: 3000 }],
    ["the second pass", { settleMs: 0 }],
  ])("%s catches a create that began before the storage version changed", async (_, { settleMs }) => {
    const gate = new EventEmitter();
    const released = once(gate, "release");
    const down = async (thing) => {
      if (thing.metadata.name === "late" && gate.emit("arrive")) await released;
      return RENAMED.down!(thing);
    };
    const kind = await defineKind(server, { ...RENAMED, down: down as never });
    await kind.create("ann", "v1", "early", { spec: { size: 1 } });
    const arrived = once(gate, "arrive");
    const created = kind.create("ann", "v2", "late", { spec: { replicas: 1 } });
    await arrived;
    await kind.store("v2", { v1: true });
    const release = () => gate.emit("release") && created;
    if (settleMs > 0) setTimeout(() => gate.emit("release"), 1000);
    await kind.migrate({ settleMs, onProgress: settleMs > 0 ? undefined : release });
    await created;
    await kind.store("v2");
    expect((await kind.get("v2", "late")).spec).toEqual({ replicas: 1 });
  });

  test("the manual leads from v1 to removing it", () => followManual(cluster, server.webhooks));
});
