import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as Prettier from "prettier";
import type { GeneratedFile } from "../emit/options.js";
import { ownManifest } from "../common/installation.js";
import type { Diagnostics } from "../common/diagnostics.js";
import { readTextFile } from "../common/text-file.js";
import { causeOf } from "../common/file-errors.js";
import { displayPath, projectFolders, toPosix } from "../common/paths.js";
import { digestOf, readRecord, storeRecord } from "../sources/remote/cache.js";

interface FormatOptions {
  /** The output folder, absolute. */
  folder: string;
  cwd: string;
  /** Undefined formats what the project's own `prettier --check` would look at. */
  format?: boolean | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** Prettier as it is set up for one file. */
interface Formatter {
  /** All that decides its result besides the text. Undefined if that cannot be told. */
  settings: string | undefined;
  format(text: string): Promise<string>;
}

const MAX_PASSES = 3;

export async function formatFiles(
  files: readonly GeneratedFile[],
  options: FormatOptions,
  diagnostics: Diagnostics,
): Promise<readonly GeneratedFile[]> {
  const { folder, cwd, onProgress } = options;
  let current: GeneratedFile | undefined;
  try {
    const formatters = await formattersFor(
      files.map(({ path }) => path),
      options,
    );
    if (formatters.size === 0) return files;
    const record = new FormatRecord(folder);
    const formatted: GeneratedFile[] = [];
    let done = 0;
    for (const file of files) {
      const { path, text } = (current = file);
      const formatter = formatters.get(path);
      if (formatter !== undefined) onProgress?.(done++, formatters.size);
      formatted.push({
        ...file,
        text: formatter ? await formatFile(join(folder, path), text, formatter, record) : text,
      });
    }
    await record.save();
    return formatted;
  } catch (error) {
    const culprit =
      current?.plugin === undefined ? "" : ` on ${current.path} of the plugin "${current.plugin}"`;
    diagnostics.error({
      location: { file: displayPath(cwd, folder) },
      message: `prettier failed${culprit}: ${causeOf(error).split("\n").slice(0, 2).join(" ").trim()}`,
      fix: `repair ${culprit && "the plugin or "}the project's prettier configuration, or pass --no-format`,
    });
    return files;
  }
}

/** By path, for the files that are to be formatted. */
async function formattersFor(
  paths: readonly string[],
  { folder, format }: FormatOptions,
): Promise<Map<string, Formatter>> {
  const formatters = new Map<string, Formatter>();
  const prettier = await importPrettier(folder);
  // With --watch, the configuration may have changed since the last run.
  await prettier.clearConfigCache();
  const folders = await foldersUpToConfig(prettier, folder);
  if (folders.length === 0 && format !== true) return formatters;
  const ignoreFiles = (format ? [] : folders)
    .flatMap((parent) => [join(parent, ".prettierignore"), join(parent, ".gitignore")])
    .filter((file) => existsSync(file));
  const formatterFor = formatterMaker(prettier, folder, folders.length > 0);
  for (const path of paths) {
    const file = join(folder, path);
    const infos = await Promise.all(
      ignoreFiles.map((ignorePath) => prettier.getFileInfo(file, { ignorePath, resolveConfig: false })),
    );
    if (!infos.some(({ ignored }) => ignored)) formatters.set(path, await formatterFor(file));
  }
  return formatters;
}

/** From the output folder up to that of prettier's configuration. Empty if the repository has none. */
async function foldersUpToConfig(prettier: typeof Prettier, folder: string): Promise<string[]> {
  const config = await prettier.resolveConfigFile(join(folder, "index.ts"));
  const folders = [...projectFolders(folder)];
  return config === null ? [] : folders.slice(0, folders.indexOf(dirname(config)) + 1);
}

/**
 * Prettier takes many times as long as generating does, so a file on disk is not formatted again if it is known to
 * be what prettier made of the same text with the same settings. This holds a hash of all three for each file.
 */
class FormatRecord {
  readonly #folder: string;
  readonly #before: ReadonlySet<string>;
  readonly #now = new Set<string>();

  constructor(folder: string) {
    this.#folder = folder;
    this.#before = new Set(readRecord(folder));
  }

  /** Whether an earlier run saw `formatted` come of what `job` is the hash of. */
  confirms(job: string, formatted: string): boolean {
    const entry = digestOf(job + formatted);
    if (this.#before.has(entry)) this.#now.add(entry);
    return this.#before.has(entry);
  }

  add(job: string, formatted: string): void {
    this.#now.add(digestOf(job + formatted));
  }

  async save(): Promise<void> {
    if ([...this.#now].some((entry) => !this.#before.has(entry)))
      await storeRecord(this.#folder, [...this.#now]);
  }
}

async function formatFile(
  file: string,
  source: string,
  formatter: Formatter,
  record: FormatRecord,
): Promise<string> {
  const existing = readIfFile(file);
  if (formatter.settings === undefined) return formatUntilStable(source, existing, formatter);
  const job = digestOf(formatter.settings + source);
  if (existing !== undefined && record.confirms(job, existing)) return existing;
  const formatted = await formatUntilStable(source, existing, formatter);
  record.add(job, formatted);
  return formatted;
}

/**
 * Prettier's output is not always what prettier would leave alone, and `prettier --check` wants the latter.
 * An earlier run has already found the `existing` text to be stable.
 */
async function formatUntilStable(
  source: string,
  existing: string | undefined,
  formatter: Formatter,
): Promise<string> {
  let text = source;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const formatted = await formatter.format(text);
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

function formatterMaker(
  prettier: typeof Prettier,
  folder: string,
  isConfigured: boolean,
): (file: string) => Promise<Formatter> {
  const versions = [ownManifest().version, prettier.version];
  const identities = new Map<unknown, string | undefined>();
  return async (filepath) => {
    const config = isConfigured ? await prettier.resolveConfig(filepath, { editorconfig: true }) : {};
    // Prettier looks for plugins from the working directory, which in a monorepo may not see them.
    const plugins = (config?.plugins ?? []).map((plugin) =>
      typeof plugin === "string" ? (resolveFrom(folder, plugin) ?? plugin) : plugin,
    );
    for (const plugin of plugins) if (!identities.has(plugin)) identities.set(plugin, identityOf(plugin));
    const known = plugins.map((plugin) => identities.get(plugin));
    const options = { ...config, plugins, filepath };
    return {
      settings: known.includes(undefined) ? undefined : JSON.stringify([versions, options, known]),
      async format(text) {
        try {
          return await prettier.format(text, options);
        } catch (error) {
          if (error instanceof Error && error.message.includes("No parser could be inferred")) return text;
          throw error;
        }
      },
    };
  };
}

/** An installed plugin is known by its package.json and its entry point. Any other may change unseen. */
function identityOf(plugin: unknown): string | undefined {
  if (typeof plugin !== "string") return undefined;
  const root = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+\//.exec(toPosix(plugin))?.[0];
  const [manifest, entry] = root === undefined ? [] : [`${root}package.json`, plugin].map(readIfFile);
  return manifest && entry && digestOf(manifest + entry);
}

/** The project's own prettier if it has one, because releases differ in what they print. */
async function importPrettier(folder: string): Promise<typeof Prettier> {
  const own = resolveFrom(folder, "prettier");
  if (own === undefined) return import("prettier");
  return createRequire(own)(own) as typeof Prettier;
}

function resolveFrom(folder: string, specifier: string): string | undefined {
  try {
    return createRequire(join(folder, "index.js")).resolve(specifier);
  } catch {
    return undefined;
  }
}
