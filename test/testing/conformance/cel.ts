import { describe, expect, test } from "vitest";
import { kubernetesMinor } from "../../support/cluster.js";
import { causes, type Context, refusal } from "./context.js";

const web = { name: "web", port: 80 };
const gateway = { metadata: { name: "main" }, spec: { class: "public", listeners: [web] } };

export function describeCel({ clientset, namespace }: Context) {
  const gateways = () => clientset().roadsV1().gateways(namespace());
  const routes = () => clientset().roadsV1().httpRoutes(namespace());

  describe("CEL rules", () => {
    test("let a Gateway and an HTTPRoute be created, unless they break one", async () => {
      expect((await gateways().create(gateway)).spec.listeners[0].protocol).toBe("HTTP");
      const route = { metadata: { name: "shop" }, spec: { gateway: "main" } };
      expect(await causes(routes().create({ ...route, spec: { ...route.spec, path: "shop" } }))).toEqual([
        `spec.path: Invalid value: "${kubernetesMinor < 35 ? "string" : "shop"}": a path starts with a slash`,
      ]);
      expect((await routes().create(route)).spec.path).toBe("/");
      const secure = { listeners: [{ ...web, protocol: "HTTPS" }] };
      expect(await causes(gateways().create({ metadata: { name: "secure" }, spec: secure }))).toEqual([
        "spec.listeners[0].certificate: Required value: HTTPS needs one",
      ]);
    });

    test("see the old object in an update, a patch and an apply", async () => {
      const stored = await gateways().create(gateway);
      const spec = { class: "private" };
      for (const write of [
        () => gateways().update({ ...stored, spec }),
        () => gateways().patch("main", { merge: { spec } }),
        () => gateways().patch("main", { json: [{ op: "replace", path: "/spec", value: spec }] }),
        () => gateways().apply({ metadata: { name: "main" }, spec }, { force: true }),
      ]) {
        expect(await causes(write())).toEqual(["spec.class: Forbidden: the class is fixed"]);
      }
    });

    test("apply to the status and the scale", async () => {
      await gateways().create(gateway);
      const write = (status: object) => gateways().applyStatus({ metadata: { name: "main" }, status });
      await write({ crossings: 5 });
      expect(await refusal(write({ crossings: 4 }))).toBe("422 Invalid status.crossings");
      expect(await refusal(write({ crossings: 6, openLanes: 3 }))).toBe("422 Invalid <nil>");
      const scale = await gateways().getScale("main");
      expect(await causes(gateways().updateScale("main", { ...scale, spec: { replicas: 5 } }))).toEqual([
        `spec.lanes: Invalid value: ${kubernetesMinor < 35 ? '"integer"' : 5}: four lanes at most, not 5`,
      ]);
    });

    test("are skipped after a fault that they could not cope with", async () => {
      const broken = { ...gateway, spec: { lanes: 9, listeners: [{ name: "web" }] } };
      expect(await refusal(gateways().create(broken))).toBe("422 Invalid <nil> spec.listeners[0].port");
    });
  });
}
