import { describe, expect, test, vi } from "vitest";
import { DynamicClient } from "../../../src/runtime/public.js";
import { type Context, manor, names, refusal, take } from "./context.js";

const summary = (events: any[]) =>
  events.map(({ type, object }) => `${type} ${object.metadata.name ?? ""}`.trim());

export function describeReads({ server, gen, clientset, namespace, manors }: Context) {
  const createAll = async (...all: string[]) => {
    for (const name of all)
      await manors().create(manor(name, { image: `${name}-image` }, { labels: { name } }));
  };

  describe("reads", () => {
    test("label and field selectors", async () => {
      await createAll("c", "a", "b");
      expect(names(await manors().list({ labelSelector: "name in (a,c),!other" }))).toEqual(["a", "c"]);
      expect(names(await manors().list({ fieldSelector: "spec.image!=a-image,metadata.name!=c" }))).toEqual([
        "b",
      ]);
      expect(await refusal(manors().list({ fieldSelector: "spec.size=1" }))).toBe("400 BadRequest");
      expect(await refusal(manors().list({ labelSelector: "a in b" }))).toBe("400 BadRequest");
      const everywhere = clientset().farmV1().manors();
      expect(
        names(await everywhere.list({ fieldSelector: { "metadata.namespace": namespace() } })),
      ).toHaveLength(3);
    });

    test("the pages of a list are one snapshot", async () => {
      await createAll("a", "b", "c");
      const first = await manors().list({ limit: 1 });
      expect(first.metadata.remainingItemCount).toBe(2);
      await manors().delete("b");
      await createAll("d");
      const rest = await manors().list({ continue: first.metadata.continue });
      expect([names(rest), rest.metadata.resourceVersion]).toEqual([
        ["b", "c"],
        first.metadata.resourceVersion,
      ]);
      expect(await refusal(manors().list({ continue: "nonsense" }))).toBe("400 BadRequest");
    });

    test("a watch replays all that happened since the list, and then follows", async () => {
      await createAll("a");
      const { resourceVersion } = (await manors().list()).metadata;
      await createAll("b");
      await manors().patch("a", { merge: { spec: { size: 2 } } });
      const events = take(3, manors().watch({ resourceVersion }));
      await manors().delete("b");
      expect(summary(await events)).toEqual(["ADDED b", "MODIFIED a", "DELETED b"]);
    });

    test("an object that leaves a watch's selection is deleted, in its last matching state", async () => {
      const { resourceVersion } = (await manors().list()).metadata;
      await createAll("a");
      const relabel = (name: string) => manors().patch("a", { merge: { metadata: { labels: { name } } } });
      const left = await relabel("other");
      await relabel("a");
      const events: any[] = await take(3, manors().watch({ resourceVersion, labelSelector: "name=a" }));
      expect(summary(events)).toEqual(["ADDED a", "DELETED a", "ADDED a"]);
      expect(events[1].object.metadata).toMatchObject({
        labels: { name: "a" },
        resourceVersion: left.metadata.resourceVersion,
      });
    });

    test("a watch with no resourceVersion starts with what exists, and ends at its timeout", async () => {
      await createAll("a", "b");
      expect(summary(await take(9, manors().watch({ timeoutSeconds: 1 })))).toEqual(["ADDED a", "ADDED b"]);
    });

    test("a streaming list ends with a bookmark", async () => {
      await createAll("a");
      const events: any[] = await take(
        2,
        manors().watch({ sendInitialEvents: true, allowWatchBookmarks: true }),
      );
      expect(summary(events)).toEqual(["ADDED a", "BOOKMARK"]);
      expect(events[1].object.metadata.annotations).toMatchObject({ "k8s.io/initial-events-end": "true" });
    });

    test("a metadata-only list", async () => {
      const { metadata } = await manors().create(manor("a"));
      const { body } = await server.transport.request({
        method: "GET",
        path: `/apis/farm.example.com/v1/namespaces/${namespace()}/manors`,
        headers: { accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1" },
      });
      expect((body as any).items).toEqual([
        { apiVersion: "meta.k8s.io/v1", kind: "PartialObjectMetadata", metadata },
      ]);
    });

    test("an informer syncs and follows", async () => {
      await createAll("a");
      const informers = new gen.InformerFactory(clientset(), { namespace: namespace() });
      const informer = informers.farmV1().manors();
      const seen: string[] = [];
      const note = (event: string) => (object: any) => void seen.push(`${event} ${object.metadata.name}`);
      informer.addEventHandler({ onAdd: note("add"), onUpdate: note("update"), onDelete: note("delete") });
      await informers.start();
      await manors().patch("a", { merge: { spec: { size: 2 } } });
      await manors().delete("a");
      await vi.waitFor(() => expect(seen).toEqual(["add a", "update a", "delete a"]), 60_000);
      await informers.stop();
    });

    test("discovery describes a group, and the dynamic client runs on it", async () => {
      const get = async (path: string, accept = "application/json") =>
        (await server.transport.request({ method: "GET", path, headers: { accept } })).body as any;
      expect((await get("/apis/shop.example.com")).versions.map(({ version }: any) => version)).toEqual([
        "v1",
        "v1beta1",
      ]);
      const { resources } = await get("/apis/shop.example.com/v1");
      expect(resources.map(({ name }: any) => name).sort()).toEqual([
        "gadgets",
        "widgets",
        "widgets/scale",
        "widgets/status",
      ]);
      const { items } = await get(
        "/apis",
        "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList",
      );
      expect(
        items.find(({ metadata }: any) => metadata.name === "shop.example.com").versions[0].resources,
      ).toContainEqual(
        expect.objectContaining({
          resource: "widgets",
          scope: "Namespaced",
          shortNames: ["wd"],
          categories: ["shop"],
        }),
      );
      const address = { group: "shop.example.com", version: "v1", resource: "widgets" };
      const dynamic = new DynamicClient(server.transport).resource(address, namespace());
      await dynamic.create({
        apiVersion: "shop.example.com/v1",
        kind: "Widget",
        metadata: { name: "w" },
        spec: {},
      });
      expect((await dynamic.get("w"))["spec"]).toEqual({ color: "red" });
      expect(await refusal(get("/apis/shop.example.com/v1/gizmos"))).toBe("404 NotFound");
    });

    test("after a compaction, old resourceVersions and tokens have expired", async () => {
      await createAll("a", "b");
      const { resourceVersion, continue: token } = (await manors().list({ limit: 1 })).metadata;
      await server.compact();
      expect(await refusal(take(1, manors().watch({ resourceVersion })))).toBe("410 Expired");
      expect(await refusal(manors().list({ continue: token }))).toBe("410 Expired");
      expect(await refusal(manors().list({ resourceVersion, resourceVersionMatch: "Exact" }))).toBe(
        "410 Expired",
      );
      expect(names(await manors().list({ resourceVersion }))).toEqual(["a", "b"]);
    });
  });
}
