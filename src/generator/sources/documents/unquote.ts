const LINE_BREAKS = /[ \t]*\n[ \t\n]*/g;
const ESCAPE_OR_BREAKS = /\\(?:\n[ \t]*(?![ \t\n])|x[\da-fA-F]{2}|u[\da-fA-F]{4}|[^])|[ \t]*\n[ \t\n]*/g;

const ESCAPES = new Map([
  ["n", "\n"],
  ["t", "\t"],
  ["r", "\r"],
  ...['"', "\\", "/", " "].map((character) => [character, character] as const),
]);

/** One line break reads as a space, and each further one as itself. */
function fold(breaks: string): string {
  return breaks.replace(/[ \t]/g, "").slice(1) || " ";
}

/** The value of what stands between single quotes in YAML. */
export function unquoteSingle(text: string): string {
  return (text.includes("\n") ? text.replace(LINE_BREAKS, fold) : text).replaceAll("''", "'");
}

/** The value of what stands between double quotes, or undefined if it has a rare escape. */
export function unquoteDouble(text: string): string | undefined {
  let understood = true;
  const value = text.replace(ESCAPE_OR_BREAKS, (match: string, offset: number) => {
    if (match[0] !== "\\") return fold(match);
    if (match[1] === "\n") {
      understood &&= !/[ \t\n]/.test(text[offset + match.length] ?? "");
      return "";
    }
    if (match.length > 2) return String.fromCharCode(Number.parseInt(match.slice(2), 16));
    understood &&= ESCAPES.has(match.slice(1));
    return ESCAPES.get(match.slice(1)) ?? "";
  });
  return understood ? value : undefined;
}
