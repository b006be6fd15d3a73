import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { load } from "js-yaml";
import { expect, onTestFinished, test, vi } from "vitest";
import { apiVersionOf } from "../../src/core/index.js";
import { Diagnostics } from "../../src/generator/common/diagnostics.js";
import { isInformable } from "../../src/generator/emit/kind.js";
import { exampleFor } from "../../src/generator/scaffold/example.js";
import { loadModel } from "../../src/generator/sources/index.js";
import { FakeServer, startTestCluster } from "../../src/testing/index.js";
import { crd } from "../build/project.js";
import { hasCluster } from "../support/cluster.js";
import { expectToCompileAndPass, format1Project, newProject } from "./support.js";

/** Serves `files`, which the test may change, on loopback. Returns the base URL. */
async function serve(files: Record<string, string>, cache: string) {
  vi.stubEnv("KGEN_CACHE_DIR", cache);
  const server = createServer(({ url = "" }, response) =>
    response.writeHead(url in files ? 200 : 404).end(files[url]),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("controllers for others' kinds compile and pass beside the project's own, in any order", async () => {
  const app = newProject();
  expect(await app.kgen("create controller --group= --version v1 --kind Secret")).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.not.stringContaining("updated"),
  });
  app.write({ "theirs/widget.yaml": crd("Widget", { group: "other.io" }) });
  const piped = { input: crd("Gadget", { group: "other.io" }) };
  const gadget = "create controller --group other --version v1 --kind Gadget --from - --no-generate";
  expect(await app.kgen(gadget, piped)).toMatchObject({ code: 0, stderr: "" });
  const create = async (...args: Parameters<typeof app.createController>) =>
    expect((await app.createController(...args)).errors).toBe("");
  await create("batch/v1/CronJob");
  await create("core/v1/Namespace"); // The server adds a label to it.
  await create("networking/v1/Ingress");
  await create("admissionregistration/v1/ValidatingWebhookConfiguration");
  await create("other.io/v1/Widget", { from: "../theirs", cwd: app.path("src") });
  app.createApi({ group: "batch", kind: "CronJob" });
  app.createApi({ kind: "Barn", controller: false });
  await create("demo.example.com/v1/Widget", { from: app.path("crds/widget.yaml") });
  await create("farm/v1/Barn");
  expect(await app.generate()).toEqual([expect.stringContaining("batchV1() would be ambiguous")]);

  expect(app.read("kgen.config.ts")).toContain(
    'inputs: [...apis, "vendor/crds/gadgets.other.io.yaml", "theirs", "crds/widget.yaml"], builtin: ["apps/v1", "core/v1", "batch/v1", "networking.k8s.io/v1", ',
  );
  expect(Object.keys(app.snapshot("config/crd"))).toEqual([
    "Kustomization",
    "batch.example.com_cronjobs.yaml",
    "farm.example.com_barns.yaml",
  ]);
  const rules = app.yaml("config/rbac/role.yaml")[0].rules as Record<string, string[]>[];
  const rulesOf = (group: string) => rules.filter(({ apiGroups }) => apiGroups!.includes(group));
  const verbs = ["get", "list", "watch"];
  expect(rulesOf("batch")).toMatchObject([{ resources: ["cronjobs"], verbs }]);
  expect(rulesOf("other.io")).toMatchObject([{ resources: ["gadgets", "widgets"], verbs }]);
  expect(rulesOf("")).toContainEqual({ apiGroups: [""], resources: ["namespaces", "secrets"], verbs });
  app.write({
    "src/controllers/all.test.ts": `import { Manager } from "kgen/controller";
      import { FakeServer } from "kgen/testing";
      import { test } from "vitest";
      import { addControllers } from "./index.js";
      test("their names differ", () => addControllers(new Manager(new FakeServer().transport, { name: "all" })));`,
  });
  await expectToCompileAndPass(app, "src/controllers", 12);
});

test("a remote input is pinned, and moves no other pin", async () => {
  const app = format1Project();
  const files = {
    "/a.yaml": `${crd("Apple")}---\n${crd("Pear")}`,
    "/b.yaml": crd("Bean"),
    "/c.yaml": crd("Corn"),
  };
  const url = await serve(files, app.path("cache"));
  app.edit("kgen.config.ts", "  rbac:", `  docs: [{ inputs: ["${url}/c.yaml"], output: "site" }],\n  rbac:`);
  const pins = () => JSON.parse(app.read("kgen.lock")).targets.flatMap(({ inputs }: any) => inputs);

  expect(await app.createController("demo/v1/Apple", { from: `${url}/a.yaml` })).toMatchObject({
    updated: ["kgen.config.ts", "kgen.lock"],
  });
  const first = pins();
  expect(first).toMatchObject([{ source: `${url}/a.yaml` }, { source: `${url}/c.yaml` }]);
  files["/a.yaml"] = files["/c.yaml"] = crd("Moved");
  expect(await app.createController("demo/v1/Pear", { from: `${url}/a.yaml` })).toMatchObject({
    updated: [],
  });
  await app.createController("demo/v1/Bean", { from: `${url}/b.yaml` });
  expect(pins()).toEqual([first[0], expect.objectContaining({ source: `${url}/b.yaml` }), first[1]]);
  expect(await app.generate()).toEqual([]);
  expect(Object.keys(app.snapshot("src/gen/demo.example.com/v1"))).toEqual(
    expect.arrayContaining(["apples.ts", "beans.ts", "pears.ts"]),
  );

  // The last write fails, after the config and the lock were replaced.
  files["/c.yaml"] = crd("Corn", { group: "blocked.io" });
  app.write({ "src/controllers/blocked.io": "a file" });
  const before = [app.read("kgen.config.ts"), app.read("kgen.lock")];
  const { errors } = await app.createController("blocked.io/v1/Corn", { from: `${url}/c.yaml` });
  expect(errors).toContain("a part of the path is a file");
  expect([app.read("kgen.config.ts"), app.read("kgen.lock")]).toEqual(before);
});

test("a target that chooses its kinds gains the new one, wherever it writes them", async () => {
  const app = newProject();
  app.remove("kgen.config.ts");
  const config = "clientset:\n  - builtin: [core/v1]\n    include: [Pod]\n    output: src/k8s\n";
  app.write({ "kgen.config.yaml": config });
  const { files = [] } = await app.createController("core/v1/Service");
  expect(app.read("kgen.config.yaml")).toBe(config.replace("[Pod]", '[Pod, "core/v1/Service"]'));
  expect(app.read(files[0]!)).toContain('"../../k8s/core/v1/index.js"');
});

test.each([
  ["apps/v1/Deploymnet", {}, "did you mean --group apps --version v1 --kind Deployment?"],
  ["apps/v1/deployments", {}, "did you mean --group apps --version v1 --kind Deployment?"],
  ["app/v1/Deployment", {}, "did you mean --group apps --version v1 --kind Deployment?"],
  ["core/v1/Ingress", {}, "did you mean --group networking.k8s.io --version v1 --kind Ingress?"],
  ["batch/v2/Job", {}, "did you mean --group batch --version v1 --kind Job?"],
  ["demo.example.com/v1/Widget", {}, "with --from <input> or --from-cluster"],
  ["demo/v1/Wigdet", { from: "crds" }, "did you mean --group demo.example.com --version v1 --kind Widget?"],
  ["demo/v1/Widget", { from: "twins" }, "--group demo may mean demo.example.com or demo.io"],
  ["demo/v1/Widget", { from: "nowhere" }, "nowhere"],
  [
    "demo/v1/Widget",
    { from: "http://me:secret@127.0.0.1:1/a.yaml" },
    "http://127.0.0.1:1/a.yaml: error: this URL has a login",
  ],
  ["demo/v1/Widget", { from: "http://127.0.0.1:1/a.yaml?token=secret" }, "would be saved in the config"],
  ["authentication/v1/TokenReview", {}, "cannot be listed and watched"],
  ["core/v1/Secret", {}, "the config leaves Secret of v1 out of src/gen"],
  ["batch/v1/Job", {}, "job-v1.controller.ts: error: already exists"],
  ["batch/v1/CronJob", { generate: true }, "src/bad.ts:1"],
])("create controller %s %j writes nothing", async (name, options, cause) => {
  const app = newProject();
  app.edit("kgen.config.ts", 'output: "src/gen"', 'exclude: ["Secret"], output: "src/gen"');
  app.write({
    "twins/a.yaml": crd("Widget"),
    "twins/b.yaml": crd("Widget", { group: "demo.io" }),
    "src/controllers/batch/job-v1.controller.ts": "",
    "src/bad.ts": "// +kubebuilder:rbac:nonsense\n",
  });
  const before = app.snapshot();
  expect((await app.createController(name, options)).errors).toContain(cause);
  expect(app.snapshot()).toEqual(before);
});

test.skipIf(!hasCluster)("a cluster's CRD is copied, so that later builds need no cluster", async () => {
  await using cluster = await startTestCluster();
  await cluster.installCrds([load(crd("Lamp", { group: "scaffold.kgen.test" })) as object]);
  const app = newProject();
  const options = { cluster: { kubeconfig: cluster.kubeconfig } };
  expect(await app.createController("scaffold/v1/Lamp", options)).toMatchObject({ errors: "" });
  expect(await app.createController("batch/v1/Job", options)).toMatchObject({ errors: "" });
  const [copy] = app.yaml("vendor/crds/lamps.scaffold.kgen.test.yaml");
  expect([Object.keys(copy), copy.metadata]).toEqual([
    ["apiVersion", "kind", "metadata", "spec"],
    { name: "lamps.scaffold.kgen.test" },
  ]);
  await app.generate();
  expect(app.read("src/gen/index.ts")).toMatch(/Job[^]*Lamp/);
});

test("the fake stores the example of every built-in kind that it models", async () => {
  const app = newProject();
  await app.run({ builtin: ["all"], output: "gen" });
  const { schemas } = await import(app.path("gen/schemas.ts"));
  const { model } = await loadModel({ inputs: [], builtin: ["all"], cwd: app.cwd }, new Diagnostics());
  const kinds = model.kinds.filter(
    (kind) => isInformable(kind) && !/^(?:admissionr|api[er])/.test(kind.group),
  );
  expect(kinds.length).toBeGreaterThan(70);
  for (const kind of kinds) {
    const example = load(exampleFor({ root: app.cwd, domain: "example.com" }, kind, model)) as object;
    const object = {
      apiVersion: apiVersionOf(kind),
      kind: kind.kind,
      metadata: { name: "sample" },
      ...example,
    };
    expect(() => new FakeServer({ schemas }).add(object)).not.toThrow();
  }
});
