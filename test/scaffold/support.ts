import { cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadAll } from "js-yaml";
import { expect } from "vitest";
import { Diagnostics, formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import { createApi, type CreateApiOptions } from "../../src/generator/scaffold/create-api.js";
import {
  createController,
  type CreateControllerOptions,
} from "../../src/generator/scaffold/create-controller.js";
import { createWebhook, type CreateWebhookOptions } from "../../src/generator/scaffold/create-webhook.js";
import { deploymentFiles } from "../../src/generator/scaffold/templates/deployment.js";
import { projectFiles } from "../../src/generator/scaffold/templates/project.js";
import { ownManifest } from "../../src/generator/common/installation.js";
import type { TestCluster } from "../../src/testing/index.js";
import { execute, project } from "../build/project.js";
import { root } from "../support/generate.js";

/** A folder in which `kgen create` runs in this process. */
export function operator(files: Record<string, string> = {}) {
  const app = project(files);
  const where = { root: app.cwd, domain: "example.com" };
  const defaults = { cwd: app.cwd, group: "farm", version: "v1", kind: "Manor" };
  const errorsOf = (diagnostics: Diagnostics) => diagnostics.all.map(formatDiagnostic).join("\n");
  return {
    ...app,
    createApi(options: Partial<CreateApiOptions> = {}) {
      const diagnostics = new Diagnostics();
      return { ...createApi(where, { ...defaults, ...options }, diagnostics), errors: errorsOf(diagnostics) };
    },
    /** `name` is as in `apps/v1/Deployment`. */
    async createController(name: string, options: Partial<CreateControllerOptions> = {}) {
      const diagnostics = new Diagnostics();
      const [group = "", version = "", kind = ""] = name.split("/");
      const all = { cwd: app.cwd, group, version, kind, generate: false, ...options };
      return { ...(await createController(where, all, diagnostics)), errors: errorsOf(diagnostics) };
    },
    async createWebhook(options: Partial<CreateWebhookOptions>) {
      const diagnostics = new Diagnostics();
      const created = await createWebhook(where, { ...defaults, ...options }, diagnostics);
      return { ...created, errors: errorsOf(diagnostics) };
    },
    /** Returns the warnings. */
    generate: async (options: object = {}) => (await app.run(options)).diagnostics.map(formatDiagnostic),
    yaml: (path: string): any[] => loadAll(app.read(path)),
    edit(path: string, from: string | RegExp, to: string) {
      const edited = app.read(path).replace(from, () => to);
      if (edited === app.read(path)) throw new Error(`${path} does not hold ${from}`);
      app.write({ [path]: edited });
    },
    /** Runs a tool of the checkout, which stands in for what `npm install` would bring. */
    tool(program: string, ...args: string[]) {
      if (!existsSync(app.path("node_modules"))) {
        mkdirSync(app.path("node_modules"));
        symlinkSync(root, app.path("node_modules/kgen"));
        for (const name of ["@types", "vitest"]) {
          symlinkSync(join(root, "node_modules", name), app.path(`node_modules/${name}`));
        }
      }
      return execute([join(root, "node_modules", program), ...args], {
        cwd: app.cwd,
        env: { NO_COLOR: "1" },
      });
    },
  };
}

/** `filter` chooses among the project's test files. */
export async function expectToCompileAndPass(
  app: ReturnType<typeof operator>,
  filter: string,
  tests: number,
) {
  expect(await app.tool("typescript/bin/tsc")).toMatchObject({ code: 0, stdout: "" });
  const flags = ["--maxWorkers=1", "--no-isolate", "--testTimeout=100000"];
  const { stdout, stderr } = await app.tool("vitest/vitest.mjs", "run", filter, ...flags);
  expect(stdout + stderr).toMatch(new RegExp(`Tests +${tests} passed`));
}

/** What `kgen init` writes, less the tarball, which is slow to pack. */
export function newProject() {
  const settings = { name: "farm-operator", domain: "example.com", tarball: "none.tgz", kgen: ownManifest() };
  const files = [...projectFiles(settings), ...deploymentFiles(settings)];
  return operator(Object.fromEntries(files.map(({ path, content }) => [path, content as string])));
}

/** What the first release's `kgen init` and `kgen create api` wrote, less the tarball and the clients. */
export function format1Project() {
  const app = operator();
  cpSync(new URL("fixtures/format-1", import.meta.url), app.cwd, { recursive: true });
  return app;
}

export function kubectl(cluster: TestCluster, cwd: string, args: string, input?: object) {
  const cache = `--cache-dir=${join(dirname(cluster.kubeconfig), "kubectl-cache")}`;
  return execute([`--kubeconfig=${cluster.kubeconfig}`, cache, ...args.split(" ")], {
    cwd,
    program: cluster.binaries.kubectl!,
    input: input === undefined ? "" : JSON.stringify(input),
  });
}
