import { existsSync, readFileSync, readdirSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { GeneratedFile, ImportExtension } from "../../emit/options.js";
import { PACKAGE_ROOT, ownManifest } from "../../installation.js";
import type { Diagnostics } from "../../model/diagnostics.js";
import { displayPath, projectFolders, toPosix } from "../paths.js";
import { readTextFile } from "../../text-file.js";
import { RUNTIME_FOLDER } from "./layout.js";

/** Package name → version range. */
export type Dependencies = Record<string, string>;

export interface RuntimeCopy {
  files: GeneratedFile[];
  dependencies: Dependencies;
  /** What it takes to compile the copy. */
  devDependencies: Dependencies;
}

const RELATIVE_IMPORT = /\b(from |import\()"(\.{1,2}\/[^"]*)\.js"/g;
const PACKAGE_IMPORT = /^(?!\s*(?:\*|\/[/*])).*(?:\bfrom |\bimport\()"((?:@[\w.-]+\/)?[\w-][\w.:-]*)[/"]/gm;
/** TypeScript 7 loads no global types unasked. It leaves this line out of declarations. */
const NODE_TYPES = '/// <reference types="node" />\n';

/** The runtime's TypeScript source, which ships in kgen's package for this purpose. */
export function copyRuntime(header: string, importExtension: ImportExtension): RuntimeCopy {
  const source = fileURLToPath(new URL("src/runtime", PACKAGE_ROOT));
  const extension = importExtension === "none" ? "" : importExtension;
  const paths = readdirSync(source, { recursive: true, encoding: "utf8" }).map(toPosix);
  const files = paths
    .filter((path) => path.endsWith(".ts"))
    .sort()
    .map((path) => {
      const text = readFileSync(join(source, path), "utf8")
        .replaceAll("\r\n", "\n")
        .replaceAll(RELATIVE_IMPORT, `$1"$2${extension}"`);
      return {
        path: `${RUNTIME_FOLDER}/${path}`,
        text: `${header}\n${path === "index.ts" ? NODE_TYPES : ""}${text}`,
      };
    });
  return { files, ...dependenciesOf(files) };
}

/** Read off the code, so that the list cannot fall behind it. */
function dependenciesOf(files: readonly GeneratedFile[]): Omit<RuntimeCopy, "files"> {
  const imported = new Set(
    files.flatMap(({ text }) => [...text.matchAll(PACKAGE_IMPORT)].map((match) => match[1]!)),
  );
  const names = [...imported].filter((name) => !isBuiltin(name));
  const own = ownManifest();
  return {
    dependencies: pick(own.dependencies, names),
    devDependencies: pick(own.devDependencies, ["@types/node"]),
  };
}

function pick(from: Dependencies, names: readonly string[]): Dependencies {
  return Object.fromEntries(Object.entries(from).filter(([name]) => names.includes(name)));
}

/** Plain output has no package.json of its own, so the project around it must list what the runtime imports. */
export function warnOfMissingDependencies(
  { dependencies, devDependencies }: RuntimeCopy,
  { folder, cwd }: { folder: string; cwd: string },
  diagnostics: Diagnostics,
): void {
  const declared = new Set([...projectFolders(folder)].flatMap(declaredIn));
  const commands = Object.entries({ "npm install": dependencies, "npm install -D": devDependencies }).flatMap(
    ([command, wanted]) => {
      const missing = Object.entries(wanted).filter(([name]) => !declared.has(name));
      return missing.length === 0
        ? []
        : [[command, ...missing.map(([name, range]) => `${name}@${majorOf(range)}`)].join(" ")];
    },
  );
  if (commands.length === 0) return;
  diagnostics.warn({
    location: { file: displayPath(cwd, folder) },
    message: "the copy of the runtime needs packages that the project's package.json does not list",
    fix: commands.join(" && "),
  });
}

function majorOf(range: string): string {
  return /(?:0\.)?\d+/.exec(range)?.[0] ?? range;
}

function declaredIn(folder: string): string[] {
  const file = join(folder, "package.json");
  if (!existsSync(file)) return [];
  try {
    const manifest = JSON.parse(readTextFile(file)) as Record<string, Dependencies | undefined>;
    return ["dependencies", "devDependencies", "peerDependencies"].flatMap((key) =>
      Object.keys(manifest[key] ?? {}),
    );
  } catch {
    return [];
  }
}
