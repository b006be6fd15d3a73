import { childPath, setField } from "../../runtime/json-values.js";
import { exactTableOf } from "../../runtime/rest/exact-integers.js";
import { getBigInt, parseJson, stringifyJson } from "../../runtime/rest/json.js";

type Container = Record<string, unknown>;

/** Beyond this, the server holds a number as a float too. */
const LARGEST_INTEGER = 2 ** 64;

export function holdsLargeInteger(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return isLarge(value);
  for (const key in value) if (holdsLargeInteger((value as Container)[key])) return true;
  return false;
}

/**
 * A copy of what a handler made of `source`, with each integer beyond 2^53 as a bigint. One that the handler
 * assigned to another field has left its digits behind, and gets those of the source's integer that it equals.
 */
export function withBigInts(result: object, source: object): object {
  const digitsByNumber = new Map<number, Set<bigint>>();
  replaceLarge(source, (digits) => {
    digitsByNumber.set(Number(digits), (digitsByNumber.get(Number(digits)) ?? new Set<bigint>()).add(digits));
    return digits;
  });
  return replaceLarge(result, (digits, isRounded, path) => {
    const known = digitsByNumber.get(Number(digits));
    if (!isRounded || known === undefined || known.has(digits)) return digits;
    if (known.size === 1) return [...known][0]!;
    throw new RangeError(
      `${path} could be any of ${[...known].join(", ")}; copy it with getBigInt and setBigInt`,
    );
  });
}

function isLarge(value: unknown): boolean {
  if (typeof value !== "number") return typeof value === "bigint";
  return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= LARGEST_INTEGER;
}

function replaceLarge(
  root: object,
  replace: (digits: bigint, isRounded: boolean, path: string) => bigint,
): object {
  const visit = (written: Container, original: Container, path: string): void => {
    const replaced: [string, bigint][] = [];
    for (const [key, value] of Object.entries(written)) {
      const place = Array.isArray(written) ? `${path}[${key}]` : childPath(path, key);
      if (typeof value === "object" && value !== null) {
        visit(value as Container, (original[key] ?? {}) as Container, place);
      } else if (isLarge(value)) {
        const digits = getBigInt(written, key)!;
        const hadDigits =
          typeof original[key] === "bigint" || Number(exactTableOf(original)?.[key]) === value;
        replaced.push([key, replace(digits, !hadDigits && String(digits) === String(value), place)]);
      }
    }
    for (const [key, digits] of replaced) setField(written, key, digits);
  };
  // Through JSON, so that the digits are those that a request would carry.
  const copy = parseJson(stringifyJson(root)) as Container;
  visit(copy, root as Container, "");
  return copy;
}
