// Kubernetes' semver library. npm's `semver` takes other texts, and stops at 2^53.
import { work } from "../cost.js";
import { attempt, CelError, fail } from "../errors.js";
import { compareText, goQuote, splitAtMost } from "../go-text.js";
import { type Library, parser } from "../overload.js";
import { Boxed, type Equality, order, type Value } from "../values.js";

type Identifier = bigint | string;

class Semver extends Boxed {
  readonly numbers: readonly bigint[];
  readonly prerelease: readonly Identifier[];

  constructor(numbers: readonly bigint[], prerelease: readonly Identifier[]) {
    super();
    this.numbers = numbers;
    this.prerelease = prerelease;
  }

  get kind(): string {
    return "semver";
  }

  equals(other: Value): Equality {
    return other instanceof Semver ? compareTo(this, other) === 0 : undefined;
  }
}

function checkCharacters(text: string, pattern: RegExp, part: string): string {
  return pattern.test(text) ? text : fail(`Invalid character(s) found in ${part} ${goQuote(text)}`);
}

function readNumber(digits: string, part: string): bigint {
  if (/^0./.test(digits)) fail(`${part} must not contain leading zeroes ${goQuote(digits)}`);
  if (digits !== "" && BigInt(digits) < 2n ** 64n) return BigInt(digits);
  return fail(`strconv.ParseUint: parsing "${digits}": ${digits ? "value out of range" : "invalid syntax"}`);
}

const WORD = /^[A-Za-z\d-]*$/;

function readIdentifier(text: string): Identifier {
  if (text === "") fail("Prerelease is empty");
  return /^\d+$/.test(text)
    ? readNumber(text, "Numeric PreRelease version")
    : checkCharacters(text, WORD, "prerelease");
}

/** Drops a `v` and leading zeros, and fills in a missing minor or patch. */
function normalized(text: string): string {
  const parts = splitAtMost(text.replace(/^v/, ""), ".", 3).map((part) =>
    part.length > 1 ? part.replace(/^0+/, "").replace(/^(?!\d)/, "0") : part,
  );
  if (parts.length < 3 && /[+-]/.test(parts.at(-1)!))
    fail("short version cannot contain PreRelease/Build meta data");
  return [...parts, "0", "0"].slice(0, 3).join(".");
}

function parseSemver(given: string, normalizes = false): Semver {
  const text = normalizes ? normalized(given) : given;
  if (text === "") fail("Version string empty");
  const [major, minor, rest] = splitAtMost(text, ".", 3);
  if (rest === undefined) fail("No Major.Minor.Patch elements found");
  const [version, build] = splitAtMost(rest, "+", 2);
  const [patch, prerelease] = splitAtMost(version!, "-", 2);
  const numbers = Object.entries({ Major: major!, Minor: minor!, Patch: patch! }).map(([name, digits]) =>
    readNumber(checkCharacters(digits, /^\d*$/, `${name.toLowerCase()} number`), `${name} number`),
  );
  const identifiers = prerelease?.split(".").map(readIdentifier) ?? [];
  for (const part of build?.split(".") ?? [])
    checkCharacters(part || fail("Build meta data is empty"), WORD, "build meta data");
  return new Semver(numbers, identifiers);
}

function compareIdentifiers(first: readonly Identifier[], second: readonly Identifier[]): number {
  work(first.length * 5);
  const index = first.findIndex((identifier, at) => identifier !== second[at]);
  const [left, right] = [first[index], second[index]];
  if (left === undefined || right === undefined) return order(first.length, second.length);
  if (typeof left === "string") return typeof right === "string" ? compareText(left, right) : 1;
  return typeof right === "string" ? -1 : order(left, right);
}

function compareTo(first: Semver, second: Semver): number {
  const isRelease = ({ prerelease }: Semver): number => Number(prerelease.length === 0);
  return (
    compareIdentifiers(first.numbers, second.numbers) ||
    isRelease(first) - isRelease(second) ||
    compareIdentifiers(first.prerelease, second.prerelease)
  );
}

function isSemver(text: string, normalizes?: boolean): boolean {
  return !(attempt(() => parseSemver(text, normalizes)) instanceof CelError);
}

export const semvers: Library = {
  "semver(string): semver": parser(parseSemver),
  "semver(string, bool): semver": parser(parseSemver),
  "isSemver(string): bool": parser(isSemver),
  "isSemver(string, bool): bool": parser(isSemver),
  "(semver).isGreaterThan(semver): bool": (first: Semver, second: Semver) => compareTo(first, second) > 0,
  "(semver).isLessThan(semver): bool": (first: Semver, second: Semver) => compareTo(first, second) < 0,
  "(semver).compareTo(semver): int": (first: Semver, second: Semver) => BigInt(compareTo(first, second)),
  "(semver).major(): int": ({ numbers }: Semver) => BigInt.asIntN(64, numbers[0]!),
  "(semver).minor(): int": ({ numbers }: Semver) => BigInt.asIntN(64, numbers[1]!),
  "(semver).patch(): int": ({ numbers }: Semver) => BigInt.asIntN(64, numbers[2]!),
};
