// Text as Go treats it. The server's messages and results depend on the details.

const ESCAPES: Readonly<Record<string, string>> = {
  "\x07": "\\a",
  "\b": "\\b",
  "\f": "\\f",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\v": "\\v",
  "\\": "\\\\",
  '"': '\\"',
};

export function shortEscape(character: string): string | undefined {
  return ESCAPES[character];
}

/** Go's `%q`. */
export function goQuote(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0)!;
    const [prefix, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return shortEscape(character) ?? `\\${prefix}${code.toString(16).padStart(width, "0")}`;
  });
  return `"${escaped}"`;
}

/** Unlike `trim`, it takes U+0085 and leaves U+FEFF. */
export function trimSpace(text: string): string {
  const isSpace = (index: number): boolean => /\p{White_Space}/u.test(text[index]!);
  let [start, end] = [0, text.length];
  while (start < end && isSpace(start)) start++;
  while (start < end && isSpace(end - 1)) end--;
  return text.slice(start, end);
}

export function hasSurrogates(text: string): boolean {
  return /[\ud800-\udfff]/.test(text);
}

/** By code point, where `<` goes by UTF-16 unit. */
export function compareText(first: string, second: string): number {
  if (first === second) return 0;
  if (!hasSurrogates(first) && !hasSurrogates(second)) return first < second ? -1 : 1;
  let index = 0;
  while (first[index] === second[index]) index++;
  return Math.sign((first.codePointAt(index) ?? -1) - (second.codePointAt(index) ?? -1));
}

export function utf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** `strings.SplitN`: the last of `count` parts holds the rest. */
export function splitAtMost(text: string, separator: string, count: number): string[] {
  const parts = separator === "" ? Array.from(text) : text.split(separator);
  if (count < 0 || parts.length <= count) return parts;
  return count === 0 ? [] : [...parts.slice(0, count - 1), parts.slice(count - 1).join(separator)];
}
