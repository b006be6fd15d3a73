import { fromUtf8Bytes } from "./headers.js";

/** Bounds the memory of a long-lived process whose warnings all differ. */
const REMEMBERED_WARNINGS = 1000;

/** The texts of the `299` entries of a Warning header. Malformed entries are skipped. */
export function parseWarnings(header: string): string[] {
  const entries = fromUtf8Bytes(header).matchAll(
    /(?:^|,)\s*(\d{3}) [^\s"]+ "((?:[^"\\]|\\.)*)"(?: "[^"]*")?/g,
  );
  return [...entries].flatMap(([, code, text]) =>
    code === "299" && text ? text.replace(/\\(.)/g, "$1") : [],
  );
}

/** Prints each distinct warning once, as kubectl does. */
export function warningPrinter(): (message: string) => void {
  const printed = new Set<string>();
  return (message) => {
    if (printed.has(message)) return;
    if (printed.size >= REMEMBERED_WARNINGS) printed.clear();
    printed.add(message);
    console.warn(`Warning: ${message}`);
  };
}
