/** A package's build.js, which compiles it as ES modules and as CommonJS. */
export function renderBuildScript(withoutCommonJs: readonly string[]): string {
  const list = withoutCommonJs.map((specifier) => `  ${JSON.stringify(specifier)},\n`).join("");
  return `import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

// Jest cannot require an ES module, so the CommonJS build gets a converted copy of these.
const ES_MODULES_ONLY = [
${list}];

const typescript = createRequire(import.meta.url).resolve("typescript/package.json");

function compile(...flags) {
  const tsc = join(dirname(typescript), "bin", "tsc");
  // Standard output is kept for the tarball's name, which \`npm pack\` prints.
  const { status } = spawnSync(process.execPath, [tsc, "-p", ".", ...flags], { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

function convert(specifier) {
  const outfile = join("dist/cjs/packages", specifier.replaceAll(/\\W+/g, "-").replace(/^-/, "") + ".js");
  const entry = fileURLToPath(import.meta.resolve(specifier));
  const banner = { js: \`/*!\\n\${licenceOf(dirname(entry))}*/\` };
  buildSync({ entryPoints: [entry], outfile, banner, bundle: true, platform: "node", format: "cjs" });
  for (const name of readdirSync("dist/cjs", { recursive: true })) {
    const file = join("dist/cjs", name);
    if (!name.endsWith(".js")) continue;
    const text = readFileSync(file, "utf8");
    const path = "./" + relative(dirname(file), outfile).replaceAll("\\\\", "/");
    const redirected = text.replaceAll(\`require("\${specifier}")\`, \`require("\${path}")\`);
    if (redirected !== text) writeFileSync(file, redirected);
  }
}

function licenceOf(folder) {
  const names = readdirSync(folder);
  const name = names.find((entry) => /^licen[cs]e/i.test(entry));
  if (name !== undefined) return readFileSync(join(folder, name), "utf8").replaceAll("*/", "* /");
  return names.includes("package.json") ? "" : licenceOf(dirname(folder));
}

rmSync("dist", { recursive: true, force: true });
compile();
compile("--module", "commonjs", "--moduleResolution", "bundler", "--outDir", "dist/cjs");
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs", "sideEffects": false }\\n');
ES_MODULES_ONLY.forEach(convert);
`;
}
