import type { ServerResponse } from "node:http";
import { Manager } from "kgen/controller";
import { clientFor, isTimeout, SharedInformerFactory } from "kgen/runtime";
import { expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { describeWithCluster } from "../support/cluster.js";
import { ManualClock } from "../support/manual-clock.js";
import { eventually, failureOf, GET, json, open, serve } from "./mocks.js";

const silent = { debug() {}, info() {}, warn() {}, error() {} };

test.each([{ maxConcurrentRequests: 1 }, { rateLimit: { qps: 1, burst: 1 } }])(
  "with %j, an urgent call and a watch's second attempt go ahead of the queue",
  async (limit) => {
    let watches = 0;
    const mock = await serve((response, { url }) => {
      if (url.includes("watch") && ++watches === 1) json(response, {}, 429, { "retry-after": "0" });
      else if (url !== "/slow") json(response);
    });
    const transport = await open({ server: mock.url, clock: new ManualClock(), ...limit });
    for (let count = 0; count < 300; count++) void failureOf(transport.request({ ...GET, path: "/slow" }));
    await eventually(() => mock.requests).toHaveLength(1);
    await clientFor(transport, Manor, "prod").get("web", { urgent: true });
    await transport.stream({ ...GET, query: { watch: true } });
    expect(mock.requests).toHaveLength(4);
  },
);

test("urgent calls keep a connection that other requests cannot take", async () => {
  const mock = await serve((response, { url }) => url === "/slow" || json(response));
  const transport = await open({ server: mock.url, clock: new ManualClock() });
  await transport.request({ ...GET, urgent: true });
  void failureOf(transport.request({ ...GET, path: "/slow" }));
  await eventually(() => mock.sockets).toHaveLength(2);
  await transport.request({ ...GET, urgent: true });
  expect(mock.sockets).toHaveLength(2);
});

test("timeoutMs starts when a request gets its turn, and a signal covers the wait too", async () => {
  const held: ServerResponse[] = [];
  const [mock, clock] = [await serve((response) => held.push(response)), new ManualClock()];
  const transport = await open({ server: mock.url, clock, maxConcurrentRequests: 1, timeoutMs: 1000 });
  const first = transport.request({ ...GET, timeoutMs: 0 });
  const second = failureOf(transport.request(GET));
  const controller = new AbortController();
  const third = failureOf(transport.request({ ...GET, signal: controller.signal }));
  await eventually(() => held).toHaveLength(1);
  await clock.advance(60_000);
  controller.abort(new Error("too late"));
  expect((await third).message).toBe("too late");
  json(held[0]!);
  await first;
  await eventually(() => held).toHaveLength(2);
  expect(clock.pending).toEqual([1000]);
  await clock.advance(1000);
  expect(await second).toSatisfy(isTimeout);
});

describeWithCluster("behind a queue that never moves", { crds: "generated-samples/crd/crds" }, (cluster) => {
  const limits = [{}, { rateLimit: { qps: 0.001, burst: 30 } }];

  /** A watch that is read as a request holds its slot for good. The test fails if the queue moves after all. */
  async function jammed(limit: object) {
    const transport = await open({ kubeconfig: cluster.kubeconfig, ...limit });
    const list = { method: "GET", path: "/api/v1/namespaces" } as const;
    const { resourceVersion } = ((await transport.request(list)).body as any).metadata;
    const endless = { ...list, query: { watch: 1, resourceVersion }, timeoutMs: 0 };
    for (let count = 0; count < 130; count++) void failureOf(transport.request(endless));
    return transport;
  }

  test.each(limits)("a leader keeps renewing, and its checks are answered: %j", async (limit) => {
    const name = `busy-${limits.indexOf(limit)}`;
    const manager = new Manager(await jammed(limit), {
      name,
      logger: silent,
      healthAddress: "127.0.0.1:0",
      leaderElection: { retryPeriodMs: 20 },
    });
    manager.addReadyCheck("api", async () => (await manager.transport.request(GET)).status === 200);
    await manager.start();
    const path = `/apis/coordination.k8s.io/v1/namespaces/default/leases/${name}`;
    const renewals = new Set<unknown>();
    await eventually(async () => {
      const { body } = await cluster.transport.request({ method: "GET", path });
      return renewals.add((body as any).spec.renewTime).size;
    }).toBeGreaterThan(3);
    expect((await fetch(`http://127.0.0.1:${manager.ports.health}/readyz`)).status).toBe(200);
    await manager.stop();
  });

  test.each(limits)("an informer lists and watches: %j", async (limit) => {
    const informers = new SharedInformerFactory({ transport: await jammed(limit) });
    onTestFinished(() => informers.stop());
    const lister = informers.informerFor(Manor).lister();
    await informers.start();
    const name = `web-${limits.indexOf(limit)}`;
    await clientFor(cluster.transport, Manor, "default").create({ metadata: { name }, spec: { image: "x" } });
    await eventually(() => lister.get("default", name)).toBeDefined();
  });
});
