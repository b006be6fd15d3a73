import { goFloat } from "../../../core/index.js";
import { traversal } from "../cost.js";
import { fail } from "../errors.js";
import { utf8 } from "../go-text.js";
import { forEachType, type Library } from "../overload.js";
import { checkedInt, fullName, typeNameOf, TypeValue, Uint, type Value } from "../values.js";

export function inconvertible(kind: string): never {
  return fail(`type conversion error from 'string' to '${fullName(kind)}'`);
}

const BOOLEANS = new Map([
  ...["1", "t", "T", "true", "True", "TRUE"].map((text) => [text, true] as const),
  ...["0", "f", "F", "false", "False", "FALSE"].map((text) => [text, false] as const),
]);

function parseSigned(text: string): bigint {
  const value = /^[+-]?\d+$/.test(text) ? BigInt(text) : undefined;
  return value !== undefined && BigInt.asIntN(64, value) === value ? value : inconvertible("int");
}

function parseUnsigned(text: string): Uint {
  return /^\d+$/.test(text) && BigInt(text) < 2n ** 64n ? new Uint(BigInt(text)) : inconvertible("uint");
}

function parseDouble(given: string): number {
  const text = given.replace(/(?<=\d)_(?=\d)/g, "");
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const [, sign, whole, fraction = "", exponent] =
    /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i.exec(text) ?? [];
  const decimal = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : NaN;
  const value =
    whole === undefined
      ? decimal
      : Number(`${sign}1`) * Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length);
  return Number.isFinite(value) ? value : inconvertible("double");
}

export function textOfBytes(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return fail("invalid UTF-8 in bytes, cannot convert to string");
  }
}

export const conversions: Library = {
  "dyn(T): dyn": (value: Value) => value,
  "type(T): type": (value: Value) => new TypeValue(typeNameOf(value)),
  ...forEachType(["bool", "bytes", "double", "duration", "int", "string", "timestamp", "uint"], (type) => ({
    [`${type}(${type}): ${type}`]: (value: Value) => value,
  })),
  "bool(string): bool": (text: string) => BOOLEANS.get(text) ?? inconvertible("bool"),
  "bytes(string): bytes": { run: utf8, cost: (text: string) => traversal(text.length), steps: 100 },
  "double(int): double": (value: bigint) => Number(value),
  "double(uint): double": ({ value }: Uint) => Number(value),
  "double(string): double": { run: parseDouble, steps: 50 },
  "int(uint): int": ({ value }: Uint) => checkedInt(value),
  "int(double): int": (value: number) =>
    Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : fail("integer overflow"),
  "int(string): int": { run: parseSigned, steps: 30 },
  "uint(int): uint": (value: bigint) => new Uint(value),
  "uint(double): uint": (value: number) =>
    value >= 0 && value < 2 ** 64 ? new Uint(BigInt(Math.trunc(value))) : fail("unsigned integer overflow"),
  "uint(string): uint": { run: parseUnsigned, steps: 30 },
  "string(bool): string": (value: boolean) => String(value),
  "string(int): string": (value: bigint) => String(value),
  "string(uint): string": ({ value }: Uint) => String(value),
  "string(double): string": { run: (value: number) => goFloat(value), steps: 80 },
  "string(bytes): string": {
    run: textOfBytes,
    cost: (bytes: Uint8Array) => traversal(bytes.length),
    steps: 300,
  },
};
