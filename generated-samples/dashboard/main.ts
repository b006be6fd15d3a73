// Starts a test cluster and serves the dashboard for it, until Ctrl-C.
import { addManors, allowManors, pretendToRunManors, startCluster } from "./server/cluster.js";
import { serveDashboard } from "./server/server.js";

console.log("Starting a test cluster…");
const { cluster, upstream } = await startCluster();
await allowManors(cluster.transport);
await addManors(cluster.transport);
const operator = await pretendToRunManors(cluster.transport);
const { url } = await serveDashboard(upstream);

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => {
    clearInterval(operator);
    void cluster.stop().then(() => process.exit());
  });
}

console.log(`
  Dashboard  ${url}
  Try        kubectl --kubeconfig ${cluster.kubeconfig} scale manor web --replicas=8

Ctrl-C stops the cluster and removes it.`);
