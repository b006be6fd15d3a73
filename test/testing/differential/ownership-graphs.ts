import { expect, test } from "vitest";
import { Random } from "../../support/random.js";
import { isNotFound, type Transport } from "../../../src/runtime/public.js";
import { FakeServer, type TestCluster } from "../../../src/testing/index.js";
import { createNamespace, kubernetes } from "../../support/cluster.js";
import { eventually, raw } from "../conformance/context.js";
import { describeMap, ownerRef } from "../conformance/garbage-collection.js";

const NAMES = ["a", "b", "c", "d", "e", "f", "g"];
const HOLD = "example.com/hold";

/** A namespace of ConfigMaps that own each other. */
async function plant(transport: Transport, seed: number) {
  const random = new Random(seed);
  const { get, post, patch, remove } = raw({ transport });
  const maps = `/api/v1/namespaces/${await createNamespace(transport)}/configmaps`;
  const made: object[] = [];
  for (const name of NAMES) {
    // With two owners on their way out at once, the outcome would turn on a race in the real collector.
    const owners = made.length > 0 && random.chance(0.85) ? [random.pick(made)] : [];
    const ownerReferences = owners.map((owner) => ownerRef(owner, random.chance(0.7)));
    made.push(
      await post(maps, {
        metadata: { name, ownerReferences, finalizers: random.chance(0.25) ? [HOLD] : [] },
      }),
    );
  }
  const state = async () => (await get(maps)).items.map(describeMap);
  /** The collector reads events in order, so when it has dealt with this one it has seen the rest. */
  const settle = async () => {
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "none", uid: "none" }];
    await post(maps, { metadata: { name: "canary", ownerReferences } });
    await eventually(() => get(`${maps}/canary`).catch(isNotFound)).toBe(true);
  };
  const step = async () => {
    const { items } = await get(maps);
    const { metadata } = random.pick<any>(items.slice(0, 4));
    const path = `${maps}/${metadata.name}`;
    if (!metadata.deletionTimestamp)
      return remove(path, {
        propagationPolicy: random.pick(["Background", "Foreground", "Foreground", "Orphan"]),
      });
    return patch(path, {
      metadata: { finalizers: metadata.finalizers.filter((name: string) => name !== HOLD) },
    });
  };
  return { state, settle, step };
}

export function testOwnershipGraphs(cluster: TestCluster, seeds: number) {
  test("random deletions in random graphs leave the same objects", { timeout: 60_000 * seeds }, async () => {
    const seen = new Set<string>();
    for (let seed = 0; seed < seeds * 3; seed++) {
      const fake = await plant(new FakeServer({ kubernetes, garbageCollector: true }).transport, seed);
      const real = await plant(cluster.transport, seed);
      for (let steps = 0; steps < 4 && (await fake.state()).length > 0; steps++) {
        await real.settle();
        await Promise.all([fake.step(), real.step()]);
        const expected = await fake.state();
        await eventually(real.state).toEqual(expected);
        // It must also stay so, or the fake may just have stopped early.
        await real.settle();
        expect(await real.state(), `seed ${seed}`).toEqual(expected);
        for (const line of expected) seen.add(/\((.*)\)/.exec(line)?.[1] ?? "");
      }
    }
    expect([...seen]).toEqual(expect.arrayContaining(["foregroundDeletion", HOLD]));
  });
}
