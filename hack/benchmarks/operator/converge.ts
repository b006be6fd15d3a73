import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { DynamicClient, type DynamicResourceClient } from "../../../src/runtime/public.js";
import type { TestCluster } from "../../../src/testing/index.js";
import { sumOf } from "../../../test/support/replica.js";

export const MANORS = 1000;

const QUIET_MS = 1000;
const DEADLINE_MS = 600_000;
/** Watches are left out: the server counts one only when it ends, and the benchmark has one of its own. */
const REQUESTS =
  /^apiserver_request_total(?=.*resource="(?:manors|deployments|services|events)")(?!.*verb="WATCH")/;

export interface Operator {
  command: string;
  args: readonly string[];
  env: NodeJS.ProcessEnv;
}

export interface Cost {
  /** Of the whole process, its start included. */
  cpuMs: number;
  /** As the server counts them, refused ones included. */
  requests: number;
}

/** Starts the operator in a new namespace full of Manors, and stops it once all have a status and it is quiet. */
export async function converge(cluster: TestCluster, { command, args, env }: Operator): Promise<Cost> {
  const dynamic = new DynamicClient(cluster.transport);
  const namespaces = dynamic.resource({ group: "", version: "v1", resource: "namespaces" });
  const namespace = (await namespaces.create({ metadata: { generateName: "bench-" } })).metadata.name;
  const client = (group: string, resource: string): DynamicResourceClient =>
    dynamic.resource({ group, version: "v1", resource }, namespace);
  const manors = client("farm.example.com", "manors");
  await Promise.all(Array.from({ length: MANORS }, (_, index) => manors.create(manor(index))));
  const { resourceVersion } = (await manors.list({ limit: 1 })).metadata;
  const requests = async (): Promise<number> =>
    sumOf(String((await cluster.transport.request({ method: "GET", path: "/metrics" })).body), REQUESTS);

  const before = await requests();
  const child = spawn(command, [...args, cluster.kubeconfig, namespace], { env });
  const [stdout, stderr] = [text(child.stdout), text(child.stderr)];
  const ended = new AbortController();
  child.once("close", () => void stderr.then((log) => ended.abort(new Error(`${command} ended:\n${log}`))));
  let after = before;
  try {
    await everyStatus(
      manors,
      resourceVersion,
      AbortSignal.any([ended.signal, AbortSignal.timeout(DEADLINE_MS)]),
    );
    // Events are written in the background.
    for (let earlier; after !== earlier; after = await requests()) {
      earlier = after;
      await delay(QUIET_MS);
    }
  } finally {
    child.stdin.end();
  }
  const { cpuMs } = JSON.parse(await stdout) as Pick<Cost, "cpuMs">;
  for (const children of [client("apps", "deployments"), client("", "services")]) {
    assert.equal(
      (await children.list()).items.filter(({ metadata }) => metadata.ownerReferences).length,
      MANORS,
    );
  }
  return { cpuMs, requests: after - before };
}

async function everyStatus(
  manors: DynamicResourceClient,
  resourceVersion: string,
  signal: AbortSignal,
): Promise<void> {
  const done = new Set<string>();
  for await (const { object } of manors.watch({ resourceVersion, signal })) {
    if (object["status"] !== undefined && done.add(object.metadata.name).size === MANORS) return;
  }
  throw new Error(`the watch ended after ${done.size} Manors`);
}

function manor(index: number): Parameters<DynamicResourceClient["create"]>[0] {
  const spec = {
    image: `registry.example.com/shop/app-${index % 200}:1.${index % 7}`,
    size: 1 + (index % 5),
    envs: Array.from({ length: 1 + (index % 3) }, (_, n) => ({
      name: `SETTING_${n}`,
      value: `value-${index}`,
    })),
    resources: { requests: { cpu: `${100 + (index % 8) * 50}m` } },
    ports: [{ port: 80, targetPort: 8000 + (index % 100) }],
  };
  return { apiVersion: "farm.example.com/v1", kind: "Manor", metadata: { name: `manor-${index}` }, spec };
}
