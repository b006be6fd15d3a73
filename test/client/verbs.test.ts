import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import {
  deepCopyManor,
  Manor,
  type ManorClient,
} from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { Clientset } from "../../generated-samples/crd/gen/index.js";
import { clientFor, isAlreadyExists, isConflict, isExpired, isNotFound } from "../../src/runtime/public.js";
import { createNamespace, describeWithCluster, hasSelectableFields } from "../support/cluster.js";
import { compile } from "../support/compile.js";
import { generateInScratch, root, sampleCrds } from "../support/generate.js";

async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

describeWithCluster("a generated client", { crds: sampleCrds }, (cluster) => {
  let namespace: string;
  let manors: ManorClient;
  const farm = () => new Clientset(cluster.transport).farmV1();
  const create = (name: string, metadata = {}) =>
    manors.create({ metadata: { name, ...metadata }, spec: { image: "nginx" } });
  const names = async () => (await manors.list()).items.map(({ metadata }) => metadata.name);

  beforeEach(async () => {
    namespace = await createNamespace(cluster.transport);
    manors = farm().manors(namespace);
  });

  test("compiles and runs the tour", async () => {
    const { folder, load } = await generateInScratch({ inputs: [sampleCrds] });
    const tour = readFileSync(join(root, "test/client/fixtures/tour.ts"), "utf8");
    const supported = hasSelectableFields
      ? tour
      : tour.replace('"spec.image": "nginx"', '"metadata.name": "web"');
    writeFileSync(join(folder, "tour.ts"), supported);
    expect(await compile(folder)).toEqual([]);
    const body = { metadata: { name: "prod" } };
    await cluster.transport.request({ method: "POST", path: "/api/v1/namespaces", body });

    expect(await (await load("../tour.ts")).tour(cluster.kubeconfig)).toEqual({
      created: [36, "prod", 1],
      sameObject: true,
      listed: ["web"],
      paged: "Manor",
      status: { replicas: 2 },
      sizes: [2, 3, 4, 5],
      scaled: 6,
      event: ["MODIFIED", "NodePort"],
      cachedAndCopy: [6, 7],
      deleted: undefined,
      gone: true,
    });
  });

  test("pages through one snapshot, and across namespaces", async () => {
    for (const name of "abcde") await create(name, { labels: { run: namespace } });
    const page = await manors.list({ limit: 2 });
    expect([page.items.length, page.metadata.remainingItemCount]).toEqual([2, 3]);

    const seen = [];
    const from = { resourceVersion: page.metadata.resourceVersion, resourceVersionMatch: "Exact" } as const;
    for await (const { metadata } of manors.listAll({ limit: 2, ...from })) {
      if (seen.push(metadata.name) === 1) await create("z");
    }
    expect(seen.join("")).toBe("abcde");
    expect(
      await collect(
        farm()
          .manors()
          .listAll({ labelSelector: { run: namespace } }),
      ),
    ).toHaveLength(5);
  });

  test("selects by every form of selector", async () => {
    await create("a", { labels: { tier: "web" } });
    await create("b", { labels: { tier: "db" } });
    await manors.create({ metadata: { name: "c" }, spec: { image: "x=1,y\\" } });
    const select = async (options: object) =>
      (await manors.list(options)).items.map(({ metadata }) => metadata.name).join("");
    expect(await select({ labelSelector: "tier!=web" })).toBe("bc");
    expect(
      await select({
        labelSelector: { matchExpressions: [{ key: "tier", operator: "In", values: ["web", "db"] }] },
      }),
    ).toBe("ab");
    if (hasSelectableFields) expect(await select({ fieldSelector: { "spec.image": "x=1,y\\" } })).toBe("c");
  });

  test("honours dryRun, fieldManager and fieldValidation", async () => {
    await manors.create({ metadata: { name: "dry" }, spec: { image: "x" } }, { dryRun: true });
    const web = await manors.create(
      { metadata: { name: "web" }, spec: { image: "x" } },
      { fieldManager: "mine" },
    );
    await manors.delete("web", { dryRun: ["All"] });
    await manors.deleteCollection({ dryRun: true });
    await manors.patch("web", { merge: { spec: { size: 9 } } }, { dryRun: "All" });
    expect((await manors.list()).items).toEqual([web]);
    expect(web.metadata.managedFields?.[0]?.manager).toBe("mine");
    const stray = { metadata: { name: "stray" }, spec: { image: "x", szie: 1 } };
    await expect(manors.create(stray, { fieldValidation: "Strict" })).rejects.toThrow(
      /unknown field "spec.szie"/,
    );
    await expect(create("web")).rejects.toSatisfy(isAlreadyExists);
  });

  test("deletes with preconditions, propagation and finalizers", async () => {
    const { metadata } = await create("web");
    await expect(manors.delete("web", { preconditions: { uid: "other" } })).rejects.toSatisfy(isConflict);
    const held = await manors.delete("web", {
      preconditions: { uid: metadata.uid },
      propagationPolicy: "Foreground",
    });
    expect(held?.metadata.finalizers).toEqual(["foregroundDeletion"]);
    await manors.patch("web", { merge: { metadata: { finalizers: null } } });
    await expect(manors.delete("web")).rejects.toSatisfy(isNotFound);
  });

  test("deletes a collection, but never a wider one than was meant", async () => {
    await create("a", { labels: { tier: "web" } });
    await create("b");
    await expect(manors.deleteCollection({ fieldSelector: { "metadata.name": undefined } })).rejects.toThrow(
      /undefined/,
    );
    await expect(manors.deleteCollection({ labelSelector: { tier: undefined as never } })).rejects.toThrow(
      /label value/,
    );
    await expect(manors.delete(undefined as never)).rejects.toThrow(/name may not be empty/);
    await manors.deleteCollection({ labelSelector: { tier: "web" } });
    expect(await names()).toEqual(["b"]);
  });

  test("loses none of 20 concurrent modifications", async () => {
    await create("web");
    const increment = async (manor: { spec: { size: number } }) =>
      void (manor.spec.size += await Promise.resolve(1));
    await Promise.all(Array.from({ length: 20 }, () => manors.modify("web", increment)));
    expect((await manors.get("web")).spec.size).toBe(21);
  });

  test("modify writes what the callback returns, on the version it was shown", async () => {
    await create("web");
    const replaced = await manors.modify("web", () => ({ metadata: {}, spec: { image: "other" } }));
    expect(replaced.spec.image).toBe("other");
    const interfere = async () => void (await manors.patch("web", { merge: { spec: { size: 7 } } }));
    await expect(manors.modify("web", interfere, { attempts: 1 })).rejects.toSatisfy(isConflict);
    const withStatus = await manors.modifyStatus("web", (manor) => void (manor.status = { replicas: 3 }));
    expect(withStatus.status).toEqual({ replicas: 3 });
  });

  test("applies the object, its status and its scale", async () => {
    const web = { metadata: { name: "web" }, spec: { image: "x", expose: "NodePort" } } as const;
    await manors.apply(web);
    await expect(manors.apply({ ...web, spec: { image: "y" } }, { fieldManager: "other" })).rejects.toSatisfy(
      isConflict,
    );
    expect((await manors.apply({ ...web, spec: { image: "x" } })).spec).toEqual({ image: "x", size: 1 });
    expect((await manors.applyStatus({ metadata: { name: "web" }, status: { replicas: 2 } })).status).toEqual(
      { replicas: 2 },
    );
    const scale = async (replicas: number, options: object) =>
      (await manors.applyScale("web", { spec: { replicas } }, options)).spec.replicas;
    expect(await scale(2, { fieldManager: "unopposed" })).toBe(2);
    await manors.patch("web", { merge: { spec: { size: 3 } } });
    expect([
      await scale(4, { fieldManager: "hpa", force: true }),
      await scale(5, { fieldManager: "hpa" }),
    ]).toEqual([4, 5]);
    await expect(scale(6, { fieldManager: "other" })).rejects.toSatisfy(isConflict);
    expect(await scale(6, { fieldManager: "other", force: true })).toBe(6);
    await scale(7, { fieldManager: "other", dryRun: true });
    expect((await manors.get("web")).spec).toEqual({ image: "x", size: 6 });
    await manors.patch("web", { merge: { status: { replicas: 0 } } }, { subresource: "status" });
    await manors.updateScale("web", { spec: { replicas: 0 } });
    expect(await manors.getScale("web")).toMatchObject({ spec: { replicas: 0 }, status: { replicas: 0 } });
  });

  test("refuses, in its own words, what the server would refuse obscurely", async () => {
    const web = await create("web");
    await expect(manors.create(web)).rejects.toThrow(
      /^create manors.farm.example.com "web": metadata.resourceVersion/,
    );
    await expect(manors.apply(web)).rejects.toThrow(/metadata.managedFields belongs to the server/);
    await expect(manors.update({ metadata: { name: "web" }, spec: web.spec })).rejects.toThrow(
      /needs metadata.resourceVersion/,
    );
    await expect(manors.patch("web", { spec: {} } as never)).rejects.toThrow(/exactly one of/);
    await expect(farm().manors("").deleteCollection()).rejects.toThrow(/needs a namespace/);
    const anonymous = Object.create(cluster.transport, { fieldManager: { value: undefined } });
    await expect(clientFor(anonymous, Manor, namespace).apply({ metadata: { name: "a" } })).rejects.toThrow(
      /needs a fieldManager/,
    );
  });

  test("keeps a name inside its URL segment", async () => {
    await create("web");
    for (const name of ["", ".", "..", "web/status", "%2e%2e"]) {
      await expect(manors.get(name)).rejects.toThrow(/the name .*may not/);
      await expect(
        farm()
          .manors(name || "/")
          .list(),
      ).rejects.toThrow(/the namespace .*may not/);
    }
    for (const name of ["web?x=1", "web#x", "web\\..", "web x"])
      await expect(manors.get(name)).rejects.toSatisfy(isNotFound);
  });

  test("keeps an integer beyond 2^53 through every way of writing it back", async () => {
    const raw = farm().restClient();
    const path = `namespaces/${namespace}/manors`;
    const body = {
      ...(await create("seed")),
      metadata: { name: "big" },
      spec: { image: "x", quotaBytes: 9007199254740993n },
    };
    await raw.request({ method: "POST", path, body });

    const read = await manors.get("big");
    const updated = await manors.update({ ...read, spec: { ...read.spec, size: 2 } });
    const { resourceVersion } = (await manors.update(deepCopyManor(updated))).metadata;
    await manors.modify("big", (manor) => void manor.spec.size++);
    // Without a version, an older server may start the watch from a cache that has yet to see the last write.
    for await (const { object } of manors.watch({ resourceVersion })) {
      await manors.update(object);
      break;
    }
    const { body: bytes } = await raw.stream({ method: "GET", path: `/${path}/big` });
    expect(Buffer.concat(await collect(bytes)).toString()).toContain(
      '"quotaBytes":9007199254740993,"size":3',
    );
    await expect(raw.request({ method: "GET", path: "../../../api/v1/secrets" })).rejects.toThrow(
      /must stay under/,
    );
  });

  test("watches until the server's timeout, an abort or an error", async () => {
    const { metadata } = await create("web");
    await manors.patch("web", { merge: { spec: { size: 2 } } });
    await manors.delete("web");
    const events = await collect(
      manors.watch({ resourceVersion: metadata.resourceVersion, timeoutSeconds: 1 }),
    );
    expect(events.map(({ type }) => type)).toEqual(["MODIFIED", "DELETED"]);

    await create("next");
    const abort = new AbortController();
    const watch = manors.watch({ signal: abort.signal });
    expect((await watch.next()).value).toMatchObject({ type: "ADDED" });
    const waiting = watch.next();
    abort.abort(new Error("enough"));
    await expect(waiting).rejects.toThrow("enough");
    await expect(collect(manors.watch({ resourceVersion: "1" }))).rejects.toSatisfy(isExpired);
  });

  test("works at the cluster scope", async () => {
    const barn = await farm()
      .barns()
      .create({ metadata: { generateName: "barn-" } });
    expect(await farm().barns().get(barn.metadata.name)).toEqual(barn);
    expect(barn.metadata.namespace).toBeUndefined();
  });
});
