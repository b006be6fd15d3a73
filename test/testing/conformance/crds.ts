import { describe, expect, test } from "vitest";
import { isNotFound } from "../../../src/runtime/public.js";
import { crdFor, integer, object, text, withSpec } from "../../support/crds.js";
import { type Context, eventually, raw, refusal } from "./context.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

export function describeCrds({ server, namespace }: Context) {
  const { get, post, patch, remove } = raw(server);
  // A group for each test, since CRDs have no namespace.
  const group = () => `${namespace()}.example.com`;
  const crdPath = (plural = "things") => `${CRDS}/${plural}.${group()}`;
  const things = (version = "v1") => `/apis/${group()}/${version}/namespaces/${namespace()}/things`;
  const thing = (name: string, spec: object = {}, metadata: object = {}) => ({
    apiVersion: `${group()}/v1`,
    kind: "Thing",
    metadata: { name, ...metadata },
    spec,
  });
  const conditions = async (path = crdPath()) =>
    ((await get(path)).status.conditions ?? []).map(
      (each: any) => `${each.type} ${each.status} ${each.reason}`,
    );
  const install = async (crd: object) => {
    await post(CRDS, crd);
    await eventually(conditions).toContain("Established True InitialNamesAccepted");
    await eventually(() => refusal(get(things()))).toBe("accepted");
  };
  const define = (spec: Record<string, object>) => crdFor(withSpec(spec), { group: group() });
  const redefine = (crd: any) => patch(crdPath(), { spec: { versions: crd.spec.versions } });

  describe("a CRD that is written", () => {
    test("is defaulted, established, discovered and served", async () => {
      expect(await refusal(get(things()))).toMatch(/^404/);
      const created = await post(CRDS, define({ size: { ...integer, default: 1, maximum: 3 } }));
      expect(created.spec).toMatchObject({
        names: { singular: "thing", listKind: "ThingList" },
        conversion: { strategy: "None" },
      });
      expect(created.status).toEqual({
        acceptedNames: { kind: "", plural: "" },
        conditions: null,
        storedVersions: ["v1"],
      });
      await eventually(conditions).toEqual([
        "NamesAccepted True NoConflicts",
        "Established True InitialNamesAccepted",
      ]);
      expect((await get(crdPath())).status.acceptedNames).toEqual(created.spec.names);
      await eventually(async () => (await get(`/apis/${group()}/v1`)).resources).toMatchObject([
        { name: "things", kind: "Thing" },
      ]);
      expect((await post(things(), thing("a", { stray: 1 }))).spec).toEqual({ size: 1 });
      expect(await refusal(post(things(), thing("b", { size: 4 })))).toBe("422 Invalid spec.size");
    });

    test("defaults and prunes stored objects anew when it changes, and ends their watches", async () => {
      await install(define({ old: text }));
      await post(things(), thing("a", { old: "x" }));
      const { body } = await server.transport.stream({
        method: "GET",
        path: things(),
        query: { watch: true },
      });
      await redefine(define({ added: { ...text, default: "y" } }));
      await eventually(async () => (await get(`${things()}/a`)).spec).toEqual({ added: "y" });
      for await (const chunk of body) expect(chunk.length).toBeGreaterThan(0);
    });

    test("lets a fault that a stricter schema finds stay, while its field does not change", async () => {
      await install(define({ size: integer, name: text, other: text }));
      await post(things(), thing("a", { size: 9, name: "x" }));
      const name = { ...text, "x-kubernetes-validations": [{ rule: "self != 'x'" }] };
      await redefine(define({ size: { ...integer, maximum: 3 }, name, other: text }));
      const create = () => refusal(post(`${things()}?dryRun=All`, thing("b", { size: 9, name: "x" })));
      await eventually(create).toBe("422 Invalid spec.name spec.size");
      expect((await patch(`${things()}/a`, { spec: { other: "z" } })).spec).toEqual({
        size: 9,
        name: "x",
        other: "z",
      });
      expect(await refusal(patch(`${things()}/a`, { spec: { size: 8 } }))).toBe("422 Invalid spec.size");
    });

    test("stores in its storage version, and without a webhook only prunes between versions", async () => {
      const crd = define({ both: text, first: text });
      const [v1] = crd.spec.versions;
      const schema = { openAPIV3Schema: withSpec({ both: text }) };
      crd.spec.versions = [
        { ...v1!, storage: false },
        { ...v1!, name: "v2", schema },
        { ...v1!, name: "v3", served: false, storage: false },
      ];
      await install(crd);
      expect((await post(things(), thing("a", { both: "x", first: "y" }))).spec).toEqual({ both: "x" });
      expect(await get(`${things("v2")}/a`)).toMatchObject({
        apiVersion: `${group()}/v2`,
        spec: { both: "x" },
      });
      expect(await refusal(get(things("v3")))).toMatch(/^404/);
      expect(await refusal(redefine(define({})))).toBe("422 Invalid status.storedVersions[0]");
    });

    test("takes its objects with it, once their finalizers allow", async () => {
      await install(define({}));
      await post(things(), thing("free"));
      await post(things(), thing("held", {}, { finalizers: ["example.com/hold"] }));
      expect((await remove(crdPath())).metadata.finalizers).toEqual([
        "customresourcecleanup.apiextensions.k8s.io",
      ]);
      await eventually(async () =>
        (await get(things())).items.map(({ metadata }: any) => [
          metadata.name,
          "deletionTimestamp" in metadata,
        ]),
      ).toEqual([["held", true]]);
      await eventually(() => refusal(post(`${things()}?dryRun=All`, thing("late")))).toBe("403 Forbidden");
      await patch(`${things()}/held`, { metadata: { finalizers: null } });
      await eventually(() => get(crdPath()).catch(isNotFound)).toBe(true);
      await eventually(() => refusal(get(things()))).toMatch(/^404/);
    });

    test("waits for a name that another has", async () => {
      await install(define({}));
      await post(CRDS, crdFor(object({}), { group: group(), plural: "others" }));
      await eventually(() => conditions(crdPath("others"))).toEqual([
        "NamesAccepted False ListKindConflict",
        "Established False NotAccepted",
      ]);
      await remove(crdPath());
      await eventually(() => conditions(crdPath("others"))).toContain(
        "Established True InitialNamesAccepted",
      );
    });

    const SCHEMA = "spec.validation.openAPIV3Schema";
    const field = (schema: object) => (crd: any) =>
      (crd.spec.versions[0].schema.openAPIV3Schema = object({ a: schema }));
    test.each<[string, (crd: any) => unknown, string]>([
      ["another name", (crd) => (crd.metadata.name = "x.example.com"), "metadata.name"],
      ["an unknown scope", (crd) => (crd.spec.scope = "Global"), "spec.scope"],
      [
        "no storage version",
        (crd) => (crd.spec.versions[0].storage = false),
        "spec.versions status.storedVersions",
      ],
      ["no schema", (crd) => delete crd.spec.versions[0].schema, "spec.versions[0].schema.openAPIV3Schema"],
      ["a field without a type", field({}), `${SCHEMA}.properties[a].type`],
      ["a list without items", field({ type: "array" }), `${SCHEMA}.properties[a].items`],
      ["a $ref", field({ $ref: "#/a" }), `${SCHEMA}.properties[a].$ref`],
      [
        "a rule that does not compile",
        field({ ...text, "x-kubernetes-validations": [{ rule: "self ==" }] }),
        SCHEMA,
      ],
      [
        "a webhook with no address",
        (crd) => (crd.spec.conversion = { strategy: "Webhook" }),
        "spec.conversion",
      ],
    ])("is refused for %s", async (_, spoil, fields) => {
      const crd = define({});
      spoil(crd);
      expect(await refusal(post(CRDS, crd))).toContain(`422 Invalid ${fields}`);
    });
  });
}
