// Kubernetes' quantity library.
import { work } from "../cost.js";
import { attempt, CelError, fail } from "../errors.js";
import { type Library, parser } from "../overload.js";
import { Boxed, type Equality, order, type Value } from "../values.js";

/** `digits` times ten to the `exponent`. */
interface Amount {
  readonly digits: bigint;
  readonly exponent: number;
  /** The server holds some amounts as long decimals, and never takes one of those for an integer. */
  readonly isLong: boolean;
}

class Quantity extends Boxed {
  readonly amount: Amount;
  /** The server has no `==` whose right side came from `add` or `sub`. */
  readonly isComputed: boolean;

  constructor(amount: Amount, isComputed = false) {
    super();
    this.amount = amount;
    this.isComputed = isComputed;
  }

  get kind(): string {
    return "quantity";
  }

  equals(other: Value): Equality {
    return other instanceof Quantity && !other.isComputed ? compareTo(this, other) === 0 : undefined;
  }
}

function powerOfTen(exponent: number): bigint {
  work(20 + exponent * 50);
  return 10n ** BigInt(exponent);
}

function fits(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const NANO = -9;
const LARGEST_BINARY = 2n ** 63n - 1n;

function decimalExponent(suffix: string): number {
  if (DECIMAL_SUFFIXES.includes(suffix)) return NANO + 3 * DECIMAL_SUFFIXES.indexOf(suffix);
  const exponent = /^[eE][+-]?\d+$/.test(suffix) ? BigInt(suffix.slice(1)) : undefined;
  if (exponent === undefined || !fits(exponent)) fail("unable to parse quantity's suffix");
  return Number(BigInt.asIntN(32, exponent));
}

function parseQuantity(text: string): Quantity {
  const [, sign, whole = "", fraction = "", suffix = ""] =
    /^(?!$)([+-]?)(\d*)(?:\.(\d*))?((?:[eEinumkKMGTP]+[+-]?\d*|[+-]\d*)?)$/.exec(text) ??
    fail("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'");
  const binaryPower = BINARY_SUFFIXES.indexOf(suffix) + 1;
  let exponent = (binaryPower > 0 ? 0 : decimalExponent(suffix)) - fraction.length;
  let digits = BigInt(whole + fraction) << BigInt(10 * binaryPower);
  const width = Math.max(whole.replace(/^0+/, "").length, 1) + fraction.length;
  const isLong =
    binaryPower > 0 ? fraction !== "" || width + 3 * binaryPower > 14 : width > 18 || exponent < NANO;
  if (isLong && whole + fraction === "") fail("unable to parse numeric part of quantity");
  if (isLong && digits !== 0n) {
    // Whatever is left below a nano rounds away from zero.
    const unit = powerOfTen(Math.abs(exponent - NANO));
    [digits, exponent] = [exponent < NANO ? (digits + unit - 1n) / unit : digits * unit, NANO];
    if (binaryPower > 0 && digits > LARGEST_BINARY * powerOfTen(-NANO))
      [digits, exponent] = [LARGEST_BINARY, 0];
  }
  return new Quantity({ digits: sign === "-" ? -digits : digits, exponent, isLong });
}

function aligned(first: Amount, second: Amount): [first: bigint, second: bigint, exponent: number] {
  const exponent = Math.min(first.exponent, second.exponent);
  const scale = (amount: Amount): bigint => amount.digits * powerOfTen(amount.exponent - exponent);
  return [scale(first), scale(second), exponent];
}

function compareTo(first: Quantity, second: Quantity): number {
  const [left, right] = aligned(first.amount, second.amount);
  return order(left, right);
}

function plus({ amount }: Quantity, operand: Quantity | bigint, sign: bigint): Quantity {
  const given =
    typeof operand === "bigint" ? { digits: operand, exponent: 0, isLong: false } : operand.amount;
  const other = { ...given, digits: given.digits * sign };
  const isLong = amount.isLong || other.isLong;
  if (!isLong && (amount.digits === 0n || other.digits === 0n))
    return new Quantity(other.digits === 0n ? amount : other, true);
  const [left, right, exponent] = aligned(amount, other);
  const digits = left + right;
  return new Quantity({ digits, exponent, isLong: isLong || ![left, right, digits].every(fits) }, true);
}

function asInteger({ amount: { digits, exponent, isLong } }: Quantity): bigint | undefined {
  if (isLong || exponent < 0) return undefined;
  const value = digits * powerOfTen(Math.min(exponent, 19));
  return fits(value) ? value : undefined;
}

/** Go multiplies two powers from tables, and the last digit of the result depends on it. */
function floatPowerOfTen(exponent: number): number {
  const [coarse, fine] = [Math.trunc(exponent / 32) * 32, Math.abs(exponent) % 32];
  return exponent < 0
    ? Number(`1e${coarse}`) / Number(`1e${fine}`)
    : Number(`1e${coarse}`) * Number(`1e${fine}`);
}

export const quantities: Library = {
  "quantity(string): quantity": parser(parseQuantity),
  "isQuantity(string): bool": parser(
    (text: string) => !(attempt(() => parseQuantity(text)) instanceof CelError),
  ),
  "sign(quantity): int": ({ amount }: Quantity) => BigInt(order(amount.digits, 0n)),
  "(quantity).isGreaterThan(quantity): bool": (first: Quantity, second: Quantity) =>
    compareTo(first, second) > 0,
  "(quantity).isLessThan(quantity): bool": (first: Quantity, second: Quantity) =>
    compareTo(first, second) < 0,
  "(quantity).compareTo(quantity): int": (first: Quantity, second: Quantity) =>
    BigInt(compareTo(first, second)),
  "(quantity).isInteger(): bool": (quantity: Quantity) => asInteger(quantity) !== undefined,
  "(quantity).asInteger(): int": (quantity: Quantity) =>
    asInteger(quantity) ?? fail("cannot convert value to integer"),
  "(quantity).asApproximateFloat(): double": {
    run: ({ amount }: Quantity) => Number(amount.digits) * floatPowerOfTen(amount.exponent),
    steps: 50,
  },
  "(quantity).add(quantity): quantity": (first: Quantity, second: Quantity) => plus(first, second, 1n),
  "(quantity).add(int): quantity": (first: Quantity, second: bigint) => plus(first, second, 1n),
  "(quantity).sub(quantity): quantity": (first: Quantity, second: Quantity) => plus(first, second, -1n),
  "(quantity).sub(int): quantity": (first: Quantity, second: bigint) => plus(first, second, -1n),
};
