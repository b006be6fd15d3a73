import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import type { TestCluster } from "../../src/testing/index.js";
import { installManorOperator } from "./cluster.js";
import { type Replica, sumOf, until } from "./replica.js";

const COUNT = 1000;
const QUIET_MS = 5000;
const MANORS = "/apis/farm.example.com/v1/namespaces/default/manors";
const WRITES =
  /^apiserver_request_total(?=.*resource="(?:manors|deployments|services)").*verb="(?:APPLY|PATCH|PUT|POST|DELETE)"/;

interface Item {
  metadata: { generation?: number; ownerReferences?: unknown[] };
  status?: { observedGeneration?: number };
}

/** 1,000 Manors converge, and then cause no write: neither while the operator runs, nor when it starts again. */
export async function checkManyManors(cluster: TestCluster): Promise<string> {
  const get = async (path: string): Promise<unknown> =>
    (await cluster.transport.request({ method: "GET", path })).body;
  const list = async (path: string): Promise<Item[]> => ((await get(path)) as { items: Item[] }).items;
  // As the server counts them, so that requests which change nothing count too.
  const writes = async (): Promise<number> => sumOf(String(await get("/metrics")), WRITES);
  const start = await installManorOperator(cluster);
  await createManors(cluster);
  const writesBefore = await writes();

  const first = await start();
  const startedAt = performance.now();
  await workOff(first);
  const seconds = (performance.now() - startedAt) / 1000;
  const manors = await list(MANORS);
  assert.equal(
    manors.filter(({ metadata, status }) => status?.observedGeneration === metadata.generation).length,
    COUNT,
  );
  for (const path of [
    "/apis/apps/v1/namespaces/default/deployments",
    "/api/v1/namespaces/default/services",
  ]) {
    assert.equal((await list(path)).filter(({ metadata }) => metadata.ownerReferences).length, COUNT, path);
  }
  const converged = await writes();
  assert(converged - writesBefore >= 3 * COUNT, "the server's count misses the operator's writes");

  await delay(QUIET_MS);
  const requests = await first.metric(/^rest_client_requests_total/);
  const reads = await first.metric(/^rest_client_requests_total.*method="GET"/);
  const events = await first.metric(/^rest_client_requests_total.*method="POST"/);
  const reconciles = await first.reconciles();
  // Each Manor takes two children, a status and an event.
  assert(requests < 4.2 * COUNT, `${requests} requests, of which ${reads} are reads`);
  assert.equal(await writes(), converged, "writes after convergence");
  assert.equal(await first.end("SIGTERM"), 0);
  const second = await start();
  await workOff(second);
  assert.equal(await writes(), converged, "writes after a restart");
  assert.equal(
    await second.metric(/^rest_client_requests_total(?!.*method="GET")/),
    0,
    "events after a restart",
  );
  assert.equal(await second.end("SIGTERM"), 0);
  assert.deepEqual([...first.complaints, ...second.complaints], []);
  return (
    `converged in ${seconds.toFixed(1)} s with ${converged - writesBefore} writes, then none; ` +
    `${requests} requests in all (${reads} reads, ${events} events) and ${reconciles} reconciles`
  );
}

async function createManors({ transport }: TestCluster): Promise<void> {
  const spec = {
    image: "nginx",
    envs: [{ name: "MODE", value: "on" }],
    resources: { requests: { cpu: "100m" } },
    ports: [{ port: 80, targetPort: 8080 }],
  };
  const manor = (index: number): object => ({
    apiVersion: "farm.example.com/v1",
    kind: "Manor",
    metadata: { name: `manor-${index}` },
    spec,
  });
  await Promise.all(
    Array.from({ length: COUNT }, (_, index) =>
      transport.request({ method: "POST", path: MANORS, body: manor(index) }),
    ),
  );
}

async function workOff(replica: Replica): Promise<void> {
  const isIdle = async (): Promise<boolean> => {
    // Each scrape takes the operator's time.
    await delay(250);
    const metrics = await replica.get("/metrics");
    const waiting = sumOf(metrics, /^(?:workqueue_depth|controller_runtime_active_workers)/);
    return waiting === 0 && sumOf(metrics, /^controller_runtime_reconcile_total/) >= COUNT;
  };
  await until("every Manor is reconciled", isIdle, 600_000);
}
