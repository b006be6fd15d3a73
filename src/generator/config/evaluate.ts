// Node keeps the first version of each module that it loads, and a watched config or plugin must be seen to change.
import { createRequire } from "node:module";
import { readTextFile } from "../common/text-file.js";
import { definePlugin } from "../plugin/index.js";
import { defineConfig } from "./config.js";
import { directImportsOf, importsOf, SCRIPT } from "./imports.js";

/** The running kgen stands in for these, so a script also works under npx or a global install. */
const OWN_MODULES = { kgen: { defineConfig }, "kgen/plugin": { definePlugin } };

let isFirstScript = true;

/** Runs a script, and afresh all of the project's modules that it imports by a literal name. Gives its exports. */
export async function evaluate(path: string, text: string): Promise<unknown> {
  const { createJiti } = await import("jiti");
  const mayBeStale = !isFirstScript;
  isFirstScript = false;
  if (mayBeStale) for (const file of await importsOf(path)) delete createRequire(path).cache[file];

  const modules = new Map<string, unknown>();
  const run = async (filename: string, source: string, importers: readonly string[]): Promise<unknown> => {
    const virtualModules = { ...OWN_MODULES };
    const chain = [...importers, filename];
    for (const { specifier, file, isRequired } of mayBeStale ? await directImportsOf(filename) : []) {
      // In a cycle, each would wait for the other.
      if (file === undefined || isRequired || !SCRIPT.test(file) || chain.includes(file)) continue;
      const get = (): unknown => {
        if (!modules.has(file)) modules.set(file, run(file, readTextFile(file), chain).then(asImported));
        return modules.get(file);
      };
      Object.defineProperty(virtualModules, specifier, { get, configurable: true });
    }
    const options = { fsCache: false, moduleCache: false, interopDefault: false, virtualModules };
    // Transpiled whatever its syntax, to keep it from Node's own loader.
    return createJiti(filename, options).evalModule(source, { filename, async: true, forceTranspile: true });
  };
  return run(path, text, []);
}

/** What CommonJS exports is the default to those that import it. */
function asImported(exports: unknown): unknown {
  const members = Object(exports) as Record<string, unknown>;
  return members["__esModule"] === true ? exports : { ...members, default: exports };
}
