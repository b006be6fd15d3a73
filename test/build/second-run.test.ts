import { existsSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crd, execute, project } from "./project.js";
import { crdFor, withSpec } from "../support/crds.js";
import { root } from "../support/generate.js";

/** A quick prettier, which stamps each file with its settings and notes that it was asked to. */
const prettier = (version: string) => `const fs = require("node:fs");
module.exports = {
  version: "${version}",
  clearConfigCache() {},
  getFileInfo: (file, { ignorePath }) => ({ ignored: file.endsWith(fs.readFileSync(ignorePath, "utf8")) }),
  resolveConfigFile: () => require("node:path").resolve(".prettierrc"),
  resolveConfig: () => JSON.parse(fs.readFileSync(".prettierrc", "utf8")),
  format(text, { stamp, filepath }) {
    fs.appendFileSync("formatted.log", require("node:path").basename(filepath) + "\\n");
    return text.replace(/(\\/\\/ stamp.*)?$/, "// stamp ${version} " + stamp);
  },
};`;

function formatted(files: Record<string, string> = {}) {
  const app = project({
    ".prettierrc": '{ "stamp": "a" }',
    "node_modules/prettier/index.js": prettier("1"),
    "header.txt": "Mine",
    "kgen.config.yaml": "clientset: [{ inputs: [crds], output: gen, headerFile: header.txt }]",
    ...files,
  });
  const run = async (cache = "cache", ...flags: string[]) => {
    app.write({ "formatted.log": "" });
    const env = { KGEN_CACHE_DIR: app.path(cache) };
    const args = [join(root, "dist/kgen.cjs"), "clientset", "--json", ...flags];
    const { stdout } = await execute(args, { cwd: app.cwd, env });
    return { report: JSON.parse(stdout), formatted: [...new Set(app.read("formatted.log").match(/.+/g))] };
  };
  /** Holds a run with the cache to the result of one without. */
  const expectNoticed = async (change: string) => {
    const { report } = await run();
    expect({ change, upToDate: report.upToDate && report.diagnostics.length === 0 }).toEqual({
      change,
      upToDate: false,
    });
    if (existsSync(app.path("empty"))) app.remove("empty");
    expect((await run("empty", "--check")).report).toMatchObject({
      upToDate: true,
      diagnostics: report.diagnostics,
    });
  };
  return { ...app, run, expectNoticed };
}

test.concurrent("a second run formats nothing, and after an edit only what has changed", async () => {
  const app = formatted({ "crds/gadget.yaml": crd("Gadget", { group: "other.example.com" }) });
  expect((await app.run()).formatted).toContain("gadgets.ts");
  const uncached = await app.run("empty", "--check");
  expect(await app.run("cache", "--check")).toEqual({ report: uncached.report, formatted: [] });
  app.write({ "crds/widget.yaml": crd("Widget", { field: "next" }) });
  expect((await app.run()).formatted.sort()).toEqual(["schemas.ts", "widgets.ts"]);
});

test.concurrent("it notices every change by its content, though sizes and times stay", async () => {
  const app = formatted();
  await app.run();
  const edits = [
    ["crds/widget.yaml", "size", "sise"],
    ["gen/index.ts", "export", "exprot"],
    ["header.txt", "Mine", "Ours"],
    [".prettierrc", '"a"', '"b"'],
    ["node_modules/prettier/index.js", /(?<="|stamp )1/g, "2"],
    ["kgen.config.yaml", "gen,", "gen, importExtension: .ts,"],
  ] as const;
  for (const [file, from, to] of edits) {
    const { atime, mtime } = statSync(app.path(file));
    app.write({ [file]: app.read(file).replace(from, to) });
    utimesSync(app.path(file), atime, mtime);
    await app.expectNoticed(file);
  }
});

test.concurrent("it notices files that come and go, and those that a $ref names", async () => {
  const app = formatted();
  await app.run();
  app.write({ "gen/extra.ts": app.read("gen/index.ts").replace("index.ts", "extra.ts") });
  await app.expectNoticed("an extra output");
  app.remove("gen/index.ts");
  await app.expectNoticed("a missing output");
  app.write({ ".prettierignore": "index.ts" });
  await app.expectNoticed("an ignore file");
  app.write({
    "crds/thing.json": JSON.stringify(crdFor(withSpec({ a: { $ref: "../a.yaml" } }))),
    "a.yaml": "type: string",
  });
  await app.expectNoticed("a new input");
  app.write({ "a.yaml": "type: number" });
  await app.expectNoticed("a $ref's file");
});

test.concurrent("a cache that cannot be written to costs only time", async () => {
  const app = formatted({ cache: "not a folder" });
  expect((await app.run()).report.diagnostics).toEqual([]);
  expect(await app.run()).toMatchObject({
    report: { upToDate: true },
    formatted: expect.arrayContaining(["widgets.ts"]),
  });
});
