// dist/cjs: the libraries as CommonJS, for Jest. File by file, so that the entry points share their modules.
// hack/build.js runs this after the compiler.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { WITHOUT_COMMONJS } from "./inlined-packages.js";

const dist = fileURLToPath(new URL("../dist", import.meta.url));
const STRICT = '"use strict";';
const LIBRARIES = ["runtime", "runtime/validation", "runtime/validation/cel", "api", "controller", "testing"];

function write(path, text) {
  const file = join(dist, "cjs", path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

async function modulesOfLibraries() {
  const { metafile } = await build({
    entryPoints: LIBRARIES.map((folder) => join(dist, folder, "index.js")),
    absWorkingDir: dist,
    outdir: "unused",
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    write: false,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

/** Replaces `import.meta.url` with the URL of the ES module, so that paths to data files still lead to them. */
export async function withoutImportMeta(file, destination) {
  const source = readFileSync(file, "utf8");
  if (!source.includes("import.meta")) return source;
  const path = `require("node:path").join(__dirname, ${JSON.stringify(relative(dirname(destination), file))})`;
  const { code } = await transform(source, { define: { "import.meta.url": "importMetaUrl" } });
  return `const importMetaUrl = require("node:url").pathToFileURL(${path}).href;\n${code}`;
}

async function convert(path) {
  const source = await withoutImportMeta(join(dist, path), join(dist, "cjs", path));
  const options = { format: "cjs", platform: "node", supported: { "dynamic-import": false }, banner: STRICT };
  const { code } = await transform(source, options);
  const fromHere = (name) => `./${posix.relative(posix.dirname(path), convertedPath(name))}`;
  const redirected = code.replaceAll(/require\("([^"]+)"\)/g, (call, name) =>
    WITHOUT_COMMONJS.includes(name) ? `require("${fromHere(name)}")` : call,
  );
  write(path, redirected);
}

function convertedPath(specifier) {
  return `packages/${specifier.replaceAll(/\W+/g, "-").replace(/^-/, "")}.js`;
}

/** Jest cannot require an ES module, so a package that has nothing else is converted too. */
async function convertPackage(specifier) {
  await build({
    entryPoints: [fileURLToPath(import.meta.resolve(specifier))],
    absWorkingDir: dist,
    outfile: join(dist, "cjs", convertedPath(specifier)),
    bundle: true,
    platform: "node",
    format: "cjs",
  });
}

await Promise.all((await modulesOfLibraries()).map(convert));
await Promise.all(WITHOUT_COMMONJS.map(convertPackage));
for (const path of readdirSync(dist, { recursive: true })) {
  const fromSource = existsSync(join(dist, "../src", path.replace(/\.d\.ts$/, ".ts"))) || /^api\W/.test(path);
  if (path.endsWith(".d.ts") && fromSource) write(path, readFileSync(join(dist, path)));
}
// Some of the generator's dependencies are ES modules only, so it is left to Node to require it.
write("index.js", 'module.exports = require("../index.js");\n');
write("package.json", '{ "type": "commonjs", "sideEffects": false }\n');
