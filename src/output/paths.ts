import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export { displayPath, toPosix } from "../model/paths.js";
export { isInside, realPath } from "../paths.js";

/** A folder and those above it, up to the repository's root: what lies beyond differs between machines. */
export function* projectFolders(start: string): Generator<string> {
  for (let folder = start; ; folder = dirname(folder)) {
    yield folder;
    if (dirname(folder) === folder || existsSync(join(folder, ".git"))) return;
  }
}
