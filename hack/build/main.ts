// Writes dist: the bundles, their declarations, and the files that they read.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { build } from "rolldown";
import bundles, { BUNDLED, declarationsOf, GENERATOR, LIBRARIES } from "../../rolldown.config.js";
import { configSchema } from "../../src/generator/config/schema.js";
import { apiDeclarations } from "./api-declarations.js";

process.chdir(join(import.meta.dirname, "../.."));

const TSC = "node_modules/typescript/bin/tsc";

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function licenceOf(name: string): string {
  const folder = join("node_modules", name);
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (file === undefined) throw new Error(`${name} has no licence file`);
  return `${name}\n\n${readFileSync(join(folder, file), "utf8").trim()}\n`;
}

rmSync("dist", { recursive: true, force: true });
await build(bundles);
chmodSync("dist/kgen.cjs", 0o755);

// `npm pack` prints the tarball's name on standard output, and scripts read it.
execFileSync(process.execPath, [TSC, "-p", "tsconfig.build.json"], {
  stdio: ["ignore", 2, 2],
});
await build(declarationsOf("dist/declarations"));
rmSync("dist/declarations", { recursive: true });
// One set of declarations serves both formats, since an ES module can re-export CommonJS.
write("dist/types/package.json", '{ "type": "commonjs" }\n');
for (const [name, module] of Object.entries(LIBRARIES)) {
  for (const extension of ["d.ts", "d.cts"])
    write(`dist/${name}.${extension}`, `export * from "./types/${module}.js";\n`);
}
write("dist/index.d.cts", `export * from "./types/${GENERATOR["index"]}.js";\n`);
for (const [path, text] of apiDeclarations()) write(`dist/types/${dirname(LIBRARIES["api"]!)}/${path}`, text);

write("dist/config.schema.json", `${JSON.stringify(configSchema, undefined, 2)}\n`);
// Shipping the grammar spares users tree-sitter-go's native install script.
copyFileSync("node_modules/tree-sitter-go/tree-sitter-go.wasm", "dist/tree-sitter-go.wasm");
write(
  "dist/THIRD-PARTY-LICENSES.txt",
  [...BUNDLED, "tree-sitter-go"].map(licenceOf).join(`\n${"-".repeat(80)}\n\n`),
);
