import { readFileSync } from "node:fs";
import { decodeText } from "../../runtime/index.js";

/** Reads a file that a user may have saved. Throws an `EncodingError` that names it if it is not text. */
export function readTextFile(path: string): string {
  return decodeText(readFileSync(path), path);
}
