import { afterAll, beforeAll, describe, inject } from "vitest";
import type { Transport } from "../../src/runtime/rest/transport.js";
import { startTestCluster, type TestCluster, type TestClusterOptions } from "../../src/testing/index.js";
import { type KubernetesVersion, nearestKubernetesVersion } from "../../src/schema/index.js";

/** False where no server can be had. cluster-setup.ts has then said so, or failed the run under CI. */
export const hasCluster: boolean = inject("hasCluster");

/**
 * A suite with a real server of its own, skipped where there is none. `cluster` works inside tests and hooks:
 *
 *     describeWithCluster("manors", { crds: "generated-samples/crd/crds" }, (cluster) => {
 *       test("lists", () => new Clientset(cluster.transport).farmV1().manors().list());
 *     });
 */
export function describeWithCluster(
  name: string,
  options: TestClusterOptions,
  body: (cluster: TestCluster) => void,
): void {
  describe.skipIf(!hasCluster)(name, () => body(useCluster(options)));
}

/** Starts a server before the enclosing suite and stops it after. Guard the suite with `hasCluster`. */
export function useCluster(options: TestClusterOptions = {}): TestCluster {
  let cluster: TestCluster | undefined;
  beforeAll(async () => {
    cluster = await startTestCluster(options);
  });
  afterAll(() => cluster?.stop());
  return new Proxy({} as TestCluster, {
    get(_, key) {
      if (cluster === undefined) throw new Error(`Read cluster.${String(key)} inside a test or a hook`);
      return Reflect.get(cluster, key);
    },
  });
}

/** Creates a namespace with a fresh name, so that tests sharing a server do not meet. */
export async function createNamespace(transport: Transport, prefix = "test"): Promise<string> {
  const body = { apiVersion: "v1", kind: "Namespace", metadata: { generateName: `${prefix}-` } };
  const response = await transport.request({ method: "POST", path: "/api/v1/namespaces", body });
  return (response.body as { metadata: { name: string } }).metadata.name;
}

/** The server's minor version, as in 37. With no server, 34. */
export const kubernetesMinor: number = inject("kubernetesMinor");

/** What to give a fake or a validator that is compared with the server. */
export const kubernetes: KubernetesVersion = nearestKubernetesVersion(`1.${kubernetesMinor}`);

/** Whether a custom resource can be selected by its own fields. */
export const hasSelectableFields = kubernetesMinor >= 31;

/** Whether the server streams lists with its default feature gates. 1.33 switched them off again. */
export const hasStreamingLists = kubernetesMinor === 32 || kubernetesMinor >= 34;
