import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Prettier from "prettier";
import type { GeneratedFile } from "../emit/options.js";
import type { Diagnostics } from "../model/diagnostics.js";
import { readTextFile } from "../text-file.js";
import { causeOf } from "./errors.js";
import { displayPath, toPosix } from "./paths.js";
import { findPrettierProject } from "./prettier-project.js";

export interface FormatOptions {
  /** The output folder, absolute. */
  folder: string;
  cwd: string;
  /** Undefined formats what the project's own `prettier --check` would look at. */
  format?: boolean | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

type Formatter = (file: string, text: string) => Promise<string>;

const MAX_PASSES = 3;

export async function formatFiles(
  files: readonly GeneratedFile[],
  { folder, cwd, format, onProgress }: FormatOptions,
  diagnostics: Diagnostics,
): Promise<readonly GeneratedFile[]> {
  if (format === false) return files;
  const project = findPrettierProject(folder);
  if (project === undefined && format !== true) return files;
  try {
    const isIgnored = await ignoreMatcher(format ? [] : (project?.ignoreFiles ?? []));
    const chosen = files.filter(({ path }) => !isIgnored(join(folder, path)));
    if (chosen.length === 0) return files;
    const formatText = await loadFormatter(folder, project?.folder);
    const formatted = new Map<string, string>();
    for (const { path, text } of chosen) {
      onProgress?.(formatted.size, chosen.length);
      formatted.set(path, await formatUntilStable(join(folder, path), text, formatText));
    }
    return files.map(({ path, text }) => ({ path, text: formatted.get(path) ?? text }));
  } catch (error) {
    diagnostics.error({
      location: { file: displayPath(cwd, folder) },
      message: `prettier failed: ${causeOf(error).split("\n").slice(0, 2).join(" ").trim()}`,
      fix: "repair the project's prettier configuration, or pass --no-format",
    });
    return files;
  }
}

/** Prettier's output is not always what prettier would leave alone, and `prettier --check` wants the latter. */
async function formatUntilStable(file: string, source: string, format: Formatter): Promise<string> {
  // An earlier run has already found the file on disk to be stable.
  const existing = readIfFile(file);
  let text = source;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const formatted = await format(file, text);
    if (formatted === text || formatted === existing) return formatted;
    text = formatted;
  }
  return text;
}

function readIfFile(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? readTextFile(path) : undefined;
  } catch {
    return undefined;
  }
}

async function ignoreMatcher(ignoreFiles: readonly string[]): Promise<(file: string) => boolean> {
  if (ignoreFiles.length === 0) return () => false;
  const { default: ignore } = await import("ignore");
  const lists = ignoreFiles.map((file) => ({
    base: dirname(file),
    rules: ignore({ allowRelativePaths: true }).add(readTextFile(file)),
  }));
  return (file) => lists.some(({ base, rules }) => rules.ignores(toPosix(relative(base, file))));
}

async function loadFormatter(folder: string, projectFolder: string | undefined): Promise<Formatter> {
  const prettier = await importPrettier(folder);
  // With --watch, the configuration may have changed since the last run.
  await prettier.clearConfigCache();
  return async (filepath, text) => {
    const config =
      projectFolder === undefined ? {} : await prettier.resolveConfig(filepath, { editorconfig: true });
    // Prettier looks for plugins from the working directory, which in a monorepo may not see them.
    const plugins = (config?.plugins ?? []).map((plugin) =>
      typeof plugin === "string" ? (resolveFrom(folder, plugin) ?? plugin) : plugin,
    );
    try {
      return await prettier.format(text, { ...config, plugins, filepath });
    } catch (error) {
      if (error instanceof Error && error.message.includes("No parser could be inferred")) return text;
      throw error;
    }
  };
}

/** The project's own prettier if it has one, because releases differ in what they print. */
async function importPrettier(folder: string): Promise<typeof Prettier> {
  const own = resolveFrom(folder, "prettier");
  if (own === undefined) return import("prettier");
  return ((await import(pathToFileURL(own).href)) as { default: typeof Prettier }).default;
}

function resolveFrom(folder: string, specifier: string): string | undefined {
  try {
    return createRequire(join(folder, "index.js")).resolve(specifier);
  } catch {
    return undefined;
  }
}
