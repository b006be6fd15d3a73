// Kubernetes' quantities, such as `500m` and `1.5Gi`.

/** `digits` times ten to the `exponent`. */
export interface Amount {
  readonly digits: bigint;
  readonly exponent: number;
  /** The server holds some amounts as long decimals, and never takes one of those for an integer. */
  readonly isLong: boolean;
}

export interface ParsedQuantity extends Amount {
  /** As in `1Ki`, `1k` and `1e3`. The server writes an amount back in the notation that it was given. */
  readonly notation: "binary" | "decimal" | "exponent";
}

export const NANO = -9;
export const MILLI = -3;
const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const LARGEST_BINARY = 2n ** 63n - 1n;
/** Of a quantity outside CEL, and of its exponent. Arithmetic beyond that could take minutes. */
const MOST_DIGITS = 1000;

const tenTo = (exponent: number): bigint => 10n ** BigInt(exponent);

/**
 * The amount, or the server's reason for refusing the text. An exponent may be huge, so `powerOfTen` can count the
 * work.
 */
export function parseQuantity(
  text: string,
  powerOfTen: (exponent: number) => bigint,
): ParsedQuantity | string {
  const match = /^(?!$)([+-]?)(\d*)(?:\.(\d*))?((?:[eEinumkKMGTP]+[+-]?\d*|[+-]\d*)?)$/.exec(text);
  if (match === null)
    return "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
  const [, sign, whole = "", fraction = "", suffix = ""] = match;
  const binaryPower = Math.max(BINARY_SUFFIXES.indexOf(suffix), 0);
  const scale = binaryPower > 0 ? 0 : decimalExponent(suffix);
  if (scale === undefined) return "unable to parse quantity's suffix";
  let exponent = scale - fraction.length;
  let digits = BigInt(whole + fraction) << BigInt(10 * binaryPower);
  const width = Math.max(whole.replace(/^0+/, "").length, 1) + fraction.length;
  const isLong =
    binaryPower > 0 ? fraction !== "" || width + 3 * binaryPower > 14 : width > 18 || exponent < NANO;
  if (isLong && whole + fraction === "") return "unable to parse numeric part of quantity";
  if (isLong && digits !== 0n) {
    [digits, exponent] = [rescale(digits, exponent - NANO, powerOfTen), NANO];
    if (binaryPower > 0 && digits > LARGEST_BINARY * powerOfTen(-NANO))
      [digits, exponent] = [LARGEST_BINARY, 0];
  }
  const notation = binaryPower > 0 ? "binary" : DECIMAL_SUFFIXES.includes(suffix) ? "decimal" : "exponent";
  return { digits: sign === "-" ? -digits : digits, exponent, isLong, notation };
}

function decimalExponent(suffix: string): number | undefined {
  if (DECIMAL_SUFFIXES.includes(suffix)) return NANO + 3 * DECIMAL_SUFFIXES.indexOf(suffix);
  if (!/^[eE][+-]?\d+$/.test(suffix)) return undefined;
  const exponent = BigInt(suffix.slice(1));
  return BigInt.asIntN(64, exponent) === exponent ? Number(BigInt.asIntN(32, exponent)) : undefined;
}

/** Moves the decimal point to the right. A fraction that is left rounds away from zero. */
function rescale(digits: bigint, places: number, powerOfTen = tenTo): bigint {
  const unit = powerOfTen(Math.abs(places));
  if (places >= 0) return digits * unit;
  return (digits < 0n ? digits - unit + 1n : digits + unit - 1n) / unit;
}

/** Like `parseQuantity`, for callers that do not count the work. */
export function parseBoundedQuantity(text: string): ParsedQuantity | string {
  if (text.length > MOST_DIGITS) return `it is longer than ${MOST_DIGITS} characters`;
  const exponent = Number(/[eE][+-]?(\d+)/.exec(text)?.[1] ?? 0);
  return exponent > MOST_DIGITS ? `its exponent is beyond ${MOST_DIGITS}` : parseQuantity(text, tenTo);
}

/** A field of a built-in kind, which may be a number or have spaces around it. Undefined if it is no quantity. */
export function readQuantity(value: string | number | bigint): ParsedQuantity | undefined {
  const text = String(value);
  // The server trims the field before it reads JSON's escapes, so a tab or a line break stays.
  if (/[\t-\r]/.test(text)) return undefined;
  const quantity = parseBoundedQuantity(text.trim());
  return typeof quantity === "string" ? undefined : quantity;
}

export function nanosOf({ digits, exponent }: Amount): bigint {
  return rescale(digits, exponent - NANO);
}

/** The server's spelling: `0.5` is `500m`, and `1024Mi` is `1Gi`. It rounds up to ten to the `finest`. */
export function formatQuantity(quantity: ParsedQuantity, finest: number = NANO): string {
  const { digits, exponent, notation } = quantity;
  const nanos = rescale(rescale(digits, exponent - finest), finest - NANO);
  if (nanos === 0n) return "0";
  const units = nanos / tenTo(-NANO);
  if (notation === "binary" && nanos % tenTo(-NANO) === 0n && (units >= 1024n || units <= -1024n)) {
    const [count, steps] = reduce(units, 1024n, BINARY_SUFFIXES.length - 1);
    return `${count}${BINARY_SUFFIXES[steps]}`;
  }
  const hasExponent = notation === "exponent";
  const [count, steps] = reduce(nanos, 1000n, hasExponent ? Infinity : DECIMAL_SUFFIXES.length - 1);
  const power = NANO + 3 * steps;
  return `${count}${hasExponent && power !== 0 ? `e${power}` : DECIMAL_SUFFIXES[steps]}`;
}

function reduce(count: bigint, base: bigint, mostSteps: number): [count: bigint, steps: number] {
  let steps = 0;
  for (; steps < mostSteps && count % base === 0n; steps++) count /= base;
  return [count, steps];
}
