import { readFileSync } from "node:fs";

/** A file of kgen's `data/` folder, such as `builtin/index.json`. An SDK gets a module that holds them instead. */
export function readDataFile(path: string): string {
  return readFileSync(new URL(`../data/${path}`, import.meta.url), "utf8");
}
