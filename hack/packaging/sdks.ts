import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Bench, sampleCrds, STRICT } from "./bench.js";
import { type Folder, program, root } from "./folder.js";

const gatewayApi = join(root, "../shared/corpus/gateway-api/crds");

/** A published project's CRDs where the corpus is at hand, else the samples. */
export const SDK_CRDS = existsSync(gatewayApi) ? gatewayApi : sampleCrds;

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

export async function checkSdks(bench: Bench): Promise<void> {
  const first = await buildSdk(bench.folder("first"), SDK_CRDS, "--package", "@acme/first");
  const second = await buildSdk(
    bench.folder("second"),
    sampleCrds,
    "--package",
    "second",
    "--import-extension",
    ".ts",
    "--package-exports",
    "testing,controller",
  );
  const app = bench.folder("consumer");
  await app.lintPackage(first);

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
  assert(
    !existsSync(join(app.path, "node_modules/prom-client")),
    "a plain SDK has the controller's dependencies",
  );
  await app.run("npm", "install", second);
  assert(!existsSync(join(app.path, "node_modules/kgen")), "an SDK depends on kgen");
  assert.equal(await app.run("node", "esm.mjs"), "driven");
  assert.equal(await app.run("node", "whole.mjs"), "reconciled");
  assert.equal(await app.run("node", "--no-experimental-require-module", "commonjs.js"), "driven");

  await app.run("npm", "install", "jest@30.5.2", bench.tarball);
  await app.run("npx", "--no", "jest");
  await checkDeclarations(app);
}

async function buildSdk(sdk: Folder, ...args: string[]): Promise<string> {
  const generate = [join(root, "dist/kgen.cjs"), "clientset", ...args, "-o", "."];
  await sdk.run("node", ...generate);
  await sdk.run("npm", "install");
  const tarball = await sdk.pack();
  // What npm and the compiler have added to the folder is not kgen's to prune.
  await sdk.run("node", ...generate, "--check");
  return tarball;
}

/** The README's example, and one SDK's transport given to the other, from both kinds of module. */
async function checkDeclarations(app: Folder): Promise<void> {
  const example = /```ts\n([^]*?)```/.exec(app.read("node_modules/@acme/first/README.md"))?.[1];
  assert(example !== undefined, "the README has no example");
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
  const compilerOptions = { ...STRICT, verbatimModuleSyntax: false, noEmit: true };
  app.write({
    "types/readme.mts": example,
    "types/mixed.mts": mixed,
    "types/mixed.cts": mixed,
    "types/tsconfig.json": { compilerOptions },
  });
  await app.tool("tsc", "-p", "types");
  await app.tool("tsc5", "-p", "types");
}
