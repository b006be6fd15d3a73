import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import {
  connect,
  dropManagedFields,
  getBigInt,
  isForbidden,
  isNotFound,
  type KindDescriptor,
  SharedInformerFactory,
} from "kgen/runtime";
import { expect, onTestFinished, test, vi } from "vitest";
import { deepCopyManor, Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import {
  createNamespace,
  describeWithCluster,
  hasSelectableFields,
  hasStreamingLists,
  kubernetesMinor,
} from "../support/cluster.js";
import { root, sampleCrds, scratch } from "../support/generate.js";
import { keysOf, Manor as PlainManor, record } from "./harness.js";
import { eventually, throughProxy } from "./real-server.js";

const core = (kind: string, plural: string): KindDescriptor => ({
  ...PlainManor,
  group: "",
  apiVersion: "v1",
  kind,
  plural,
});

for (const watchCache of [true, false]) {
  describeWithCluster(`with watchCache ${watchCache}`, { crds: sampleCrds, watchCache }, (cluster) => {
    test("the first list is streamed where the server can, and paged where it cannot", async () => {
      const { factory, create, proxy, errors } = await throughProxy(cluster, { pageSize: 2 });
      for (const name of ["a", "b", "c"]) await create(name);
      const informer = factory.farmV1().manors();
      await factory.start();
      expect(informer.lister().list()).toHaveLength(3);
      expect(proxy.requests[0]).toMatchObject({
        query: { sendInitialEvents: "true" },
        status: hasStreamingLists ? 200 : 422,
      });
      // Whether the watch cache can stream depends on etcd's version.
      const pages = proxy.requests.filter(({ query, status }) => query["limit"] && status === 200);
      expect(!hasStreamingLists ? [2] : watchCache ? [0, 2] : [0]).toContain(pages.length);
      expect(errors).toEqual([]);
    });

    test.runIf(kubernetesMinor >= 37)(
      "a plain watch takes over from a compressed list, and misses nothing",
      async () => {
        const { factory, create, proxy, errors } = await throughProxy(cluster);
        const informer = factory.farmV1().manors();
        await factory.start();
        const names = Array.from({ length: 20 }, (_, index) => `m${index}`);
        await Promise.all(names.map((name) => create(name)));
        await eventually(() => expect(informer.stats()).toMatchObject({ objects: 20, watches: 2 }));
        expect(informer.stats()).toMatchObject({ lists: 1, events: 20, watching: true });
        expect(proxy.requests.map(({ query }) => query["sendInitialEvents"])).toEqual(["true", undefined]);
        expect(errors).toEqual([]);
      },
    );

    test("a browser lists in pages", async () => {
      vi.stubGlobal("navigator", { userAgent: "Mozilla/5.0 (X11; Linux x86_64) Chrome/156.0.0.0" });
      onTestFinished(() => void vi.unstubAllGlobals());
      const { factory, create, proxy } = await throughProxy(cluster, { streamingLists: true });
      const informer = factory.farmV1().manors();
      await factory.start();
      await create("a");
      await eventually(() => expect(informer.lister().list()).toHaveLength(1));
      expect(proxy.requests.filter(({ query }) => query["sendInitialEvents"])).toEqual([]);
    });

    test("a cached object is frozen, goes back to the client, and keeps its large integers", async () => {
      const options = { freeze: true, transform: dropManagedFields };
      const { factory, create, manors, namespace } = await throughProxy(cluster, options);
      await create("web");
      await manors.patch("web", { merge: { spec: { quotaBytes: (2n ** 62n + 1n) as any } } });
      const lister = factory.farmV1().manors().lister();
      await factory.start();
      const cached = lister.get(namespace, "web")!;
      expect([Object.isFrozen(cached.spec), cached.metadata.managedFields]).toEqual([true, undefined]);
      const mine = deepCopyManor(await manors.update(cached));
      mine.spec.size = 3;
      await manors.update(mine);
      await eventually(() => expect(lister.get(namespace, "web")?.spec.size).toBe(3));
      expect(getBigInt(lister.get(namespace, "web")!.spec, "quotaBytes")).toBe(2n ** 62n + 1n);
    });

    test.runIf(hasSelectableFields)("objects enter and leave selectors", async () => {
      const { factory, create, manors, namespace } = await throughProxy(cluster);
      const filter = { labelSelector: "tier in (web)", fieldSelector: { "spec.image": "nginx" } };
      const events = record(factory.farmV1().manors(filter));
      await create("other");
      await factory.start();
      await create("web", { labels: { tier: "web" } });
      await manors.patch("web", { merge: { spec: { image: "httpd" } } });
      await manors.patch("other", { merge: { metadata: { labels: { tier: "web" } } } });
      const expected = [`add ${namespace}/web`, `delete ${namespace}/web`, `add ${namespace}/other`];
      await eventually(() => expect(events).toEqual(expected));
    });

    test.for([true, false])("metadata-only informers (streaming: %s)", async (streamingLists) => {
      const { factory, create, namespace } = await throughProxy(cluster, { streamingLists });
      const { metadata } = await create("listed");
      const lister = factory.metadataInformerFor(Manor).lister();
      await factory.start();
      await create("watched");
      await eventually(() => expect(lister.list()).toHaveLength(2));
      expect(lister.get(namespace, "listed")).toEqual({
        apiVersion: "meta.k8s.io/v1",
        kind: "PartialObjectMetadata",
        metadata,
      });
    });

    test("a built-in kind in several namespaces, whose list items have no type", async () => {
      const namespaces = await Promise.all([1, 2, 3].map(() => createNamespace(cluster.transport)));
      for (const namespace of namespaces) {
        const path = `/api/v1/namespaces/${namespace}/secrets`;
        await cluster.transport.request({ method: "POST", path, body: { metadata: { name: "s" } } });
      }
      const namespace = namespaces.slice(1).sort();
      await using factory = new SharedInformerFactory(cluster, { namespace, streamingLists: false });
      const lister = factory.informerFor(core("Secret", "secrets")).lister();
      await factory.start();
      expect(keysOf(lister.list())).toEqual(namespace.map((name) => `${name}/s`));
      expect(lister.list()[0]).toMatchObject({ apiVersion: "v1", kind: "Secret" });
    });

    test("start() rejects when the list is forbidden", async () => {
      await using transport = await connect({
        kubeconfig: cluster.kubeconfigFor({ name: "nobody" }),
        env: {},
      });
      await using factory = new SharedInformerFactory({ transport });
      factory.informerFor(Manor);
      await expect(factory.start()).rejects.toSatisfy(isForbidden);
    });

    test("start() rejects when the CRD is missing, or waits for it", async () => {
      const { factory, errors } = await throughProxy(cluster);
      const informer = factory.informerFor({ ...PlainManor, kind: "Silo", plural: "silos" });
      await expect(factory.start()).rejects.toSatisfy(isNotFound);
      const started = factory.start({ wait: true });
      await eventually(() => expect(errors.length).toBeGreaterThan(1));
      const version = {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object" } },
      };
      await cluster.installCrds({
        apiVersion: "apiextensions.k8s.io/v1",
        kind: "CustomResourceDefinition",
        metadata: { name: "silos.farm.example.com" },
        spec: {
          group: "farm.example.com",
          scope: "Namespaced",
          names: { kind: "Silo", plural: "silos" },
          versions: [version],
        },
      });
      await started;
      expect(informer.hasSynced()).toBe(true);
    });

    test("after stop() and close() a process holds no socket or timer", async () => {
      const program = `
        import { connect, SharedInformerFactory } from "kgen/runtime";
        const transport = await connect({ kubeconfig: process.argv[2], env: {} });
        const factory = new SharedInformerFactory({ transport }, { resyncPeriodMs: 60000, onError() {} });
        const kind = ${JSON.stringify(core("ConfigMap", "configmaps"))};
        factory.informerFor(kind).addEventHandler({ onAdd: () => new Promise(() => {}) });
        await factory.start();
        await new Promise((resolve) => factory.informerFor({ ...kind, plural: "missing" }).onError(resolve));
        const held = () => process.getActiveResourcesInfo().filter((name) => /TCP|TLS|Timeout/.test(name));
        const before = held();
        await factory.stop();
        await transport.close();
        await new Promise(setImmediate);
        console.log(JSON.stringify({ before, after: held() }));`;
      const file = join(scratch({ "main.mjs": program }), "main.mjs");
      const { stdout } = await promisify(execFile)(process.execPath, [file, cluster.kubeconfig], {
        cwd: root,
      });
      expect(JSON.parse(stdout)).toEqual({
        before: expect.arrayContaining(["TCPSocketWrap", "Timeout"]),
        after: [],
      });
    });
  });
}
