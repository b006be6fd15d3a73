import type { Diagnostics } from "../../common/diagnostics.js";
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
