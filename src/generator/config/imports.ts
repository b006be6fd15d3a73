import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readTextFile } from "../common/text-file.js";

const SCRIPT = /\.[cm]?[jt]sx?$/i;
const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*(["'`])([^"'`\n]+)\1/g;

/** The project's own modules that a config imports by a literal name, directly or not. Some may not exist yet. */
export async function importsOf(configFile: string): Promise<string[]> {
  if (!SCRIPT.test(configFile)) return [];
  const { createJiti } = await import("jiti");
  const files = new Set([configFile]);
  for (const file of files) {
    const jiti = createJiti(file, { fsCache: false });
    for (const specifier of specifiersIn(file)) {
      const url = specifier === "kgen" ? undefined : jiti.esmResolve(specifier, { try: true });
      if (url?.startsWith("file:") && !url.includes("/node_modules/")) files.add(fileURLToPath(url));
      else if (url === undefined && specifier.startsWith("."))
        for (const path of spellingsOf(resolve(dirname(file), specifier))) files.add(path);
    }
  }
  return [...files].slice(1);
}

function specifiersIn(file: string): string[] {
  try {
    return SCRIPT.test(file) ? [...readTextFile(file).matchAll(SPECIFIER)].map((match) => match[2]!) : [];
  } catch {
    // Loading the config reports it.
    return [];
  }
}

/** TypeScript imports `a.ts` as `a.js`, or as `a`. */
function spellingsOf(path: string): string[] {
  return /\.\w+$/.test(path) ? [path, path.replace(/js$/, "ts")] : [`${path}.ts`, `${path}.js`];
}
