import { symlinkSync } from "node:fs";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { execute, project } from "../build/project.js";
import { root } from "../support/generate.js";
import { operator } from "./support.js";

test("init and several create api make a project that compiles, and change no file of the user's", async () => {
  const app = operator({ "README.md": "mine" });
  expect(await app.kgen("init --domain example.com --name farm")).toMatchObject({ code: 0, stderr: "" });
  const { "config/crd/Kustomization": _generated, ...before } = app.snapshot();
  expect(await app.kgen("generate"), "without any API").toMatchObject({ code: 0, stderr: "" });
  // Kinds named like a global, like an import of the templates, and like a kind of another group.
  app.createApi({ kind: "Object", namespaced: false });
  app.createApi({ kind: "Manager", group: "farm.example.com" });
  app.createApi({ kind: "Manager", version: "v2" });
  app.createApi({ kind: "Manager", group: "ship" });
  const created = await app.kgen("create api --group farm --version v1 --kind Manor", { cwd: "src" });
  expect(created).toMatchObject({ code: 0, stderr: "" });

  expect(app.snapshot()).toMatchObject({ ...before, "README.md": "mine" });
  expect(app.read("src/controllers/ship/manager.controller.ts")).toContain('{ name: "manager.ship" }');
  expect(load(app.read("config/crd/farm.example.com_objects.yaml"))).toMatchObject({
    spec: { scope: "Cluster" },
  });
  expect(load(app.read("config/crd/farm.example.com_managers.yaml"))).toMatchObject({
    spec: { versions: [{ storage: true }, { storage: false }] },
  });
  expect(app.read("config/rbac/role.yaml")).toContain("- manors/status");

  // The vendored kgen, with the checkout's dependencies in place of an install.
  const tarball = JSON.parse(app.read("package.json")).dependencies.kgen.replace("file:", "");
  app.write({ "node_modules/kgen/.keep": "" });
  await execute(["-xzf", tarball, "-C", "node_modules/kgen", "--strip-components=1"], {
    cwd: app.cwd,
    program: "tar",
  });
  for (const name of ["@types", "vitest", "prom-client"]) {
    symlinkSync(`${root}/node_modules/${name}`, app.path(`node_modules/${name}`));
  }
  expect(await execute([`${root}/node_modules/typescript/bin/tsc`], { cwd: app.cwd })).toMatchObject({
    code: 0,
    stdout: "",
  });
});

test("init writes nothing at all if a file is in the way, and names each", async () => {
  const app = operator({ "package.json": "{}", "src/main.ts": "mine" });
  symlinkSync("nowhere", app.path("Dockerfile"));
  const before = app.snapshot();
  const { code, stderr } = await app.kgen("init --domain example.com");
  expect([code, stderr.match(/^\S+(?=: error: already exists)/gm)]).toEqual([
    1,
    ["package.json", "src/main.ts", "Dockerfile"],
  ]);
  expect(app.snapshot()).toEqual(before);
});

test.each([
  [{}, "api/farm/v1/manor.types.ts: error: already exists"],
  [{ kind: "MANOR" }, "already exists"],
  [{ kind: "ManorSpec" }, "already declares ManorSpec"],
  [{ kind: "Hall", plural: "manors" }, "already uses the plural manors"],
  [{ version: "v2", namespaced: false }, "must have this one's plural and scope"],
  [{ group: "blocked" }, "a part of the path is a file"],
])("create api %j writes nothing", (options, cause) => {
  const app = operator({ "src/controllers/blocked": "a file" });
  app.createApi({});
  const before = app.snapshot();
  expect(app.createApi(options).errors).toContain(cause);
  expect(app.snapshot()).toEqual(before);
});

test.each([
  ["init", 2, "--domain is missing"],
  ["init --domain Example.com", 2, "--domain must be a DNS name in lower case"],
  ["create api --group ../up --version v1 --kind Manor", 2, "--group must be"],
  ["create api --group farm --version 1 --kind Manor", 2, "--version must be"],
  ["create api --group farm --version v1 --kind manor", 2, "--kind must be"],
  ["create api --group farm --version v1 --kind Manor", 1, "run `kgen init"],
])("kgen %s is refused", async (line, code, cause) => {
  expect(await project().kgen(line)).toMatchObject({ code, stderr: expect.stringContaining(cause) });
});
