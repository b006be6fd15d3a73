import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Diagnostics, Location } from "../common/diagnostics.js";
import { causeOf } from "../common/file-errors.js";
import { displayPath } from "../common/paths.js";
import { readTextFile } from "../common/text-file.js";
import { isObject } from "../../core/index.js";
import type { Plugin } from "../plugin/index.js";
import { importsOf } from "./imports.js";
import { defaultExport, lineOfError } from "./script.js";

export interface LoadedPlugin {
  plugin: Plugin;
  /** Absolute. Absent if a config holds the plugin itself. */
  file?: string | undefined;
}

const FIX = 'a plugin is `definePlugin({ name: "models", generate({ kinds, emit }) { ... } })`';

/** Reads each file afresh. `watchPaths` also has those that could not be loaded. */
export async function loadPlugins(
  entries: readonly (string | Plugin)[],
  { base, cwd, diagnostics }: { base: string; cwd: string; diagnostics: Diagnostics },
): Promise<{ plugins: LoadedPlugin[]; watchPaths: string[] }> {
  const plugins: LoadedPlugin[] = [];
  const watchPaths: string[] = [];
  for (const [index, entry] of entries.entries()) {
    if (typeof entry !== "string") {
      if (isPlugin(entry)) plugins.push({ plugin: entry });
      else diagnostics.error({ message: `plugins[${index}] needs a name and a generate function`, fix: FIX });
      continue;
    }
    const file = await findPlugin(entry, base);
    if (file === undefined) {
      watchPaths.push(resolve(base, entry));
      diagnostics.error({
        message: `cannot find the plugin ${entry}`,
        fix: "give the path of its file, or install its package",
      });
      continue;
    }
    watchPaths.push(file, ...(await importsOf(file)));
    try {
      const plugin = await defaultExport(file, readTextFile(file), "definePlugin");
      if (isPlugin(plugin)) plugins.push({ plugin, file });
      else {
        const location = { file: displayPath(cwd, file) };
        diagnostics.error({ location, message: "the default export is not a plugin", fix: FIX });
      }
    } catch (error) {
      diagnostics.error({
        location: locationOfError(error, file, cwd),
        message: `cannot load the plugin: ${causeOf(error).split("\n")[0]?.trim()}`,
      });
    }
  }
  return { plugins, watchPaths };
}

export function locationOfError(error: unknown, file: string, cwd: string): Location {
  return { file: displayPath(cwd, file), line: lineOfError(error, file) };
}

async function findPlugin(name: string, base: string): Promise<string | undefined> {
  const path = resolve(base, name);
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  const { createJiti } = await import("jiti");
  const url = createJiti(join(base, "kgen.config.ts"), { fsCache: false }).esmResolve(name, { try: true });
  return url?.startsWith("file:") ? fileURLToPath(url) : undefined;
}

function isPlugin(value: unknown): value is Plugin {
  const { name, generate } = isObject(value) ? value : {};
  return typeof name === "string" && name !== "" && typeof generate === "function";
}
