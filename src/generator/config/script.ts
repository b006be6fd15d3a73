import type { Diagnostics } from "../common/diagnostics.js";
import { causeOf } from "../common/file-errors.js";
import type { Document } from "../sources/documents/parse.js";
import { evaluate } from "./evaluate.js";
import type { KeyPath } from "./validate.js";

/** Runs a config written in TypeScript or JavaScript. `file` is its name in messages. */
export async function evaluateScript(
  path: string,
  file: string,
  text: string,
  diagnostics: Diagnostics,
): Promise<Document | undefined> {
  try {
    const value = await defaultExport(path, text, "defineConfig");
    return { value, locate: (keys) => ({ file, line: lineOfKey(keys, text) }) };
  } catch (error) {
    diagnostics.error({
      location: { file, line: lineOfError(error, path) },
      message: `cannot load the config: ${causeOf(error).split("\n")[0]?.trim()}`,
    });
    return undefined;
  }
}

/** Runs a config or a plugin as it is on disk now. `definer` makes what it should export. */
export async function defaultExport(path: string, text: string, definer: string): Promise<unknown> {
  const module = await evaluate(path, text);
  const exports = Object(module) as Record<string, unknown>;
  if ("default" in exports) return exports["default"];
  if (exports["__esModule"] === true || Object.keys(exports).length === 0) {
    throw new Error(`it has no default export; end it with \`export default ${definer}({ ... })\``);
  }
  return module;
}

export function lineOfError(error: unknown, path: string): number | undefined {
  const { message, stack } = Object(error) as Partial<Error>;
  const line = /^\d+/.exec(`${message}\n${stack}`.split(`${path}:`)[1] ?? "")?.[0];
  return line === undefined ? undefined : Number(line);
}

/** A value has no position to ask for, so this looks for its key, and gives up if that occurs twice. */
function lineOfKey(keys: KeyPath, text: string): number | undefined {
  const key = keys.findLast((step) => typeof step === "string");
  if (key === undefined) return undefined;
  const escaped = key.replaceAll(/\W/g, "\\$&");
  const [match, ...others] = text.matchAll(new RegExp(`(?<![\\w$])${escaped}["']?\\s*:`, "g"));
  return match === undefined || others.length > 0 ? undefined : text.slice(0, match.index).split("\n").length;
}
