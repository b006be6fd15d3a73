import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { OBJECT_META } from "../../src/generator/sources/model.js";
import { builtinPackages, builtinType, builtinTypeNames } from "../../src/schema/builtin/snapshot.js";
import { mapDeep, referencesOf } from "../../src/schema/type-graph.js";
import { compileSnippets } from "../support/compile.js";
import { emit, generateInScratch, root } from "../support/generate.js";
import { KUBERNETES_VERSIONS } from "../../src/schema/kubernetes-version.js";

const groupVersionsOf = async (...builtin) => {
  const { model, messages } = await emit({ builtin });
  expect(messages).toEqual([]);
  return [...new Set(model.kinds.map(({ group, version }) => `${group}/${version}`))];
};

describe("--builtin", () => {
  test.each([
    ["v1", "/v1"],
    ["core/v1", "/v1"],
    ["networking/v1", "networking.k8s.io/v1"],
    ["networking.k8s.io/v1", "networking.k8s.io/v1"],
    ["rbac/v1", "rbac.authorization.k8s.io/v1"],
    ["apiextensions/v1", "apiextensions.k8s.io/v1"],
  ])("takes %s", async (name, expected) => {
    expect(await groupVersionsOf(name)).toEqual([expected]);
  });

  test("takes lists, and a name twice", async () => {
    expect(await groupVersionsOf("apps/v1, batch/v1", "apps/v1")).toEqual(["apps/v1", "batch/v1"]);
  });

  test.each([
    ["aps/v1", "did you mean apps/v1?"],
    ["apps", "did you mean apps/v1?"],
    ["batch/v1beta1", "did you mean batch/v1?"],
    ["autoscaling", "did you mean autoscaling/v1 or autoscaling/v2?"],
    ["Deployment", "did you mean apps/v1?"],
    ["keda.sh/v1alpha1", "--from-cluster"],
    ["constructor", "--builtin constructor"],
  ])("explains %s", async (name, hint) => {
    const { messages, failed } = await emit({ builtin: [name] });
    expect([failed, messages]).toEqual([true, [expect.stringContaining(hint)]]);
  });
});

describe("the snapshot", () => {
  const ids = builtinPackages().flatMap(({ importPath }) =>
    builtinTypeNames(importPath).map((name) => `${importPath}.${name}`),
  );

  test.each(KUBERNETES_VERSIONS)("defines every type that %s refers to", (kubernetes) => {
    const references = new Set(ids.flatMap((id) => referencesOf(builtinType(id, kubernetes).schema)));
    expect(references.size).toBeGreaterThan(500);
    expect(
      [...references].filter((id) => id !== OBJECT_META && builtinType(id, kubernetes) === undefined),
    ).toEqual([]);
  });

  test.each(KUBERNETES_VERSIONS)("holds none of %s's prose", (kubernetes) => {
    for (const id of ids)
      mapDeep(
        builtinType(id, kubernetes).schema,
        (schema) => (expect(schema.description).toBeUndefined(), schema),
      );
  });

  test("has no file that its index leaves out", () => {
    const folder = join(root, "data/builtin");
    const { packages } = JSON.parse(readFileSync(join(folder, "index.json"), "utf8"));
    const listed = ["index.json", ...Object.values(packages).map(({ file }) => file)];
    expect(new Set(readdirSync(folder))).toEqual(new Set(listed));
  });
});

test("the types of built-in clients", async () => {
  const { folder } = await generateInScratch({
    inputs: ["test/kinds/fixtures/inlined.yaml"],
    builtin: ["all"],
  });
  const prelude = `
    import { Clientset, InformerFactory } from "./gen/index.js";
    import type * as core from "./gen/core/v1/index.js";
    import type { StoredWorker, Worker } from "./gen/jobs.example.com/v1/index.js";
    import type * as library from "kgen/api/core/v1";
    declare const clientset: Clientset, informers: InformerFactory, worker: Worker, stored: StoredWorker;
    const [pods, deployments] = [clientset.coreV1().pods("a"), clientset.appsV1().deployments("a")];`;
  const accepted = {
    "inlined ResourceRequirements": "const value: core.ResourceRequirements = worker.spec.resources;",
    "inlined Container": "const values: core.Container[] = [worker.spec.container, stored.spec.container];",
    "kgen/api both ways": `const there = (spec: library.PodSpec): core.PodSpec => spec;
      const back = (spec: core.PodSpec): library.PodSpec => spec;`,
    "spec and status on read": `const { spec, status } = await deployments.get("a"); spec.template; status.replicas;`,
    "defaults on read": `const protocol: string = (await pods.get("a")).spec.containers[0]!.ports![0]!.protocol;`,
    "a claim template without a header": `await clientset.appsV1().statefulSets("a").apply({ metadata: { name: "a" },
      spec: { volumeClaimTemplates: [{ metadata: { name: "data" }, spec: { accessModes: ["ReadWriteOnce"] } }] } });`,
    "strategic patch": `await deployments.patch("a", { strategic: { spec: { replicas: 1 } } });`,
    subresources: `await pods.evict("a"); for await (const text of pods.logs("a", { follow: true })) text.trim();
      const { status } = await clientset.coreV1().serviceAccounts("a").createToken("a", { spec: { audiences: [] } });
      status?.token.trim(); (await deployments.getScale("a")).spec.replicas.toFixed();`,
    "field selector": `await pods.list({ fieldSelector: { "spec.nodeName": "a" } });`,
  };
  const refused = {
    "a zero default on read": `const name: string = (await pods.get("a")).spec.imagePullSecrets![0]!.name;`,
    "the action of any event": `const action: string = (await clientset.eventsV1().events("a").get("a")).action;`,
    "a misspelt field": `await pods.create({ metadata: {}, spec: { containers: [{ name: "a", imgae: "b" }] } });`,
    "scale of a pod": "pods.getScale;",
    "list of a review": "clientset.authenticationV1().tokenReviews().list;",
    "an informer without watch": "informers.coreV1().componentStatuses;",
    "deleteCollection of namespaces": "clientset.coreV1().namespaces().deleteCollection;",
    "an unknown field selector": `await pods.list({ fieldSelector: { "spec.hostname": "a" } });`,
  };
  const errors = await compileSnippets(folder, prelude, { ...accepted, ...refused });
  expect(errors).toEqual({
    ...Object.fromEntries(Object.keys(accepted).map((name) => [name, []])),
    ...Object.fromEntries(Object.keys(refused).map((name) => [name, [expect.any(String)]])),
  });
});
