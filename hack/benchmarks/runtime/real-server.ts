import { join } from "node:path";
import { startTestCluster, type TestCluster } from "../../../src/testing/cluster/test-cluster.js";
import { ROOT } from "../shared/index.js";
import { sampleManor } from "./objects/manors.js";

/** A real server that holds the one Manor which the programs get. */
export async function startClusterWithManor(): Promise<TestCluster> {
  const cluster = await startTestCluster({ crds: join(ROOT, "generated-samples/crd/crds") });
  const manor = sampleManor(0, 0);
  const metadata = { ...(manor["metadata"] as object), namespace: "default", resourceVersion: "" };
  const path = "/apis/farm.example.com/v1/namespaces/default/manors";
  try {
    await cluster.transport.request({ method: "POST", path, body: { ...manor, metadata } });
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}
