// Numbers, strings and times as Go spells them.

/** Go's `%g`. */
export function goFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  if (value === 0) return Object.is(value, -0) ? "-0" : "0";
  const scientific = value.toExponential();
  const exponent = Number(scientific.slice(scientific.indexOf("e") + 1));
  return exponent < -4 || exponent >= 6 ? scientific.replace(/(?<=e.)\d$/, "0$&") : String(value);
}

const ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
  '"': '"',
};

/** The value of what stands between a string's quotes. `unknown` answers for any other escape. */
export function goUnescape(body: string, unknown: (escape: string) => string): string {
  const escapes = /(?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})+|\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\./gu;
  return body.replace(escapes, (escape) => {
    if (escape.length <= 3) return ESCAPES[escape.slice(1)] ?? unknown(escape);
    if (/^\\u/i.test(escape)) return String.fromCodePoint(Math.min(parseInt(escape.slice(2), 16), 0x10ffff));
    const codes = escape.split("\\").slice(1);
    const bytes = codes.map((code) => (code[0] === "x" ? parseInt(code.slice(1), 16) : parseInt(code, 8)));
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(bytes));
  });
}

const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)T([01]?\d|2[0-3])(:[0-5]\d:[0-5]\d)(?:[.,](\d+))?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))$/;

/** Nanoseconds since 1970, and the zone's offset in minutes. */
export function parseRfc3339(text: string): { nanoseconds: bigint; offset: number } | undefined {
  const [, date, hour = "", rest = "", fraction = "", sign, hours = 0, minutes = 0] =
    RFC_3339.exec(text) ?? [];
  if (date === undefined) return undefined;
  const local = new Date(`${date}T${hour.padStart(2, "0")}${rest}Z`);
  // A Date rolls the 30th of February over.
  if (local.getUTCDate() !== Number(date.slice(8))) return undefined;
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  const seconds = BigInt(local.getTime() / 1000 - offset * 60);
  return { nanoseconds: seconds * 1_000_000_000n + BigInt(fraction.slice(0, 9).padEnd(9, "0")), offset };
}
