// go.mod and go.work, which share a syntax.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { withPlainLines } from "../../../runtime/index.js";
import { readTextFile } from "../../common/text-file.js";

export interface Replacement {
  path: string;
  /** Undefined replaces every version. */
  version: string | undefined;
  by: { folder: string } | { path: string; version: string };
}

export interface ModuleFile {
  /** Absolute, as are all folders here. */
  file: string;
  folder: string;
  /** Empty in a go.work. */
  path: string;
  requires: Map<string, string>;
  replaces: Replacement[];
  uses: string[];
}

/** The entry of this name in `folder`, or in the closest folder above it. */
export function nearest(folder: string, name: string): string | undefined {
  if (existsSync(join(folder, name))) return join(folder, name);
  return dirname(folder) === folder ? undefined : nearest(dirname(folder), name);
}

export function readModuleFile(file: string): ModuleFile {
  const folder = dirname(file);
  const module: ModuleFile = { file, folder, path: "", requires: new Map(), replaces: [], uses: [] };
  for (const [verb, first = "", ...rest] of directivesOf(withPlainLines(readTextFile(file)))) {
    if (verb === "module") module.path = first;
    if (verb === "require") module.requires.set(first, rest[0] ?? "");
    if (verb === "use") module.uses.push(resolve(folder, first));
    if (verb !== "replace") continue;
    const [target = "", version] = rest.slice(rest.indexOf("=>") + 1);
    module.replaces.push({
      path: first,
      version: rest[0] === "=>" ? undefined : rest[0],
      by: version === undefined ? { folder: resolve(folder, target) } : { path: target, version },
    });
  }
  return module;
}

/** The words of each line, with a block's verb put before each line in it. */
function* directivesOf(text: string): Generator<string[]> {
  let block: string | undefined;
  for (const line of text.split("\n")) {
    const words = (line.match(/"[^"]*"|`[^`]*`|\/\/.*|=>|[()]|(?:(?!=>|\/\/)[^\s()])+/g) ?? [])
      .filter((word) => !word.startsWith("//"))
      .map((word) => word.replace(/^["`]|["`]$/g, ""));
    if (words[0] === ")") block = undefined;
    else if (words[1] === "(") block = words[2] === ")" ? undefined : words[0];
    else if (words.length > 0) yield block === undefined ? words : [block, ...words];
  }
}
