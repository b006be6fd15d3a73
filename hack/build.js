// Plain JavaScript: this runs while npm installs kgen, before anything can run TypeScript.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const modules = join(root, "node_modules");
const dist = join(root, "dist");

// The file system's own clock, which may lag behind Date.now(). The file is rewritten below.
const schemaFile = join(dist, "config.schema.json");
mkdirSync(dist, { recursive: true });
writeFileSync(schemaFile, "");
const started = statSync(schemaFile).ctimeMs;

const tsc = spawnSync(process.execPath, [join(modules, "typescript/bin/tsc"), "-p", "tsconfig.build.json"], {
  cwd: root,
  // `npm pack` prints the tarball's name on stdout, and scripts read it.
  stdio: ["ignore", 2, 2],
});

// Shipping the grammar spares users tree-sitter-go's native install script.
const grammar = join(dist, "sources/go");
mkdirSync(grammar, { recursive: true });
copyFileSync(join(modules, "tree-sitter-go/tree-sitter-go.wasm"), join(grammar, "tree-sitter-go.wasm"));
copyFileSync(join(modules, "tree-sitter-go/LICENSE"), join(grammar, "tree-sitter-go.LICENSE"));

writeFileSync(join(dist, "THIRD-PARTY-LICENSES.txt"), (await import("./inlined-packages.js")).licences());

await import("./api-declarations.js");
for (const step of [
  "./trim-packages.js",
  "./build-commonjs.js",
  "./build-command.js",
  "./link-libraries.js",
]) {
  await import(step).catch((error) => {
    // Otherwise the compiler has already named the cause.
    if (tsc.status === 0) throw error;
  });
}

const { configSchema } = await import("../dist/config/schema.js");
writeFileSync(schemaFile, `${JSON.stringify(configSchema, undefined, 2)}\n`);

// What kgen caches between runs holds only for the very code that made it.
const id = createHash("sha256");
const inputs = ["src", "data"].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true }).map(
    (path) => `${folder}/${path.replaceAll("\\", "/")}`,
  ),
);
for (const path of [...inputs, "package.json"].sort()) {
  if (statSync(join(root, path)).isFile())
    id.update(`${path}\0`)
      .update(readFileSync(join(root, path)))
      .update("\0");
}
writeFileSync(join(dist, "build-id"), id.digest("hex"));

// Whatever this build did not write has lost its source, and must not reach a tarball. Emptying dist first
// would break a kgen that is running from it.
if (tsc.status === 0) {
  for (const path of readdirSync(dist, { recursive: true })) {
    const stats = statSync(join(dist, path), { throwIfNoEntry: false });
    if (stats?.isFile() && stats.ctimeMs < started) rmSync(join(dist, path), { force: true });
  }
}

process.exitCode = tsc.status ?? 1;
