import { describe, expect, test } from "vitest";
import { getBigInt, setBigInt } from "../../../src/runtime/public.js";
import { type Context, manor, names, refusal } from "./context.js";

export function describeWrites({ server, clientset, namespace, manors, widgets }: Context) {
  describe("writes", () => {
    test("a create fills in identity and defaults, prunes, and drops the status", async () => {
      const created = await manors().create(
        { ...manor("web", { stray: 1 }), status: { replicas: 3 } },
        { fieldValidation: "Ignore" },
      );
      expect(created.spec).toEqual({ image: "nginx", size: 1 });
      expect(created).not.toHaveProperty("status");
      expect(created.metadata).toMatchObject({
        namespace: namespace(),
        generation: 1,
        uid: expect.stringMatching(/^[\da-f-]{36}$/),
        resourceVersion: expect.stringMatching(/^\d+$/),
        creationTimestamp: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
      });
      expect(await manors().get("web")).toEqual(created);
      expect(await refusal(manors().create(manor("web")))).toBe("409 AlreadyExists");
      expect(await refusal(manors().get("other"))).toBe("404 NotFound");
      expect(await refusal(clientset().farmV1().manors("nowhere").create(manor("web")))).toBe("404 NotFound");
    });

    test("a namespaced kind cannot be created outside a namespace", async () => {
      const post = (path: string) => refusal(server.transport.request({ method: "POST", path, body: {} }));
      expect(await post("/apis/farm.example.com/v1/manors")).toBe("404 NotFound");
      expect(await post("/api/v1/configmaps")).toBe("405 MethodNotAllowed");
    });

    test("generateName adds five characters", async () => {
      const create = () => manors().create({ metadata: { generateName: "web-" }, spec: { image: "x" } });
      const [first, second] = [(await create()).metadata.name, (await create()).metadata.name];
      expect(first).toMatch(/^web-[a-z\d]{5}$/);
      expect(second).not.toBe(first);
    });

    test("validation reports every fault, and unknown fields follow fieldValidation", async () => {
      const faulty = manor("Web", { image: undefined, expose: "No", ports: [{ port: 1 }, { port: 1 }] });
      expect(await refusal(manors().create(faulty))).toBe(
        "422 Invalid metadata.name spec.expose spec.image spec.ports[1]",
      );
      const stray = manor("web", { stray: 1 });
      expect(await refusal(manors().create(stray))).toBe("400 BadRequest");
      const path = `/apis/farm.example.com/v1/namespaces/${namespace()}/manors`;
      const body = { apiVersion: "farm.example.com/v1", kind: "Manor", ...stray };
      const { status, headers } = await server.transport.request({ method: "POST", path, body });
      expect([status, headers["warning"]]).toEqual([201, '299 - "unknown field \\"spec.stray\\""']);
    });

    test("every write refuses an unknown field by default, and stores nothing", async () => {
      const web = await manors().create(manor("web"));
      const spec = { ...web.spec, stray: 1 };
      const status = { stray: 1 };
      const answers = [
        await refusal(manors().update({ ...web, spec })),
        await refusal(manors().updateStatus({ ...web, status })),
        await refusal(manors().patch("web", { merge: { spec } })),
        await refusal(manors().patch("web", { json: [{ op: "add", path: "/spec/stray", value: 1 }] })),
        await refusal(manors().apply({ metadata: { name: "web" }, spec })),
      ];
      expect(answers.map((answer) => answer.slice(0, 3))).toEqual(["400", "400", "422", "422", "500"]);
      expect(await manors().get("web")).toEqual(web);
    });

    test("a stale update conflicts, and one that changes nothing writes nothing", async () => {
      const first = await manors().create(manor("web"));
      expect((await manors().update(first)).metadata.resourceVersion).toBe(first.metadata.resourceVersion);
      const second = await manors().update({ ...first, spec: { image: "other" } });
      expect(Number(second.metadata.resourceVersion)).toBeGreaterThan(Number(first.metadata.resourceVersion));
      expect(await refusal(manors().update(first))).toBe("409 Conflict");
    });

    test("concurrent modifications all land", async () => {
      await manors().create(manor("web", { size: 0 }));
      await Promise.all(
        Array.from({ length: 5 }, () => manors().modify("web", (web: any) => void web.spec.size++)),
      );
      expect((await manors().get("web")).spec.size).toBe(5);
    });

    test("only the spec raises the generation, and spec and status are written apart", async () => {
      let web = await manors().create(manor("web"));
      web = await manors().patch("web", { merge: { metadata: { labels: { a: "b" } } } });
      web = await manors().updateStatus({ ...web, spec: { image: "ignored" }, status: { replicas: 2 } });
      expect(web).toMatchObject({
        metadata: { generation: 1 },
        spec: { image: "nginx" },
        status: { replicas: 2 },
      });
      web = await manors().update({ ...web, spec: { image: "new" }, status: { replicas: 9 } });
      expect(web).toMatchObject({
        metadata: { generation: 2 },
        spec: { image: "new" },
        status: { replicas: 2 },
      });
    });

    test("the scale subresource reads and writes the paths that the CRD names", async () => {
      const web = await manors().create(manor("web", { size: 2 }));
      await manors().updateStatus({ ...web, status: { replicas: 1, selector: "a=b" } });
      const scale = await manors().getScale("web");
      expect(scale).toMatchObject({
        kind: "Scale",
        spec: { replicas: 2 },
        status: { replicas: 1, selector: "a=b" },
      });
      await manors().updateScale("web", { ...scale, spec: { replicas: 0 } });
      expect(await manors().get("web")).toMatchObject({ metadata: { generation: 2 }, spec: { size: 0 } });
      expect(await refusal(manors().updateScale("web", scale))).toBe("409 Conflict");
      // A count of 0 has no owner, and the server tracks a scale only while it has one.
      await manors().patch("web", { merge: { spec: { size: 1 } } });
      const applyScale = (replicas: number, fieldManager: string, force?: boolean) =>
        manors().applyScale("web", { spec: { replicas } }, { fieldManager, force });
      expect((await applyScale(3, "hpa", true)).spec.replicas).toBe(3);
      expect((await applyScale(4, "hpa")).spec.replicas).toBe(4);
      expect(await refusal(applyScale(5, "other"))).toBe("409 Conflict .spec.replicas");
    });

    test("a dry run answers, and stores nothing", async () => {
      expect((await manors().create(manor("web"), { dryRun: true })).spec.size).toBe(1);
      expect(names(await manors().list())).toEqual([]);
      const web = await manors().create(manor("web"));
      expect(
        (await manors().patch("web", { merge: { spec: { size: 4 } } }, { dryRun: true })).spec.size,
      ).toBe(4);
      await manors().delete("web", { dryRun: true });
      expect(await manors().get("web")).toEqual(web);
    });

    test("merge and JSON patches", async () => {
      await manors().create(manor("web", { expose: "NodePort", ports: [{ port: 1 }] }));
      await manors().patch("web", { merge: { spec: { expose: null, size: 2 } } });
      const json = [
        { op: "test", path: "/spec/size", value: 2 },
        { op: "add", path: "/spec/ports/-", value: { port: 2 } },
      ];
      expect((await manors().patch("web", { json })).spec).toEqual({
        image: "nginx",
        size: 2,
        ports: [{ port: 1 }, { port: 2 }],
      });
      expect(await refusal(manors().patch("web", { json: [{ ...json[0], value: 3 }] }))).toBe("422 Invalid");
      expect(await refusal(manors().patch("web", { strategic: {} }))).toBe("415 UnsupportedMediaType");
    });

    test("apply shares, conflicts, forces and removes", async () => {
      const apply = (fieldManager: string, spec: object, force?: boolean) =>
        widgets().apply({ metadata: { name: "w" }, spec }, { fieldManager, force });
      await apply("ann", { size: 1, note: "hi", tags: ["a"], ports: [{ port: 80, name: "web" }] });
      await apply("bob", { size: 1, tags: ["b"], ports: [{ port: 81 }] });
      expect(await refusal(apply("bob", { ports: [{ port: 80, name: "api" }] }))).toBe(
        '409 Conflict .spec.ports[port=80,protocol="TCP"].name',
      );
      const afterAnnLeaves = await apply("ann", { color: "blue" });
      expect(afterAnnLeaves.spec).toEqual({
        size: 1,
        color: "blue",
        tags: ["b"],
        ports: [{ port: 81, protocol: "TCP", weight: 1 }],
      });
      const forced = await apply("bob", { color: "green" }, true);
      expect(forced.spec).toEqual({ color: "green" });
      expect(forced.metadata.managedFields).toMatchObject([
        { manager: "bob", operation: "Apply", fieldsV1: { "f:spec": { "f:color": {} } } },
      ]);
    });

    test("apply can empty the labels of an embedded resource", async () => {
      const template = (metadata: object) => ({ apiVersion: "v1", kind: "Thing", metadata });
      const apply = (metadata: object) =>
        widgets().apply({ metadata: { name: "w" }, spec: { template: template(metadata) } });
      await widgets().create({
        metadata: { name: "w" },
        spec: { template: template({ labels: { a: "x" } }) },
      });
      await apply({ labels: { b: "y" } });
      await widgets().patch("w", { merge: { spec: { template: { metadata: { labels: { a: null } } } } } });
      expect((await apply({ name: "inner" })).spec.template).toEqual(template({ name: "inner" }));
    });

    test("finalizers hold a deleted object until the last one goes", async () => {
      await manors().create(manor("web", {}, { finalizers: ["example.com/hold"] }));
      const held = await manors().delete("web");
      expect(held.metadata).toMatchObject({ generation: 2, deletionTimestamp: expect.any(String) });
      const setFinalizers = (finalizers: string[]) =>
        manors().patch("web", { merge: { metadata: { finalizers } } });
      expect(await refusal(setFinalizers(["example.com/new"]))).toBe("422 Invalid metadata.finalizers");
      await setFinalizers([]);
      expect(await refusal(manors().get("web"))).toBe("404 NotFound");
    });

    test("a foreground delete waits for a collector, and a background one then cuts it short", async () => {
      await manors().create(manor("web"));
      const held = await manors().delete("web", { propagationPolicy: "Foreground" });
      expect(held.metadata.finalizers).toEqual(["foregroundDeletion"]);
      expect(await manors().delete("web", { propagationPolicy: "Background" })).toBeUndefined();
      expect(names(await manors().list())).toEqual([]);
    });

    test("a delete honours its preconditions, and deleteCollection its selector", async () => {
      const web = await manors().create(manor("web"));
      await manors().create(manor("db", {}, { labels: { tier: "db" } }));
      expect(await refusal(manors().delete("web", { preconditions: { uid: "other" } }))).toBe("409 Conflict");
      await manors().deleteCollection({ labelSelector: { tier: "db" } });
      expect(names(await manors().list())).toEqual(["web"]);
      expect(await manors().delete("web", { preconditions: { uid: web.metadata.uid } })).toBeUndefined();
    });

    test("an integer beyond 2^53 keeps its digits through other writes", async () => {
      const web = manor("web");
      setBigInt(web.spec as any, "quotaBytes", 2n ** 63n - 1n);
      await manors().create(web);
      await manors().apply({ metadata: { name: "web" }, spec: { expose: "NodePort" } });
      const patched = await manors().patch("web", { merge: { spec: { size: 2 } } });
      expect(getBigInt(patched.spec, "quotaBytes")).toBe(2n ** 63n - 1n);
    });

    test("the versions of a kind share its objects", async () => {
      const name = namespace();
      const created = await clientset().shopV1beta1().gadgets().create({ metadata: { name }, spec: {} });
      expect(await clientset().shopV1().gadgets().get(name)).toEqual({
        ...created,
        apiVersion: "shop.example.com/v1",
      });
    });
  });
}
