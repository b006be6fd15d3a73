// Kubernetes' quantity library.
import { type Amount, parseQuantity } from "../../../core/index.js";
import { work } from "../cost.js";
import { fail } from "../errors.js";
import { type Library, parser } from "../overload.js";
import { Boxed, type Equality, order, type Value } from "../values.js";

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

function toQuantity(text: string): Quantity {
  const amount = parseQuantity(text, powerOfTen);
  return typeof amount === "string" ? fail(amount) : new Quantity(amount);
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
  "quantity(string): quantity": parser(toQuantity),
  "isQuantity(string): bool": parser((text: string) => typeof parseQuantity(text, powerOfTen) !== "string"),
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
