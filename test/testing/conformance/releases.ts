import { describe, expect, test } from "vitest";
import { kubernetesMinor } from "../../support/cluster.js";
import { type Context, manor, raw, refusal } from "./context.js";

const podSpec = { containers: [{ name: "main", image: "nginx:1" }] };

export function describeReleases({ server, clientset, namespace, manors }: Context) {
  const { get, post, patch } = raw(server);
  const core = () => clientset().coreV1();

  describe("what differs between releases", () => {
    test("a set in a selector may end in two commas from 1.35", async () => {
      const attempt = get(`/api/v1/namespaces/${namespace()}/pods?labelSelector=a in (x,,)`);
      expect(await refusal(attempt)).toBe(kubernetesMinor >= 35 ? "accepted" : "400 BadRequest");
    });

    test("an apply to a custom resource's status owns no metadata from 1.36", async () => {
      await manors().create(manor("web"));
      const applied = { metadata: { name: "web", labels: { a: "b" } }, status: {} };
      const { metadata } = await manors().applyStatus(applied);
      expect(metadata.labels).toBeUndefined();
      expect(JSON.stringify(metadata.managedFields).includes("f:labels")).toBe(kubernetesMinor < 36);
    });

    test("a StatefulSet gets a maxUnavailable from 1.37", async () => {
      const labels = { app: "db" };
      const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } };
      const set = await clientset()
        .appsV1()
        .statefulSets(namespace())
        .create({ metadata: { name: "db" }, spec });
      expect(set.spec.updateStrategy.rollingUpdate).toEqual({
        partition: 0,
        ...(kubernetesMinor >= 37 && { maxUnavailable: 1 }),
      });
    });

    test("an autoscaler has a generation from 1.37", async () => {
      const path = `/apis/autoscaling/v2/namespaces/${namespace()}/horizontalpodautoscalers`;
      const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
      await post(path, { metadata: { name: "web" }, spec: { scaleTargetRef, maxReplicas: 2 } });
      const { metadata } = await patch(`${path}/web`, { spec: { maxReplicas: 3 } });
      expect(metadata.generation).toBe(kubernetesMinor >= 37 ? 2 : undefined);
    });

    test("an update that creates drops a deletion time from 1.37", async () => {
      const metadata = { name: "web", deletionTimestamp: "2030-01-01T00:00:00Z" };
      const created = await core().endpoints(namespace()).update({ metadata });
      expect("deletionTimestamp" in created.metadata).toBe(kubernetesMinor < 37);
    });

    test("a pod's podIP and podIPs agree in all of them", async () => {
      const path = `/api/v1/namespaces/${namespace()}/pods`;
      await post(path, { metadata: { name: "web" }, spec: podSpec });
      const write = async (status: object) => (await patch(`${path}/web/status`, { status })).status;
      expect(await write({ podIPs: [{ ip: "10.1.0.1" }] })).toMatchObject({ podIP: "10.1.0.1" });
      expect(await write({ podIP: "10.1.0.2" })).toMatchObject({ podIPs: [{ ip: "10.1.0.2" }] });
    });
  });
}
