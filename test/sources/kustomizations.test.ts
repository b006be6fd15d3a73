import { describe, expect, inject, test, vi } from "vitest";
import { asGitInput } from "../../src/generator/sources/render/kustomization.js";
import { findClusterBinaries } from "../../src/testing/cluster/binaries.js";
import { crd } from "../build/project.js";
import { gitBackend, serve } from "./servers.js";
import { app, coldCache, onlyPrograms, overlay, programs, run, upstream } from "./support.js";

const kubectl = inject("hasCluster") ? (await findClusterBinaries()).kubectl : undefined;
const base = { "base/kustomization.yaml": "resources: [widget.yaml]\n", "base/widget.yaml": crd("Widget") };
const patched = { ...overlay(["widget.yaml"]), "overlay/widget.yaml": crd("Widget") };

test("an overlay gives the types of what kustomize builds", async () => {
  const project = app({ ...base, ...overlay(["../base"]) });
  project.write({ "built.yaml": run(project.cwd, "kustomize", "build", "overlay") });
  await project.from("built.yaml");
  expect(await project.from("overlay")).toMatchObject({ messages: [], upToDate: true });
  expect(project.fields()).toEqual(["doors", "size"]);
});

test.runIf(kubectl)("kubectl stands in for kustomize", async () => {
  onlyPrograms({ kubectl: kubectl! });
  const project = app(patched);
  expect((await project.from("overlay")).messages).toEqual([]);
  expect(project.fields()).toEqual(["doors", "size"]);
});

test("without either, a kustomization that only lists files gives what they give, and any other is an error", async () => {
  const plain = "resources: [../base]\nnamePrefix: a-\npatches:\n";
  const project = app({
    ...base,
    ...overlay(["../base"]),
    "base/unlisted.yaml": crd("Gadget"),
    "plain/kustomization.yaml": plain,
  });
  await project.from("plain");
  onlyPrograms();
  expect(await project.from("plain")).toMatchObject({ messages: [], upToDate: true });
  const failures = {
    "resources: [../overlay]":
      /^overlay\/kustomization.yaml: error: its patches must be applied.*\n.*install kustomize/,
    "resources: [../base]\nreplacements: [{ path: a }]": /error: its replacements must be applied/,
    "resources: [../base, absent.yaml]": /^plain\/absent.yaml: error: cannot be read/,
    "resources: [": /error: .*not valid YAML/,
  };
  for (const [text, message] of Object.entries(failures)) {
    project.write({ "plain/kustomization.yaml": text });
    expect((await project.from("plain")).messages).toEqual([expect.stringMatching(message)]);
  }
});

test("a URL with no extension is a file if it gives manifests, and else a repository", async () => {
  const farm = upstream(base);
  const { host, requests } = await serve((request, response) => {
    if (request.url === "/releases/latest/crds") return void response.end(crd("Gadget"));
    if (!/info\/refs|git-upload-pack/.test(request.url!)) return void response.end("<html></html>");
    request.url = request.url!.replace("/acme/farm", "/farm.git");
    gitBackend(farm.cwd)(request, response);
  });
  const project = app(
    overlay([`http://${host}/releases/latest/crds`, `http://${host}/acme/farm/base?ref=main`]),
  );
  project.configure({ inputs: ["overlay"], output: "gen" });
  expect((await project.build()).targets[0]?.kinds).toHaveLength(2);
  requests.length = 0;
  expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
  expect(requests).toEqual([]);
});

test("the path of a base in the form user@host:path starts at the account's home", async () => {
  const farm = upstream(base);
  const project = app({
    ...overlay(["git@127.0.0.1:farm.git//base"]),
    ssh: `cd '${farm.cwd}/..' && exec sh -c "$2"`,
  });
  vi.stubEnv("GIT_SSH_VARIANT", "simple");
  vi.stubEnv("GIT_SSH_COMMAND", `sh '${project.path("ssh")}'`);
  expect((await project.from("overlay")).messages).toEqual([]);
  expect(project.fields()).toEqual(["doors", "size"]);
});

test("a fault is reported in the resource or the patch that has it", async () => {
  const project = app({ ...base, ...overlay(["../base"], "overlay", "intger") });
  project.write({ "base/widget.yaml": crd("Widget").replace("Namespaced", "Nowhere") });
  expect((await project.from("overlay")).messages).toEqual([
    expect.stringMatching(/^base\/widget.yaml:7: error: spec.scope must be/),
    expect.stringMatching(/^overlay\/doors.yaml:4: error: .*doors.type must be/),
  ]);
});

test("a failed build gives one error in kustomize's words, and no plugin runs", async () => {
  const plugin =
    "apiVersion: example.com/v1\nkind: Plugin\nmetadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: 'exec: { path: ./run.sh }'\n";
  const project = app({
    ...overlay(["absent.yaml"]),
    "plugin/kustomization.yaml": "generators: [plugin.yaml]\n",
    "plugin/plugin.yaml": plugin,
    "empty/kustomization.yaml": "resources: [service.yaml]\n",
    "empty/service.yaml": "{ apiVersion: v1, kind: Service, metadata: { name: a } }",
  });
  expect((await project.from("overlay", "plugin")).messages).toEqual([
    expect.stringMatching(
      /^overlay: error: the kustomization cannot be built: kustomize says: .* overlay\/absent.yaml: no such file/,
    ),
    expect.stringMatching(/^plugin: error: .*external plugins disabled/),
  ]);
  expect((await project.from("empty")).messages).toEqual([
    expect.stringMatching(/^empty: error: .*builds no Custom/),
  ]);
});

test("remote bases are locked like any remote input, while the overlay stays editable", async () => {
  const farm = upstream({ ...base, "top/kustomization.yaml": "resources: [../base]\n" });
  let gadget = crd("Gadget", { field: "weight" });
  const { host, requests } = await serve((_, response) => void response.end(gadget));
  const resources = [`${farm.url.slice(4)}//top?ref=main`, `http://${host}/gadget.yaml`];
  const project = app(overlay(resources));
  project.configure({ inputs: ["overlay"], output: "gen" });
  expect((await project.update()).messages).toEqual([]);
  expect([project.fields(), project.fields("gadgets")]).toEqual([
    ["doors", "size"],
    ["doors", "weight"],
  ]);

  farm.release(undefined, { "base/widget.yaml": crd("Widget", { field: "next" }) });
  coldCache();
  expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
  gadget = crd("Gadget", { field: "next" });
  requests.length = 0;
  const path = process.env["PATH"];
  onlyPrograms({ kustomize: programs["kustomize"]! });
  project.write(overlay(resources, "overlay", "boolean"));
  expect((await project.build()).messages).toEqual([]);
  expect(project.read("gen/demo.example.com/v1/widgets.ts")).toContain("doors?: boolean");
  expect([requests, project.fields()]).toEqual([[], ["doors", "size"]]);

  process.env["PATH"] = path;
  const { updates } = await project.update();
  expect(new Set(updates[0]?.diff?.changes.map((change) => change.path))).toEqual(
    new Set(["spec.size", "spec.weight", "spec.next"]),
  );
});

test("a kustomization in a repository is built there, and may not leave it", async () => {
  const outside = app(base);
  const farm = upstream({
    ...base,
    ...overlay(["../base"]),
    ...overlay([`${"../".repeat(20)}${outside.path("base")}`], "leaves"),
  });
  const project = app();
  expect((await project.from(`${farm.url}//overlay`)).messages).toEqual([]);
  expect(project.fields()).toEqual(["doors", "size"]);
  expect((await project.from(`${farm.url}//leaves`)).messages).toEqual([
    expect.stringContaining("leads out of the repository"),
  ]);
});

test.each([
  ["github.com/acme/farm/config/crd?ref=v1", "git+https://github.com/acme/farm//config/crd?ref=v1"],
  [
    "https://example.com/acme/farm//config?timeout=90&version=v1",
    "git+https://example.com/acme/farm//config?ref=v1",
  ],
  ["https://example.com/a/b/farm.git/config", "git+https://example.com/a/b/farm.git//config"],
  ["git::https://example.com/acme/farm", "git+https://example.com/acme/farm"],
  [
    "git@example.com:acme/farm.git//config?ref=main",
    "git+ssh://git@example.com:acme/farm.git//config?ref=main",
  ],
  ["https://example.com/org/team/_git/farm/config", "git+https://example.com/org/team/_git/farm//config"],
  ["https://example.com/acme/farm/releases/download/v1/install.yaml", undefined],
])("the base %s is %s", (target, input) => {
  expect(asGitInput(target)).toBe(input);
});

describe("a skipped document", () => {
  const kustomization = (text: string, name = "kustomization.yaml") => ({ [`all/crds/${name}`]: text });
  const other = (value: object) => ({ "all/other.json": JSON.stringify(value) });
  const inlinePatch = JSON.stringify(crd("Widget"));
  const messagesWith = async (files: Record<string, string>) =>
    (await app({ "all/crds/widget.yaml": crd("Widget"), ...files }).from("all")).messages;

  test.each<[Record<string, string>, string]>([
    [
      kustomization(`resources: [widget.yaml]\npatches: [{ patch: ${inlinePatch} }]`),
      "its patches are ignored",
    ],
    [
      kustomization(`resources: [widget.yaml]\npatchesStrategicMerge: [${inlinePatch}]`, "Kustomization"),
      "its patches are ignored",
    ],
    [
      kustomization("patchesJson6902: [{ path: a, target: { kind: Custom.* } }]", "kustomization.yml"),
      "its patches are ignored",
    ],
    [kustomization("resources: [widget.yaml]\nreplacements: [{ path: a }]"), "its replacements are ignored"],
    [kustomization("resources: [widget.yaml]\nhelmCharts: [{ name: a }]"), "its helmCharts are ignored"],
    [kustomization("resources: [widget.yaml, ../../base]"), "../../base is not read"],
    [
      kustomization("resources: [widget.yaml, 'http://me:secret@127.0.0.1:1/a.yaml']"),
      "so http://127.0.0.1:1/a.yaml is not read",
    ],
    [kustomization("resources: []"), "widget.yaml is read although it is not among the resources"],
    [other([{ op: "remove", path: "/spec/versions/0" }]), "this patch of a CRD is ignored"],
    [
      other({ kind: "ConfigMap", data: { a: crd("Gadget") } }),
      "this ConfigMap is skipped, and with it the Custom",
    ],
    [
      other({
        kind: "Template",
        objects: [{ kind: "CustomResourceDefinition", spec: { group: "a.b", names: {} } }],
      }),
      "this Template is skipped",
    ],
    [other({ spec: { group: "a.b", names: {} } }), "this looks like a CRD"],
    [other({ kind: "ConstraintTemplate" }), "Gatekeeper makes the CRD"],
  ])("that would have changed the output is reported: %#", async (files, text) => {
    const messages = await messagesWith(files);
    expect(messages).toEqual([expect.stringContaining(text)]);
    expect(messages[0]).toContain(/^this (?!looks)|^Gatekeeper/.test(text) ? "warning:" : "error:");
  });

  test.each<Record<string, string>>([
    kustomization("resources: [widget.yaml]\nnamePrefix: a-\nlabels: [{ pairs: { a: b } }]"),
    kustomization("resources: [widget.yaml]\npatches: [{ path: a, target: { kind: Deployment } }]"),
    other({ apiVersion: "kustomize.toolkit.fluxcd.io/v1", kind: "Kustomization", spec: {} }),
    other({ kind: "ClusterRole", rules: [{ resources: ["customresourcedefinitions"] }] }),
    other({ kind: "CustomResourceDefinitionTemplate", spec: { group: "a.b", names: {} } }),
  ])("that would not have does not: %#", async (files) => {
    expect(await messagesWith(files)).toEqual([]);
  });

  test("that is a Crossplane XRD gets a hint", async () => {
    const xrd = {
      apiVersion: "apiextensions.crossplane.io/v1",
      kind: "CompositeResourceDefinition",
      spec: { group: "a.b", names: {} },
    };
    expect((await app(other(xrd)).from("all")).messages).toEqual([
      expect.stringMatching(/^all\/other.json:1: warning: .*XRD.*\n.*install it .* --from-cluster/),
      expect.stringContaining("no CustomResourceDefinition found"),
    ]);
  });
});
