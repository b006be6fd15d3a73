import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CertificateAuthority } from "../../src/testing/cluster/certificates.js";
import { startTestCluster, type TestCluster } from "../../src/testing/index.js";
import { buildGoProgram } from "../support/go.js";

const SOURCE = fileURLToPath(new URL("kubelet", import.meta.url));
export const NODE_NAME = "stand-in";

export interface ClusterWithNode {
  cluster: TestCluster;
  /** Does the scheduler's and the kubelet's part for a pod on the node: marks it as running. */
  markRunning(namespace: string, name: string): Promise<void>;
  /** Creates a running pod in `default`, with the containers `app` and `sidecar`. */
  addPod(name: string): Promise<void>;
  stop(): Promise<void>;
}

/** `v5: false` has the API server pass WebSockets straight to the kubelet, as it did before Kubernetes 1.30. */
export async function startClusterWithNode({ v5 = true } = {}): Promise<ClusterWithNode> {
  const folder = mkdtempSync(join(tmpdir(), "kgen-kubelet-"));
  const write = (name: string, text: string): string => (
    writeFileSync(join(folder, name), text),
    join(folder, name)
  );
  const program = join(folder, "kubelet");
  await buildGoProgram(SOURCE, ".", program);

  const authority = new CertificateAuthority();
  const [server, client] = [authority.issueServer(), authority.issueClient("kube-apiserver", [])];
  const ca = write("ca.crt", authority.cert);
  const kubelet = spawn(program, [write("server.crt", server.cert), write("server.key", server.key), ca], {
    cwd: folder,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const port = Number(String((await once(kubelet.stdout, "data"))[0]));
  const cluster = await startTestCluster({
    apiServerFlags: [
      `--kubelet-certificate-authority=${ca}`,
      `--kubelet-client-certificate=${write("client.crt", client.cert)}`,
      `--kubelet-client-key=${write("client.key", client.key)}`,
      ...(v5 ? [] : ["--feature-gates=TranslateStreamCloseWebsocketRequests=false"]),
    ],
  });
  const { transport } = cluster;
  const status = {
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: port } },
  };
  await transport.request({
    method: "POST",
    path: "/api/v1/nodes",
    body: { metadata: { name: NODE_NAME }, status },
  });

  const markRunning = async (namespace: string, name: string): Promise<void> => {
    await transport.request({
      method: "PATCH",
      path: `/api/v1/namespaces/${namespace}/pods/${name}/status`,
      headers: { "content-type": "application/merge-patch+json" },
      body: { status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] } },
    });
  };
  return {
    cluster,
    markRunning,
    async addPod(name) {
      const containers = ["app", "sidecar"].map((container) => ({
        name: container,
        image: "none",
        stdin: true,
      }));
      const body = { metadata: { name }, spec: { nodeName: NODE_NAME, containers } };
      await transport.request({ method: "POST", path: "/api/v1/namespaces/default/pods", body });
      await markRunning("default", name);
    },
    async stop() {
      kubelet.stdin.end();
      await cluster.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
