import { execFile } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { allows } from "../../src/generator/sources/render/versions.js";
import { NEWEST_KUBERNETES } from "../../src/schema/index.js";
import { crd } from "../build/project.js";
import { behindLogin, busyAtFirst, chartHost, packageChart, serve } from "./servers.js";
import { app, chart, coldCache, folder, onlyPrograms, recordArguments, upstream } from "./support.js";

const templated = {
  "values.yaml": "field: size\n",
  "templates/widget.yaml": crd("Widget", { field: "{{ .Values.field }}" }),
};
const release = (field: string, version: string) =>
  packageChart({ "crds/widget.yaml": crd("Widget", { field }) }, version);

describe("a local chart", () => {
  test("gives the CRDs of crds/, of templates, of hooks and of subcharts, as plain files would", async () => {
    const hook = crd("Hook").replace("metadata:", "metadata:\n  annotations: { helm.sh/hook: pre-install }");
    const project = app({
      ...chart({
        ...templated,
        "crds/two.yaml": `${crd("Gadget")}---\n${crd("Gizmo")}`,
        "templates/hook.yaml": hook,
      }),
      "chart/charts/barn/Chart.yaml": "apiVersion: v2\nname: barn\nversion: 1.0.0\n",
      "chart/charts/barn/crds/barn.yaml": crd("Barn"),
      "plain.yaml": ["Widget", "Gadget", "Gizmo", "Hook", "Barn"].map((kind) => crd(kind)).join("---\n"),
    });
    await project.from("plain.yaml");
    expect(await project.from("chart")).toMatchObject({ messages: [], upToDate: true });
  });

  test("takes values from files and from the config, and may be an archive with any name", async () => {
    const project = app({ "--set=a, b.tgz": packageChart(templated), 'one, "1".yaml': "field: one\n" });
    const helm = { chart: "--set=a, b.tgz", valuesFiles: ['one, "1".yaml'] };
    expect((await project.from(helm.chart)).messages).toEqual([]);
    expect(project.fields()).toEqual(["size"]);
    await project.from({ helm });
    expect(project.fields()).toEqual(["one"]);
    await project.from({ helm: { ...helm, values: { field: "two" } } });
    expect(project.fields()).toEqual(["two"]);
  });

  test("sees the newest version of Kubernetes, unless the config names another", async () => {
    const project = app(
      chart({ "templates/a.yaml": crd("Widget", { field: "v{{ .Capabilities.KubeVersion.Minor }}" }) }),
    );
    await project.from("chart");
    expect(project.fields()).toEqual([NEWEST_KUBERNETES.replace("1.", "v")]);
    await project.from({ helm: { chart: "chart", kubeVersion: "1.29.0" } });
    expect(project.fields()).toEqual(["v29"]);
  });

  test("sees the built-in kinds that a cluster serves, and those of apiVersions", async () => {
    const guards = {
      Barn: "apps/v1/Deployment",
      Silo: "v1/Pod",
      Vane: "sky.example.com/v1/Wind",
      Old: "batch/v1beta1/CronJob",
    };
    const text = Object.entries(guards).map(
      ([kind, api]) => `{{ if .Capabilities.APIVersions.Has "${api}" }}\n---\n${crd(kind)}{{ end }}\n`,
    );
    const project = app(chart({ "templates/a.yaml": text.join("") }));
    const kindsWith = async (apiVersions: string[]) =>
      (await project.from({ helm: { chart: "chart", apiVersions } })).targets[0]?.kinds.map(
        (kind) => kind.split("/")[2],
      );
    expect(await kindsWith([])).toEqual(["Barn", "Silo"]);
    expect(await kindsWith([guards.Vane])).toEqual(["Barn", "Silo", "Vane"]);
  });

  test("cannot have a $ref to another file", async () => {
    const referring = crd("Widget").replace("{ type: integer }", '{ $ref: "../size.yaml" }');
    const project = app(chart({ "crds/widget.yaml": referring, "size.yaml": "type: integer" }));
    expect((await project.from("chart")).messages).toEqual([
      expect.stringMatching(/^chart\/crds\/widget.yaml:\d+: error: .*size.yaml.*rendered/),
    ]);
  });

  test("that renders no CRD names the values that may switch them on", async () => {
    const files = {
      "values.yaml":
        "crds: { enabled: false, keep: true }\nskipCRDs: true\nmetrics: false\napi: { install: false }\n",
      "templates/a.yaml": `{{- if and .Values.crds.enabled .Values.api.install (not .Values.skipCRDs) }}\n${crd("Widget")}{{- end }}\n`,
    };
    const project = app({ ...chart(files), "farm.tgz": packageChart(files), "other.yaml": crd("Gadget") });
    expect((await project.from("chart")).messages).toEqual([
      expect.stringMatching(
        /^chart: error: the chart renders no .*: crds.enabled=true, skipCRDs=false, api.install=true\n.*values: { crds: { enabled: true } }/,
      ),
    ]);
    expect((await project.from("farm.tgz", "other.yaml")).messages).toEqual([
      expect.stringMatching(/^farm.tgz: error: .*: crds.enabled=true, skipCRDs=false\n/),
    ]);
  });

  test("has its faults reported in the template or file that they came from", async () => {
    const bad = (kind: string) => crd(kind).replace("Namespaced", "Nowhere");
    const project = app(
      chart({
        "templates/deep/a.yaml": bad("Widget"),
        "crds/b.yaml": `---\n${crd("Gadget")}---\n${bad("Gizmo")}`,
      }),
    );
    expect((await project.from("chart")).messages).toEqual([
      expect.stringMatching(/^chart\/crds\/b.yaml:30: error: spec.scope must be/),
      expect.stringMatching(/^chart\/templates\/deep\/a.yaml \(rendered\):7: error: spec.scope must be/),
    ]);
  });

  test("that fails gives one error in helm's words, and leaves the output alone", async () => {
    const project = app(chart(templated));
    await project.from("chart");
    const before = project.snapshot("gen");
    project.write({ "chart/templates/bad.yaml": '{{ required "name the barn" .Values.barn }}' });
    expect((await project.from("chart")).messages).toEqual([
      expect.stringMatching(
        /^chart: error: the chart cannot be rendered: helm says: .*farm\/templates\/bad.yaml:1.*name the barn/,
      ),
    ]);
    expect(project.snapshot("gen")).toEqual(before);
  });
});

describe("without helm", () => {
  const plain = { "crds/widget.yaml": crd("Widget"), "values.yaml": "a: 1\n" };

  test("a chart of plain files gives what helm gives", async () => {
    const project = app(
      chart({
        ...plain,
        "templates/gadget.yaml": crd("Gadget"),
        "templates/NOTES.txt": "{{ .Release.Name }}",
        "charts/barn/Chart.yaml": "apiVersion: v2\nname: barn\nversion: 1.0.0\n",
        "charts/barn/crds/barn.yaml": crd("Barn"),
        "examples/gizmo.yaml": crd("Gizmo"),
        "crds/draft.yaml": crd("Draft"),
        ".helmignore": "draft.*\n",
      }),
    );
    expect((await project.from("chart")).targets[0]?.kinds).toHaveLength(3);
    onlyPrograms();
    expect(await project.from("chart")).toMatchObject({ messages: [], upToDate: true });
  });

  test.each([
    ["charts/barn-1.0.0.tgz", ""],
    ["requirements.yaml", "dependencies: [{ name: farm, repository: 'file://.' }]"],
    ["templates/a.yaml", crd("Gadget", { field: '"{{ .Values.a }}"' })],
    ["templates/crds.tpl", '{{ include "crds" . }}'],
  ])("one with %s is an error", async (name, text) => {
    onlyPrograms();
    expect((await app(chart({ ...plain, [name]: text })).from("chart")).messages).toEqual([
      expect.stringMatching(
        /^chart.*: error: the chart cannot be .*: helm is not on PATH\n {2}fix: install it/,
      ),
    ]);
  });
});

describe("a dependency", () => {
  const needing = (dependency: object, at = "all") => ({
    [`${at}/Chart.yaml`]: JSON.stringify({
      apiVersion: "v2",
      name: "all",
      version: "1.0.0",
      dependencies: [{ name: "farm", ...dependency }],
    }),
  });

  test("is fetched within Chart.yaml's range, whatever Chart.lock says, and for a subchart too", async () => {
    const { host } = await serve(
      chartHost(
        new Map([
          ["1.0.0", release("one", "1.0.0")],
          ["2.0.0", release("two", "2.0.0")],
        ]),
      ),
    );
    const repository = `http://${host}`;
    const project = app({
      ...chart({}, "1.0.0", "top"),
      ...needing({ repository, version: "^2" }, "top/charts/all"),
      "top/charts/all/Chart.lock": JSON.stringify({
        dependencies: [{ name: "farm", repository, version: "1.0.0" }],
      }),
    });
    expect((await project.from("top")).messages).toEqual([]);
    expect(project.fields()).toEqual(["two"]);
  });

  test.each<[string, () => Record<string, string | Buffer>]>([
    ["all/charts/farm-2.0.0.tgz", () => ({ "all/charts/farm-2.0.0.tgz": release("one", "1.0.0") })],
    ["all/charts/farm", () => chart(templated, "1.0.0", "all/charts/farm")],
    ["chart", () => chart(templated)],
  ])("in %s is refused at a version outside the range", async (place, files) => {
    const project = app({ ...files(), ...needing({ repository: "file://../chart", version: "^2" }) });
    expect((await project.from("all")).messages).toEqual([
      expect.stringContaining(`${place}: error: this is farm 1.0.0, but all depends on farm ^2`),
    ]);
    project.write(needing({ repository: "file://../chart", version: ">=1, <2" }));
    expect((await project.from("all")).messages).toEqual([]);
  });

  test.each([
    ["~> 1.2", "1.2.9", true],
    ["1.x.x", "v1.5", true],
    [">= 1.0.0, != 1.2.0", "1.2.0", false],
    ["=> 1.0.0, != 1.2.0", "1.3.0", true],
    [">=0.0.0-0", "2.0.0-rc.1", true],
    ["^2.0.0", "2.1.0-rc.1", false],
    ["1.0 - 1.4 || 3", "2.0.0", false],
  ])("of the range %s may be %s: %s", (range, version, isAllowed) =>
    expect(allows(range, version)).toBe(isAllowed),
  );

  test("is fetched with the login of helm repo add, as are a chart and its archive", async () => {
    const versions = new Map([["1.0.0", release("one", "1.0.0")]]);
    const { host } = await serve(behindLogin("me:hunter2", chartHost(versions, { absoluteUrls: true })));
    const repo = `http://${host}`;
    await promisify(execFile)("helm", [
      "repo",
      "add",
      "mine",
      `${repo}/`,
      "--username=me",
      "--password=hunter2",
    ]);
    const project = app(needing({ repository: "@mine", version: "1.0.0" }));
    const { messages } = await project.from(
      "all",
      { helm: { repo, chart: "farm" } },
      `${repo}/farm-1.0.0.tgz`,
    );
    expect([messages, project.fields()]).toEqual([[], ["one"]]);
  });
});

describe("a remote chart", () => {
  test.each<[string, (host: string) => object]>([
    ["repository", (host) => ({ repo: `http://${host}`, chart: "farm" })],
    ["registry", (host) => ({ chart: `oci://${host}/charts/farm` })],
  ])("in a %s is held by the lock, and moved by an update", async (_, at) => {
    const versions = new Map([
      ["1.0.0", release("size", "1.0.0")],
      ["2.0.0", release("two", "2.0.0")],
    ]);
    const { host, requests } = await serve(chartHost(versions));
    const project = app();
    project.configure({ inputs: [{ helm: { ...at(host), version: "^1" } }], output: "gen" });
    expect(await project.update()).toMatchObject({
      messages: [],
      newer: [{ requested: "^1", newest: "2.0.0" }],
    });
    expect(project.fields()).toEqual(["size"]);

    versions.set("1.1.0", release("next", "1.1.0"));
    requests.length = 0;
    expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
    expect(requests).toEqual([]);
    coldCache();
    expect(await project.build()).toMatchObject({ messages: [], upToDate: true });

    expect((await project.update()).updates).toMatchObject([
      { inputs: [{ from: { version: "1.0.0" }, to: { version: "1.1.0" } }], diff: { bump: "major" } },
    ]);
    expect(project.fields()).toEqual(["next"]);

    versions.set("1.1.0", release("forged", "1.1.0"));
    coldCache();
    expect((await project.build()).messages).toEqual([
      expect.stringMatching(/farm@1.1.0: error: its digest is .* but kgen.lock has/),
    ]);
  });

  test("may be named by a URL alone", async () => {
    const { host } = await serve(
      chartHost(
        new Map([
          ["1.0.0", release("one", "1.0.0")],
          ["2.0.0", release("two", "2.0.0")],
        ]),
      ),
    );
    const project = app();
    const fieldsFrom = async (input: string) => [
      ...(await project.from(input)).messages,
      ...project.fields(),
    ];
    expect(await fieldsFrom(`oci://${host}/charts/farm:1.0.0`)).toEqual(["one"]);
    expect(await fieldsFrom(`oci://${host}/charts/farm`)).toEqual(["two"]);
    expect(await fieldsFrom(`http://${host}/farm-1.0.0.tgz`)).toEqual(["one"]);
  });

  test("may be a dependency that a folder lacks, which is locked and leaves the folder as it is", async () => {
    const versions = new Map([["1.0.0", release("size", "1.0.0")]]);
    const { host } = await serve(chartHost(versions));
    const dependencies = [
      { name: "farm", version: "^1", repository: `http://${host}` },
      { name: "barn", version: "1.0.0", repository: "file://../barn" },
      { name: "off", version: "2.0.0", repository: `http://${host}`, condition: "off.enabled" },
    ];
    const project = app({
      "all/Chart.yaml": JSON.stringify({ apiVersion: "v2", name: "all", version: "1.0.0", dependencies }),
      "all/values.yaml": '"off": { enabled: false }\nbarn: { field: hay }\n',
      "barn/Chart.yaml": "apiVersion: v2\nname: barn\nversion: 1.0.0\n",
      "barn/templates/barn.yaml": crd("Barn", { field: "{{ .Values.field }}" }),
    });
    const before = project.snapshot("all");
    project.configure({ inputs: ["all"], output: "gen" });
    expect((await project.update()).messages).toEqual([]);
    expect([project.fields(), project.fields("barns"), project.snapshot("all")]).toEqual([
      ["size"],
      ["hay"],
      before,
    ]);

    versions.set("1.1.0", release("next", "1.1.0"));
    expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
    project.write({
      "all/Chart.lock": JSON.stringify({ dependencies: [{ ...dependencies[0], version: "1.0.0" }] }),
    });
    expect((await project.update()).updates).toMatchObject([{ diff: { bump: "none" } }]);
    expect(
      (await project.from({ helm: { chart: "all", values: { off: { enabled: true } } } })).messages,
    ).toEqual([expect.stringMatching(/cannot be pulled: .*"off"/)]);
  });

  test("may lie in a Git repository", async () => {
    const { url } = upstream(chart(templated));
    const project = app();
    await project.from(`${url}//chart`);
    expect(project.fields()).toEqual(["size"]);
    await project.from({ helm: { chart: `${url}//chart?ref=v1.0.0`, values: { field: "mine" } } });
    expect(project.fields()).toEqual(["mine"]);
  });

  test("may be labelled as gzip, zipped once or twice", async () => {
    const archive = release("one", "1.0.0");
    const { host } = await serve(({ url }, response) => {
      response
        .writeHead(200, { "content-encoding": "gzip" })
        .end(url === "/once.tgz" ? archive : gzipSync(archive));
    });
    const project = app();
    expect((await project.from(`http://${host}/once.tgz`, `http://${host}/twice.tgz`)).messages).toEqual([]);
    expect(project.fields()).toEqual(["one"]);
  });

  test("is fetched from a busy repository, whose login stays out of command lines, messages and the lock", async () => {
    const commandLines = recordArguments("helm");
    const { host } = await serve(
      busyAtFirst(
        behindLogin(
          "me:hunter2",
          chartHost(new Map([["1.0.0", release("one", "1.0.0")]]), { absoluteUrls: true }),
        ),
      ),
    );
    const project = app();
    const helm = { repo: `http://me:hunter2@${host}`, chart: "farm" };
    project.configure({ inputs: [{ helm }], output: "gen" });
    expect((await project.update()).messages).toEqual([]);
    expect(project.read("kgen.lock")).toContain(`"helm+http://${host}//farm"`);
    const { messages } = await project.from(
      { helm: { ...helm, version: "9.9.9" } },
      { helm: { ...helm, repo: `http://me:hunter3@${host}` } },
    );
    expect(messages).toEqual([
      expect.stringMatching(/helm says: .*9.9.9 not found/),
      expect.stringMatching(/helm says: .*401/),
    ]);
    expect(commandLines()).toContain("pull");
    expect(messages.join() + commandLines()).not.toContain("hunter");
  });

  test("is never fetched by a plugin, and its name and version never become flags", async () => {
    const plugins = folder({
      "get/plugin.yaml":
        "name: get\nversion: 1.0.0\ncommand: get.sh\ndownloaders: [{ command: get.sh, protocols: [farm] }]\n",
    });
    plugins.write({ "get/get.sh": `#!/bin/sh\ntouch '${plugins.path("ran")}'\n` });
    chmodSync(plugins.path("get/get.sh"), 0o755);
    vi.stubEnv("HELM_PLUGINS", plugins.cwd);
    const entry = { apiVersion: "v2", name: "farm", version: "1.0.0", urls: ["farm://127.0.0.1/farm.tgz"] };
    const { host } = await serve(
      (_, response) => void response.end(JSON.stringify({ apiVersion: "v1", entries: { farm: [entry] } })),
    );
    const repo = `http://${host}`;
    const { messages } = await app().from(
      { helm: { repo, chart: "farm" } },
      { helm: { repo, chart: "--post-renderer=x" } },
      { helm: { repo, chart: "farm", version: "--help" } },
    );
    expect(messages).toEqual([
      expect.stringMatching(/helm says: .*scheme "farm" not supported/),
      expect.stringContaining("is not the name of a chart"),
      expect.stringMatching(/helm says: .*matching --help not found/),
    ]);
    expect(existsSync(plugins.path("ran"))).toBe(false);
  });
});
