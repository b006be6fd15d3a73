import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../common/file-errors.js";
import { markedFiles } from "./ownership.js";
import { isAbandoned } from "./temporary.js";

/** What an output folder holds. Paths are relative to it, with forward slashes. */
export interface Scan {
  entries: Map<string, Dirent>;
  /** Subfolders that are the output of another run. */
  nestedOutputs: Set<string>;
  abandoned: string[];
}

const ROOT_FILES = new Set(["index.ts", "package.json"]);

/** Follows no links. `needed` holds the subfolders that the run will write to. */
export function scanOutput(folder: string, recursive: boolean, needed: ReadonlySet<string>): Scan {
  const scan: Scan = { entries: new Map(), nestedOutputs: new Set(), abandoned: [] };
  const visit = (subfolder: string): void => {
    const absolute = join(folder, subfolder);
    const entries = list(absolute, subfolder === "" || needed.has(subfolder));
    if (subfolder !== "" && entries.some((entry) => isRootFile(absolute, entry))) {
      scan.nestedOutputs.add(subfolder);
      return;
    }
    for (const entry of entries) {
      const path = subfolder === "" ? entry.name : `${subfolder}/${entry.name}`;
      scan.entries.set(path, entry);
      if (entry.isFile() && isAbandoned(entry.name)) scan.abandoned.push(path);
      const mayHoldOutput = recursive && entry.name !== "node_modules" && !entry.name.startsWith(".");
      if (entry.isDirectory() && (needed.has(path) || mayHoldOutput)) visit(path);
    }
  };
  visit("");
  return scan;
}

function isRootFile(folder: string, entry: Dirent): boolean {
  const { name } = entry;
  return ROOT_FILES.has(name) && entry.isFile() && markedFiles(folder, [name]).get(name)?.root === true;
}

function list(folder: string, required: boolean): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (required && errorCode(error) !== "ENOENT") throw error;
    return [];
  }
}
