const NANOSECONDS_IN: Readonly<Record<string, number>> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 60e9,
  h: 3600e9,
};

/** The nanoseconds in a text such as `-1h30.5m`. Undefined where Go's `time.ParseDuration` refuses it. */
export function parseGoDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0n;
  const term = /(?=\.?\d)0*(\d{0,19})(?:\.(\d*))?([nuµμm]?s|m|h)/y;
  let total = 0n;
  do {
    const [, whole = "", fraction = "", name = ""] = term.exec(unsigned) ?? [];
    const unit = NANOSECONDS_IN[name];
    if (unit === undefined) return undefined;
    total += BigInt(whole) * BigInt(unit) + partOf(unit, fraction);
  } while (term.lastIndex < unsigned.length);
  if (text.startsWith("-")) total = -total;
  return BigInt.asIntN(64, total) === total ? total : undefined;
}

/** Go reads as many digits as fit 63 bits and goes on in floating point, which decides the last nanosecond. */
function partOf(unit: number, fraction: string): bigint {
  let [numerator, denominator] = [0n, 1];
  for (const digit of fraction) {
    const next = numerator * 10n + BigInt(digit);
    if (next > 2n ** 63n) break;
    [numerator, denominator] = [next, denominator * 10];
  }
  return BigInt(Math.trunc(Number(numerator) * (unit / denominator)));
}
