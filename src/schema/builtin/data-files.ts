import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** A file of kgen's `data/` folder, such as `builtin/index.json`. An SDK gets a module that holds them instead. */
export function readDataFile(path: string): string {
  const manifest = createRequire(import.meta.url).resolve("kgen/package.json");
  return readFileSync(join(manifest, "../data", path), "utf8");
}
