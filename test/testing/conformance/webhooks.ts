import { beforeEach, describe, expect, test } from "vitest";
import type { WebhookRegistry } from "../../../src/controller/public.js";
import { causes, type Context, eventually, raw, refusal, take } from "./context.js";
import { ownerRef } from "./garbage-collection.js";

const GROUP = "yard.example.com";

/** What the handlers were asked, oldest first. */
const calls: { hook: string; request: any }[] = [];
let onValidate: (() => Promise<unknown>) | undefined;

export function addShedWebhooks(registry: WebhookRegistry, { v1, v2, Pod }: any) {
  const note = (hook: string, { request }: any) => calls.push({ hook, request });
  // Registered out of order: the server goes by name.
  registry.webhook(v2).default((shed: any, context) => {
    note("default v2", context);
    if (shed.spec?.covering === "slate") shed.spec.floor = "stone";
  });
  registry
    .webhook(v1)
    .default((shed: any, context) => {
      note("default v1", context);
      if (shed.spec === undefined) return;
      shed.spec.roof ??= "slate";
      if (shed.spec.roof === "shrinking") shed.spec.width = 0;
      if (shed.spec.roof === "stray") shed.spec.stray = true;
    })
    .validate(async (shed: any, context) => {
      note("validate", context);
      await onValidate?.();
      if (shed.spec?.roof === "straw") context.warn("straw burns");
      if (shed.spec?.roof === "bug") throw new Error("no such roof");
      return shed.spec?.roof === "paper" ? [{ path: "spec.roof", message: "it would leak" }] : [];
    })
    .validateDelete((shed: any, context) => {
      note("delete", context);
      return shed.spec?.roof === "listed" ? [{ path: "spec.roof", message: "it is protected" }] : [];
    });
  registry.webhook(Pod).default((pod: any) => {
    if (pod.metadata.labels?.sidecar) pod.spec.containers.push({ name: "side", image: "proxy:1" });
  });
  registry.conversion(v1).spoke(v2, {
    toHub: async ({ spec, status }: any) => {
      if (spec?.covering === "cursed") throw new Error("it has no name in v1");
      return {
        spec: spec && {
          width: spec.size?.width,
          roof: spec.covering,
          floor: spec.floor,
          tools: spec.contents,
        },
        status,
      };
    },
    fromHub: ({ spec, status }: any) => ({
      spec: spec && {
        size: spec.width && { width: spec.width },
        covering: spec.roof,
        floor: spec.floor,
        contents: spec.tools,
      },
      status,
    }),
  });
}

function configuration(
  kind: string,
  hooks: [name: string, path: string, resource: string, operations?: string[]][],
) {
  const webhooks = hooks.map(([name, path, resource, operations = ["CREATE", "UPDATE"]]) => {
    const [group, version, plural] = resource.split("/");
    return {
      name,
      clientConfig: { service: { namespace: "default", name: "webhooks", path } },
      rules: [{ apiGroups: [group], apiVersions: [version], resources: [plural], operations }],
      sideEffects: "None",
      admissionReviewVersions: ["v1"],
    };
  });
  return { apiVersion: "admissionregistration.k8s.io/v1", kind, metadata: { name: "sheds" }, webhooks };
}

/** What `kgen webhook` would write for those handlers. */
export const SHED_CONFIGURATIONS = [
  configuration("MutatingWebhookConfiguration", [
    ["mpod-v1.kb.io", "/mutate--v1-pod", "/v1/pods"],
    ["mshed-v1.kb.io", "/mutate-yard-example-com-v1-shed", `${GROUP}/v1/sheds`],
    ["mshed-v2.kb.io", "/mutate-yard-example-com-v2-shed", `${GROUP}/v2/sheds`],
  ]),
  configuration("ValidatingWebhookConfiguration", [
    [
      "vshed-v1.kb.io",
      "/validate-yard-example-com-v1-shed",
      `${GROUP}/v1/sheds`,
      ["CREATE", "UPDATE", "DELETE"],
    ],
  ]),
];

export function describeWebhooks({ server, clientset, namespace }: Context) {
  const v1 = () => clientset().yardV1().sheds(namespace());
  const v2 = () => clientset().yardV2().sheds(namespace());
  const shed = (spec: object, metadata: object = {}) => ({ metadata: { name: "a", ...metadata }, spec });
  const asked = () => calls.splice(0).filter(({ request }) => request.namespace === namespace());
  const hooks = () => asked().map(({ hook, request }) => `${hook} ${request.operation}`);
  beforeEach(() => void (onValidate = undefined));

  describe("webhooks", () => {
    test("default in order, each in its own version, and then validate", async () => {
      const created = await v2().create(shed({ size: { width: 2 } }), { fieldManager: "ann" });
      expect(created.spec).toEqual({ size: { width: 2 }, covering: "slate", floor: "stone" });
      expect(created.metadata.managedFields).toMatchObject([{ manager: "ann", apiVersion: `${GROUP}/v2` }]);
      expect(Object.keys(created.metadata.managedFields[0].fieldsV1["f:spec"])).toEqual([".", "f:size"]);
      const [first, second, third, ...more] = asked();
      expect([first!.hook, second!.hook, third!.hook, more]).toEqual([
        "default v1",
        "default v2",
        "validate",
        [],
      ]);
      expect(first!.request).toMatchObject({
        kind: { group: GROUP, version: "v1", kind: "Shed" },
        requestResource: { group: GROUP, version: "v2", resource: "sheds" },
        name: "a",
        userInfo: { username: "admin", groups: ["system:masters", "system:authenticated"] },
        options: { kind: "CreateOptions", fieldManager: "ann" },
        dryRun: false,
        oldObject: null,
      });
      expect([first!.request.object.spec, first!.request.object.metadata.uid]).toEqual([
        { width: 2 },
        undefined,
      ]);
      expect(second!.request.object.spec).toEqual({ size: { width: 2 }, covering: "slate", floor: "earth" });
      expect(third!.request.object.metadata).toMatchObject({ uid: created.metadata.uid, generation: 1 });
    });

    test("come before and after the schema", async () => {
      expect(await refusal(v1().create(shed({ roof: "shrinking" })))).toBe("422 Invalid spec.width");
      expect(hooks()).toEqual(["default v1 CREATE", "default v2 CREATE"]);
      expect((await v1().create(shed({ roof: "stray" }))).spec).toEqual({ roof: "stray", floor: "earth" });
    });

    test("deny, warn and fail in the server's words", async () => {
      await expect(v2().create(shed({ covering: "paper" }))).rejects.toThrow(
        /admission webhook "vshed-v1.kb.io" denied the request: Shed.*it would leak \(422 Invalid\)/,
      );
      expect(await causes(v1().create(shed({ roof: "paper" })))).toEqual([
        expect.stringMatching(/^spec\.roof: .*it would leak/),
      ]);
      await expect(v1().create(shed({ roof: "bug" }))).rejects.toThrow(/denied the request: .*no such roof/);
      const body = { apiVersion: `${GROUP}/v1`, kind: "Shed", ...shed({ roof: "straw" }) };
      const path = `/apis/${GROUP}/v1/namespaces/${namespace()}/sheds`;
      const { headers } = await server.transport.request({
        method: "POST",
        path,
        body,
        query: { dryRun: "All" },
      });
      expect([headers["warning"], asked().at(-1)!.request.dryRun]).toEqual(['299 - "straw burns"', true]);
      expect((await v1().list()).items).toEqual([]);
    });

    test("hear of applies, patches and deletes, but not of the status", async () => {
      await v1().apply(shed({ roof: "tin" }));
      expect(new Set(hooks())).toEqual(
        new Set(["default v1 CREATE", "default v2 CREATE", "validate CREATE"]),
      );
      await v1().applyStatus({ metadata: { name: "a" }, status: { used: 1 } });
      expect(hooks()).toEqual([]);
      await v2().patch("a", { merge: { spec: { covering: "listed" } } });
      expect(asked().at(-1)!.request).toMatchObject({
        operation: "UPDATE",
        object: { spec: { roof: "listed" } },
        oldObject: { spec: { roof: "tin" } },
      });
      expect(await refusal(v2().delete("a"))).toBe("422 Invalid spec.roof");
      expect(await refusal(v1().deleteCollection())).toBe("422 Invalid spec.roof");
      expect(new Set(hooks())).toEqual(new Set(["delete DELETE"]));
    });

    test("give a pod a sidecar, which is then defaulted", async () => {
      const pod = {
        metadata: { name: "a", labels: { sidecar: "yes" } },
        spec: { containers: [{ name: "main", image: "x" }] },
      };
      const { spec } = await clientset().coreV1().pods(namespace()).create(pod);
      expect(spec.containers[1]).toMatchObject({ name: "side", imagePullPolicy: "IfNotPresent" });
    });

    test("may write to the object meanwhile: a patch starts again, and an update conflicts", async () => {
      await v1().create(shed({ roof: "tin" }));
      const interfere = (used: number) => {
        onValidate = () => {
          onValidate = undefined;
          return v1().applyStatus({ metadata: { name: "a" }, status: { used } });
        };
      };
      interfere(1);
      const patched = await v1().patch("a", { merge: { spec: { width: 3 } } });
      expect(patched).toMatchObject({ spec: { width: 3 }, status: { used: 1 } });
      interfere(2);
      expect(await refusal(v1().update({ ...patched, spec: { width: 4 } }))).toBe("409 Conflict");
    });

    test("can keep the garbage collector from a dependent, until they relent", async () => {
      const { post, remove } = raw(server);
      const maps = `/api/v1/namespaces/${namespace()}/configmaps`;
      await v1().create(
        shed(
          { roof: "listed" },
          { ownerReferences: [ownerRef(await post(maps, { metadata: { name: "owner" } }))] },
        ),
      );
      await remove(`${maps}/owner`);
      await eventually(async () => hooks()).toContain("delete DELETE");
      await v1().patch("a", { merge: { spec: { roof: "tin" } } });
      await eventually(async () => (await v1().list()).items).toEqual([]);
    });
  });

  describe("converters", () => {
    test("serve every version through get, list and watch", async () => {
      const { metadata } = await v2().list();
      await v1().create(shed({ width: 2, roof: "tin", tools: ["saw"] }));
      const spec = { size: { width: 2 }, covering: "tin", floor: "earth", contents: ["saw"] };
      expect((await v2().get("a")).spec).toEqual(spec);
      expect((await v2().list({ fieldSelector: "spec.covering=tin" })).items).toMatchObject([{ spec }]);
      expect(await take(1, v2().watch({ resourceVersion: metadata.resourceVersion }))).toMatchObject([
        { type: "ADDED", object: { spec } },
      ]);
    });

    test("lose at once what the storage version cannot hold, and fail in the server's words", async () => {
      expect((await v2().create(shed({ covering: "tin", lock: "brass" }))).spec).toEqual({
        covering: "tin",
        floor: "earth",
      });
      await expect(v2().create(shed({ covering: "cursed" }, { name: "b" }))).rejects.toMatchObject({
        code: 500,
        message: expect.stringMatching(
          /conversion webhook for yard.example.com\/v2, Kind=Shed failed: .*no name in v1/,
        ),
      });
    });

    test("let appliers of different versions share an object", async () => {
      await v1().apply(shed({ width: 2, roof: "tin", tools: ["saw"] }), { fieldManager: "ann" });
      expect(await refusal(v2().apply(shed({ size: { width: 3 } }), { fieldManager: "bob" }))).toBe(
        "409 Conflict .spec.width",
      );
      await v2().apply(shed({ size: { width: 2 }, contents: ["axe"] }), { fieldManager: "bob" });
      const { spec } = await v2().apply(shed({ covering: "tin" }), { fieldManager: "ann" });
      expect(spec).toEqual({ size: { width: 2 }, covering: "tin", floor: "earth", contents: ["axe"] });
    });
  });
}
