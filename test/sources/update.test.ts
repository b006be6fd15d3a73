import { describe, expect, test } from "vitest";
import { raise } from "../../src/generator/update/sdk-version.js";
import { crd } from "../build/project.js";
import { serve } from "./servers.js";
import { app, coldCache, folder, onlyPrograms, upstream } from "./support.js";

const widget = (field: string) => ({ "crds/widget.yaml": crd("Widget", { field }) });
const gadget = { "crds/gadget.yaml": crd("Gadget") };
const MISMATCH = /^kgen.lock: error: the lock does not match the config: .*\n {2}fix: run `kgen update`$/;

async function locked(target: object = {}) {
  const farm = upstream(widget("size"));
  const project = app();
  const follow = (ref: string) =>
    project.configure({ inputs: [`${farm.url}//crds?ref=${ref}`], output: "gen", ...target });
  follow("^1");
  expect((await project.update()).messages).toEqual([]);
  return { farm, project, follow, version: () => JSON.parse(project.read("gen/package.json")).version };
}

test("a new tag leaves the locked build untouched, while kgen update reports the break and raises the version", async () => {
  const { farm, project, version } = await locked({ package: "@acme/farm" });
  project.write({ "gen/package.json": project.read("gen/package.json").replace('"0.1.0"', '"1.4.2"') });
  farm.release("v1.1.0", widget("capacity"));
  const before = project.snapshot();
  expect(await project.command("clientset --check")).toMatchObject({ code: 0, stderr: "" });

  const dry = await project.command("update --dry-run");
  expect(dry.stdout).toContain("kgen.lock: would be written");
  expect((await project.command("update --dry-run --format markdown")).stdout).toMatch(
    /^# `gen`\n[^]*\*\*major[^]*`spec.size`/,
  );
  expect(JSON.parse((await project.command("update --dry-run --json")).stdout)).toMatchObject({
    ok: true,
    updates: [{ output: "gen", diff: { bump: "major" }, version: { from: "1.4.2", to: "2.0.0" } }],
  });
  expect(project.snapshot()).toEqual(before);

  const real = await project.command("update");
  for (const { code, stdout } of [dry, real]) {
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /\/\/crds: v1.0.0 -> v1.1.0\n[^]*major {2}spec.size: [^]*@acme\/farm: 1.4.2 -> 2.0.0/,
    );
  }
  expect([version(), ...project.fields("widgets", "gen/src")]).toEqual(["2.0.0", "capacity"]);

  const after = project.snapshot();
  expect((await project.command("update")).stdout).toContain("No remote input has moved.");
  expect((await project.build()).upToDate).toBe(true);
  expect(project.snapshot()).toEqual(after);
});

describe("with a lock", () => {
  test("a cold cache gets the pinned commit though its tag has moved, and a warm one needs no git", async () => {
    const { farm, project } = await locked();
    farm.release("v1.0.0", widget("moved"));
    coldCache();
    expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
    farm.vanish();
    onlyPrograms();
    expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
  });

  test("a digest that differs is an error, whether the cache is warm or cold", async () => {
    const { project } = await locked();
    project.write({
      "kgen.lock": project.read("kgen.lock").replace(/sha256:\w+/, `sha256:${"0".repeat(64)}`),
    });
    const error = [
      expect.stringMatching(/@v1.0.0\/\/crds: error: its digest is .* but kgen.lock has sha256:0+\n/),
    ];
    expect((await project.build()).messages).toEqual(error);
    coldCache();
    expect((await project.build()).messages).toEqual(error);
  });

  test("a config that has changed is an error until kgen update, and a build never writes the lock", async () => {
    const { farm, project, follow } = await locked();
    project.write(gadget);
    const input = `${farm.url}//crds?ref=^1`;
    const lock = project.read("kgen.lock");
    const changes = [
      () => follow("main"),
      () => project.configure({ inputs: ["crds"], output: "gen" }),
      () => project.configure({ inputs: ["crds"], output: "other" }),
      () => project.configure({ inputs: [input], output: "gen" }, { inputs: [input], output: "other" }),
    ];
    for (const change of changes) {
      project.write({ "kgen.lock": lock });
      change();
      expect((await project.build()).messages).toEqual([expect.stringMatching(MISMATCH)]);
      expect(project.read("kgen.lock")).toBe(lock);
      expect((await project.update()).messages).toEqual([]);
      expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
    }
  });

  test.each<[(lock: string) => string, RegExp | undefined]>([
    [(lock) => `\uFEFF${lock.replaceAll("\n", "\r\n")}`, undefined],
    [(lock) => lock.replace('"format": 1', '"format": 2'), /format 2, and this kgen reads format 1/],
    [(lock) => `<<<<<<< HEAD\n${lock}`, /unresolved merge conflict/],
    [
      (lock) => lock.replace(/"commit": "\w+"/, '"commit": "../../x"'),
      /^kgen.lock:12: error: .*must be a whole commit id/,
    ],
    [() => "", /the lock is empty/],
  ])("one that has been edited is read, or refused with the cause: %#", async (edit, message) => {
    const { project } = await locked();
    project.write({ "kgen.lock": edit(project.read("kgen.lock")) });
    const expected = message === undefined ? [] : [expect.stringMatching(message)];
    expect((await project.build()).messages).toEqual(expected);
    expect((await project.update()).messages).toEqual(expected);
  });
});

test("the lock is sorted, has a format version, and names no path of this machine", async () => {
  const farm = upstream({ ...widget("size"), "more/gadget.yaml": crd("Gadget") });
  const project = app();
  const inputs = [`${farm.url}//more`, `${farm.url}//crds?ref=v1.0.0`];
  project.configure({ inputs, output: project.path("b") }, { inputs: [inputs[0]], output: "./a/" });
  await project.update();
  const lock = project.read("kgen.lock");
  const digest = expect.stringMatching(/^sha256:\w{64}$/);
  const more = {
    source: expect.stringMatching(/^git\+file:\/\/\/\[\w{8}\]\/farm.git\/\/more$/),
    commit: farm.first,
    digest,
  };
  const crds = {
    ...more,
    source: expect.stringMatching(/\/\/crds$/),
    requested: "v1.0.0",
    version: "v1.0.0",
  };
  expect(JSON.parse(lock)).toEqual({
    format: 1,
    targets: [
      { command: "clientset", output: "a", inputs: [more] },
      { command: "clientset", output: "b", inputs: [crds, more] },
    ],
  });
  project.remove("kgen.lock");
  project.configure({ inputs: [inputs[0]], output: "a" }, { inputs: inputs.toReversed(), output: "b" });
  coldCache();
  await project.update();
  expect(project.read("kgen.lock")).toBe(lock);
});

describe("kgen update", () => {
  test("compares with what was locked, however the config has changed since", async () => {
    const { farm, project, follow, version } = await locked({ package: "farm" });
    const step = async () => {
      coldCache();
      const { updates, messages } = await project.update();
      return [...messages, ...updates.map(({ diff }) => diff?.bump), version()];
    };
    const use = (...paths: string[]) =>
      project.configure({
        inputs: paths.map((path) => `${farm.url}//${path}?ref=main`),
        output: "gen",
        package: "farm",
      });
    farm.release("v2.0.0", { "README.md": "" });
    follow("v2.0.0");
    expect(await step()).toEqual(["none", "0.1.0"]);
    farm.release(undefined, {
      "moved/widget.yaml": crd("Widget").replace("{ type: integer", "{ description: a, type: integer"),
      "more/a.yaml": crd("Gadget"),
    });
    use("moved");
    expect(await step()).toEqual(["patch", "0.1.1"]);
    use("moved", "more");
    expect(await step()).toEqual(["minor", "0.2.0"]);
    use("more");
    expect(await step()).toEqual(["major", "0.3.0"]);
  });

  test("moves only the named target", async () => {
    const farm = upstream(widget("size"));
    const project = app();
    project.configure(...["a", "b"].map((name) => ({ name, inputs: [`${farm.url}//crds`], output: name })));
    await project.update();
    farm.release(undefined, widget("next"));
    await project.update({ targets: ["b"] });
    expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
    expect([project.fields("widgets", "a"), project.fields("widgets", "b")]).toEqual([["size"], ["next"]]);
  });

  test("changes nothing if the new version cannot be generated", async () => {
    const { farm, project } = await locked();
    farm.release("v1.1.0", { "crds/widget.yaml": crd("Widget").replace("Namespaced", "Nowhere") });
    const before = project.snapshot();
    expect(await project.update()).toMatchObject({
      failed: true,
      messages: [expect.stringContaining("@v1.1.0//crds/widget.yaml:7")],
    });
    expect(project.snapshot()).toEqual(before);
  });

  test("raises a version that the config states, and waits for the user to raise one that it computes", async () => {
    const farm = upstream(widget("size"));
    const target = (name: string, version: string) =>
      `{ name: "${name}", inputs, output: "${name}", package: "${name}", packageVersion: ${version} }`;
    const config = (b: string, c = "0.0") =>
      `// café\r\nconst inputs = ["${farm.url}//crds"];\r\nexport default { clientset: [${target("a", "'1.0.0'")}, ${target("b", b)}, ${target("c", `"3." + "${c}"`)}] };`;
    const project = app({ "kgen.config.ts": config('"1.0.0"') });
    await project.update();
    farm.release(undefined, gadget);
    const before = project.snapshot();
    expect((await project.update({ targets: ["b", "c"] })).messages).toEqual([
      expect.stringContaining("error: c must become 3.1.0"),
    ]);
    expect(project.snapshot()).toEqual(before);
    project.write({ "kgen.config.ts": config('"1.0.0"', "1.0") });
    expect((await project.update({ targets: ["b", "c"] })).messages).toEqual([]);
    expect(project.read("kgen.config.ts")).toBe(config('"1.1.0"', "1.0"));
    expect(["b", "c"].map((name) => JSON.parse(project.read(`${name}/package.json`)).version)).toEqual([
      "1.1.0",
      "3.1.0",
    ]);
    expect((await project.build()).upToDate).toBe(true);
  });

  test.each([
    ["kgen.lock", 1, "SIGKILL", { packageVersion: "0.1.0" }],
    ["kgen.config.json", 1, "SIGKILL", { packageVersion: "0.1.0" }],
    ["kgen.config.json", 1, "ENOSPC", { packageVersion: "0.1.0" }],
    ["package.json", 1, "ENOSPC", { packageVersion: "0.1.0" }],
    ["kgen.lock", 2, "SIGKILL", { packageVersion: "0.1.0" }],
    ["kgen.lock", 2, "ENOSPC", {}],
  ])("raises the version once, though writing %s (time %d) met %s", async (file, count, fault, settings) => {
    const { farm, project, version } = await locked({ package: "farm", ...settings });
    farm.release("v1.1.0", gadget);
    const preload = folder({
      "fault.cjs": `const fs = require("node:fs"), { renameSync } = fs;
        let count = 0;
        fs.renameSync = (from, to) => {
          if (!to.endsWith("${file}") || ++count !== ${count}) return renameSync(from, to);
          if ("${fault}" === "SIGKILL") process.kill(process.pid, "SIGKILL");
          throw Object.assign(new Error(), { code: "${fault}" });
        };
        require("node:module").syncBuiltinESMExports();`,
    });
    const env = { ...process.env, NODE_OPTIONS: `--require ${preload.path("fault.cjs")}` };
    expect((await project.kgen("update", { env })).code).toBe(fault === "SIGKILL" ? null : 1);
    const interrupted = project.read("kgen.lock").includes("updatingFrom");
    expect(await project.build({ check: true })).toMatchObject(
      interrupted ? { messages: [expect.stringContaining("was interrupted")] } : { upToDate: true },
    );
    expect((await project.update()).messages).toEqual([]);
    expect(version()).toBe("0.2.0");
    expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
    expect(Object.keys(project.snapshot()).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });

  test.each([
    ["1.4.2", "major", "2.0.0"],
    ["1.4.2", "minor", "1.5.0"],
    ["1.4.2", "patch", "1.4.3"],
    ["1.4.2", "none", undefined],
    ["0.4.2", "major", "0.5.0"],
    ["0.4.2", "minor", "0.5.0"],
    ["0.0.3", "major", "0.1.0"],
  ] as const)("takes %s by a %s to %s", (version, bump, raised) => expect(raise(version, bump)).toBe(raised));
});

test("kgen update names a release outside the range, whether or not anything moves", async () => {
  const { farm, project, follow } = await locked();
  farm.release("v2.0.0-rc.1", widget("early"));
  expect((await project.update()).newer).toEqual([]);
  farm.release("v2.0.0", widget("two"));
  expect((await project.command("update")).stdout).toMatch(
    /No remote input has moved.\n.*\/\/crds: v2.0.0 is newer, but outside \^1\. /,
  );
  expect((await project.command("update --format markdown")).stdout).toContain("`v2.0.0` is newer");
  for (const [ref, newer] of [
    ["v1.0.0", [{ requested: "v1.0.0", newest: "v2.0.0" }]],
    ["^2", []],
    ["main", []],
  ] as const) {
    follow(ref);
    expect((await project.update()).newer).toMatchObject(newer);
  }
});

test("an SDK's README names its sources, with no secret and no path of this machine", async () => {
  const farm = upstream(widget("size"));
  const { host } = await serve((_, response) => void response.end(crd("Gizmo")));
  const project = app(gadget);
  const inputs = [
    `${farm.url}//crds?ref=^1`,
    `http://me:hunter2@${host}/gizmo.yaml?token=hunter3`,
    project.path("crds/*.yaml"),
  ];
  const target = {
    inputs,
    builtin: ["coordination.k8s.io/v1"],
    kubernetes: "1.34",
    output: "gen",
    package: "a",
  };
  await project.run(target);
  expect(project.read("gen/README.md").split("-- |\n").at(-1)!.replaceAll(/ +/g, " ")).toBe(
    `| Git repository \`farm.git//crds\` | \`v1.0.0\` | \`${farm.first}\` |
| Kubernetes' built-in kinds | \`1.34\` | |
| Local files \`crds\` | | |
| URL \`http://${host}/gizmo.yaml\` | | |
`,
  );
  project.configure(target);
  expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
});
