interface Contents {
  hasTypeScript: boolean;
  hasRuntime: boolean;
  /** The imported modules that `require()` cannot load under Jest. */
  withoutCommonJs: readonly string[];
}

/** A package's build.js, which makes ES modules and CommonJS of it. */
export function renderBuildScript({ hasTypeScript, hasRuntime, withoutCommonJs }: Contents): string {
  const sections = [
    [
      ...(hasTypeScript ? ['import { spawnSync } from "node:child_process";'] : []),
      'import fs from "node:fs";',
      'import path from "node:path";',
      'import { fileURLToPath } from "node:url";',
      ...(hasRuntime ? ['import { buildSync, transformSync } from "esbuild";'] : []),
    ].join("\n"),
    START,
    ...(hasTypeScript ? [COMPILE] : []),
    ...(hasRuntime ? [copyRuntime(hasTypeScript), convertPackages(withoutCommonJs)] : []),
  ];
  return `${sections.join("\n\n")}\n`;
}

const START = `function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

fs.rmSync("dist", { recursive: true, force: true });
write("dist/cjs/package.json", '{ "type": "commonjs", "sideEffects": false }\\n');`;

const COMPILE = `function compile(flags = "") {
  const tsc = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));
  const args = [tsc, ...\`-p . \${flags}\`.trim().split(" ")];
  // Standard output is kept for the tarball's name, which \`npm pack\` prints.
  const { status } = spawnSync(process.execPath, args, { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

compile();
// In a workspace a shared runtime may not be built yet, and its ES modules need no build.
compile("--module commonjs --moduleResolution bundler --customConditions import --outDir dist/cjs");`;

function copyRuntime(withEsModules: boolean): string {
  return `// The runtime comes as ES modules with declarations.
for (const name of fs.readdirSync("src", { recursive: true })) {
  if (!/\\.(?:js|d\\.ts)$/.test(name)) continue;
  const text = fs.readFileSync(path.join("src", name), "utf8");
  const options = { format: "cjs", platform: "node", supported: { "dynamic-import": false } };
${withEsModules ? '  write(path.join("dist/esm", name), text);\n' : ""}\
  write(path.join("dist/cjs", name), name.endsWith(".js") ? transformSync(text, options).code : text);
}`;
}

function convertPackages(specifiers: readonly string[]): string {
  return `// Jest cannot require an ES module, so the CommonJS build gets a converted copy of it.
function convert(specifier) {
  const outfile = path.join("dist/cjs/packages", specifier.replaceAll(/\\W+/g, "-").replace(/^-/, "") + ".js");
  const entry = fileURLToPath(import.meta.resolve(specifier));
  const banner = { js: \`/*!\\n\${licenceOf(path.dirname(entry))}*/\` };
  buildSync({ entryPoints: [entry], outfile, banner, bundle: true, platform: "node", format: "cjs" });
  for (const name of fs.readdirSync("dist/cjs", { recursive: true })) {
    const file = path.join("dist/cjs", name);
    if (!name.endsWith(".js")) continue;
    const text = fs.readFileSync(file, "utf8");
    const steps = "./" + path.relative(path.dirname(file), outfile).replaceAll("\\\\", "/");
    const redirected = text.replaceAll(\`require("\${specifier}")\`, \`require("\${steps}")\`);
    if (redirected !== text) write(file, redirected);
  }
}

function licenceOf(folder) {
  const names = fs.readdirSync(folder);
  const name = names.find((entry) => /^licen[cs]e/i.test(entry));
  if (name !== undefined) return fs.readFileSync(path.join(folder, name), "utf8").replaceAll("*/", "* /");
  return names.includes("package.json") ? "" : licenceOf(path.dirname(folder));
}

${specifiers.map((specifier) => `convert(${JSON.stringify(specifier)});`).join("\n")}`;
}
