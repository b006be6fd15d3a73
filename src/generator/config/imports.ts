import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readTextFile } from "../common/text-file.js";

export const SCRIPT = /\.[cm]?[jt]sx?$/i;
const SPECIFIER = /\b(from|import|require)\s*\(?\s*(["'`])([^"'`\n]+)\2/g;

interface Import {
  specifier: string;
  /** Undefined if there is none yet. */
  file: string | undefined;
  isRequired: boolean;
}

/** The project's own modules that a script imports by a literal name, directly or not. Some may not exist yet. */
export async function importsOf(script: string): Promise<string[]> {
  const files = new Set([script]);
  for (const importer of files) {
    for (const { specifier, file } of await directImportsOf(importer))
      for (const path of file ? [file] : spellingsOf(resolve(dirname(importer), specifier))) files.add(path);
  }
  return [...files].slice(1);
}

export async function directImportsOf(script: string): Promise<Import[]> {
  if (!SCRIPT.test(script)) return [];
  const jiti = (await import("jiti")).createJiti(script, { fsCache: false });
  return [...textOrNothing(script).matchAll(SPECIFIER)].flatMap(([, keyword, , specifier = ""]): Import[] => {
    const isRequired = keyword === "require";
    const url = /^kgen(?:\/|$)/.test(specifier) ? undefined : jiti.esmResolve(specifier, { try: true });
    if (url === undefined)
      return specifier.startsWith(".") ? [{ specifier, file: undefined, isRequired }] : [];
    const isOwn = url.startsWith("file:") && !url.includes("/node_modules/");
    return isOwn ? [{ specifier, file: fileURLToPath(url), isRequired }] : [];
  });
}

function textOrNothing(file: string): string {
  try {
    return readTextFile(file);
  } catch {
    // Loading the script reports it.
    return "";
  }
}

/** TypeScript imports `a.ts` as `a.js`, or as `a`. */
function spellingsOf(path: string): string[] {
  return /\.\w+$/.test(path) ? [path, path.replace(/js$/, "ts")] : [`${path}.ts`, `${path}.js`];
}
