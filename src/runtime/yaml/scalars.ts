/** kubectl reads YAML 1.1's words, but keeps dates, `=` and `1:30` as strings. */
const WORDS = new Map<string, boolean | null>([
  ..."y Y yes Yes YES true True TRUE on On ON".split(" ").map((word) => [word, true] as const),
  ..."n N no No NO false False FALSE off Off OFF".split(" ").map((word) => [word, false] as const),
  ...["", "~", "null", "Null", "NULL"].map((word) => [word, null] as const),
]);
const LONGEST_WORD = 5;

const RADIX_INTEGER = /^([-+]?)(?:(0[xX][\da-fA-F]+|0[bB][01]+|0[oO][0-7]+)|0([0-7]+))$/;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

/** The value that kubectl gives an unquoted scalar. */
export function resolveScalar(text: string): string | number | boolean | null {
  if (text.length <= LONGEST_WORD) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  // Only a digit, a sign or a dot can start a number, and all of them sort before letters.
  if (text.charCodeAt(0) > 0x39) return text;
  return resolveNumber(text.replaceAll("_", "")) ?? text;
}

/** As `resolveScalar`, but an integer beyond 2^53 is a bigint. */
export function resolveExactScalar(text: string): ReturnType<typeof resolveScalar> | bigint {
  const value = resolveScalar(text);
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  const digits = text.replaceAll("_", "");
  const [, sign, prefixed, octal] = RADIX_INTEGER.exec(digits) ?? [];
  if (sign !== undefined) return (sign === "-" ? -1n : 1n) * BigInt(prefixed ?? `0o${octal}`);
  // kubectl writes a float such as 1e18 out in full, as JavaScript does.
  const integer = [digits, String(value)].find((spelling) => /^[-+]?\d+$/.test(spelling));
  return integer === undefined ? value : BigInt(integer);
}

function resolveNumber(digits: string): number | undefined {
  const [, sign, prefixed, octal] = RADIX_INTEGER.exec(digits) ?? [];
  if (sign !== undefined) return (sign === "-" ? -1 : 1) * Number(prefixed ?? `0o${octal}`);
  const value = DECIMAL.test(digits) ? Number(digits) : undefined;
  return Number.isFinite(value) ? value : undefined;
}
