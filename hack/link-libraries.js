// Writes dist/linked: each library entry point as one file, with chunks for what they share. Node spends about a
// millisecond on every module it imports, and the runtime has a hundred. Bundlers get the
// separate modules, through the "module" condition, since they can drop more of those.
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const dist = fileURLToPath(new URL("../dist", import.meta.url));
const outdir = join(dist, "linked");
const LIBRARIES = {
  runtime: "runtime",
  validation: "runtime/validation",
  cel: "runtime/validation/cel",
  controller: "controller",
  testing: "testing",
};

/** The URL of the original module stands in, so that paths to data files still lead to them. */
function keepModuleUrls(bundler) {
  bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
    if (!path.startsWith(dist)) return undefined;
    const original = `new URL(${JSON.stringify(relative(outdir, path).replaceAll("\\", "/"))}, import.meta.url).href`;
    return { contents: readFileSync(path, "utf8").replaceAll("import.meta.url", original) };
  });
}

await build({
  entryPoints: Object.entries(LIBRARIES).map(([out, folder]) => ({
    out,
    in: join(dist, folder, "index.js"),
  })),
  outdir,
  bundle: true,
  splitting: true,
  packages: "external",
  platform: "node",
  format: "esm",
  plugins: [{ name: "module-urls", setup: keepModuleUrls }],
});
