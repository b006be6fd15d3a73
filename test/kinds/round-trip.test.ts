// Clients generated from the snapshot and from a cluster, on a real server.
import { once } from "node:events";
import { createServer } from "node:https";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { isNotFound } from "../../src/runtime/public.js";
import { createNamespace, describeWithCluster } from "../support/cluster.js";
import { compile } from "../support/compile.js";
import { generateInScratch, writeFiles } from "../support/generate.js";

const GROUPS = [
  "core/v1",
  "apps/v1",
  "networking.k8s.io/v1",
  "rbac.authorization.k8s.io/v1",
  "discovery.k8s.io/v1",
  "events.k8s.io/v1",
  "authorization.k8s.io/v1",
  "apiextensions.k8s.io/v1",
];

const labels = { app: "web" };
const container = {
  name: "web",
  image: "nginx:1.27",
  ports: [{ name: "http", containerPort: 80 }],
  env: [{ name: "MODE", valueFrom: { configMapKeyRef: { name: "settings", key: "mode" } } }],
  resources: { limits: { cpu: "500m", memory: "1Gi" } },
  readinessProbe: { httpGet: { port: "http" } },
};
const deployment = {
  metadata: { name: "web" },
  spec: {
    replicas: 2,
    selector: { matchLabels: labels },
    strategy: { rollingUpdate: { maxSurge: "50%", maxUnavailable: 0 } },
    template: { metadata: { labels }, spec: { containers: [container, { name: "proxy", image: "envoy" }] } },
  },
};
const service = {
  metadata: { name: "web" },
  spec: {
    selector: labels,
    ports: [
      { name: "a", port: 80, targetPort: "http" },
      { name: "b", port: 81, targetPort: 8081 },
    ],
  },
};
const from = [
  {
    podSelector: { matchExpressions: [{ key: "tier", operator: "In", values: ["edge"] }] },
    namespaceSelector: {},
  },
  { ipBlock: { cidr: "10.0.0.0/8", except: ["10.1.0.0/16"] } },
];
const policy = {
  metadata: { name: "web" },
  spec: { podSelector: {}, ingress: [{ from, ports: [{ port: "http" }] }] },
};
const pod = (name, spec = {}) => ({ metadata: { name }, spec: { containers: [container], ...spec } });

describeWithCluster("built-in kinds", {}, (cluster) => {
  describe.each(["--builtin", "--from-cluster"])("%s", (source) => {
    let folder, clientset, informers, namespace, core;
    /** What the server returned, by the type that should describe it. */
    const replies = [];
    const keep = (group, type, object) => replies.push({ group, type, object });

    beforeAll(async () => {
      const live = { cluster: { kubeconfig: cluster.kubeconfig }, include: GROUPS };
      const generated = await generateInScratch(source === "--builtin" ? { builtin: GROUPS } : live);
      const { Clientset, InformerFactory } = await generated.load();
      folder = generated.folder;
      namespace = await createNamespace(cluster.transport);
      clientset = new Clientset(cluster.transport);
      informers = new InformerFactory(clientset, { namespace });
      core = clientset.coreV1();
      // No controller runs to create it, and pods need it.
      await core.serviceAccounts(namespace).apply({ metadata: { name: "default" } });
    });

    test.each([
      ["Deployment", "apps", "deployments", deployment],
      ["Service", "core", "services", service],
      ["NetworkPolicy", "networking.k8s.io", "networkPolicies", policy],
    ])("a %s round-trips unchanged", async (kind, group, accessor, manifest) => {
      const client = clientset[`${group.split(".")[0]}V1`]()[accessor](namespace);
      const created = await client.create(manifest);
      expect(created).toMatchObject(manifest);
      const read = await client.get("web");
      // The server gives a new resourceVersion to any write that changes something.
      expect([read, await client.update(read)]).toEqual([created, created]);
      expect((await client.list()).items).toEqual([created]);
      keep(group, `Stored${kind}`, created);
    });

    test("a strategic merge patch merges containers by name", async () => {
      const spec = { template: { spec: { containers: [{ name: "proxy", image: "envoy:2" }] } } };
      const patched = await clientset.appsV1().deployments(namespace).patch("web", { strategic: { spec } });
      expect(patched.spec.template.spec.containers.map(({ image }) => image)).toEqual([
        "nginx:1.27",
        "envoy:2",
      ]);
    });

    test("scale and status are written, and an informer sees them", async () => {
      const deployments = clientset.appsV1().deployments(namespace);
      const lister = informers.appsV1().deployments().lister();
      onTestFinished(() => informers.stop());
      await informers.start();
      await deployments.updateScale("web", { ...(await deployments.getScale("web")), spec: { replicas: 5 } });
      await deployments.updateStatus({ ...(await deployments.get("web")), status: { replicas: 4 } });
      await expect
        .poll(() => lister.get(namespace, "web"), { timeout: 60_000 })
        .toMatchObject({ spec: { replicas: 5 }, status: { replicas: 4 } });
    });

    test("createToken gives a token for the service account", async () => {
      const reply = await core
        .serviceAccounts(namespace)
        .createToken("default", { spec: { audiences: ["vault"] } });
      const claims = JSON.parse(Buffer.from(reply.status.token.split(".")[1], "base64url").toString());
      expect(claims).toMatchObject({ aud: ["vault"], sub: `system:serviceaccount:${namespace}:default` });
      keep("authentication.k8s.io", "TokenRequest", reply);
    });

    test("evict deletes a pod", async () => {
      const pods = core.pods(namespace);
      await pods.create(pod("evicted"));
      expect(await pods.evict("evicted")).toMatchObject({ kind: "Status", status: "Success" });
      await expect(pods.get("evicted")).rejects.toSatisfy(isNotFound);
    });

    test("a pod is bound, resized and given an ephemeral container", async () => {
      const pods = core.pods(namespace);
      const nodeName = `${namespace}-roomy`;
      await core
        .nodes()
        .create({ metadata: { name: nodeName }, status: { capacity: { cpu: "4", memory: "4Gi" } } });
      await pods.create(pod("edited"));
      await pods.bind("edited", { target: { kind: "Node", name: nodeName } });
      const containers = [{ name: "web", resources: { limits: { cpu: "600m" }, requests: { cpu: "600m" } } }];
      const resize = { strategic: { spec: { containers } } };
      // Newer servers hold a resize against the node, which they read from a cache.
      await vi.waitFor(() => pods.patchResize("edited", resize, { dryRun: true }), 30_000);
      const resized = await pods.patchResize("edited", resize);
      const spec = { ...resized.spec, ephemeralContainers: [{ name: "debug", image: "busybox" }] };
      const edited = await pods.updateEphemeralContainers("edited", { ...resized, spec });
      expect(edited.spec).toMatchObject({
        nodeName,
        containers,
        ephemeralContainers: [{ name: "debug" }],
      });
      expect((await pods.list({ fieldSelector: { "spec.nodeName": nodeName } })).items).toEqual([edited]);
      keep("core", "StoredPod", edited);
    });

    test("logs streams what the node writes, as it writes it", async () => {
      const kubelet = createServer(cluster.issueCertificate({ name: "kubelet" })).listen(0, "127.0.0.1");
      onTestFinished(() => kubelet.close().closeAllConnections());
      await once(kubelet, "listening");
      const addresses = [{ type: "InternalIP", address: "127.0.0.1" }];
      const status = { addresses, daemonEndpoints: { kubeletEndpoint: { Port: kubelet.address().port } } };
      await core.nodes().create({ metadata: { name: namespace }, status });
      await core.pods(namespace).create(pod("talker", { nodeName: namespace }));

      const log = core.pods(namespace).logs("talker", { follow: true, tailLines: 3 });
      const first = log.next();
      const [request, response] = await Promise.race([once(kubelet, "request"), first]);
      expect(request.url).toBe(`/containerLogs/${namespace}/talker/web?follow=true&tailLines=3`);
      response.write("started\n");
      expect((await first).value).toBe("started\n");
      response.end("stopped\n");
      expect([(await log.next()).value, (await log.next()).done]).toEqual(["stopped\n", true]);
    });

    test("a review has only create, and answers in its status", async () => {
      const spec = { resourceAttributes: { verb: "get", resource: "pods" } };
      const review = await clientset
        .authorizationV1()
        .selfSubjectAccessReviews()
        .create({ metadata: {}, spec });
      expect(review.status.allowed).toBe(true);
    });

    test("the types describe what the server returned, nulls included", async () => {
      const metadata = { name: "empty" };
      keep(
        "rbac.authorization.k8s.io",
        "StoredRole",
        await clientset.rbacV1().roles(namespace).create({ metadata }),
      );
      const slices = clientset.discoveryV1().endpointSlices(namespace);
      keep(
        "discovery.k8s.io",
        "StoredEndpointSlice",
        await slices.create({ metadata, addressType: "IPv4", endpoints: [] }),
      );
      keep(
        "core",
        "StoredEvent",
        await core.events(namespace).create({ metadata, involvedObject: { namespace } }),
      );
      keep("events.k8s.io", "StoredEvent", await clientset.eventsV1().events(namespace).get("empty"));
      const lines = replies.map(
        ({ group, type, object }, index) =>
          `export const reply${index}: import("./gen/${group}/v1/index.js").${type} = ${JSON.stringify(object)};`,
      );
      writeFiles(folder, { "replies.ts": lines.join("\n") });
      expect(await compile(folder)).toEqual([]);
    });
  });
});
