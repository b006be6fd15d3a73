import { clientFor, SharedInformerFactory, type Transport } from "kgen/runtime";
import { FakeServer } from "kgen/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { schemas } from "../../generated-samples/crd/gen/schemas.js";
import { ShardRange } from "../../src/runtime/cache/shard.js";
import { ConfigMap, Namespace } from "../controller/harness.js";
import { describeWithCluster, kubernetesMinor } from "../support/cluster.js";
import { sampleCrds } from "../support/paths.js";
import { eventually } from "./real-server.js";

const NAMESPACES = ["alpha", "billing", "default", "orders", "prod", "search", "staging", "web"];
const KINDS = [
  [Manor, "/apis/farm.example.com/v1/manors", { spec: { image: "nginx" } }],
  [ConfigMap, "/api/v1/configmaps", {}],
] as [any, string, object][];
const labels = { sharded: "yes" };
const versions = (objects: any[]) =>
  objects.map(({ metadata }) => `${metadata.uid}@${metadata.resourceVersion}`).sort();

function newFactory(transport: Transport, options: object) {
  const factory = new SharedInformerFactory({ transport }, options);
  onTestFinished(() => factory.stop());
  return factory;
}

async function populate(transport: Transport) {
  for (const name of NAMESPACES) {
    if (name !== "default") await clientFor(transport, Namespace).create({ metadata: { name } });
    for (const [kind, , content] of KINDS)
      await clientFor(transport, kind, name).create({ metadata: { name: "kept", labels }, ...content });
  }
}

/** Three shards of each kind hold each object once, from their lists and after changes. */
async function expectPartition(transport: Transport, by: "uid" | "namespace", streamingLists: boolean) {
  const shards = [0, 1, 2].map((index) => new ShardRange({ index, count: 3, by }));
  const factories = shards.map((shard) =>
    newFactory(transport, { shard, labelSelector: labels, streamingLists, pageSize: 2 }),
  );
  for (const [kind, , content] of KINDS) {
    const informers = factories.map((factory) => factory.informerFor<any>(kind));
    const strays: unknown[] = [];
    informers.forEach((informer, index) => {
      const check = ({ metadata }: any) => shards[index]!.has(metadata) || strays.push(metadata);
      informer.addEventHandler({ onAdd: check, onUpdate: check, onDelete: check });
    });
    const cached = () => versions(informers.flatMap((informer) => informer.lister().list()));
    const stored = async () =>
      versions((await clientFor(transport, kind).list({ labelSelector: labels })).items);
    await Promise.all(informers.map((informer) => informer.start()));
    expect(cached()).toEqual(await stored());
    for (const namespace of NAMESPACES) {
      // The name comes back with another uid, and so mostly in another shard.
      const client = clientFor<any>(transport, kind, namespace);
      await client.delete("kept");
      await client.create({ metadata: { name: "kept", labels }, ...content });
      await client.patch("kept", { merge: { metadata: { annotations: { changed: "yes" } } } });
    }
    const expected = await stored();
    expect(expected).toHaveLength(NAMESPACES.length);
    await eventually(() => expect(cached()).toEqual(expected));
    expect(strays).toEqual([]);
  }
}

/** The selector that an informer sends gets what the informer keeps, or else everything. */
async function expectServerFilter(transport: Transport, by: string, filters: boolean) {
  for (const [kind, path] of KINDS) {
    for (const index of [0, 1, 2, 3, 4]) {
      const queries: any[] = [];
      const open: any = (request: any) => (queries.push(request.query), transport.stream(request));
      const factory = newFactory({ ...transport, stream: open }, { shard: { index, count: 5, by } });
      const informer = factory.informerFor<any>(kind, { labelSelector: labels });
      await informer.start();
      const query = { labelSelector: "sharded", shardSelector: queries[0].shardSelector };
      const { items } = (await transport.request({ method: "GET", path, query })).body as any;
      if (filters) expect(versions(items)).toEqual(versions(informer.lister().list()));
      else expect(items).toHaveLength(NAMESPACES.length);
    }
  }
}

const WAYS = [
  ["uid", true],
  ["namespace", false],
] as const;

describe("a shard", () => {
  test("is cut where upstream's NewShardRangeSelector cuts", () => {
    expect([0, 1, 2].map((index) => new ShardRange({ index, count: 3 }).selector)).toEqual([
      "shardRange(object.metadata.uid, '0x0000000000000000', '0x5555555555555555')",
      "shardRange(object.metadata.uid, '0x5555555555555555', '0xaaaaaaaaaaaaaaaa')",
      "shardRange(object.metadata.uid, '0xaaaaaaaaaaaaaaaa', '0x10000000000000000')",
    ]);
  });

  test.each([
    ["", 0xcbf29ce48422],
    ["a", 0xaf63dc4c8601],
    ["foobar", 0x85944171f739],
  ])("has %j by FNV-1a's published hash", (uid, index) => {
    const has = (offset: number) => new ShardRange({ index: index + offset, count: 2 ** 48 }).has({ uid });
    expect([-1, 0, 1].map(has)).toEqual([false, true, false]);
  });

  test.each([
    [{ index: 4, count: 4 }, "shard.index must be an integer from 0 to 3, since shard.count is 4, not 4"],
    [{ index: -1, count: 4 }, "not -1"],
    [{ index: NaN, count: 4 }, "not NaN"],
    [{ index: "1", count: 4 }, 'not "1"'],
    [{ index: 0, count: 0 }, "shard.count must be an integer of at least 1, not 0"],
    [{ index: 0, count: 1.5 }, "not 1.5"],
    [{ index: 0, count: 2, by: "name" }, 'shard.by must be "uid" or "namespace", not "name"'],
    [{ index: 0, total: 2 }, 'there is no option "total"'],
    [0, "must be a plain object"],
  ])("cannot be %j", (shard: any, message) => {
    const { transport } = new FakeServer({ schemas });
    expect(() => newFactory(transport, { shard })).toThrow(message);
    expect(() => newFactory(transport, {}).informerFor(Manor, { shard })).toThrow(message);
  });

  test("is part of an informer's identity, except by namespace for a kind without one", () => {
    const shard = { index: 1, count: 2, by: "namespace" } as const;
    const factory = newFactory(new FakeServer({ schemas }).transport, { shard });
    factory.informerFor(Manor);
    factory.informerFor(Manor, { shard });
    factory.informerFor(Manor, { shard: false });
    factory.informerFor(Namespace);
    factory.informerFor(Namespace, { shard: { index: 1, count: 2 } });
    expect(factory.informers().map(({ name }) => name)).toEqual([
      "manors.farm.example.com/v1 in shard 1 of 2 by namespace",
      "manors.farm.example.com/v1",
      "namespaces/v1",
      "namespaces/v1 in shard 1 of 2 by uid",
    ]);
  });

  test.each(["1.37", "1.38"])("works on a fake of %s", async (kubernetes) => {
    const { transport } = new FakeServer({ schemas, kubernetes });
    await populate(transport);
    for (const [by, streamingLists] of WAYS) {
      await expectPartition(transport, by, streamingLists);
      await expectServerFilter(transport, by, kubernetes === "1.38");
    }
  });
});

const filters = kubernetesMinor >= 36;
const apiServerFlags = filters ? ["--feature-gates=ShardedListAndWatch=true"] : [];

describeWithCluster("shards on a real server", { crds: sampleCrds, apiServerFlags }, (cluster) => {
  let populated: Promise<void> | undefined;

  test.each(WAYS)("by %s hold each object once", async (by, streamingLists) => {
    await (populated ??= populate(cluster.transport));
    await expectPartition(cluster.transport, by, streamingLists);
  });

  test.each(WAYS)(`by %s are ${filters ? "cut alike" : "ignored"} by the server`, async (by) => {
    await (populated ??= populate(cluster.transport));
    await expectServerFilter(cluster.transport, by, filters);
  });
});
