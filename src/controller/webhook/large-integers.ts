import {
  isContainer,
  needsDigits,
  parseJson,
  stringifyJson,
  unknownDigits,
  withBigInts as copyWithBigInts,
} from "../../core/index.js";

export function holdsLargeInteger(value: unknown): boolean {
  return largeIntegersIn(value).length > 0;
}

/**
 * A copy of what a handler made of `source`, with each integer beyond 2^53 as a bigint. One that the handler
 * assigned to another field has left its digits behind, and gets those of the source's integer that it equals.
 */
export function withBigInts(result: object, source: object): object {
  const digitsByNumber = new Map<number, Set<bigint>>();
  for (const digits of largeIntegersIn(copyWithBigInts(source))) {
    if (typeof digits !== "bigint") continue;
    digitsByNumber.set(Number(digits), (digitsByNumber.get(Number(digits)) ?? new Set<bigint>()).add(digits));
  }
  const exact = copyWithBigInts(result, (rounded, path) => {
    const [only, ...others] = digitsByNumber.get(rounded) ?? [];
    if (only === undefined) throw unknownDigits(path);
    if (others.length === 0) return only;
    throw new RangeError(
      `${path} could be any of ${[only, ...others].join(", ")}; copy it with getBigInt and setBigInt`,
    );
  });
  // Through JSON, so that it holds what a request would carry.
  return copyWithBigInts(parseJson(stringifyJson(exact)) as object);
}

function largeIntegersIn(root: unknown): (number | bigint)[] {
  const found: (number | bigint)[] = [];
  const containers = new Set<object>([[root]]);
  for (const container of containers) {
    for (const value of Object.values(container)) {
      if (isContainer(value)) containers.add(value);
      else if (typeof value === "bigint" || needsDigits(value)) found.push(value);
    }
  }
  return found;
}
