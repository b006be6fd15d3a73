import { describe, expect, test } from "vitest";
import { isNotFound } from "../../../src/runtime/public.js";
import { type Context, eventually, raw } from "./context.js";

const HOLD = "example.com/hold";

export const ownerRef = ({ apiVersion, kind, metadata }: any, blockOwnerDeletion = false) => ({
  apiVersion,
  kind,
  name: metadata.name,
  uid: metadata.uid,
  blockOwnerDeletion,
});

/** Such as `b <- a (foregroundDeletion)`: each ConfigMap, its owners, and the finalizers that keep it. */
export function describeMap({ metadata }: any): string {
  const { name, ownerReferences = [], deletionTimestamp, finalizers = [] } = metadata;
  const owners = ownerReferences.map((owner: any) => owner.name).join();
  return `${name}${owners && ` <- ${owners}`}${deletionTimestamp ? ` (${finalizers.join()})` : ""}`;
}

export function describeGarbageCollection({ server, namespace }: Context) {
  const { get, post, patch, remove } = raw(server);
  const maps = () => `/api/v1/namespaces/${namespace()}/configmaps`;
  const add = (name: string, ownerReferences: object[] = [], finalizers: string[] = []) =>
    post(maps(), { metadata: { name, ownerReferences, finalizers } });
  const drop = (name: string, propagationPolicy?: string) =>
    remove(`${maps()}/${name}`, { propagationPolicy });
  const release = (name: string) => patch(`${maps()}/${name}`, { metadata: { finalizers: null } });
  const state = async () => (await get(maps())).items.map(describeMap);
  /** Returns once the collector has seen every earlier ConfigMap, since it reads their events in order. */
  const settle = async () => {
    await add("canary", [{ apiVersion: "v1", kind: "ConfigMap", name: "none", uid: "none" }]);
    await eventually(() => get(`${maps()}/canary`).catch(isNotFound)).toBe(true);
  };

  describe("the garbage collector", () => {
    test("deletes dependents in the background, and only disowns one that has another owner", async () => {
      const [a, other] = [await add("a"), await add("other")];
      await add("c", [ownerRef(await add("b", [ownerRef(a)]))]);
      await add("held", [ownerRef(a)], [HOLD]);
      await add("shared", [ownerRef(a), ownerRef(other)]);
      await drop("a");
      await eventually(state).toEqual([`held <- a (${HOLD})`, "other", "shared <- other"]);
    });

    test("keeps a foreground owner until its blocking dependents have gone, at any depth", async () => {
      const a = await add("a");
      await add("c", [ownerRef(await add("b", [ownerRef(a, true)]), true)], [HOLD]);
      await add("loose", [ownerRef(a)], [HOLD]);
      await drop("a", "Foreground");
      const loose = `loose <- a (${HOLD})`;
      await eventually(state).toEqual([
        "a (foregroundDeletion)",
        "b <- a (foregroundDeletion)",
        `c <- b (${HOLD})`,
        loose,
      ]);
      await release("c");
      await eventually(state).toEqual([loose]);
    });

    test("breaks a circle of blocking owners", async () => {
      const b = await add("b", [ownerRef(await add("a"), true)]);
      await patch(`${maps()}/a`, { metadata: { ownerReferences: [ownerRef(b, true)] } });
      await drop("a", "Foreground");
      await eventually(state).toEqual([]);
    });

    test("orphans dependents on request, and those of a Job by default", async () => {
      const jobs = `/apis/batch/v1/namespaces/${namespace()}/jobs`;
      const template = { spec: { restartPolicy: "Never", containers: [{ name: "main", image: "x" }] } };
      await add("b", [ownerRef(await add("a"))]);
      await add("c", [ownerRef(await post(jobs, { metadata: { name: "job" }, spec: { template } }))]);
      await settle();
      await drop("a", "Orphan");
      await remove(`${jobs}/job`);
      await eventually(state).toEqual(["b", "c"]);
      await eventually(async () => (await get(jobs)).items).toEqual([]);
    });

    test("takes an owner with another uid for absent, and leaves alone one of an unknown kind", async () => {
      const a = await add("a");
      await add("stale", [{ ...ownerRef(a), uid: "earlier" }]);
      await add("unknown", [{ apiVersion: "none.example.com/v1", kind: "None", name: "x", uid: "x" }]);
      await settle();
      await eventually(state).toEqual(["a", "unknown <- x"]);
    });

    test("follows a cluster-scoped custom owner into a namespace", async () => {
      const barns = "/apis/farm.example.com/v1/barns";
      const barn = await post(barns, {
        apiVersion: "farm.example.com/v1",
        kind: "Barn",
        metadata: { name: namespace() },
      });
      await add("hay", [ownerRef(barn)]);
      await settle();
      expect(await state()).toEqual([`hay <- ${namespace()}`]);
      await remove(`${barns}/${namespace()}`);
      await eventually(state).toEqual([]);
    });

    test("empties a deleted namespace, pods first, and reports what holds it", async () => {
      const home = `/api/v1/namespaces/${namespace()}`;
      const conditions = async () =>
        ((await get(home)).status.conditions ?? []).map(
          ({ type, status, reason, message }: any) => `${type} ${status} ${reason}: ${message}`,
        );
      await Promise.all([add("free"), add("held", [], [HOLD])]);
      await post(`${home}/pods`, {
        metadata: { name: "pod", finalizers: [HOLD] },
        spec: { containers: [{ name: "main", image: "x" }] },
      });
      await remove(home);
      await eventually(async () => (await get(`${home}/pods`)).items.map(describeMap)).toEqual([
        `pod (${HOLD})`,
      ]);
      expect(await state()).toEqual(["free", "held"]);
      await patch(`${home}/pods/pod`, { metadata: { finalizers: null } });
      await eventually(conditions).toEqual([
        "NamespaceDeletionDiscoveryFailure False ResourcesDiscovered: All resources successfully discovered",
        "NamespaceDeletionGroupVersionParsingFailure False ParsedGroupVersions: All legacy kube types successfully parsed",
        "NamespaceDeletionContentFailure False ContentDeleted: All content successfully deleted, may be waiting on finalization",
        "NamespaceContentRemaining True SomeResourcesRemain: Some resources are remaining: configmaps. has 1 resource instances",
        `NamespaceFinalizersRemaining True SomeFinalizersRemain: Some content in the namespace has finalizers remaining: ${HOLD} in 1 resource instances`,
      ]);
      expect(await state()).toEqual([`held (${HOLD})`]);
      await release("held");
      await eventually(() => get(home).catch(isNotFound)).toBe(true);
    });
  });
}
