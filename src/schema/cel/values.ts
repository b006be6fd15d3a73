import { goFloat } from "../../core/index.js";
import { work } from "./cost.js";
import { fail } from "./errors.js";
import { compareText, hasSurrogates } from "./go-text.js";

/** An `int` is a bigint and a `double` is a number. */
export type Value = null | boolean | bigint | number | string | Uint8Array | Boxed;

/** Undefined where the server has no `==` for the pair. */
export type Equality = boolean | undefined;

/** A value that JavaScript has no type for. */
export abstract class Boxed {
  /** Its type, as signatures spell it. */
  abstract get kind(): string;
  abstract equals(other: Value): Equality;
}

export function kindOf(value: Value): string {
  switch (typeof value) {
    case "string":
      return "string";
    case "bigint":
      return "int";
    case "boolean":
      return "bool";
    case "number":
      return "double";
    default:
      return value === null ? "null_type" : value instanceof Boxed ? value.kind : "bytes";
  }
}

const FULL_NAMES: Readonly<Record<string, string>> = {
  duration: "google.protobuf.Duration",
  timestamp: "google.protobuf.Timestamp",
  optional: "optional_type",
  url: "kubernetes.URL",
  ip: "net.IP",
  cidr: "net.CIDR",
  quantity: "kubernetes.Quantity",
  semver: "kubernetes.Semver",
  format: "kubernetes.NamedFormat",
};

/** The name that rules and messages give a type. */
export function fullName(kind: string): string {
  return FULL_NAMES[kind] ?? kind;
}

export function typeNameOf(value: Value): string {
  return fullName(kindOf(value));
}

export class Uint extends Boxed {
  readonly value: bigint;

  constructor(value: bigint) {
    super();
    this.value = BigInt.asUintN(64, value) === value ? value : fail("unsigned integer overflow");
  }

  get kind(): string {
    return "uint";
  }

  equals(other: Value): boolean {
    return compare(this, other) === 0;
  }
}

export function checkedInt(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : fail("integer overflow");
}

export const SECOND = 1_000_000_000n;

export class Duration extends Boxed {
  readonly nanoseconds: bigint;

  constructor(nanoseconds: bigint) {
    super();
    this.nanoseconds = checkedInt(nanoseconds);
  }

  get kind(): string {
    return "duration";
  }

  equals(other: Value): boolean {
    return other instanceof Duration && other.nanoseconds === this.nanoseconds;
  }
}

export class Timestamp extends Boxed {
  /** Since 1970. */
  readonly nanoseconds: bigint;
  /** Minutes east of UTC. Only its text depends on them. */
  readonly offset: number;

  constructor(nanoseconds: bigint, offset = 0) {
    super();
    this.nanoseconds = nanoseconds;
    this.offset = offset;
  }

  get kind(): string {
    return "timestamp";
  }

  equals(other: Value): boolean {
    return other instanceof Timestamp && other.nanoseconds === this.nanoseconds;
  }
}

export class Optional extends Boxed {
  readonly value: Value | undefined;

  constructor(value?: Value) {
    super();
    this.value = value;
  }

  get kind(): string {
    return "optional";
  }

  equals(other: Value): Equality {
    if (!(other instanceof Optional)) return false;
    if (this.value === undefined || other.value === undefined) return this.value === other.value;
    return equal(this.value, other.value);
  }
}

/** What `type()` gives. */
export class TypeValue extends Boxed {
  readonly name: string;

  constructor(name: string) {
    super();
    this.name = name;
  }

  get kind(): string {
    return "type";
  }

  equals(other: Value): boolean {
    return other instanceof TypeValue && other.name === this.name;
  }
}

export function equal(first: Value, second: Value): Equality {
  if (typeof first === "string" || typeof first === "boolean" || first === null || second === null)
    return first === second;
  return first instanceof Boxed ? first.equals(second) : compare(first, second) === 0;
}

/** Negative, zero or positive. NaN if either is NaN, and undefined if the two have no order. */
export function compare(first: Value, second: Value): number | undefined {
  if (typeof first === "string") return typeof second === "string" ? compareText(first, second) : undefined;
  const [left, right] = [numberIn(first), numberIn(second)];
  if (left !== undefined && right !== undefined)
    return typeof left === typeof right ? order(left, right) : order(Number(left), Number(right));
  if (kindOf(first) !== kindOf(second)) return undefined;
  if (typeof first === "boolean") return Number(first) - Number(second);
  if (first instanceof Duration || first instanceof Timestamp)
    return order(first.nanoseconds, (second as Duration).nanoseconds);
  return first instanceof Uint8Array ? compareBytes(first, second as Uint8Array) : undefined;
}

export function order(first: number | bigint, second: number | bigint): number {
  return first < second ? -1 : first > second ? 1 : first === second ? 0 : NaN;
}

function numberIn(value: Value): number | bigint | undefined {
  if (typeof value === "bigint" || typeof value === "number") return value;
  return value instanceof Uint ? value.value : undefined;
}

/** A number of any of the three types, if it is whole. */
export function wholeNumberIn(value: Value): bigint | undefined {
  const number = numberIn(value);
  return typeof number !== "number" ? number : Number.isInteger(number) ? BigInt(number) : undefined;
}

function compareBytes(first: Uint8Array, second: Uint8Array): number {
  work(first.length);
  const index = first.findIndex((byte, at) => byte !== second[at]);
  return index < 0 ? order(first.length, second.length) : order(first[index]!, second[index] ?? -1);
}

/** CEL counts code points. Most text can stand for its own list of them. */
export function codePoints(text: string): string | string[] {
  if (!hasSurrogates(text)) return text;
  work(text.length * 3);
  return Array.from(text);
}

/** A key or an index, as a message shows it. */
export function describe(value: Value): string {
  if (typeof value === "number") return goFloat(value);
  if (value instanceof Uint) return String(value.value);
  return typeof value === "object" && value !== null ? typeNameOf(value) : String(value);
}
