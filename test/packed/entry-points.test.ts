import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { build, type BuildOptions } from "esbuild";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { crd } from "../build/project.js";
import type { Folder } from "../support/folder.js";
import { JEST, KGEN, program, projectWithKgen } from "./projects.js";
import { bun, deno, node } from "./runtimes.js";

const WIDGET = crd("Widget").replace(
  "{ type: integer }",
  '{ type: integer, x-kubernetes-validations: [{ rule: "self > 0" }] }',
);
const FAULT = expect.stringContaining("failed rule: self > 0");
const RESULT = { upToDate: true, html: "loading", size: 2, fault: FAULT };

let app: Folder;

async function bundle(entry: string, options: BuildOptions): Promise<string> {
  const { outputFiles, warnings } = await build({
    entryPoints: [join(app.path, entry)],
    bundle: true,
    ...options,
    write: false,
  });
  expect(warnings).toEqual([]);
  return outputFiles[0]!.text;
}

/** A server that holds a Widget which breaks the rule. */
async function server(): Promise<string> {
  const widget = {
    apiVersion: "demo.example.com/v1",
    kind: "Widget",
    metadata: { name: "empty" },
    spec: { size: 0 },
  };
  const mock = createServer((_, response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(widget)),
  );
  await once(mock.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void mock.close());
  return `http://127.0.0.1:${(mock.address() as AddressInfo).port}`;
}

beforeAll(async () => {
  app = projectWithKgen();
  app.write({
    "widget.yaml": WIDGET,
    "portable.mjs": program("portable.mjs"),
    "every-entry-point.mjs": program("every-entry-point.mjs"),
  });
  await app.run(KGEN, "clientset", "widget.yaml", "-o", "gen");
  // These leave each import of kgen to the runtime.
  app.write({
    "program.mjs": await bundle("every-entry-point.mjs", { format: "esm", packages: "external" }),
    "program.cjs": await bundle("every-entry-point.mjs", { format: "cjs", packages: "external" }),
    "main.mjs": 'import { main } from "./program.mjs";\nconsole.log(await main(process.argv[2]));',
    "main.cjs": 'require("./program.cjs").main(process.argv[2]).then(console.log);',
  });
});

test("the program imports every entry point", () => {
  const entryPoints = Object.keys(manifest.exports).filter((path) => !/\*|\.json$/.test(path));
  for (const path of entryPoints) expect(app.read("program.mjs")).toContain(`"${path.replace(".", "kgen")}"`);
});

test.each([
  ["import on Node 20", () => node(20), "main.mjs"],
  ["import on Node 24", () => node(24), "main.mjs"],
  ["require() on Node 20", () => node(20), "main.cjs"],
  ["require() on Node 24", () => node(24), "main.cjs"],
  ["Bun", bun, "main.mjs"],
  ["Deno", deno, "main.mjs"],
])("every entry point works from %s", async (_, install, file) => {
  const [runtime, ...flags] = await install();
  expect(JSON.parse(await app.run(runtime, ...flags, file, await server()))).toEqual(RESULT);
});

test("every entry point works from Jest", async () => {
  app.write({
    "program.test.cjs": `test("runs", async () => {
      require("node:fs").writeFileSync("result.json", await require("./program.cjs").main("${await server()}"));
    }, 100_000);`,
  });
  await app.run(JEST);
  expect(JSON.parse(app.read("result.json"))).toEqual(RESULT);
});

test("the runtime and the validators bundle for a browser, and run with only its globals", async () => {
  const code = await bundle("portable.mjs", { platform: "browser", format: "iife", globalName: "page" });
  const web = {
    fetch,
    URL,
    AbortController,
    TextDecoder,
    TextEncoder,
    performance,
    setTimeout,
    clearTimeout,
    atob,
    btoa,
  };
  expect(await runInNewContext(`${code};page.main("${await server()}")`, web)).toEqual(FAULT);
});
