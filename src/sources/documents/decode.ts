import { isUtf8 } from "node:buffer";
import type { Diagnostic, Diagnostics } from "../../model/diagnostics.js";
import { decodeText } from "../../runtime/text.js";
import { countLines } from "./split.js";

/**
 * An input's text, with `\n` line ends. Undefined, with an error, for what is not text.
 * kubectl reads past bytes of a legacy encoding, so for a manifest they are only a warning.
 */
export function textOf(
  bytes: Uint8Array,
  file: string,
  diagnostics: Diagnostics,
  legacyBytes: Diagnostic["severity"] = "warning",
): string | undefined {
  const text = withPlainLines(decodeText(bytes));
  const report = (severity: Diagnostic["severity"], offset: number, message: string): void =>
    diagnostics.add({
      severity,
      location: { file, line: countLines(text, offset) + 1 },
      message,
      fix: "save the file as UTF-8",
    });

  const zero = text.indexOf("\0");
  if (zero >= 0) return void report("error", zero, ZERO_BYTES);
  const replaced = text.indexOf("\uFFFD");
  if (replaced < 0 || isUtf8(bytes)) return text;
  if (legacyBytes === "error") return void report("error", replaced, LEGACY_BYTES);
  report("warning", replaced, `${LEGACY_BYTES}; as in kubectl, each such byte is read as U+FFFD`);
  return text;
}

const ZERO_BYTES =
  "this line has zero bytes: the file is binary, or in UTF-32, or in UTF-16 without a byte order mark";
const LEGACY_BYTES =
  "this line is not valid UTF-8: the file is binary, or in a legacy encoding such as Windows-1252";

function withPlainLines(text: string): string {
  const unified = text.includes("\r") ? text.replace(/\r*\n|\r/g, "\n") : text;
  // Files joined with cat keep their byte order marks, at the start of a line.
  return unified.includes("\uFEFF") ? unified.replace(/^\uFEFF+/gm, "") : unified;
}
