// kgen's own TypeScript, which ships in its package so that standalone output and SDKs can carry what they use.
import { readFileSync, readdirSync } from "node:fs";
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { readDataFile } from "../../../schema/index.js";
import { type GeneratedFile, type ImportExtension, META_FILE } from "../../emit/options.js";
import { PACKAGE_ROOT } from "../../common/installation.js";
import { camelCase } from "../../common/identifiers.js";
import { compareText } from "../../../core/index.js";
import { toPosix } from "../../common/paths.js";
import { RUNTIME_FOLDER } from "./layout.js";

export interface SourceCopy {
  files: GeneratedFile[];
  /** What the files import from packages: `js-yaml`, `@exodus/bytes/encoding-lite.js`. */
  specifiers: Set<string>;
}

/** Outside comments, whose examples import things too. */
const IMPORT = /(?<=^(?![ \t]*(?:\*|\/[/*])).*(?:\bfrom |\bimport\(|^import ))"([\w@.][^"\s]*)"/gm;
/** TypeScript 7 loads no global types unasked, and a project's `lib` may stop at ES2022. Declarations omit both. */
const GLOBAL_TYPES = '/// <reference types="node" />\n/// <reference lib="es2023.array" />\n';
const DATA_FILES = "schema/builtin/data-files.ts";

/** An entry point's place in the copy, without extension → its source. */
const ENTRY_POINTS: Readonly<Record<string, string>> = {
  "runtime/index": "runtime/public.ts",
  "runtime/validation/index": "schema/public.ts",
  "runtime/validation/cel/index": "schema/cel/index.ts",
  "controller/index": "controller/public.ts",
  "testing/index": "testing/index.ts",
};

/** Those entry points, and all that they import. */
export function copySources(
  modules: readonly string[],
  header: string,
  importExtension: ImportExtension,
): SourceCopy {
  const extension = importExtension === "none" ? "" : importExtension;
  const copy: SourceCopy = { files: [], specifiers: new Set() };
  const queue = new Set(modules.map((module) => ENTRY_POINTS[module]!));
  for (const source of queue) {
    const path = placeOf(source);
    const redirect = (quoted: string, specifier: string): string => {
      if (!specifier.startsWith(".")) {
        if (!isBuiltin(specifier)) copy.specifiers.add(specifier);
        return quoted;
      }
      const target = posix.join(posix.dirname(source), specifier).replace(/\.js$/, ".ts");
      queue.add(target);
      const steps = posix
        .relative(`/${posix.dirname(path)}`, `/${placeOf(target)}`)
        .replace(/\.ts$/, extension);
      return `"${steps.startsWith("../") ? steps : `./${steps}`}"`;
    };
    const text =
      source === DATA_FILES
        ? embeddedData()
        : withEagerImports(readSource(source)).replaceAll(IMPORT, redirect);
    copy.files.push({
      path,
      text: `${header}\n${path === `${RUNTIME_FOLDER}/index.ts` ? GLOBAL_TYPES : ""}${text}`,
    });
  }
  copy.files.sort((a, b) => compareText(a.path, b.path));
  return copy;
}

/** All that types-only output needs of kgen. */
export function copyMeta(header: string): SourceCopy {
  const text = `${header}\n${readSource("core/meta.ts")}`;
  return { files: [{ path: `${META_FILE}.ts`, text }], specifiers: new Set() };
}

/** The modules of the runtime that generated code imports. Only a `schemas` module may add to the usual two. */
export function runtimeModulesOf(code: readonly GeneratedFile[]): string[] {
  const imported = code
    .filter(({ path }) => path.endsWith("schemas.ts"))
    .flatMap(({ text }) => text.match(/(?<=^import .* from "[./]+)runtime\/[\w/]*index(?=[."])/gm) ?? []);
  return [...new Set(["runtime/index", "runtime/validation/index", ...imported])];
}

/** Users import each entry point as an `index`, and `core/` is the name of an API group. */
function placeOf(source: string): string {
  return source
    .replace(/^(runtime|schema|controller)\/index\.ts$/, "$1/internal.ts")
    .replace(/\/public\.ts$/, "/index.ts")
    .replace(/^core\//, `${RUNTIME_FOLDER}/core/`)
    .replace(/^schema\//, `${RUNTIME_FOLDER}/validation/`);
}

function readSource(path: string): string {
  return readFileSync(new URL(`src/${path}`, PACKAGE_ROOT), "utf8").replaceAll("\r\n", "\n");
}

/** kgen loads some packages late, through `import.meta`, which cannot be compiled to CommonJS. */
function withEagerImports(text: string): string {
  let imports = "";
  const rest = text.replaceAll(/createRequire\(import\.meta\.url\)\(("[^"]+")\)/g, (_, name: string) => {
    const alias = `${camelCase(name)}Package`;
    imports += `import * as ${alias} from ${name};\n`;
    return alias;
  });
  return imports + rest;
}

/** As a module, the data needs no path, and so works from both builds and from a bundle. */
function embeddedData(): string {
  const folder = fileURLToPath(new URL("data", PACKAGE_ROOT));
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map(toPosix);
  const compact = (path: string): string =>
    path.endsWith(".json") ? JSON.stringify(JSON.parse(readDataFile(path))) : readDataFile(path);
  const entries = paths
    .filter((path) => /\.(json|mod|sum)$/.test(path))
    .sort()
    .map((path) => `  ${JSON.stringify(path)}: ${JSON.stringify(compact(path))},\n`);
  return `// prettier-ignore
const FILES: Readonly<Record<string, string>> = {
${entries.join("")}};

export function readDataFile(path: string): string {
  return FILES[path]!;
}
`;
}
