// What choosing a release of Kubernetes decides.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { historyOf } from "../../hack/builtin/history.js";
import { asOf } from "../../src/schema/builtin/history.js";
import {
  KUBERNETES_VERSIONS,
  nearestKubernetesVersion,
  NEWEST_KUBERNETES,
} from "../../src/schema/kubernetes-version.js";
import { SchemaTable } from "../../src/schema/public.js";
import { FakeServer } from "../../src/testing/index.js";
import { compile } from "../support/compile.js";
import { emit, generateInScratch, root, scratch } from "../support/generate.js";

const kgen = (cwd, ...args) =>
  spawnSync(process.execPath, [join(root, "dist/kgen.cjs"), ...args], { cwd, encoding: "utf8" });
const get = async (server, path) => (await server.transport.request({ method: "GET", path })).body;
const POLICIES = "/apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies";
const KNOWN = KUBERNETES_VERSIONS.join(", ");

const pod = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "a", namespace: "default" },
  // Only 1.35 has this field.
  spec: { containers: [{ name: "a", image: "a" }], workloadRef: { name: "a", podGroup: "a" } },
};

test("a history gives each release back", () => {
  const values = [{ a: { x: 1 }, b: 1 }, { a: { x: 1, y: [2] } }, { b: 1, c: {} }, { a: 2, b: 1 }];
  const history = historyOf(
    values.map((value, index) => [KUBERNETES_VERSIONS[index]!, value]),
    2,
  );
  expect(values.map((_, index) => asOf(history, KUBERNETES_VERSIONS[index]!))).toEqual(values);
  expect(history["a@..1.35"]).toEqual({ x: 1, "y@1.35..": [2] });
});

test.each([
  ["v1.36.2-eks-4f2d", "1.36"],
  ["v1.29.4", "1.34"],
  ["v1.99.0+k3s1", NEWEST_KUBERNETES],
])("a cluster of %s is read as %s", (gitVersion, expected) => {
  expect(nearestKubernetesVersion(gitVersion)).toBe(expected);
});

test.each([
  ["1.34", false],
  ["1.35", true],
  ["1.36", false],
] as const)(
  "types, validators, the fake and kgen validate agree on the fields of %s",
  async (kubernetes, isKnown) => {
    const { files, load } = await generateInScratch({ builtin: ["v1"], include: ["Pod"], kubernetes });
    const { validatePod, schemas } = await load("core/v1/schemas.ts");
    expect(files["core/v1/types.ts"]!.includes("workloadRef")).toBe(isKnown);
    expect(validatePod(pod).valid).toBe(isKnown);
    for (const server of [new FakeServer({ schemas }), new FakeServer({ kubernetes })]) {
      const query = { fieldValidation: "Ignore" };
      const { body } = await server.transport.request({
        method: "POST",
        path: "/api/v1/namespaces/default/pods",
        body: pod,
        query,
      });
      expect("workloadRef" in (body as typeof pod).spec).toBe(isKnown);
      expect((await get(server, "/version")).gitVersion).toContain(`v${kubernetes}.`);
    }
    const cwd = scratch({ "pod.json": JSON.stringify(pod) });
    expect(kgen(cwd, "validate", "pod.json", "--kubernetes", kubernetes).status).toBe(isKnown ? 0 : 1);
  },
);

describe("the fake", () => {
  test("is the newest by default, and 1.34 with schemas that name no release", async () => {
    expect((await get(new FakeServer(), POLICIES)).items).toEqual([]);
    const descriptor = { apiVersion: "a.example.com/v1", group: "a.example.com", plural: "as" };
    const server = new FakeServer({
      schemas: [new SchemaTable([["A", "{}"]]).kind(descriptor as never, "A")],
    });
    await expect(get(server, POLICIES)).rejects.toMatchObject({ code: 404 });
  });

  test("serves the built-in kinds of its own release, whichever the schemas are for", async () => {
    const { load } = await generateInScratch({ builtin: ["admissionregistration/v1"], kubernetes: "1.36" });
    const { schemas } = await load("schemas.ts");
    await get(new FakeServer({ schemas }), POLICIES);
    await expect(get(new FakeServer({ schemas, kubernetes: "1.35" }), POLICIES)).rejects.toMatchObject({
      code: 404,
    });
  });

  test("lists the releases that it knows", () => {
    expect(() => new FakeServer({ kubernetes: "1.33" })).toThrow(`"1.33"; it knows ${KNOWN}`);
  });
});

describe("the commands", () => {
  test.each(["clientset", "crd", "validate"])("%s lists the releases that it knows", (command) => {
    const { status, stderr } = kgen(scratch(), command, ".", "--kubernetes", "1.90");
    expect([status, stderr]).toEqual([2, expect.stringContaining(`"1.90"; it knows ${KNOWN}`)]);
  });

  test("name the setting for a GroupVersion that was removed, and follow it", () => {
    const target = "clientset: [{ builtin: [networking/v1beta1], output: gen }]\n";
    const manifest = "{ apiVersion: networking.k8s.io/v1beta1, kind: ServiceCIDR, metadata: { name: a } }";
    const cwd = scratch({
      "new.yaml": target,
      "old.yaml": `kubernetes: "1.34"\n${target}`,
      "unquoted.yaml": `kubernetes: 1.34\n${target}`,
      "cidr.yaml": manifest,
    });
    expect(kgen(cwd, "generate", "-c", "new.yaml").stderr).toContain('set kubernetes: "1.34"');
    expect(kgen(cwd, "generate", "-c", "unquoted.yaml").stderr).toContain("put it in quotes");
    expect(kgen(cwd, "generate", "-c", "old.yaml").status).toBe(0);
    expect(readFileSync(join(cwd, "gen/networking.k8s.io/v1beta1/schemas.ts"), "utf8")).toContain('"1.34");');
    expect(kgen(cwd, "validate", "cidr.yaml").stderr).toContain('set kubernetes: "1.34"');
    expect(kgen(cwd, "validate", "cidr.yaml", "-c", "old.yaml").status).toBe(0);
  });
});

test("a field that upstream has made optional, and that Go always writes, stays present on reads", async () => {
  const { folder } = await generateInScratch(
    { builtin: ["apps/v1", "rbac/v1"], kubernetes: NEWEST_KUBERNETES },
    scratch({
      "use.ts": `
      import type { Deployment } from "./gen/apps/v1/index.js";
      import type { RoleBinding } from "./gen/rbac.authorization.k8s.io/v1/index.js";
      export const types = ({ status }: Deployment): string[] | undefined => status?.conditions?.map(({ type }) => type);
      export const group = ({ roleRef }: RoleBinding): string => roleRef.apiGroup;`,
    }),
  );
  expect(await compile(folder)).toEqual([]);
});

test("a TypeScript package keeps a type that the newest release has dropped", async () => {
  const cwd = scratch({
    "v1/types.ts": `
      // +groupName=a.example.com

      import type { MetricSpec } from "kgen/api/autoscaling/v2beta2";

      // +genclient
      export interface Thing { spec: { metric: MetricSpec } }`.replace(/^ +/gm, ""),
  });
  const { model, messages } = await emit({ cwd, inputs: ["v1"], kubernetes: NEWEST_KUBERNETES });
  expect(messages).toEqual([]);
  expect(model.kinds[0]!.schema.properties!["spec"]!.properties!["metric"]!.required).toEqual(["type"]);
});
