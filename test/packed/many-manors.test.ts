import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { startTestCluster, type TestCluster } from "../../src/testing/index.js";
import { hasCluster } from "../support/cluster.js";
import { installManorOperator, SAMPLE } from "../support/operator.js";
import { type Replica, sumOf, until } from "../support/replica.js";
import { projectWithKgen } from "./projects.js";

const COUNT = 1000;
const QUIET_MS = 5000;
const MANORS = "/apis/farm.example.com/v1/namespaces/default/manors";
const WRITES =
  /^apiserver_request_total(?=.*resource="(?:manors|deployments|services)").*verb="(?:APPLY|PATCH|PUT|POST|DELETE)"/;

interface Item {
  metadata: { generation?: number; ownerReferences?: unknown[] };
  status?: { observedGeneration?: number };
}

test.skipIf(!hasCluster)("1,000 Manors converge, and then cause no write, even after a restart", async () => {
  await using cluster = await startTestCluster({ crds: join(SAMPLE, "config/crd"), controllerManager: true });
  const outfile = join(projectWithKgen().path, "main.js");
  await build({
    entryPoints: [join(SAMPLE, "src/main.ts")],
    outfile,
    bundle: true,
    format: "esm",
    packages: "external",
  });
  const get = async (path: string): Promise<unknown> =>
    (await cluster.transport.request({ method: "GET", path })).body;
  const list = async (path: string): Promise<Item[]> => ((await get(path)) as { items: Item[] }).items;
  // As the server counts them, so that requests which change nothing count too.
  const writes = async (): Promise<number> => sumOf(String(await get("/metrics")), WRITES);
  const start = await installManorOperator(cluster, [outfile]);
  await createManors(cluster);
  const writesBefore = await writes();

  const first = await start();
  await workOff(first);
  const manors = await list(MANORS);
  expect(
    manors.filter(({ metadata, status }) => status?.observedGeneration === metadata.generation).length,
  ).toBe(COUNT);
  for (const path of [
    "/apis/apps/v1/namespaces/default/deployments",
    "/api/v1/namespaces/default/services",
  ]) {
    expect((await list(path)).filter(({ metadata }) => metadata.ownerReferences).length, path).toBe(COUNT);
  }
  const converged = await writes();
  expect(converged - writesBefore, "the server's count of the operator's writes").toBeGreaterThanOrEqual(
    3 * COUNT,
  );

  await delay(QUIET_MS);
  const requests = await first.metric(/^rest_client_requests_total/);
  // Each Manor takes two children, a status and an event.
  expect(requests).toBeLessThan(4.2 * COUNT);
  expect(await writes(), "writes after convergence").toBe(converged);
  expect(await first.end("SIGTERM")).toBe(0);
  const second = await start();
  await workOff(second);
  expect(await writes(), "writes after a restart").toBe(converged);
  expect(await second.metric(/^rest_client_requests_total(?!.*method="GET")/), "events after a restart").toBe(
    0,
  );
  expect(await second.end("SIGTERM")).toBe(0);
  expect([...first.complaints, ...second.complaints]).toEqual([]);
});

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
