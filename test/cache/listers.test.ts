import { dropManagedFields } from "kgen/runtime";
import { describe, expect, test } from "vitest";
import { Barn, keysOf, Manor, quiet, simulate } from "./harness.js";

async function stocked(options = {}) {
  const world = simulate(options);
  const { server, factory } = world;
  const owned = { ownerReferences: [{ uid: "boss" }], managedFields: [{ manager: "me" }] };
  server.put("prod/web", {
    metadata: { labels: { tier: "web", rank: "2" }, ...owned },
    spec: { ports: [80, 443] },
  });
  server.put("prod/db", { metadata: { labels: { tier: "db", rank: "10" } }, spec: { ports: [5432] } });
  server.put("test/web", { metadata: owned, spec: { ports: [80] } });
  const informer = factory.informerFor(Manor);
  await factory.start();
  return { ...world, informer, lister: informer.lister() };
}

describe("a lister", () => {
  test("finds objects by name and by key", async () => {
    const { lister, server } = await stocked();
    expect(lister.get("prod", "web")).toEqual(server.objects.get("prod/web"));
    expect(lister.getByKey("prod/web")).toBe(lister.get("prod", "web"));
    expect([lister.get("test", "db"), lister.get("__proto__", "web"), lister.getByKey("web")]).toEqual(
      Array(3).fill(undefined),
    );
    expect(() => lister.get("web")).toThrow("needs a namespace");
  });

  test("of a cluster-scoped kind takes a name alone, whatever the factory's namespace", async () => {
    const { server, factory } = simulate({ namespace: "prod" });
    const red = server.put("red");
    const lister = factory.informerFor(Barn).lister();
    await factory.start();
    expect([lister.get("red"), lister.getByKey("red"), ...lister.list()]).toEqual([red, red, red]);
    expect(server.requests[0]?.path).toBe("/apis/farm.example.com/v1/barns");
  });

  test.for<[object, string[]]>([
    [{ namespace: "prod" }, ["prod/db", "prod/web"]],
    [{ namespace: "", labelSelector: {} }, ["prod/db", "prod/web", "test/web"]],
    [{ labelSelector: "tier!=web" }, ["prod/db", "test/web"]],
    [{ labelSelector: "tier in (web,db),rank>2" }, ["prod/db"]],
    [{ labelSelector: "!tier" }, ["test/web"]],
    [{ labelSelector: { tier: "web" } }, ["prod/web"]],
    [
      { labelSelector: { matchExpressions: [{ key: "tier", operator: "NotIn", values: ["db"] }] } },
      ["prod/web", "test/web"],
    ],
    [{ owner: "boss" }, ["prod/web", "test/web"]],
    [{ owner: { metadata: { uid: "boss" } }, namespace: "test" }, ["test/web"]],
  ])("lists %j", async ([options, keys]) => {
    expect(keysOf((await stocked()).lister.list(options))).toEqual(keys);
  });
});

describe("an index", () => {
  const ports = (manor: any): number[] => manor.spec.ports;

  test("can be added late, and follows changes", async () => {
    const { informer, lister, server } = await stocked();
    const byPort = informer.addIndex("port", ports);
    expect(keysOf(byPort.get(80))).toEqual(["prod/web", "test/web"]);
    server.put("prod/web", { spec: { ports: [8080, 8080] } });
    server.delete("prod/db");
    await quiet();
    expect(byPort.values()).toEqual([80, 8080]);
    expect(keysOf(lister.byIndex("port", 8080))).toEqual(["prod/web"]);
    expect(keysOf(lister.byIndex("owner", "boss"))).toEqual(["test/web"]);
    expect(keysOf(lister.byIndex("namespace", "prod"))).toEqual(["prod/web"]);
  });

  test("follows an object between no value, one and several, false and empty ones too", async () => {
    const { informer, server } = await stocked();
    const byValue = informer.addIndex("value", (manor: any) => manor.spec.value);
    for (const value of [0, [0], false, [false, ""], "", null, [1, null, 0], 1, [], 0]) {
      server.put("prod/web", { spec: { value } });
      await quiet();
      const expected = [value].flat().filter((one) => one !== null);
      expect(byValue.values()).toEqual(expected);
      expect(expected.map((one) => keysOf(byValue.get(one)))).toEqual(expected.map(() => ["prod/web"]));
    }
    server.delete("prod/web");
    await quiet();
    expect(byValue.values()).toEqual([]);
  });

  test("added in the middle of a list covers all of it", async () => {
    const { server, factory } = simulate({ streamingLists: false, pageSize: 1 });
    for (const name of ["a", "b"]) server.put(`prod/${name}`, { spec: { ports: [80] } });
    const informer = factory.informerFor(Manor);
    server.intercept = ({ query }) => {
      if (query.continue) informer.addIndex("port", ports);
    };
    await factory.start();
    expect(keysOf(informer.lister().byIndex("port", 80))).toEqual(["prod/a", "prod/b"]);
  });

  test("has one function per name, and an unknown name is an error", async () => {
    const { informer, lister } = await stocked();
    informer.addIndex("port", ports);
    expect(informer.addIndex("port", ports).get(443)).toHaveLength(1);
    for (const name of ["port", "owner", "namespace"]) {
      expect(() => informer.addIndex(name, () => "x")).toThrow(`already has an index named "${name}"`);
    }
    expect(() => lister.byIndex("prot", 80)).toThrow('no index named "prot"; it has namespace, owner, port');
  });

  test("whose function throws is reported, and the object stays cached", async () => {
    const { informer, lister, errors } = await stocked();
    const byTier = informer.addIndex("tier", (manor) => manor.metadata.labels!["tier"]);
    expect(byTier.values()).toEqual(["web", "db"]);
    expect(errors).toMatchObject([{ source: "index", key: "test/web" }]);
    expect(lister.list()).toHaveLength(3);
  });
});

describe("cached objects", () => {
  test("pass through the factory's transform, then the informer's", async () => {
    const { server, factory } = simulate({ transform: dropManagedFields });
    server.put("prod/a", { metadata: { managedFields: [{}], labels: { a: "b" } } });
    const transform = (manor: any) => void (manor.spec.saw = Object.keys(manor.metadata).sort().join());
    const informer = factory.informerFor(Manor, { transform });
    await factory.start();
    expect(informer.lister().get("prod", "a")).toMatchObject({
      spec: { saw: "labels,name,namespace,resourceVersion,uid" },
    });
  });

  test("keep their identity whatever a transform returns", async () => {
    const { lister, server } = await stocked({ transform: () => ({ tiny: true }) });
    server.delete("prod/db");
    await quiet();
    expect(keysOf(lister.list())).toEqual(["prod/web", "test/web"]);
    expect(lister.get("prod", "web")).toMatchObject({ tiny: true, metadata: { uid: "uid-101" } });
  });

  test.for([() => JSON.parse("{"), async () => {}, () => 1])(
    "are kept when a transform fails: %s",
    async (transform) => {
      const { lister, errors, server } = await stocked({ transform });
      expect(lister.list()).toEqual([...server.objects.values()]);
      expect(errors.map(({ source }) => source)).toEqual(Array(3).fill("transform"));
    },
  );

  test("are frozen at every depth", async () => {
    const web: any = (await stocked()).lister.get("prod", "web");
    expect(() => web.spec.ports.push(1)).toThrow(TypeError);
    expect(() => (web.metadata.ownerReferences[0].uid = "")).toThrow(TypeError);
  });

  test("can hold bytes from a transform while frozen", async () => {
    const transform = (manor: any) => ({ ...manor, bytes: Buffer.from("a") });
    expect((await stocked({ transform })).lister.list()).toHaveLength(3);
  });

  test("of a metadata-only informer are trimmed even if the server sends them whole", async () => {
    const { server, factory } = await stocked();
    const informer = factory.metadataInformerFor(Manor);
    await informer.start();
    expect(informer.lister().get("prod", "db")).toEqual({
      apiVersion: "meta.k8s.io/v1",
      kind: "PartialObjectMetadata",
      metadata: server.objects.get("prod/db").metadata,
    });
  });
});

test("a selector that is undefined in part, misspelt or misplaced is refused, and never selects more", async () => {
  const { lister, factory } = await stocked();
  const mistakes: any[] = [
    { labelSelector: { tier: undefined } },
    { labelSelector: { matchLabels: { tier: undefined } } },
    { fieldSelector: { "metadata.name": undefined } },
    { labelselector: "tier=web" },
    "tier=web",
  ];
  for (const options of mistakes) {
    expect(() => lister.list(options)).toThrow(/selector|option/i);
    expect(() => factory.informerFor(Manor, options)).toThrow(/selector|option/i);
  }
  expect(() => factory.informerFor(Manor, { namespace: [undefined as any] })).toThrow(/not a name/);
});
