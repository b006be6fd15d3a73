// Gives the built runtime only the parts that it uses of two packages, which no bundler can shake. That takes a fifth
// off every bundled Node client. Standalone output is copied from src, and imports the whole packages.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const YAML = "./node_modules/js-yaml/lib";

const PARTS = [
  {
    importer: "runtime/text.js",
    specifier: "@exodus/bytes/encoding-lite.js",
    name: "text-decoder.js",
    // Its edition for browsers uses the platform's own TextDecoder, which is sound for UTF-8 and UTF-16 in Node too.
    contents: 'export { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";',
    // It reads TextDecoderStream too, which Node takes 7 ms to load. So it is shown no other global.
    options: {
      define: { globalThis: "shownGlobals" },
      banner: { js: "const shownGlobals = { TextDecoder: globalThis.TextDecoder };" },
    },
  },
  {
    importer: "runtime/rest/config/yaml.js",
    specifier: "js-yaml",
    name: "yaml-loader.js",
    contents: `import merge from "${YAML}/type/merge.js";
      export const types = { merge };
      export { default as CORE_SCHEMA } from "${YAML}/schema/core.js";
      export { loadAll } from "${YAML}/loader.js";`,
    // The loader is always given a schema, and needs none of the types in its default one.
    options: { plugins: [{ name: "core-schema", setup: dropDefaultSchema }] },
  },
];

function dropDefaultSchema(bundler) {
  bundler.onResolve({ filter: /^\.\/schema\/default$/ }, () => ({
    path: join(root, YAML, "schema/core.js"),
  }));
}

for (const { importer, specifier, name, contents, options } of PARTS) {
  const file = join(root, "dist", importer);
  await build({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    outfile: join(dirname(file), name),
    bundle: true,
    platform: "browser",
    format: "esm",
    ...options,
  });
  const source = readFileSync(file, "utf8");
  if (!source.includes(`"${specifier}"`)) throw new Error(`${importer} no longer imports ${specifier}`);
  writeFileSync(file, source.replace(`"${specifier}"`, `"./${name}"`));
}
