import { readFileSync } from "node:fs";
import { Diagnostics } from "../../common/diagnostics.js";
import { textOf } from "../documents/decode.js";

/** A file of code, with `\n` for every line end. Undefined if it is not text, which is reported under `name`. */
export function readSourceFile(
  path: string,
  name = path,
  diagnostics = new Diagnostics(),
): string | undefined {
  return textOf(readFileSync(path), name, diagnostics);
}
