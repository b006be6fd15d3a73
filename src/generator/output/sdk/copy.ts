// Copies of kgen's own libraries, which hold only what the chosen entry points import.
import { readFileSync, readdirSync } from "node:fs";
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { readDataFile } from "../../../schema/index.js";
import { type GeneratedFile, META_FILE } from "../../emit/options.js";
import { PACKAGE_ROOT } from "../../common/installation.js";
import { compareText } from "../../../core/index.js";
import { toPosix } from "../../common/paths.js";
import { ENTRY_POINTS, type EntryPoint, RUNTIME_FOLDER } from "./layout.js";

export interface Copy {
  files: GeneratedFile[];
  /** What the files import from packages: `js-yaml`, `@exodus/bytes/encoding-lite.js`. */
  specifiers: Set<string>;
}

/** Outside comments, whose examples import things too. */
const IMPORT = /(?<=^(?![ \t]*(?:\*|\/[/*])).*(?:\bfrom |\bimport\(|^import ))"([\w@.][^"\s]*)"/gm;
const EXTENSION = /(?:\.d)?\.[jt]s$/;
/** TypeScript 7 loads no global types unasked, and a project's `lib` may stop at ES2022. Declarations omit both. */
const GLOBAL_TYPES = '/// <reference types="node" />\n/// <reference lib="es2023.array" />\n';
const DATA_FILES = "dist/library-data-files.js";

/** For a package: the built ES modules and their declarations, which are few. */
export function copyBuild(entries: readonly EntryPoint[], header: string): Copy {
  const places = new Map<string, string>();
  for (const entry of entries) {
    const { module, place } = ENTRY_POINTS[entry];
    places.set(`dist/${entry}.js`, `${place}.js`).set(`dist/types/${module}.d.ts`, `${place}.d.ts`);
  }
  const placeOf = (path: string): string => places.get(path) ?? `${RUNTIME_FOLDER}/${posix.basename(path)}`;
  return copyWithImports([...places.keys()], placeOf, ".js", header);
}

/** For standalone output: TypeScript, since a user's compiler would leave JavaScript out of its own output. */
export function copySources(entries: readonly EntryPoint[], extension: string, header: string): Copy {
  const paths = entries.map((entry) => `src/${ENTRY_POINTS[entry].module}.ts`);
  return copyWithImports(paths, placeOfSource, extension, header);
}

/** All that types-only output needs of kgen. */
export function copyMeta(header: string): Copy {
  return copyWithImports(["src/core/meta.ts"], () => `${META_FILE}.ts`, "", header);
}

/** `paths` start at kgen's own folder. `extension` ends the relative imports of the copy. */
function copyWithImports(
  paths: readonly string[],
  placeOf: (path: string) => string,
  extension: string,
  header: string,
): Copy {
  const copy: Copy = { files: [], specifiers: new Set() };
  const queue = new Set(paths);
  for (const source of queue) {
    const path = placeOf(source);
    const redirect = (quoted: string, specifier: string): string => {
      if (!specifier.startsWith(".")) {
        if (!isBuiltin(specifier)) copy.specifiers.add(specifier);
        return quoted;
      }
      const target = posix.join(source, "..", specifier).replace(EXTENSION, EXTENSION.exec(source)![0]);
      queue.add(target);
      const steps = posix.relative(`/${posix.dirname(path)}`, `/${placeOf(target)}`);
      return `"${steps.startsWith("../") ? "" : "./"}${steps.replace(EXTENSION, extension)}"`;
    };
    const text = source === DATA_FILES ? embeddedData() : readOwnFile(source).replaceAll(IMPORT, redirect);
    const references = path === `${ENTRY_POINTS.runtime.place}.ts` ? GLOBAL_TYPES : "";
    copy.files.push({ path, text: `${header}\n${references}${text}` });
  }
  copy.files.sort((a, b) => compareText(a.path, b.path));
  return copy;
}

/** Users import each entry point as an `index`, and `core/` is the name of an API group. */
function placeOfSource(source: string): string {
  return source
    .replace(/^src\//, "")
    .replace(/^(runtime|schema)\/index\.ts$/, "$1/internal.ts")
    .replace(/\/public\.ts$/, "/index.ts")
    .replace(/^core\//, `${RUNTIME_FOLDER}/core/`)
    .replace(/^schema\//, `${RUNTIME_FOLDER}/validation/`);
}

function readOwnFile(path: string): string {
  return readFileSync(new URL(path, PACKAGE_ROOT), "utf8").replaceAll("\r\n", "\n");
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
const FILES = {
${entries.join("")}};

export function readDataFile(path) {
  return FILES[path];
}
`;
}
