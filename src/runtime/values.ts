// Quantities and durations, as users calculate with them.
import {
  formatQuantity,
  NANO,
  nanosOf,
  parseBoundedQuantity,
  type ParsedQuantity,
  parseGoDuration,
} from "../core/index.js";

const LONGEST_QUOTE = 40;

export type QuantityInput = Quantity | string | number | bigint;

/** An exact amount, such as `500m` or `1.5Gi`. It never changes. */
export class Quantity {
  // Not #private, so that `deepEqual` tells two amounts apart.
  private readonly nanos: bigint;
  private readonly notation: ParsedQuantity["notation"];

  constructor(nanos: bigint, notation: ParsedQuantity["notation"]) {
    this.nanos = nanos;
    this.notation = notation;
  }

  /** The sum, in this one's notation unless this one is zero. */
  plus(other: QuantityInput): Quantity {
    const { nanos, notation } = quantity(other);
    return new Quantity(this.nanos + nanos, this.nanos === 0n ? notation : this.notation);
  }

  /** The difference, in this one's notation unless this one is zero. */
  minus(other: QuantityInput): Quantity {
    const { nanos, notation } = quantity(other);
    return this.plus(new Quantity(-nanos, notation));
  }

  /** -1 if this one is less, 0 if they are equal, and 1 if it is more. */
  compare(other: QuantityInput): -1 | 0 | 1 {
    const { nanos } = quantity(other);
    return this.nanos < nanos ? -1 : this.nanos > nanos ? 1 : 0;
  }

  /** The nearest number, in cores or bytes: 0.5 for `500m`. */
  toNumber(): number {
    return Number(`${this.nanos}e${NANO}`);
  }

  /** The canonical form: `1500m` for `1.5`, and `1Gi` for `1024Mi`. */
  toString(): string {
    return formatQuantity({ digits: this.nanos, exponent: NANO, isLong: true, notation: this.notation });
  }

  toJSON(): string {
    return this.toString();
  }

  /** Without this, `<` would compare two quantities as texts. */
  [Symbol.toPrimitive](hint: string): string | number {
    return hint === "number" ? this.toNumber() : this.toString();
  }
}

/** Reads one of Kubernetes' quantities, or throws a `TypeError`. */
export function quantity(value: QuantityInput): Quantity {
  if (value instanceof Quantity) return value;
  const parsed = parseBoundedQuantity(String(value));
  if (typeof parsed !== "string") return new Quantity(nanosOf(parsed), parsed.notation);
  throw new TypeError(`${quoted(value)} is not a quantity such as 500m or 2Gi: ${parsed}`);
}

/** The milliseconds in one of Go's durations, such as `1h30m`. Throws a `TypeError` for any other text. */
export function durationMs(text: string): number {
  const nanoseconds = typeof text === "string" ? parseGoDuration(text) : undefined;
  if (nanoseconds !== undefined) return Number(`${nanoseconds}e-6`);
  throw new TypeError(
    `${quoted(text)} is not a duration such as 1h30m: the units are ns, us, ms, s, m and h, up to 292 years in all`,
  );
}

function quoted(value: unknown): string {
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}…` : value);
}
