import { createRequire } from "node:module";
import type { Diagnostics } from "../common/diagnostics.js";
import { causeOf } from "../common/file-errors.js";
import type { Document } from "../sources/documents/parse.js";
import { defineConfig } from "./config.js";
import { importsOf } from "./imports.js";
import type { KeyPath } from "./validate.js";

/** Runs a config written in TypeScript or JavaScript. `file` is its name in messages. */
export async function evaluateScript(
  path: string,
  file: string,
  text: string,
  diagnostics: Diagnostics,
): Promise<Document | undefined> {
  try {
    const value = await defaultExport(path, text);
    return { value, locate: (keys) => ({ file, line: lineOfKey(keys, text) }) };
  } catch (error) {
    diagnostics.error({
      location: { file, line: lineOfError(error, path) },
      message: `cannot load the config: ${causeOf(error).split("\n")[0]?.trim()}`,
    });
    return undefined;
  }
}

const JITI_OPTIONS = { fsCache: false, moduleCache: false, interopDefault: false };

/** Node keeps the first version of every module that it has loaded, but a new thread starts with none. */
const IN_NEW_THREAD = `
const { parentPort, workerData: { library, options, path, text } } = require("node:worker_threads");
require(library)
  .createJiti(path, { ...options, virtualModules: { kgen: { defineConfig: (config) => config } } })
  .evalModule(text, { filename: path, async: true, forceTranspile: true })
  .then((module) => parentPort.postMessage(module.__esModule ? { __esModule: true, ...module } : module));
`;

const evaluated = new Set<string>();

async function evaluate(path: string, text: string): Promise<unknown> {
  const { createJiti } = await import("jiti");
  // The running kgen stands in for the import, so a config also works under npx or a global install.
  const jiti = createJiti(path, { ...JITI_OPTIONS, virtualModules: { kgen: { defineConfig } } });
  // Transpiled whatever its syntax: Node's own loader would keep the first version of a watched file.
  return jiti.evalModule(text, { filename: path, async: true, forceTranspile: true });
}

async function evaluateInNewThread(path: string, text: string): Promise<unknown> {
  const { Worker } = await import("node:worker_threads");
  const library = createRequire(import.meta.url).resolve("jiti");
  const workerData = { library, options: JITI_OPTIONS, path, text };
  const worker = new Worker(IN_NEW_THREAD, { eval: true, workerData, execArgv: [] });
  try {
    return await new Promise((resolve, reject) => {
      worker.on("message", resolve).on("error", reject);
      worker.on("exit", () => reject(new Error("it ended without exporting anything")));
    });
  } finally {
    await worker.terminate();
  }
}

async function defaultExport(path: string, text: string): Promise<unknown> {
  const mayBeStale = evaluated.has(path) && (await importsOf(path)).length > 0;
  evaluated.add(path);
  const module = await (mayBeStale ? evaluateInNewThread : evaluate)(path, text);
  const exports = Object(module) as Record<string, unknown>;
  if ("default" in exports) return exports["default"];
  if (exports["__esModule"] === true || Object.keys(exports).length === 0) {
    throw new Error("it has no default export; end it with `export default defineConfig({ ... })`");
  }
  return module;
}

function lineOfError(error: unknown, path: string): number | undefined {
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
