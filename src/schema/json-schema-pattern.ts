// A server reads patterns as Go does. JSON Schema's are JavaScript's with the `u` flag, yet some tools use Go's.

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  ascii: "\\x00-\\x7F",
  blank: "\\t ",
  cntrl: "\\x00-\\x1F\\x7F",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\t\\n\\v\\f\\r ",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};

const TOKEN =
  /\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\[pP](?:\{\w+\}|\w)|\\.|\(\?(?:P?<\w+>|:)?|\{\d+(?:,\d*)?\}|./gsu;
const CLASS_MEMBER = /\[:(\w+):\]|\\[pP](?:\{\w+\}|\w)|\\.|./gsu;

/** The same pattern in a syntax that both read alike. Undefined if there is none, as for the flag `(?i)`. */
export function portablePattern(pattern: string): string | undefined {
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  if (tokens.includes("(?")) return undefined;
  const portable = tokens.map(portableToken).join("");
  try {
    RegExp(portable, "u");
    return portable;
  } catch {
    return undefined;
  }
}

function portableToken(token: string): string {
  if (token === "\\A") return "^";
  if (token === "\\z") return "$";
  if (/^[{}\]]$/.test(token)) return `\\${token}`;
  if (/^\(\?P?</.test(token)) return "(";
  if (!token.startsWith("[") || token.length === 1) return portableEscape(token);
  const opening = token.startsWith("[^") ? "[^" : "[";
  const members = token.slice(opening.length, -1).match(CLASS_MEMBER) ?? [];
  const isSet = (member = ""): boolean => /^(?:\\[dswp]|\[:)/i.test(member);
  const portable = members.map((member, index) => {
    if (member.startsWith("[:")) return POSIX_CLASSES[member.slice(2, -2)] ?? member;
    const isLoneDash = member === "-" && isSet(members[index - 1]) && index < members.length - 1;
    return isLoneDash || member === "\\-" ? "\\-" : member === "]" ? "\\]" : portableEscape(member);
  });
  return `${opening}${portable.join("")}]`;
}

/** Go lets any punctuation be escaped, and JavaScript only what has a meaning. */
function portableEscape(token: string): string {
  return token.replace(/^\\([pP])(\w)$/, "\\$1{$2}").replace(/^\\([^A-Za-z\d^$\\.*+?()[\]{}|/])$/, "$1");
}
