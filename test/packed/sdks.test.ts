import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { describeWithCluster } from "../support/cluster.js";
import type { Folder } from "../support/folder.js";
import { corpus, sampleCrds } from "../support/paths.js";
import { COMPILER_OPTIONS, emptyProject, JEST, packSdk, program, tarball } from "./projects.js";

const gatewayApi = join(corpus, "gateway-api/crds");

/** A published project's CRDs where the corpus is at hand, else the samples. */
const SDK_CRDS = existsSync(gatewayApi) ? gatewayApi : sampleCrds;

const SAMPLE =
  SDK_CRDS === gatewayApi
    ? {
        apiVersion: "gateway.networking.k8s.io/v1",
        kind: "HTTPRoute",
        group: "gatewayV1",
        resource: "httpRoutes",
        spec: { hostnames: ["shop.example.com"] },
      }
    : {
        apiVersion: "farm.example.com/v1",
        kind: "Manor",
        group: "farmV1",
        resource: "manors",
        spec: { image: "nginx" },
      };

describeWithCluster("two SDKs in one project", { crds: [...new Set([sampleCrds, SDK_CRDS])] }, (cluster) => {
  let app: Folder;
  let first: string;
  beforeAll(async () => {
    first = await packSdk(SDK_CRDS, "--package", "@acme/first");
    const flags = ["--import-extension", ".ts", "--package-exports", "testing,controller,react"];
    const second = await packSdk(sampleCrds, "--package", "second", ...flags);
    app = emptyProject({ kubeconfig: cluster.kubeconfig });
    const sample = JSON.stringify(SAMPLE);
    const drive = (load: string): string => `require("./two-sdks.cjs")(${load}, ${sample})`;
    app.write({
      "package.json": { private: true },
      "two-sdks.cjs": program("two-sdks.cjs"),
      "esm.mjs": `import drive from "./two-sdks.cjs";\nconsole.log(await drive((name) => import(name), ${sample}));`,
      "commonjs.js": `${drive("require")}.then(console.log);`,
      "sdks.test.js": `test("drives", () => expect(${drive("require")}).resolves.toBe("driven"), 60_000);`,
      "whole-sdk.cjs": program("whole-sdk.cjs"),
      "whole.mjs": 'import run from "./whole-sdk.cjs";\nconsole.log(await run((name) => import(name)));',
      "whole.test.js":
        'test("reconciles", () => expect(require("./whole-sdk.cjs")(require)).resolves.toBe("reconciled"), 60_000);',
      "fake-server.test.js": program("fake-server.test.cjs"),
    });
    await app.run("npm", "install", first);
    expect(
      existsSync(join(app.path, "node_modules/prom-client")),
      "a plain SDK has the controller's dependencies",
    ).toBe(false);
    await app.run("npm", "install", second);
    expect(existsSync(join(app.path, "node_modules/kgen")), "an SDK depends on kgen").toBe(false);
  });

  test("publint and attw accept one", () => app.lintPackage(first));

  test("work from ES modules", async () => {
    expect(await app.run("node", "esm.mjs")).toBe("driven");
    expect(await app.run("node", "whole.mjs")).toBe("reconciled");
  });

  test("work from require()", async () => {
    expect(await app.run("node", "--no-experimental-require-module", "commonjs.js")).toBe("driven");
  });

  test("have hooks that work on React 18, which the user installs", async () => {
    expect(existsSync(join(app.path, "node_modules/react")), "an SDK depends on React").toBe(false);
    app.write({ "hooks.mjs": program("hooks.mjs") });
    await app.run("npm", "install", "react@18", "react-dom@18");
    expect(await app.run("node", "hooks.mjs", import.meta.resolve("happy-dom"), cluster.kubeconfig)).toBe(
      "loading, none, web",
    );
    for (const format of ["esm", "cjs"])
      expect(app.read(`node_modules/second/dist/${format}/react/index.js`)).toMatch(/^"use client";$/m);
  });

  test("have types for both kinds of module", () => checkDeclarations(app));

  test("work under Jest, and with kgen's own fake server", async () => {
    await app.run("npm", "install", tarball);
    await app.run(JEST);
  });
});

/** The README's example, and one SDK's transport given to the other, from both kinds of module. */
async function checkDeclarations(app: Folder): Promise<void> {
  const example = /```ts\n([^]*?)```/.exec(app.read("node_modules/@acme/first/README.md"))?.[1];
  expect(example, "the README's example").toBeDefined();
  const mixed = `import { ${SAMPLE.kind} } from "@acme/first/${SAMPLE.apiVersion}";
    import { connect } from "@acme/first/runtime";
    import { Clientset } from "second";
    import { Manager } from "second/controller";
    import { clientFor } from "second/runtime";
    import { schemas } from "second/schemas";
    import { FakeServer } from "second/testing";
    export const manager: Manager = new Manager(new FakeServer({ schemas }).transport, { name: "a" });
    export async function main(): Promise<string> {
      const transport = await connect();
      // @ts-expect-error: the types have not decayed to any
      new Clientset(transport).cnatV1alpha1().nothing();
      return (await clientFor(transport, ${SAMPLE.kind}, "a").get("b")).metadata.uid;
    }`;
  const compilerOptions = { ...COMPILER_OPTIONS, verbatimModuleSyntax: false, noEmit: true };
  app.write({
    "types/readme.mts": example!,
    "types/mixed.mts": mixed,
    "types/mixed.cts": mixed,
    "types/tsconfig.json": { compilerOptions },
  });
  await app.tool("tsc", "-p", "types");
  await app.tool("tsc5", "-p", "types");
}
