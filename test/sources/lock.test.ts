import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { digestOf } from "../../src/generator/sources/remote/cache.js";
import { crd } from "../build/project.js";
import { chartHost, packageChart, serve } from "./servers.js";
import { app, coldCache, overlay, upstream } from "./support.js";

const CLEAN = { messages: [], upToDate: true };
const CHANGED = [expect.stringMatching(/but kgen.lock has .*\n.*kgen update/)];

/** Serves the kind that a URL's last word names, and else Widget. */
async function site() {
  const state = { field: "size" };
  const { host, requests } = await serve(({ url = "" }, response) => {
    response.end(crd(/[A-Z][a-z]+$/.exec(url)?.[0] ?? "Widget", state));
  });
  return { state, requests, host, url: `http://${host}/crds` };
}

describe("the first build", () => {
  test("locks every target of the config, unless it only checks or fails", async () => {
    const { state, url } = await site();
    const project = app({ "local.yaml": crd("Widget") });
    const hasLock = () => existsSync(project.path("kgen.lock"));
    project.configure({ inputs: ["local.yaml"], output: "a" });
    await project.build();
    project.configure({ inputs: [url, "absent.yaml"], output: "a" });
    await project.build();
    project.configure(...["a", "b"].map((name) => ({ name, inputs: [`${url}/${name}`], output: name })));
    await project.build({ check: true });
    await project.build({ dryRun: true });
    expect(hasLock()).toBe(false);

    await project.build({ targets: ["a"] });
    state.field = "next";
    expect((await project.build()).messages).toEqual([]);
    expect([project.fields("widgets", "a"), project.fields("widgets", "b")]).toEqual([["size"], ["size"]]);
  });

  test("of a second config in the folder adds to the lock", async () => {
    const { state, url } = await site();
    const other = JSON.stringify({ clientset: [{ inputs: [url], output: "other" }] });
    const project = app({ "other.json": other });
    project.configure({ inputs: [url], output: "gen" });
    await project.build({ config: "other.json" });
    await project.build();
    state.field = "next";
    await project.update();
    expect(await project.build({ config: "other.json" })).toMatchObject(CLEAN);
    expect([project.fields(), project.fields("widgets", "other")]).toEqual([["next"], ["size"]]);
  });
});

describe("a locked URL", () => {
  test("may have its secrets rotated, whatever they are called, and the lock holds no trace of them", async () => {
    const { host, requests } = await site();
    const project = app();
    const use = (secret: string) =>
      project.configure({ inputs: [`http://me:${secret}@${host}/crds?code=${secret}`], output: "gen" });
    use("hunter1");
    await project.build();
    const lock = project.read("kgen.lock");
    expect(JSON.parse(lock).targets[0].inputs[0].source).toBe(`http://${host}/crds#query`);
    use("hunter2");
    expect([await project.build(), await project.build()]).toMatchObject([CLEAN, CLEAN]);
    expect(requests).toHaveLength(2);
    expect([(await project.update()).updates, project.read("kgen.lock")]).toEqual([[], lock]);
  });

  test.each(["?token=Gadget", "?key=Barn&more=Gadget", ""])(
    "never keeps its content as %j",
    async (query) => {
      const { url } = await site();
      const project = app();
      project.configure({ inputs: [`${url}?token=Barn`], output: "gen" });
      await project.build();
      project.configure({ inputs: [url + query], output: "gen" });
      expect((await project.build()).messages).toEqual(CHANGED);
      const { messages, updates } = await project.update();
      expect([messages, updates[0]?.diff?.changes.length]).toEqual([[], 2]);
    },
  );

  test("is told from one that differs only in its query", async () => {
    const { url, state } = await site();
    const project = app();
    project.configure({ inputs: [`${url}?key=Barn`, `${url}?key=Silo`], output: "gen" });
    expect((await project.build()).targets[0]?.kinds).toHaveLength(2);
    coldCache();
    expect(await project.build()).toMatchObject(CLEAN);
    state.field = "next";
    const { messages, updates } = await project.update({ write: false });
    expect([messages, updates[0]?.diff?.changes.length]).toEqual([[], 4]);
    expect(await project.build()).toMatchObject(CLEAN);
  });

  test("whose old content is gone fails a build, and counts as a major update", async () => {
    const { url, state } = await site();
    const project = app();
    project.configure({ inputs: [url], output: "gen" });
    await project.build();
    state.field = "next";
    coldCache();
    expect((await project.build()).messages).toEqual(CHANGED);
    expect(await project.update()).toMatchObject({
      messages: [expect.stringContaining("the locked API cannot be read, so the change counts as major")],
      updates: [{ diff: { bump: "major" } }],
    });
  });
});

test("a chart repository's query may be rotated, but never keeps another's chart", async () => {
  const hosts = Object.fromEntries(
    ["size", "next"].map((field) => [
      field,
      chartHost(new Map([["1.0.0", packageChart({ "crds/a.yaml": crd("Widget", { field }) })]])),
    ]),
  );
  const { host } = await serve((request, response) => {
    const [path, query = ""] = request.url!.split("?");
    hosts[query.includes("size") ? "size" : "next"]!(Object.assign(request, { url: path }), response);
  });
  const project = app();
  const build = (query: string) => {
    project.configure({
      inputs: [{ helm: { repo: `http://${host}/${query}`, chart: "farm" } }],
      output: "gen",
    });
    return project.build();
  };
  await build("?key=size&token=one");
  expect(await build("?key=size&token=two")).toMatchObject(CLEAN);
  expect([(await build("")).messages, (await build("?key=next")).messages]).toEqual([CHANGED, CHANGED]);
  expect((await project.update()).messages).toEqual([]);
  expect(project.fields()).toEqual(["next"]);
});

test("a lock with fingerprints of queries holds every kind of input, and survives an update", async () => {
  const { state, host, url } = await site();
  const farm = upstream({ "base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": crd("Gadget") });
  farm.git("config", "--global", `url.${farm.cwd}.insteadOf`, "ssh://git@127.0.0.1/acme/farm");
  farm.git("config", "--global", "--add", `url.${farm.cwd}.insteadOf`, "git@127.0.0.1:acme/farm");
  const archive = packageChart({ "crds/a.yaml": crd("Gizmo") });
  const versions = new Map([["1.0.0", archive]]);
  const charts = await serve(chartHost(versions));
  const project = app(overlay(["git@127.0.0.1:acme/farm//base?ref=main"]));
  const helm = { repo: `http://${charts.host}`, chart: "farm", version: "^1" };
  const inputs = [
    "overlay",
    { helm },
    url,
    `${url}/a?token=one&kind=Barn`,
    `${url}/b?key=Silo`,
    `${url}/c?kind=Vane`,
  ];
  project.write({ "farm.json": JSON.stringify({ clientset: [{ inputs, output: "gen" }] }) });
  // The fixture is as an earlier kgen wrote it, with names for what differs from run to run.
  const lock = readFileSync(new URL("fixtures/released.lock", import.meta.url), "utf8")
    .replaceAll("SITE", host)
    .replace("CHARTS", charts.host)
    .replace("COMMIT", farm.first)
    .replace("ARCHIVE", digestOf(archive));
  project.write({ "kgen.lock": lock });
  farm.release(undefined, { "base/a.yaml": crd("Gadget", { field: "next" }) });
  versions.set("1.1.0", packageChart({ "crds/a.yaml": crd("Gizmo", { field: "next" }) }, "1.1.0"));

  const config = "farm.json";
  expect(await project.build({ config })).toMatchObject({
    messages: [],
    targets: [{ kinds: { length: 6 } }],
  });
  state.field = "next";
  expect(await project.build({ config })).toMatchObject(CLEAN);
  expect(project.fields("gadgets")).toEqual(["doors", "size"]);
  expect(JSON.stringify(project.snapshot("gen"))).not.toContain("next?:");
  expect(project.read("kgen.lock")).toBe(lock);

  const { messages, updates } = await project.update({ config });
  expect([messages, updates.length, updates[0]?.diff?.changes.length]).toEqual([[], 1, 12]);
  expect(JSON.stringify(project.snapshot("gen"))).toContain("next?:");
  expect(await project.build({ config })).toMatchObject(CLEAN);
});
