import { readFileSync } from "node:fs";
import type { Diagnostics } from "../../common/diagnostics.js";
import { causeOf } from "../../common/file-errors.js";
import { decodeText, EncodingError, withPlainLines } from "../../../runtime/index.js";

/** An input's text, with `\n` line ends. Undefined, with an error, for what is not text. */
export function textOf(bytes: Uint8Array, file: string, diagnostics: Diagnostics): string | undefined {
  try {
    return withPlainLines(decodeText(bytes, file));
  } catch (error) {
    if (!(error instanceof EncodingError)) throw error;
    const { line, fault } = error;
    diagnostics.error({ location: { file, line }, message: fault, fix: "save the file as UTF-8" });
    return undefined;
  }
}

/** Reads a file as `textOf` does. In messages, `file` is its name and `role` says what it is: "the config". */
export function readText(
  path: string,
  file: string,
  role: string,
  diagnostics: Diagnostics,
): string | undefined {
  try {
    return textOf(readFileSync(path), file, diagnostics);
  } catch (error) {
    diagnostics.error({ location: { file }, message: `cannot read ${role}: ${causeOf(error)}` });
    return undefined;
  }
}
