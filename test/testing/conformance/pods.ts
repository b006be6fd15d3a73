import { describe, expect, test } from "vitest";
import { isNotFound } from "../../../src/runtime/public.js";
import { kubernetesMinor } from "../../support/cluster.js";
import { type Context, raw, refusal, take } from "./context.js";

const container = (name: string) => ({ name, image: "nginx" });
const ROOM_FOR_ONE = { observedGeneration: 1, disruptionsAllowed: 1, currentHealthy: 3, desiredHealthy: 2 };
const NO_ROOM = { ...ROOM_FOR_ONE, disruptionsAllowed: 0, currentHealthy: 2 };

export function describePods({ server, clientset, namespace }: Context) {
  const { get, post, patch } = raw(server);
  const pods = () => clientset().coreV1().pods(namespace());
  const budgets = () => `/apis/policy/v1/namespaces/${namespace()}/poddisruptionbudgets`;
  const startPod = async (name: string, { phase = "Running", ready = "True" } = {}) => {
    await pods().create({
      metadata: { name, labels: { app: "web" } },
      spec: { nodeName: "node", containers: [container("main")] },
    });
    await pods().applyStatus(
      { metadata: { name }, status: { phase, conditions: [{ type: "Ready", status: ready }] } },
      { force: true },
    );
  };
  const addBudget = async (status: object, spec: object = {}, name = "web") => {
    await post(budgets(), {
      metadata: { name },
      spec: { selector: { matchLabels: { app: "web" } }, ...spec },
    });
    await patch(`${budgets()}/${name}/status`, { status });
  };
  const isLeaving = async (name: string) => "deletionTimestamp" in (await pods().get(name)).metadata;

  describe("an eviction", () => {
    test("marks the pod and deletes it, with the options given", async () => {
      await startPod("a");
      expect(await refusal(pods().evict("a", { deleteOptions: { preconditions: { uid: "other" } } }))).toBe(
        "409 Conflict",
      );
      await pods().evict("a", {}, { dryRun: true });
      expect(await isLeaving("a")).toBe(false);
      expect(await pods().evict("a")).toMatchObject({ status: "Success", code: 201 });
      expect(await pods().get("a")).toMatchObject({
        metadata: { deletionGracePeriodSeconds: 30 },
        status: {
          conditions: [
            { type: "Ready" },
            { type: "DisruptionTarget", status: "True", reason: "EvictionByEvictionAPI" },
          ],
        },
      });
      await pods().evict("a", { deleteOptions: { gracePeriodSeconds: 0 } });
      await expect(pods().evict("a")).rejects.toSatisfy(isNotFound);
      expect(await refusal(pods().evict("a", { metadata: { name: "b" } }))).toBe("400 BadRequest");
    });

    test("spends a budget, and is refused when none is left", async () => {
      await Promise.all([startPod("a"), startPod("b"), addBudget(ROOM_FOR_ONE)]);
      await pods().evict("a", {}, { dryRun: true });
      await pods().evict("a");
      const time = expect.any(String);
      expect((await get(`${budgets()}/web`)).status).toEqual({
        ...ROOM_FOR_ONE,
        disruptionsAllowed: 0,
        expectedPods: 0,
        disruptedPods: { a: time },
        conditions: [
          {
            type: "DisruptionAllowed",
            status: "False",
            reason: "InsufficientPods",
            message: "",
            observedGeneration: 1,
            lastTransitionTime: time,
          },
        ],
      });
      const cause = {
        reason: "DisruptionBudget",
        message:
          kubernetesMinor >= 35
            ? "The disruption budget web does not allow evicting pods currently"
            : "The disruption budget web needs 2 healthy pods and has 3 currently",
      };
      await expect(pods().evict("b")).rejects.toMatchObject({
        code: 429,
        status: {
          message: "Cannot evict pod as it would violate the pod's disruption budget.",
          details: { causes: [cause] },
        },
      });
      expect([await isLeaving("a"), await isLeaving("b")]).toEqual([true, false]);
    });

    const short = { ...NO_ROOM, currentHealthy: 1 };
    const [ACCEPTED, REFUSED] = ["accepted", "429 TooManyRequests"];
    test.each([
      ["a pending pod", { phase: "Pending" }, NO_ROOM, {}, ACCEPTED],
      ["a finished pod", { phase: "Succeeded" }, NO_ROOM, {}, ACCEPTED],
      ["an unready pod, while enough are healthy", { ready: "False" }, NO_ROOM, {}, ACCEPTED],
      ["an unready pod, while too few are", { ready: "False" }, short, {}, REFUSED],
      [
        "an unready pod, under AlwaysAllow",
        { ready: "False" },
        short,
        { unhealthyPodEvictionPolicy: "AlwaysAllow" },
        ACCEPTED,
      ],
      [
        "a pod that the budget does not select",
        {},
        NO_ROOM,
        { selector: { matchLabels: { app: "db" } } },
        ACCEPTED,
      ],
      ["a pod under an empty selector", {}, NO_ROOM, { selector: {} }, REFUSED],
      ["a pod under no selector", {}, NO_ROOM, { selector: undefined }, ACCEPTED],
    ])("of %s", async (_, state, status, spec, expected) => {
      await Promise.all([startPod("a", state), addBudget(status, spec)]);
      expect(await refusal(pods().evict("a"))).toBe(expected);
    });

    test("fails under two budgets", async () => {
      await Promise.all([startPod("a"), addBudget(ROOM_FOR_ONE), addBudget(ROOM_FOR_ONE, {}, "second")]);
      await expect(pods().evict("a")).rejects.toThrow(/more than one PodDisruptionBudget.*\(500\)/);
    });
  });

  test("a log is refused for a container that is not named, or not there", async () => {
    const read = (options: object) => take(1, pods().logs("a", options));
    await expect(read({})).rejects.toSatisfy(isNotFound);
    const spec = { initContainers: [container("init")], containers: [container("main"), container("side")] };
    await pods().create({ metadata: { name: "a" }, spec });
    await expect(read({})).rejects.toThrow(
      "a container name must be specified for pod a, choose one of: [init main side] (400",
    );
    await expect(read({ container: "db" })).rejects.toThrow("container db is not valid for pod a (400");
    expect(await refusal(read({ container: "main", tailLines: -1, limitBytes: 0 }))).toBe(
      "422 Invalid limitBytes tailLines",
    );
  });
}
