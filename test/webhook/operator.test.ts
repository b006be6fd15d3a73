// The Manor operator gains a v2. The tests are the steps of one upgrade, so they run in order.
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Clientset } from "../../generated-samples/operator/gen/index.js";
import { installManorOperator, SAMPLE } from "../support/operator.js";
import type { Replica } from "../support/replica.js";
import { eventually } from "../controller/harness.js";
import { createNamespace, describeWithCluster } from "../support/cluster.js";
import { sendTls } from "./harness.js";

const resources = { limits: { cpu: "1", memory: "1Gi" } };
const env = [
  { name: "A", value: "1" },
  { name: "B", valueFrom: { secretKeyRef: { name: "s", key: "k" } } },
];
const ports = [
  { port: 80, targetPort: 8080 },
  { port: 443, targetPort: 8443 },
];
const asV1 = (size: number) => ({ image: "nginx:1.27", size, resources, envs: env, ports });
const asV2 = (replicas: number) => ({
  replicas,
  container: { image: "nginx:1.27", resources, env },
  service: { ports },
});
const PHASES = ["before", "after"] as const;
const labels = { tier: "web" };
const status = { replicas: 7, selector: "a=b" };

describeWithCluster(
  "the Manor operator's upgrade",
  { crds: join(SAMPLE, "config/crd"), webhooks: true },
  (cluster) => {
    const clients = (namespace: string) => {
      const clientset = new Clientset(cluster.transport);
      return { v1: clientset.farmV1().manors(namespace), v2: clientset.farmV2().manors(namespace) };
    };
    const crd = () =>
      load(readFileSync(join(SAMPLE, "config/crd-v2/farm.example.com_manors.yaml"), "utf8")) as any;
    const namespaces = { before: "", after: "" };
    let operator: Replica;
    let start: (...flags: string[]) => Promise<Replica>;

    beforeAll(async () => {
      for (const phase of PHASES) {
        const { v1 } = clients((namespaces[phase] = await createNamespace(cluster.transport)));
        await v1.create({ metadata: { name: "created", labels }, spec: asV1(2) });
        await v1.apply({ metadata: { name: "applied", labels }, spec: asV1(2) }, { fieldManager: "user" });
        for (const name of ["created", "applied"]) await v1.applyStatus({ metadata: { name }, status });
      }
      const startReplica = await installManorOperator(cluster);
      const { address, certDir } = cluster.webhooks;
      start = (...flags) =>
        startReplica(`--webhook-bind-address=${address}`, `--webhook-cert-path=${certDir}`, ...flags);
      // Another holds the lease, so this replica serves webhooks and changes nothing.
      const spec = { holderIdentity: "another", leaseDurationSeconds: 3600 };
      const path = "/apis/coordination.k8s.io/v1/namespaces/farm-system/leases";
      await cluster.transport.request({
        method: "POST",
        path,
        body: { metadata: { name: "manor-operator" }, spec },
      });
      await cluster.installCrds(crd());
      await cluster.installWebhooks(join(SAMPLE, "config/webhook"));
      operator = await start("--leader-elect");
    });
    afterAll(() => operator?.end("SIGKILL"));

    async function readsWhole(namespace: string) {
      const { v1, v2 } = clients(namespace);
      const whole = (spec: object, name: string) => [name, labels, spec, status];
      const parts = ({ metadata, spec, status }: any) => [metadata.name, metadata.labels, spec, status];
      const both = async (name: string, size: number) => {
        expect(parts(await v1.get(name))).toEqual(whole(asV1(size), name));
        expect(parts(await v2.get(name))).toEqual(whole(asV2(size), name));
      };
      await both("created", 2);
      await both("applied", 2);
      const [list1, list2] = [await v1.list(), await v2.list()];
      expect(list1.items.map(parts)).toEqual(["applied", "created"].map((name) => whole(asV1(2), name)));
      expect(list2.items.map(parts)).toEqual(["applied", "created"].map((name) => whole(asV2(2), name)));

      const user = { fieldManager: "user" };
      const writes: [string, () => Promise<unknown>][] = [
        ["created", () => v2.patch("created", { merge: { spec: { replicas: 3 } } })],
        ["created", () => v1.patch("created", { json: [{ op: "replace", path: "/spec/size", value: 4 }] })],
        [
          "created",
          () =>
            v2.apply(
              { metadata: { name: "created" }, spec: { replicas: 5 } },
              { fieldManager: "scaler", force: true },
            ),
        ],
        [
          "created",
          () => v1.apply({ metadata: { name: "created" }, spec: { size: 6 } }, { fieldManager: "scaler" }),
        ],
        // The manager that applied v1 moves to v2 and back, which has the server convert objects with no spec.
        ["applied", () => v2.apply({ metadata: { name: "applied", labels }, spec: asV2(7) }, user)],
        ["applied", () => v1.apply({ metadata: { name: "applied", labels }, spec: asV1(8) }, user)],
        [
          "applied",
          () =>
            v2.applyScale("applied", { spec: { replicas: 9 } }, { fieldManager: "autoscaler", force: true }),
        ],
      ];
      const { resourceVersion } = list2.metadata;
      const watches = [v1.watch({ resourceVersion }), v2.watch({ resourceVersion })];
      for (const [index, [name, write]] of writes.entries()) {
        await write();
        await both(name, index + 3);
        const events = await Promise.all(
          watches.map(async (watch) => parts((await watch.next()).value!.object)),
        );
        expect(events).toEqual([whole(asV1(index + 3), name), whole(asV2(index + 3), name)]);
      }
      for (const watch of watches) await watch.return();
      expect(operator.complaints).toEqual([]);
    }

    test("objects written as v1 read whole in both versions, through every verb", async () => {
      await readsWhole(namespaces.before);
      expect(await operator.isLeader()).toBe(false);
    });

    test("the defaulter and the validator cover both versions", async () => {
      const { v1, v2 } = clients("default");
      const container = { image: "nginx:1.27" };
      const service = { ports: [{ port: 81, nodePort: 30081 }] };
      const annotations = { "farm.example.com/protected": "true" };
      const created = await v2.create({
        metadata: { name: "first", annotations },
        spec: { container, service },
      });
      expect(created.spec.service.ports).toEqual([{ port: 81, targetPort: 81, nodePort: 30081 }]);
      const second = () =>
        v1.create({ metadata: { name: "second" }, spec: { ...container, ...service } }, { dryRun: true });
      await eventually(
        () =>
          expect(second()).rejects.toThrow(
            "spec.ports[0].nodePort: Invalid value: 30081: default/first has this port",
          ),
        50,
      );
      await expect(
        v2.patch("first", { merge: { spec: { container: { image: "nginx:latest" } } } }),
      ).rejects.toThrow("pin a tag");
      await expect(v2.delete("first")).rejects.toThrow("Forbidden: remove it first");
      await expect(v2.create({ metadata: { name: "bare" } } as never)).rejects.toThrow(
        "spec: Required value",
      );
    });

    test("they still do once storage has moved to v2", async () => {
      const storageHash = async () => {
        const { body } = await cluster.transport.request({
          method: "GET",
          path: "/apis/farm.example.com/v2",
        });
        return (body as any).resources[0].storageVersionHash;
      };
      const [moved, oldHash] = [crd(), await storageHash()];
      for (const version of moved.spec.versions) version.storage = version.name === "v2";
      await cluster.installCrds(moved);
      await eventually(async () => expect(await storageHash()).not.toBe(oldHash), 50);
      // One of the two objects is rewritten, so the other is still stored as v1 when it is first read.
      const { v1, v2 } = clients(namespaces.after);
      await v2.patch("created", { merge: {} });
      await readsWhole(namespaces.after);

      // With no webhook, only the stored version can be read.
      expect(await operator.end("SIGTERM")).toBe(0);
      expect((await v2.get("applied")).spec).toEqual(asV2(9));
      await expect(v1.get("applied")).rejects.toThrow("conversion webhook");
    });

    test("a leader whose cache needs its own conversion starts, and reconciles", async () => {
      operator = await start();
      const deployments = new Clientset(cluster.transport).appsV1().deployments(namespaces.after);
      await eventually(async () => expect((await deployments.get("applied")).spec.replicas).toBe(9), 100);
      await eventually(
        async () =>
          expect(
            (await clients(namespaces.after).v2.get("applied")).status?.observedGeneration,
          ).toBeGreaterThan(1),
        100,
      );
      expect(await operator.end("SIGTERM")).toBe(0);
    });

    test("1,000 creates, 50 at a time, with a new certificate in the middle: none fails", async () => {
      operator = await start("--leader-elect");
      const namespace = await createNamespace(cluster.transport);
      const port = Number(cluster.webhooks.address.split(":")[1]);
      const served = async () => (await sendTls({ port, ca: cluster.ca })).serial;
      let next = 0;
      let rotated: Promise<unknown> | undefined;
      const rotate = () => {
        const { serialNumber } = new X509Certificate(cluster.rotateWebhookCertificate().cert);
        return eventually(async () => expect(await served()).toBe(serialNumber), 100);
      };
      const createSome = async () => {
        for (let index = next++; index < 1000; index = next++) {
          if (index === 500) rotated = rotate();
          if (index >= 750) await rotated;
          const { spec } = await clients(namespace).v1.create({
            metadata: { name: `m-${index}` },
            spec: { image: "nginx:1.27" },
          });
          expect(spec.ports).toEqual([{ port: 80, targetPort: 80 }]);
        }
      };
      await Promise.all(Array.from({ length: 50 }, createSome));
      expect((await clients(namespace).v1.list()).items).toHaveLength(1000);
      // Exactly, so no create was retried.
      expect(await operator.metric(/^controller_runtime_webhook_requests_total.*mutate/)).toBe(1000);
      expect(await operator.metric(/^controller_runtime_webhook_requests_total.*validate.*"200"/)).toBe(1000);
    }, 600_000);
  },
);
