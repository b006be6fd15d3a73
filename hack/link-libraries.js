// Writes dist/linked: each library entry point as one file, with chunks for what they share. Node spends about a
// millisecond on every module it imports, and the runtime has a hundred. Bundlers get the
// separate modules, through the "module" condition, since they can drop more of those.
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const dist = fileURLToPath(new URL("../dist", import.meta.url));
const outdir = join(dist, "linked");
const POD_STREAMS = join(dist, "runtime/streams/pod-streams.js");
const LIBRARIES = {
  runtime: "runtime",
  validation: "runtime/validation",
  cel: "runtime/validation/cel",
  controller: "controller",
  testing: "testing",
};

/**
 * esbuild cuts a chunk for each part of the runtime that another entry point or a lazy module needs. Tying those to
 * the whole runtime, which their users load anyway, keeps it in one chunk and saves a tenth of its import.
 */
function importOfRuntime(path) {
  const isInRuntime = /^runtime[\\/](?!validation)/.test(relative(dist, path));
  return isInRuntime && path !== POD_STREAMS
    ? ""
    : `\nimport ${JSON.stringify(join(dist, "runtime/index.js"))};`;
}

function editModules(bundler) {
  bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
    if (!path.startsWith(dist)) return undefined;
    // The URL of the original module stands in, so that paths to data files still lead to them.
    const original = `new URL(${JSON.stringify(relative(outdir, path).replaceAll("\\", "/"))}, import.meta.url).href`;
    const source = readFileSync(path, "utf8").replaceAll("import.meta.url", original);
    return { contents: source + importOfRuntime(path) };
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
  // Scanning the text is nearly half of an import. Names stay for stack traces, and maps lead debuggers to dist.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 110,
  sourcemap: true,
  sourcesContent: false,
  logOverride: { "ignored-bare-import": "silent" },
  plugins: [{ name: "edit-modules", setup: editModules }],
});
