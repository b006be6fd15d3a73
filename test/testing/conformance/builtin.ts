import { describe, expect, test } from "vitest";
import { type Context, refusal } from "./context.js";

const podSpec = { containers: [{ name: "main", image: "nginx:1", resources: { limits: { cpu: "0.5" } } }] };
const deployment = {
  metadata: { name: "web" },
  spec: {
    selector: { matchLabels: { app: "web" } },
    template: { metadata: { labels: { app: "web" } }, spec: podSpec },
  },
};

export function describeBuiltinKinds({ server, clientset, namespace }: Context) {
  const deployments = () => clientset().appsV1().deployments(namespace());
  const core = () => clientset().coreV1();

  describe("built-in kinds", () => {
    test("a Deployment is defaulted, validated and scaled", async () => {
      const created = await deployments().create(deployment);
      expect(created).toMatchObject({
        spec: { replicas: 1, strategy: { type: "RollingUpdate" } },
        status: {},
      });
      expect(created.spec.template.spec.containers[0]).toMatchObject({
        imagePullPolicy: "IfNotPresent",
        resources: { limits: { cpu: "500m" } },
      });
      expect(
        (await deployments().applyScale("web", { spec: { replicas: 3 } }, { force: true })).status.selector,
      ).toBe("app=web");
      const reselect = { merge: { spec: { selector: { matchLabels: { tier: "a" } } } } };
      expect(await refusal(deployments().patch("web", reselect))).toBe(
        "422 Invalid spec.selector spec.template.metadata.labels",
      );
      expect(await refusal(deployments().create({ ...deployment, spec: { replicas: "3" } }))).toBe(
        "400 BadRequest",
      );
      // An update needs no resourceVersion.
      expect((await deployments().update(deployment)).metadata.generation).toBe(3);
    });

    test("a strategic patch merges by key, and follows its directives", async () => {
      await deployments().create(deployment);
      const patch = async (spec: object) =>
        (
          await deployments().patch("web", { strategic: { spec: { template: { spec } } } })
        ).spec.template.spec.containers.map(({ name }: any) => name);
      expect(await patch({ containers: [{ name: "side", image: "x" }] })).toEqual(["side", "main"]);
      expect(await patch({ "$setElementOrder/containers": [{ name: "main" }, { name: "side" }] })).toEqual([
        "main",
        "side",
      ]);
      expect(await patch({ containers: [{ name: "main", $patch: "delete" }] })).toEqual(["side"]);
      const strategy = { $retainKeys: ["type"], type: "Recreate" };
      expect((await deployments().patch("web", { strategic: { spec: { strategy } } })).spec.strategy).toEqual(
        { type: "Recreate" },
      );
    });

    test("a Secret's stringData becomes data, and an immutable one stays so", async () => {
      const secrets = core().secrets(namespace());
      const secret = await secrets.create({
        metadata: { name: "s" },
        stringData: { a: "é" },
        immutable: true,
      });
      expect([secret.type, secret.data, secret.stringData]).toEqual(["Opaque", { a: "w6k=" }, undefined]);
      expect(await refusal(secrets.update({ ...secret, data: {} }))).toBe("422 Invalid data");
    });

    test("a Service gets an address and node ports, and keeps them", async () => {
      const services = core().services(namespace());
      const service = { metadata: { name: "web" }, spec: { type: "NodePort", ports: [{ port: 80 }] } };
      const { spec } = await services.create(service);
      expect(spec.clusterIP).toMatch(/^10\.0\./);
      expect(spec.ports[0].nodePort).toBeGreaterThanOrEqual(30_000);
      expect((await services.update(service)).spec).toEqual(spec);
    });

    test("a pod on a node lingers for its grace period", async () => {
      const pods = core().pods(namespace());
      const pod = await pods.create({ metadata: { name: "p" }, spec: { ...podSpec, nodeName: "n" } });
      expect(pod.status).toEqual({ phase: "Pending", qosClass: "Burstable" });
      expect((await pods.delete("p")).metadata.deletionGracePeriodSeconds).toBe(30);
      expect(await pods.delete("p", { gracePeriodSeconds: 0 })).toBeUndefined();
      expect(await refusal(pods.get("p"))).toBe("404 NotFound");
    });

    test("a Job gets a selector, and orphans its pods only for a client that names no policy", async () => {
      const jobs = clientset().batchV1().jobs(namespace());
      const job = await jobs.create({
        metadata: { name: "j" },
        spec: { template: { spec: { ...podSpec, restartPolicy: "Never" } } },
      });
      expect(job.spec.selector.matchLabels).toEqual({
        "batch.kubernetes.io/controller-uid": job.metadata.uid,
      });
      expect(await jobs.delete("j")).toBeUndefined();
      expect(await refusal(jobs.get("j"))).toBe("404 NotFound");

      await jobs.create({
        metadata: { name: "k" },
        spec: { template: { spec: { ...podSpec, restartPolicy: "Never" } } },
      });
      await server.transport.request({
        method: "DELETE",
        path: `/apis/batch/v1/namespaces/${namespace()}/jobs/k`,
      });
      expect((await jobs.get("k")).metadata.finalizers).toEqual(["orphan"]);
    });

    test("a field that a schema requires may be empty if the server allows it", async () => {
      const path = `/apis/discovery.k8s.io/v1/namespaces/${namespace()}/endpointslices`;
      const create = (body: object) => refusal(server.transport.request({ method: "POST", path, body }));
      expect(await create({ metadata: { name: "a" }, addressType: "IPv4" })).toBe("accepted");
      expect(await create({ metadata: { name: "b" } })).toBe("422 Invalid addressType");
    });

    test("an event written to one API is read from the other", async () => {
      const body = {
        metadata: { name: "e" },
        eventTime: "2030-01-02T03:04:05.000006Z",
        regarding: { kind: "Pod", name: "p", namespace: namespace() },
        type: "Normal",
        reason: "Tested",
        action: "Test",
        note: "hello",
        reportingController: "example.com/test",
        reportingInstance: "one",
      };
      await server.transport.request({
        method: "POST",
        path: `/apis/events.k8s.io/v1/namespaces/${namespace()}/events`,
        body,
      });
      const { items } = await core()
        .events(namespace())
        .list({ fieldSelector: { "involvedObject.name": "p" } });
      expect(items).toMatchObject([{ message: "hello", eventTime: body.eventTime, firstTimestamp: null }]);
    });

    test("a deleted namespace takes nothing new, and goes once it is finalized", async () => {
      const namespaces = core().namespaces();
      const terminating = await namespaces.delete(namespace()).then(() => namespaces.get(namespace()));
      expect(terminating.status.phase).toBe("Terminating");
      const create = () =>
        refusal(
          core()
            .configMaps(namespace())
            .create({ metadata: { generateName: "c-" } }),
        );
      await expect.poll(create, { timeout: 60_000 }).toBe("403 Forbidden metadata.namespace");
      await namespaces.finalize(namespace(), { ...terminating, spec: {} });
      expect(await refusal(namespaces.get(namespace()))).toBe("404 NotFound");
    });
  });
}
