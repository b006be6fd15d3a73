import { inspect } from "node:util";
import * as kgen from "kgen/runtime";
import { type ApplyAllOptions, DynamicClient, type Transport } from "kgen/runtime";
import { FakeServer } from "kgen/testing";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually, failureOf } from "../rest/mocks.js";
import { createNamespace, describeWithCluster } from "../support/cluster.js";
import { FaultProxy } from "../support/fault-proxy.js";
import { CONFIG_MAPS, configMap, crd, hooked, manifest, PASSWORD, secret } from "./support.js";

const OTTERS = { group: "zoo.example.com", version: "v1", resource: "otters" };
const DEPLOYMENTS = { group: "apps", version: "v1", resource: "deployments" };
const JOBS = { group: "batch", version: "v1", resource: "jobs" };
const PODS = { group: "", version: "v1", resource: "pods" };

const condition = (type: string, status = "True", reason = "Tested") => ({ type, status, reason });
/** Its kind has no status subresource, so a manifest can say that it is not ready. */
const otter = (name: string) =>
  manifest("zoo.example.com/v1", "Otter", name, {
    status: { conditions: [condition("Ready", "False", "Asleep")] },
  });
const podSpec = (image = "nginx") => ({ containers: [{ name: "app", image }] });
const deployment = (image: string) =>
  manifest("apps/v1", "Deployment", "web", {
    spec: {
      selector: { matchLabels: { app: "web" } },
      template: { metadata: { labels: { app: "web" } }, spec: podSpec(image) },
    },
  });

let transport: Transport;
let dynamic: DynamicClient;
let namespace: string;

const setConditions = (name: string, ...conditions: object[]) =>
  dynamic.resource(OTTERS, namespace).patch(name, { merge: { status: { conditions } } });
const wake = (name: string) => setConditions(name, condition("Ready"));
const setStatus = (resource: typeof JOBS, name: string, status: object) =>
  dynamic.resource(resource, namespace).patch(name, { merge: { status } }, { subresource: "status" });

/** Resolves once the run has opened this many watches. */
async function start(
  manifests: object[],
  watches: number,
  options: ApplyAllOptions = {},
  through = transport,
) {
  const [ready, requests] = [[] as string[], [] as kgen.ApiRequest[]];
  const count = (verb: string) => requests.filter(({ operation }) => operation?.verb === verb).length;
  const onProgress = ({ type, name }: kgen.ApplyProgress) => type === "ready" && ready.push(name);
  const client = hooked(through, (request) => requests.push(request));
  const done = client.applyAll(manifests, { namespace, wait: true, force: true, onProgress, ...options });
  done.catch(() => {});
  await eventually(() => count("watch")).toBeGreaterThanOrEqual(watches);
  return { done, ready, count, requests };
}

function waits(server: { transport: Transport }) {
  beforeAll(() => new DynamicClient(server.transport).applyAll([crd("Otter")], { wait: true }));
  beforeEach(async () => {
    transport = server.transport;
    dynamic = new DynamicClient(transport);
    namespace = await createNamespace(transport);
  });

  test("watches each kind once, and resolves with the ready objects", async () => {
    const names = Array.from({ length: 12 }, (_, index) => `otter-${index}`);
    const run = await start([secret("a"), secret("b"), ...names.map(otter)], 2);
    for (const name of names) await wake(name);
    const objects = await run.done;
    expect(objects.map((object) => kgen.statusOf(object).status)).toEqual(Array(14).fill("Current"));
    expect(objects[0]).toMatchObject({ kind: "Secret", data: { password: expect.stringMatching(PASSWORD) } });
    expect(run.ready.toSorted()).toEqual(["a", "b", ...names].toSorted());
    expect(["get", "list", "watch"].map(run.count)).toEqual([0, 2, 2]);
  });

  test("does not take the status of an earlier generation for the new one's", async () => {
    const rolledOut = (observedGeneration: number) => ({
      observedGeneration,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
      conditions: [condition("Available"), condition("Progressing", "True", "NewReplicaSetAvailable")],
    });
    await dynamic.applyAll([deployment("old")], { namespace });
    await setStatus(DEPLOYMENTS, "web", rolledOut(1));
    const run = await start([deployment("new")], 1);
    await setStatus(DEPLOYMENTS, "web", rolledOut(2));
    expect(await run.done).toMatchObject([{ status: { observedGeneration: 2 } }]);
  });

  test("waits again for an object that was ready and is no longer", async () => {
    const run = await start([otter("a"), otter("b")], 1);
    await wake("a");
    await setConditions("a", condition("Reconciling"));
    await wake("b");
    await setConditions("a", condition("Stalled", "True", "NoFish"));
    const error = await failureOf(run.done);
    expect([kgen.isNotReady(error), kgen.isTimeout(error)]).toEqual([true, false]);
    expect(error.message).toContain(`"a" in namespace "${namespace}" is Failed: Stalled is True: NoFish`);
  });

  test.each([
    ["it was deleted", []],
    ["is Terminating", ["example.com/hold"]],
  ])("a ready object that is then deleted ends the wait: %s", async (message, finalizers) => {
    const run = await start([configMap("a", { finalizers }), otter("b")], 2);
    await dynamic.resource(CONFIG_MAPS, namespace).delete("a");
    await expect(run.done).rejects.toThrow(message);
  });

  test.each([
    ["it was deleted", false],
    ["another object has its name", true],
  ])("an object that goes before the watch begins is not ready: %s", async (message, isReplaced) => {
    const configMaps = dynamic.resource(CONFIG_MAPS, namespace);
    const meddled = hooked(transport, async ({ operation }) => {
      if (operation?.verb !== "list") return;
      await configMaps.delete("a");
      if (isReplaced) await configMaps.create(configMap("a"));
    });
    await expect(meddled.applyAll([configMap("a")], { namespace, wait: true })).rejects.toThrow(message);
  });

  test("a completed Job may expire while other objects are awaited", async () => {
    const spec = { ttlSecondsAfterFinished: 0, template: { spec: { ...podSpec(), restartPolicy: "Never" } } };
    const run = await start([manifest("batch/v1", "Job", "setup", { spec }), otter("a")], 2);
    const now = "2020-01-01T00:00:00Z";
    const conditions = [condition("SuccessCriteriaMet"), condition("Complete")];
    await setStatus(JOBS, "setup", { startTime: now, completionTime: now, succeeded: 1, conditions });
    await dynamic.resource(JOBS, namespace).delete("setup");
    await eventually(() => run.ready).toEqual(["setup"]);
    await wake("a");
    expect(await run.done).toHaveLength(2);
  });

  test("an unschedulable pod fails when its 15 seconds are over, with no further event", async () => {
    const accounts = dynamic.resource({ group: "", version: "v1", resource: "serviceaccounts" }, namespace);
    await accounts.apply({ metadata: { name: "default" } });
    const [pod] = await dynamic.applyAll([manifest("v1", "Pod", "big", { spec: podSpec() })], { namespace });
    await setStatus(PODS, "big", { conditions: [condition("PodScheduled", "False", "Unschedulable")] });
    const now = vi.spyOn(Date, "now").mockReturnValue(Date.parse(pod!.metadata.creationTimestamp) + 14_990);
    onTestFinished(() => now.mockRestore());
    const run = await start([manifest("v1", "Pod", "big", { spec: podSpec() })], 1);
    now.mockReturnValue(Date.now() + 10);
    await expect(run.done).rejects.toThrow("is Failed: PodScheduled is False: Unschedulable");
  });

  test("ends, with its watches, when the signal aborts or onProgress throws", async () => {
    const control = new AbortController();
    const run = await start([otter("a")], 1, { signal: control.signal });
    control.abort(new Error("enough"));
    await expect(run.done).rejects.toThrow("enough");
    expect(run.requests.at(-1)!.signal!.aborted).toBe(true);

    for (const stage of ["applied", "ready"]) {
      const onProgress = ({ type }: kgen.ApplyProgress) => expect(type).not.toBe(stage);
      const error = await failureOf(
        dynamic.applyAll([configMap("a")], { namespace, wait: true, onProgress }),
      );
      expect(error.name).toBe("AssertionError");
    }
  });
}

describe("waiting on the fake", () => {
  const server = new FakeServer();
  afterAll(() => server.close());
  waits(server);

  test("a timeout names each object that is not ready and why, and shows no Secret", async () => {
    const run = await start([secret("key"), otter("a"), deployment("nginx")], 0, {
      wait: { timeoutMs: 1000 },
    });
    const error = (await failureOf(run.done)) as kgen.NotReadyError;
    expect([kgen.isNotReady(error), kgen.isTimeout(error)]).toEqual([true, true]);
    expect(error.message.split("\n")).toEqual([
      "the manifests were applied, but the wait timed out after 1000 ms:",
      `  Otter.zoo.example.com "a" in namespace "${namespace}" is InProgress: Ready is False: Asleep`,
      `  Deployment.apps "web" in namespace "${namespace}" is InProgress: 0 of 1 pods are created`,
    ]);
    expect(error.notReady.map(({ name }) => name)).toEqual(["a", "web"]);
    expect(inspect(error, { depth: Infinity, showHidden: true })).not.toMatch(PASSWORD);
  });

  test("a timeout tells of a list that keeps failing", async () => {
    const failing = hooked(transport, ({ operation }) => {
      if (operation?.verb === "list")
        throw new kgen.ApiError({ code: 503, message: "unwell" } as kgen.Status);
    });
    await expect(failing.applyAll([otter("a")], { namespace, wait: { timeoutMs: 200 } })).rejects.toThrow(
      /has not shown it yet; the last request failed: .*unwell/,
    );
  });

  test("ends when the transport is closed", async () => {
    const own = server.connect({});
    const run = await start([otter("a")], 1, {}, own);
    await own.close();
    expect(await failureOf(run.done)).toSatisfy(kgen.isTransportClosed);
  });
});

describeWithCluster("waiting on a real server", { watchCache: false }, (cluster) => {
  waits(cluster);

  test.each([
    ["Ready", "ready"],
    ["Stalled", "is Failed"],
  ])("outlasts a lost connection and an expired version, and finds an object %s", async (type, outcome) => {
    const proxy = await FaultProxy.start(cluster);
    onTestFinished(() => proxy.close());
    const { url: server, ca } = proxy;
    await using through = await kgen.connect({
      server,
      ca,
      token: cluster.token,
      fieldManager: "test",
      env: {},
    });
    const run = await start([otter("a"), otter("b")], 1, {}, through);
    await wake("b");
    await eventually(() => run.ready).toEqual(["b"]);
    await proxy.whileDown(async () => {
      await wake("a");
      await setConditions("b", condition(type));
      await createNamespace(transport);
      await cluster.compact();
    });
    expect(
      await run.done.then(
        () => "ready",
        (error) => error.notReady && error.message.split("\n")[1],
      ),
    ).toContain(outcome);
    expect(run.count("list")).toBeGreaterThan(1);
  });

  async function userWho(rules: object[]) {
    const [rbac, name] = ["rbac.authorization.k8s.io", namespace];
    const all = { apiGroups: ["*"], resources: ["*"] };
    await dynamic.applyAll(
      [
        manifest(`${rbac}/v1`, "Role", name, {
          rules: [{ verbs: ["create", "patch"] }, ...rules].map((rule) => ({ ...all, ...rule })),
        }),
        manifest(`${rbac}/v1`, "RoleBinding", name, {
          roleRef: { apiGroup: rbac, kind: "Role", name },
          subjects: [{ apiGroup: rbac, kind: "User", name }],
        }),
      ],
      { namespace },
    );
    const user = await kgen.connect({ kubeconfig: cluster.kubeconfigFor({ name }), fieldManager: name });
    onTestFinished(() => user.close());
    const probe = () => new DynamicClient(user).applyAll([configMap("probe")], { namespace, dryRun: true });
    await eventually(() => probe().catch(() => [])).toHaveLength(1);
    return user;
  }

  test("needs permission only on the names of the objects that are not ready at once", async () => {
    const user = await userWho([{ verbs: ["list", "watch"], resourceNames: ["a", "b"] }]);
    const run = await start([otter("a"), otter("b"), secret("unwatched")], 2, {}, user);
    await Promise.all([wake("a"), wake("b")]);
    expect(await run.done).toHaveLength(3);

    const refused = new DynamicClient(user).applyAll([otter("c")], { namespace, wait: true });
    expect(await failureOf(refused)).toSatisfy(kgen.isForbidden);
  });
});
