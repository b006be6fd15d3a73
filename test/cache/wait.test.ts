import { inspect } from "node:util";
import {
  clientFor,
  DynamicClient,
  isForbidden,
  isNotFound,
  isTimeout,
  isTransportClosed,
  waitFor,
  waitUntilGone,
} from "kgen/runtime";
import { describe, expect, onTestFinished, test } from "vitest";
import { Clientset } from "../../generated-samples/crd/gen/index.js";
import { describeWithCluster } from "../support/cluster.js";
import { sampleCrds } from "../support/generate.js";
import { ManualClock } from "../support/manual-clock.js";
import { Manor, quiet } from "./harness.js";
import { eventually, throughProxy } from "./real-server.js";
import { apiError, networkError, SimulatedServer } from "./simulated-server.js";

/** Every test that uses it also checks that the wait leaves nothing behind. */
function simulate() {
  const clock = new ManualClock();
  const server = new SimulatedServer(clock);
  onTestFinished(() => expect([clock.pending, server.connections.size]).toEqual([[], 0]));
  return { clock, server, manors: clientFor(server, Manor, "prod") };
}

const isReady = (manor: any) => manor.status?.ready;
const rejection = (wait: Promise<unknown>) =>
  wait.then(
    () => expect.unreachable(),
    (error) => error,
  );

describe("waitFor", () => {
  test("sees every state of an object that does not exist yet, on one list and one watch", async () => {
    const { server, clock, manors } = simulate();
    const wait = waitFor(manors, "web", isReady, { clock, timeoutMs: 60_000 });
    await clock.advance(10_000);
    server.put("prod/other", { status: { ready: true } });
    server.put("prod/web");
    const ready = server.put("prod/web", { status: { ready: true } });
    server.delete("prod/web");
    expect(await wait).toEqual(ready);
    expect(server.verbs).toEqual(["list", "watch"]);
    expect(server.requests[0]?.query.fieldSelector).toBe("metadata.name=web");
  });

  test("outlasts an outage, a silent connection and an expired version", async () => {
    const { server, clock, manors } = simulate();
    server.intercept = () => {
      throw networkError("ECONNREFUSED");
    };
    const wait = waitFor(manors, "web", isReady, { clock });
    await clock.advance(60_000);
    server.intercept = undefined;
    await clock.advance(10_000);
    server.blackHole();
    server.put("prod/web", { status: { ready: true } });
    server.compact();
    await clock.advance(30_000);
    expect((await wait).metadata.name).toBe("web");
  });

  test("awaits the predicate, and rejects with what it throws", async () => {
    const { server, clock, manors } = simulate();
    server.put("prod/web");
    const wait = waitFor(
      manors,
      "web",
      async (manor: any) => manor.status && Promise.reject(new Error("failed")),
      { clock },
    );
    await quiet();
    server.put("prod/web", { status: {} });
    await expect(wait).rejects.toThrow("failed");
  });

  test("a timeout says what was last seen, conditions included, and prints nothing else of the object", async () => {
    const { server, clock, manors } = simulate();
    const conditions = [
      { type: "Ready", status: "False", reason: "Pulling", message: "the image is large" },
      { type: "Scheduled", status: "True" },
    ];
    const status = { phase: "Pending", conditions };
    const web = server.put("prod/web", { metadata: { generation: 2 }, spec: { token: "hunter2" }, status });
    const failure = rejection(waitFor(manors, "web", isReady, { clock, timeoutMs: 5000 }));
    await clock.advance(5000);
    const error = await failure;
    expect(error.message).toBe(
      'wait for manors.farm.example.com "web" in namespace "prod": timed out after 5000 ms; last seen with ' +
        'resourceVersion 101, generation 2, status.phase "Pending", ' +
        "conditions [Ready=False (Pulling: the image is large), Scheduled=True]",
    );
    expect([isTimeout(error), error.name, error.lastSeen]).toEqual([true, "WaitTimeoutError", web]);
    expect(inspect(error, { depth: Infinity, showHidden: true }) + JSON.stringify(error)).not.toContain(
      "hunter2",
    );
  });

  test.for<[string, (server: SimulatedServer) => void, (server: SimulatedServer) => void]>([
    ["it does not exist", () => {}, () => {}],
    [
      "it was deleted, and last seen with resourceVersion 102, no status",
      (server) => server.put("prod/web"),
      (server) => server.delete("prod/web"),
    ],
    [
      "the server has not answered; the last request failed: ECONNREFUSED",
      (server) =>
        (server.intercept = () => {
          throw networkError("ECONNREFUSED");
        }),
      () => {},
    ],
  ])("a timeout says that %s", async ([text, before, during]) => {
    const { server, clock, manors } = simulate();
    before(server);
    const failure = rejection(waitFor(manors, "web", isReady, { clock, timeoutMs: 5000 }));
    await clock.advance(1000);
    during(server);
    await clock.advance(4000);
    expect((await failure).message.split("5000 ms; ")[1]).toBe(text);
  });

  test("ends at once on a refusal, an abort or a closed transport", async () => {
    const { server, clock, manors } = simulate();
    const control = new AbortController();
    const aborted = rejection(waitFor(manors, "web", isReady, { clock, signal: control.signal }));
    const closed = rejection(waitFor(manors, "web", isReady, { clock }));
    await quiet();
    control.abort("enough");
    expect(await aborted).toBe("enough");
    server.intercept = () => {
      throw apiError(403, "Forbidden");
    };
    await expect(waitFor(manors, "web", isReady, { clock })).rejects.toSatisfy(isForbidden);
    await server.close();
    expect(await closed).toSatisfy(isTransportClosed);
  });

  test("refuses bad arguments before any request", async () => {
    const { server, manors } = simulate();
    await expect(waitFor(manors, "", isReady)).rejects.toThrow("the name may not be empty");
    await expect(waitFor(manors, "web", isReady, { timeoutMs: NaN })).rejects.toThrow("timeoutMs must be");
    await expect(waitFor(manors, "web", { timeoutMs: 1 } as any)).rejects.toThrow("a predicate");
    await expect(waitFor(clientFor(server, Manor) as any, "web", isReady)).rejects.toThrow(
      "needs a namespace",
    );
    await expect(waitUntilGone({ get: async () => ({}) }, "web")).rejects.toThrow("the client of one kind");
    const unwatchable = clientFor(server, { ...Manor, verbs: ["get", "list"] }, "prod");
    await expect(waitUntilGone(unwatchable, "web")).rejects.toThrow("cannot be watched");
    expect(server.requests).toEqual([]);
  });
});

describe("waitUntilGone", () => {
  test("resolves at once if the object is absent, or is not the one with the uid", async () => {
    const { server, clock, manors } = simulate();
    await waitUntilGone(manors, "web", { clock });
    server.put("prod/web");
    await waitUntilGone(manors, "web", { clock, uid: "an-earlier-one" });
    expect(server.verbs.filter((verb) => verb === "list")).toHaveLength(2);
  });

  test("takes a successor of the same name for the end of the object, even across a relist", async () => {
    const { server, clock, manors } = simulate();
    server.put("prod/web");
    let isGone = false;
    void waitUntilGone(manors, "web", { clock }).then(() => (isGone = true));
    await clock.advance(10_000);
    expect(isGone).toBe(false);
    server.blackHole();
    server.delete("prod/web");
    server.put("prod/web");
    server.compact();
    await clock.advance(30_000);
    await quiet();
    expect(isGone).toBe(true);
  });
});

describeWithCluster("on a real server", { crds: sampleCrds }, (cluster) => {
  test("an object is awaited through a restart, and its deletion through a finalizer", async () => {
    const { namespace, manors, create, transport, proxy } = await throughProxy(cluster);
    const proxied = new Clientset(transport).farmV1().manors(namespace);
    const wait = waitFor(proxied, "web", (manor) => manor.status?.replicas === 3);
    await eventually(() =>
      expect(proxy.requests.at(-1)).toMatchObject({ query: { watch: "true" }, status: 200 }),
    );
    await cluster.restartApiServer();
    await create("web", { finalizers: ["example.com/hold"] });
    await manors.patch("web", { merge: { status: { replicas: 3 } } }, { subresource: "status" });
    expect(await wait).toEqual(await manors.get("web"));

    await manors.delete("web");
    const clock = new ManualClock();
    const before = proxy.requests.length;
    const failure = rejection(waitUntilGone(proxied, "web", { clock, timeoutMs: 1000 }));
    await eventually(() => expect(proxy.requests[before + 1]?.status).toBe(200));
    await clock.advance(1000);
    expect((await failure).message).toMatch(
      /^wait for the deletion of .* finalizers \[example.com\/hold\], status.replicas 3/,
    );
    const gone = waitUntilGone(proxied, "web");
    await manors.patch("web", { merge: { metadata: { finalizers: null } } });
    await gone;
    await expect(manors.get("web")).rejects.toSatisfy(isNotFound);
  });

  test("a dynamic client's object has its kind, and a missing resource or namespace is refused", async () => {
    const dynamic = new DynamicClient(cluster.transport);
    const resource = (resource: string, namespace?: string) =>
      dynamic.resource({ group: "", version: "v1", resource }, namespace);
    expect(await waitFor(resource("namespaces"), "default", () => true)).toMatchObject({ kind: "Namespace" });
    await expect(waitUntilGone(resource("nothings"), "web")).rejects.toSatisfy(isNotFound);
    await expect(waitUntilGone(resource("pods"), "web")).rejects.toThrow("needs a namespace");
  });
});
