import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import type { Diagnostics } from "../common/diagnostics.js";
import { displayPath, projectFolders } from "../common/paths.js";
import { readText } from "../sources/documents/decode.js";
import { type Document, parseDocuments } from "../sources/documents/parse.js";
import type { Config } from "./config.js";
import { configSchema } from "./schema.js";
import { evaluateScript } from "./script.js";
import { formatKeyPath, validate } from "./validate.js";

const SCRIPT_EXTENSIONS = [".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"];
const EXTENSIONS = [...SCRIPT_EXTENSIONS, ".json", ".yaml", ".yml"];

/** The configs of the nearest folder at or above `cwd` that has any, within its repository. */
export function configsAbove(cwd: string): string[] {
  for (const folder of projectFolders(cwd)) {
    const found = EXTENSIONS.map((extension) => join(folder, `kgen.config${extension}`)).filter(existsSync);
    if (found.length > 0) return found;
  }
  return [];
}

export function findConfig(cwd: string, diagnostics: Diagnostics): string | undefined {
  const found = configsAbove(cwd);
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    diagnostics.error({
      message: `found more than one config: ${found.map((file) => displayPath(cwd, file)).join(", ")}`,
      fix: "keep one of them, or choose one with --config",
    });
    return undefined;
  }
  diagnostics.error({
    message: "no inputs were given, and there is no kgen.config.ts (or .js, .json, .yaml) here or above",
    fix: "name the inputs and the output, as in `kgen clientset crds/ -o src/gen`, or write a config",
  });
  return undefined;
}

/** Reads the file afresh each time, and returns nothing if it has errors. */
export async function loadConfig(
  path: string,
  cwd: string,
  diagnostics: Diagnostics,
): Promise<Config | undefined> {
  const document = await readConfig(path, displayPath(cwd, path), diagnostics);
  if (document === undefined) return undefined;
  const violations = validate(document.value, configSchema);
  for (const { path: keys, message, fix } of violations) {
    diagnostics.error({
      location: document.locate(keys),
      message: `${formatKeyPath(keys) || "the config"} ${message}`,
      fix,
    });
  }
  return violations.length === 0 ? (document.value as Config) : undefined;
}

async function readConfig(
  path: string,
  file: string,
  diagnostics: Diagnostics,
): Promise<Document | undefined> {
  if (!EXTENSIONS.includes(extname(path).toLowerCase())) {
    const message = `a config's name must end in one of ${EXTENSIONS.join(", ")}`;
    return void diagnostics.error({ location: { file }, message });
  }
  const text = readText(path, file, "the config", diagnostics);
  return text === undefined ? undefined : configIn(text, path, file, diagnostics);
}

/** What the config at `path` would be with this text, unchecked. `file` is its name in messages. */
export async function configIn(
  text: string,
  path: string,
  file: string,
  diagnostics: Diagnostics,
): Promise<Document | undefined> {
  const fail = (message: string): undefined => void diagnostics.error({ location: { file }, message });
  if (SCRIPT_EXTENSIONS.includes(extname(path).toLowerCase()))
    return evaluateScript(path, file, text, diagnostics);
  const [document, ...others] = parseDocuments({ name: file, text }, diagnostics);
  if (diagnostics.hasErrors) return undefined;
  if (others.length > 0) return fail("a config is one YAML document, but this file has several");
  return document ?? fail("the config is empty");
}
