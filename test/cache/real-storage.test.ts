import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  connect,
  deepCopy,
  DynamicClient,
  DynamicInformerFactory,
  stringifyJson,
  waitFor,
  waitUntilGone,
} from "kgen/runtime";
import { startTestCluster, type TestCluster } from "kgen/testing";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { canonicalJson, isEqual } from "../../src/core/json-values.js";
import { mergePatch } from "../../src/core/merge-patch.js";
import { findClusterBinaries } from "../../src/testing/cluster/binaries.js";
import { reservePort } from "../../src/testing/cluster/ports.js";
import { type Program, Workspace } from "../../src/testing/cluster/workspace.js";
import { createNamespace, hasCluster } from "../support/cluster.js";
import { FaultProxy } from "../support/fault-proxy.js";
import { eventually } from "./real-server.js";

const CONFIG_MAPS = { group: "", version: "v1", resource: "configmaps" };
const SILOS = { group: "farm.example.com", version: "v1", resource: "silos" };
const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const siloCrd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "silos.farm.example.com" },
  spec: {
    group: SILOS.group,
    scope: "Namespaced",
    names: { kind: "Silo", plural: "silos" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
  },
};

describe.skipIf(!hasCluster)("a server whose ConfigMaps are in an etcd of the test's own", () => {
  let cluster: TestCluster;
  let dynamic: DynamicClient;
  let workspace: Workspace;
  let etcd: Program;
  let startEtcd: () => Program;

  beforeAll(async () => {
    const [binaries, reserved] = await Promise.all([findClusterBinaries({}), reservePort()]);
    const url = `http://127.0.0.1:${reserved.port}`;
    const flags = [
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      "--listen-peer-urls=http://127.0.0.1:0",
    ];
    workspace = new Workspace();
    startEtcd = () =>
      workspace.run(binaries.etcd, [
        "--data-dir=data",
        "--heartbeat-interval=20",
        "--election-timeout=100",
        ...flags,
      ]);
    etcd = startEtcd();
    cluster = await startTestCluster({
      crds: [siloCrd],
      apiServerFlags: [`--etcd-servers-overrides=/configmaps#${url}`],
    });
    dynamic = new DynamicClient(cluster.transport);
    return () => reserved.release();
  });
  afterAll(() => Promise.all([cluster?.stop(), workspace?.remove()]));

  test.for([true, false])(
    "an object 9,990 levels deep is read, cached, copied, compared and written (streaming: %s)",
    async (streamingLists) => {
      const namespace = await createNamespace(cluster.transport);
      const silos = dynamic.resource(SILOS, namespace);
      let grain: unknown = 2n ** 53n + 1n;
      for (let level = 0; level < 9990; level++) grain = level % 100 === 0 ? { grain } : [grain];
      const created = await silos.create({ metadata: { name: "deep" }, spec: { grain } } as any);
      await using informers = new DynamicInformerFactory(dynamic, { namespace, streamingLists });
      const lister = informers.forResource(SILOS).lister();
      await informers.start();

      await silos.modify("deep", (silo) => void (silo.metadata.labels = { seen: "yes" }));
      const awaited = await waitFor(silos, "deep", (silo) => silo.metadata.labels);
      await eventually(() => expect(lister.get(namespace, "deep")?.metadata.labels).toBeDefined());
      const cached = lister.get(namespace, "deep")!;
      const { items } = await silos.list();
      const watch = silos.watch({ resourceVersion: created.metadata.resourceVersion });
      const watched = [];
      for await (const { object } of watch) if (watched.push(object)) break;

      for (const silo of [
        awaited,
        cached,
        deepCopy(cached),
        mergePatch({}, cached),
        items[0],
        watched[0],
      ] as any[]) {
        expect(stringifyJson(silo.spec) === stringifyJson({ grain })).toBe(true);
        expect(isEqual(silo.spec, { grain })).toBe(true);
      }
      expect(canonicalJson(cached["spec"]) === canonicalJson({ grain })).toBe(true);
      let innermost: any = cached["spec"];
      while (typeof Object.values(innermost)[0] === "object") [innermost] = Object.values(innermost);
      expect(Object.isFrozen(innermost)).toBe(true);
      await silos.delete("deep");
      await waitUntilGone(silos, "deep");
    },
  );

  /** An informer on a namespace of its own, behind a proxy that can keep it from the server. */
  async function observed() {
    const namespace = await createNamespace(cluster.transport);
    const client = dynamic.resource(CONFIG_MAPS, namespace);
    const proxy = await FaultProxy.start(cluster);
    const transport = await connect({ server: proxy.url, ca: proxy.ca, token: cluster.token, env: {} });
    const errors: string[] = [];
    const onError = (error: unknown) => errors.push(String(error));
    const factory = new DynamicInformerFactory(
      { transport },
      { namespace, onError, silenceTimeoutMs: 4000, backoff: { maxMs: 500 } },
    );
    onTestFinished(() =>
      factory
        .stop()
        .then(() => transport.close())
        .then(() => proxy.close()),
    );
    const lister = factory.forResource(CONFIG_MAPS).lister();
    await factory.start();
    const names = () =>
      lister
        .list()
        .map(({ metadata }) => metadata.name)
        .sort();
    const create = async (prefix: string, count = 1) => {
      for (let n = 0; n < count; n++) await client.create({ metadata: { name: `${prefix}-${n}` } } as any);
    };
    return { proxy, errors, names, create };
  }

  test("informers mend their caches after a restore, whether or not the new history has passed their version", async () => {
    const [passed, ahead] = [await observed(), await observed()];
    await passed.create("kept");
    await ahead.create("kept");
    const [data, backup] = [join(workspace.folder, "data"), join(workspace.folder, "backup")];
    cpSync(data, backup, { recursive: true });
    await passed.create("lost");
    await eventually(() => expect(passed.names()).toEqual(["kept-0", "lost-0"]));

    await passed.proxy.whileDown(async () => {
      await ahead.create("lost", 30);
      await eventually(() => expect(ahead.names()).toHaveLength(31));
      await Promise.all([cluster.killApiServer(), etcd.kill()]);
      rmSync(data, { recursive: true });
      renameSync(backup, data);
      etcd = startEtcd();
      await cluster.startApiServer();
      await passed.create("new", 3);
    });

    await eventually(() => expect(passed.names()).toEqual(["kept-0", "new-0", "new-1", "new-2"]));
    await eventually(() => expect(ahead.names()).toEqual(["kept-0"]));
  });
});
