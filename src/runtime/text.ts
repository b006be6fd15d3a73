import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

const ZERO_BYTES =
  "this line has zero bytes: the file is binary, or in UTF-32, or in UTF-16 without a byte order mark";
const LEGACY_BYTES =
  "this line is not valid UTF-8: the file is binary, or in a legacy encoding such as Windows-1252";

/** A file's bytes are not text. */
export class EncodingError extends Error {
  /** From 1. */
  readonly line: number;
  /** The cause, without the place. */
  readonly fault: string;

  constructor(file: string, line: number, fault: string) {
    super(`${file}:${line}: ${fault}; save the file as UTF-8`);
    this.line = line;
    this.fault = fault;
  }
}

/** A file's text: UTF-8, or UTF-16 by its mark. Anything else is an `EncodingError` that names `file`. */
export function decodeText(bytes: Uint8Array, file = "the file"): string {
  const text = legacyHookDecode(bytes);
  const refusal = (offset: number, fault: string): EncodingError =>
    new EncodingError(file, withPlainLines(text.slice(0, offset)).split("\n").length, fault);
  if (text.includes("\0")) throw refusal(text.indexOf("\0"), ZERO_BYTES);
  if (text.includes("\uFFFD") && !isUtf8(bytes)) throw refusal(text.indexOf("\uFFFD"), LEGACY_BYTES);
  return text;
}

/** The decoder writes U+FFFD for what it cannot read, but a file may hold that character too. */
function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** With `\n` line ends, and without byte order marks. */
export function withPlainLines(text: string): string {
  const unified = text.includes("\r")
    ? text.replace(/\r+\n?/g, (ends) => (ends.endsWith("\n") ? "\n" : "\n".repeat(ends.length)))
    : text;
  // Files joined with cat keep their byte order marks, at the start of a line.
  return unified.includes("\uFEFF") ? unified.replace(/^\uFEFF+/gm, "") : unified;
}

/** How many lines end before the offset. */
export function countLines(text: string, end: number): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
