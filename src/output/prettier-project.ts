import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../text-file.js";
import { projectFolders } from "./paths.js";

/** What prettier would find for a folder, learnt without the tenth of a second that importing it takes. */
export interface PrettierProject {
  /** The folder that holds the configuration. */
  folder: string;
  /** The ignore files from the output folder up to that one. */
  ignoreFiles: string[];
}

const CONFIG_FILE = /^(?:\.prettierrc(?:\.(?:json5?|ya?ml|toml|[cm]?[jt]s))?|prettier\.config\.[cm]?[jt]s)$/;
const IGNORE_FILES = new Set([".prettierignore", ".gitignore"]);

export function findPrettierProject(output: string): PrettierProject | undefined {
  const ignoreFiles: string[] = [];
  for (const folder of projectFolders(output)) {
    const names = attempt(() => readdirSync(folder)) ?? [];
    ignoreFiles.push(...names.filter((name) => IGNORE_FILES.has(name)).map((name) => join(folder, name)));
    if (names.some((name) => configuresPrettier(folder, name))) return { folder, ignoreFiles };
  }
  return undefined;
}

function configuresPrettier(folder: string, name: string): boolean {
  const text = (): string => readTextFile(join(folder, name));
  if (name === "package.json")
    return Boolean(attempt(() => (JSON.parse(text()) as { prettier?: unknown }).prettier));
  if (name === "package.yaml") return attempt(() => /^["']?prettier["']?\s*:/m.test(text())) ?? false;
  return CONFIG_FILE.test(name);
}

/** Prettier too passes over what it cannot read. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
