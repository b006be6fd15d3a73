// The cluster behind the sample. A dashboard for a real cluster needs none of this.
import { randomUUID } from "node:crypto";
import { clientFor, DynamicClient, isConflict, isNotFound, type Transport } from "kgen/runtime";
import { startTestCluster, type TestCluster } from "kgen/testing";
import { Manor, type ManorSpec, type ManorStatus } from "../gen/farm.example.com/v1/index.js";
import { NAMESPACE } from "../settings.js";
import type { Upstream } from "./proxy.js";

const USER = "dashboard";

const MANORS: Record<string, ManorSpec> = {
  web: { image: "nginx:1.27", size: 3, expose: "NodePort" },
  orders: { image: "example.com/farm/orders:2.4.1", size: 2 },
  cache: { image: "redis:7.4" },
  harvest: { image: "example.com/farm/harvest:0.9.0", size: 0 },
};

/** `upstream` signs in as a user of the dashboard's own, who has no rights yet. */
export async function startCluster(): Promise<{ cluster: TestCluster; upstream: Upstream }> {
  const token = randomUUID();
  const crds = new URL("../crd.yaml", import.meta.url);
  const cluster = await startTestCluster({ crds, users: [{ name: USER, token }] });
  return { cluster, upstream: { url: cluster.url, ca: cluster.ca, token } };
}

/** Lets the dashboard's user do what the page does, and no more. */
export async function allowManors(transport: Transport): Promise<void> {
  const apiGroup = "rbac.authorization.k8s.io";
  const common = { apiVersion: `${apiGroup}/v1`, metadata: { name: USER, namespace: NAMESPACE } };
  const rules = [
    { apiGroups: [Manor.group], resources: ["manors"], verbs: ["list", "watch", "create", "delete"] },
    { apiGroups: [Manor.group], resources: ["manors/scale"], verbs: ["update"] },
  ];
  const subjects = [{ apiGroup, kind: "User", name: USER }];
  await new DynamicClient(transport).applyAll([
    { ...common, kind: "Role", rules },
    { ...common, kind: "RoleBinding", roleRef: { apiGroup, kind: "Role", name: USER }, subjects },
  ]);
}

export async function addManors(transport: Transport): Promise<void> {
  const manors = clientFor(transport, Manor, NAMESPACE);
  for (const [name, spec] of Object.entries(MANORS)) await manors.create({ metadata: { name }, spec });
}

/** A test cluster has no nodes, so this stands in for an operator: it starts or stops one replica a second. */
export async function pretendToRunManors(transport: Transport): Promise<NodeJS.Timeout> {
  const manors = clientFor(transport, Manor, NAMESPACE);
  const step = async (): Promise<void> => {
    for await (const manor of manors.listAll()) {
      const status = nextStatus(manor.spec.size, manor.status?.replicas ?? 0);
      if (status.phase === manor.status?.phase && status.replicas === manor.status?.replicas) continue;
      await manors.updateStatus({ ...manor, status }).catch((error: unknown) => {
        if (!isConflict(error) && !isNotFound(error)) throw error;
      });
    }
  };
  await step();
  return setInterval(() => void step().catch((error: unknown) => console.error(String(error))), 1000);
}

function nextStatus(size: number, ready: number): ManorStatus {
  const replicas = ready + Math.sign(size - ready);
  return { replicas, phase: replicas !== size ? "Scaling" : size === 0 ? "Stopped" : "Running" };
}
