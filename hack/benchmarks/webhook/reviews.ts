import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { listenOn } from "../../../src/controller/manager/endpoints.js";
import { startTestCluster } from "../../../src/testing/index.js";
import { Random } from "../../../test/support/random.js";
import { ROOT } from "../shared/index.js";

export interface Workload {
  readonly name: string;
  readonly path: string;
  /** AdmissionReviews, as a real API server sent them. */
  readonly reviews: Buffer[];
}

const DISTINCT_REVIEWS = 200;

/** Creates varied objects on a real server, and records what it sends to a mutating webhook. */
export async function recordWorkloads(): Promise<Workload[]> {
  const kinds = [
    {
      name: "Manor",
      group: "farm.example.com",
      resource: "manors",
      path: "/mutate-farm-example-com-v1-manor",
      make: manor,
    },
    { name: "Pod", group: "", resource: "pods", path: "/mutate--v1-pod", make: pod },
  ].map((kind) => ({ ...kind, reviews: [] as Buffer[] }));
  const webhooks = kinds.map(({ group, resource, path }) => ({
    name: `${resource}.example.com`,
    clientConfig: { service: { namespace: "default", name: "bench", path } },
    rules: [{ apiGroups: [group], apiVersions: ["v1"], resources: [resource], operations: ["CREATE"] }],
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  }));
  await using cluster = await startTestCluster({
    crds: join(ROOT, "generated-samples/operator/config/crd"),
    webhooks: {
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "MutatingWebhookConfiguration",
      metadata: { name: "bench" },
      webhooks,
    },
  });
  const [cert, key] = ["tls.crt", "tls.key"].map((name) =>
    readFileSync(join(cluster.webhooks.certDir, name)),
  );
  const recorder = createServer({ cert, key }, (request, response) => {
    void text(request).then((body) => {
      kinds.find(({ path }) => request.url?.startsWith(path))?.reviews.push(Buffer.from(body));
      const { request: asked, ...header } = JSON.parse(body) as { request: { uid: string } };
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ ...header, response: { uid: asked.uid, allowed: true } }));
    });
  });
  await listenOn(recorder, cluster.webhooks.address);
  const random = new Random(1);
  try {
    for (const { group, resource, make } of kinds) {
      const path = `${group ? `/apis/${group}` : "/api"}/v1/namespaces/default/${resource}`;
      for (let count = 0; count < DISTINCT_REVIEWS; count++) {
        await cluster.transport.request({ method: "POST", path, body: make(random) });
      }
    }
  } finally {
    recorder.close().closeAllConnections();
  }
  return kinds;
}

function some<T>(random: Random, most: number, make: (index: number) => T): T[] {
  return Array.from({ length: 1 + random.below(most) }, (_, index) => make(index));
}

function metadata(random: Random): object {
  const app = `app-${random.below(1000)}`;
  return {
    name: `${app}-${randomUUID().slice(0, 8)}`,
    labels: { app, tier: random.pick(["web", "batch", "data"]) },
    annotations: { "example.com/revision": randomUUID() },
  };
}

function container(random: Random): { image: string; env: object[]; resources: object } {
  return {
    image: `registry.example.com/team-${random.below(20)}/service:${random.below(100)}.0`,
    env: some(random, 6, (index) => ({ name: `SETTING_${index}`, value: `value-${random.below(10_000)}` })),
    resources: { requests: { cpu: `${101 + random.below(800)}m`, memory: `${65 + random.below(900)}Mi` } },
  };
}

function manor(random: Random): object {
  const { env: envs, ...rest } = container(random);
  const ports = some(random, 3, (index) => ({ port: 8000 + index }));
  return {
    apiVersion: "farm.example.com/v1",
    kind: "Manor",
    metadata: metadata(random),
    spec: { ...rest, envs, ports, size: 1 + random.below(9) },
  };
}

function pod(random: Random): object {
  const containers = some(random, 3, (index) => ({
    ...container(random),
    name: `app-${index}`,
    ports: [{ containerPort: 8000 + index }],
    readinessProbe: { httpGet: { path: "/readyz", port: 8000 + index } },
    volumeMounts: [{ name: "config", mountPath: "/etc/app" }],
  }));
  const volumes = [{ name: "config", configMap: { name: `config-${random.below(1000)}` } }];
  return { metadata: metadata(random), spec: { containers, volumes } };
}
