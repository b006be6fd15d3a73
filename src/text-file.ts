import { readFileSync } from "node:fs";
import { decodeText } from "./runtime/text.js";

/** Reads a file that a user may have saved. kgen's own files are known to be UTF-8. */
export function readTextFile(path: string): string {
  return decodeText(readFileSync(path));
}
