// The command, which starts much faster as one file than as its many ES modules.
//   dist/command.cjs      the bundle
//   dist/command.*.cache  its bytecode, for the Node that runs this build
//   dist/kgen.cjs         src/cli/launcher.cjs, which starts the one from the other
import { spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { withoutImportMeta } from "./build-commonjs.js";
import { externalBut, INLINED_IN_COMMAND } from "./inlined-packages.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
const bundleFile = join(dist, "command.cjs");
const launcher = join(dist, "kgen.cjs");

/** What esbuild makes of `import("package")`. */
const LOWERED_IMPORT = /Promise\.resolve\(\)\.then\(\(\) => __toESM\(require\(("(?!node:)[^"]+")\), 1\)\)/g;

/** What the source imports lazily is still evaluated lazily, and most packages stay outside. */
async function bundle() {
  const load = async ({ path }) =>
    path.startsWith(dist) ? { contents: await withoutImportMeta(path, bundleFile) } : undefined;
  const { outputFiles } = await build({
    entryPoints: [join(dist, "cli/main.js")],
    absWorkingDir: dist,
    write: false,
    bundle: true,
    external: externalBut(INLINED_IN_COMMAND),
    platform: "node",
    format: "cjs",
    supported: { "dynamic-import": false },
    // For the inlined packages.
    define: { "import.meta.url": "__filename" },
    banner: { js: '"use strict";\nconst importPackage = module.import ?? ((name) => import(name));' },
    plugins: [{ name: "import-meta", setup: (plugin) => plugin.onLoad({ filter: /\.js$/ }, load) }],
  });
  const text = outputFiles[0].text.replace(/^#!.*\n/, "").replaceAll(LOWERED_IMPORT, "importPackage($1)");
  if (/__toESM\(require\([^"]/.test(text))
    throw new Error("the command can import() only packages named by a literal");
  // esbuild leaves comments and regular expressions unescaped, and the launcher reads ASCII.
  return text.replaceAll(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** V8 compiles a function when it is first called, so the bytecode is taken at the end of a typical run. */
function storeBytecode(source) {
  const cacheFile = join(dist, `command.${process.version}-${process.platform}-${process.arch}.cache`);
  writeFileSync(cacheFile, source);
  const output = mkdtempSync(join(tmpdir(), "kgen-build-"));
  const program = `const { script } = require(process.argv[1]);
    process.on("exit", () => require("node:fs").appendFileSync(${JSON.stringify(cacheFile)}, script.createCachedData()));`;
  const args = [
    "clientset",
    join(root, "generated-samples/crd/crds"),
    "-o",
    output,
    "--no-format",
    "--quiet",
  ];
  const { status } = spawnSync(process.execPath, ["-e", program, launcher, ...args], {
    stdio: ["ignore", 2, 2],
  });
  rmSync(output, { recursive: true, force: true });
  if (status !== 0) throw new Error("the built command could not generate the samples");
}

const source = await bundle();
writeFileSync(bundleFile, source);
writeFileSync(launcher, readFileSync(join(root, "src/cli/launcher.cjs")));
chmodSync(launcher, 0o755);
storeBytecode(source);
