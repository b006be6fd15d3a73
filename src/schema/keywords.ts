import { RE2JS } from "re2js";
import {
  canonicalJson,
  childPath,
  type Fault,
  invalid,
  isBeyondSafeRange,
  isObject,
  type JsonObject,
  required,
  tooFew,
  tooLong,
  tooMany,
  tooShort,
  unsupported,
  violation,
  wrongType,
} from "../core/index.js";
import { closestBranch } from "./closest-branch.js";
import { type Correlation, exact } from "./correlation.js";
import { matchesFormat } from "./formats.js";
import { isAtLeast, type KubernetesVersion, NEWEST_KUBERNETES } from "./kubernetes-version.js";
import { type LinkedSchema, shapeOfField } from "./linked-schema.js";
import { checkNumberFormat } from "./number-formats.js";

interface Check {
  readonly kubernetes: KubernetesVersion;
  readonly faults: Fault[];
}

/**
 * Every way in which a value, already pruned and defaulted, breaks the OpenAPI keywords of its shape. With a
 * correlation it judges an update, which lets the faults of an unchanged part through.
 */
export function checkKeywords(
  value: unknown,
  shape: LinkedSchema,
  path: string,
  kubernetes: KubernetesVersion = NEWEST_KUBERNETES,
  correlation?: Correlation,
): Fault[] {
  const faults: Fault[] = [];
  checkValue(value, shape, path, { kubernetes, faults }, correlation);
  return faults;
}

function checkValue(
  value: unknown,
  shape: LinkedSchema,
  path: string,
  check: Check,
  correlation?: Correlation,
): void {
  if (correlation?.isUnchanged) return;
  const { faults } = check;
  const expected = shape["x-kubernetes-int-or-string"] ? "integer,string" : shape.type;
  const found = jsonTypeOf(value);
  if (expected !== undefined && !isOfType(found, expected) && !(value === null && shape.nullable)) {
    faults.push(wrongType(path, expected, found));
  }
  // The server finds null in no enum, even one that lists it.
  if (shape.enum?.length && (value === null || !isMember(value, shape.enum))) {
    faults.push(unsupported(path, value, shape.enum));
  }
  if (value === null) return;
  checkBranches(value, shape, path, check);
  if (typeof value === "string") checkString(value, shape, path, check);
  else if (typeof value === "number" || typeof value === "bigint") checkNumber(value, shape, path, check);
  else if (Array.isArray(value)) checkArray(value, shape, path, check, correlation);
  else if (isObject(value)) checkObject(value, shape, path, check, correlation);
}

export function jsonTypeOf(value: unknown): string {
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? "integer" : "number";
  if (typeof value === "number") return Number.isInteger(value) ? "integer" : "number";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

function isOfType(found: string, expected: string): boolean {
  if (expected === "integer,string") return found === "integer" || found === "string";
  return found === expected || (found === "integer" && expected === "number");
}

function isMember(value: unknown, members: readonly unknown[]): boolean {
  if (typeof value === "bigint")
    return members.some((member) =>
      typeof member === "number" ? member === Number(value) : member === value,
    );
  if (typeof value !== "object") return members.includes(value);
  const text = canonicalJson(value);
  return members.some((member) => canonicalJson(member) === text);
}

function passes(value: unknown, shape: LinkedSchema, kubernetes: KubernetesVersion): boolean {
  return checkKeywords(value, shape, "", kubernetes).length === 0;
}

function checkBranches(value: unknown, shape: LinkedSchema, path: string, check: Check): void {
  const { kubernetes, faults } = check;
  const { allOf, anyOf, oneOf, not } = shape;
  if (!allOf && !anyOf && !oneOf && !not) return;
  const fail = (rule: string): number =>
    faults.push(invalid(path, jsonTypeOf(value), `${JSON.stringify(path)} ${rule}`));
  const explain = (branches: LinkedSchema[]): void =>
    checkValue(value, closestBranch(value, branches, passes, kubernetes), path, check);

  for (const branch of allOf ?? []) checkValue(value, branch, path, check);
  if (anyOf?.length && !anyOf.some((branch) => passes(value, branch, kubernetes))) {
    fail("must validate at least one schema (anyOf)");
    explain(anyOf);
  }
  if (oneOf?.length) {
    const passed = oneOf.filter((branch) => passes(value, branch, kubernetes)).length;
    const found = passed === 0 ? "none valid" : `${passed} valid alternatives`;
    if (passed !== 1) fail(`must validate one and only one schema (oneOf). Found ${found}`);
    if (passed === 0) explain(oneOf);
  }
  if (not && passes(value, not, kubernetes)) fail("must not validate the schema (not)");
}

function checkString(text: string, shape: LinkedSchema, path: string, { kubernetes, faults }: Check): void {
  const { minLength, maxLength, pattern, format } = shape;
  // The limits count code points, each of which is one or two units.
  const isNearLimit = text.length > (maxLength ?? Infinity) || text.length < 2 * (minLength ?? 0);
  const length = isNearLimit ? Array.from(text).length : text.length;
  // The server reports only the first of these three.
  if (maxLength !== undefined && length > maxLength) faults.push(tooLong(path, maxLength));
  else if (minLength !== undefined && length < minLength) {
    faults.push(
      isAtLeast(kubernetes, "1.38")
        ? tooShort(path, minLength)
        : violation(path, text, `should be at least ${minLength} chars long`),
    );
  } else if (pattern) {
    const compiled = compile(pattern);
    if (typeof compiled === "string")
      faults.push(violation(path, text, `has an invalid pattern: ${compiled}`));
    else if (!compiled.test(text)) faults.push(violation(path, text, `should match '${pattern}'`));
  }
  if (format !== undefined && !matchesFormat(format, text, kubernetes))
    faults.push(wrongType(path, format, text));
}

const patterns = /* @__PURE__ */ new Map<string, RE2JS | string>();

/** Gives the reason instead if Go would not compile the pattern either. */
function compile(pattern: string): RE2JS | string {
  let compiled = patterns.get(pattern);
  if (compiled === undefined) {
    try {
      compiled = RE2JS.compile(pattern);
    } catch (error) {
      compiled = (error as Error).message;
    }
    patterns.set(pattern, compiled);
  }
  return compiled;
}

function checkNumber(
  value: number | bigint,
  shape: LinkedSchema,
  path: string,
  { kubernetes, faults }: Check,
): void {
  const isInteger = jsonTypeOf(value) === "integer";
  if (isAtLeast(kubernetes, "1.36") && (isInteger || shape.type === "number"))
    checkNumberFormat(value, shape, path, faults);
  // The server compares an integer with the integer part of each limit.
  const [minimum, maximum, factor] = [shape.minimum, shape.maximum, shape.multipleOf].map((limit) =>
    isInteger && limit !== undefined ? Math.trunc(limit) : limit,
  );
  const fail = (rule: string): number => faults.push(violation(path, value, `should be ${rule}`));
  if (factor !== undefined && !isMultiple(value, factor, isInteger)) {
    fail(
      factor > 0
        ? `a multiple of ${factor}`
        : `a fraction: the server cannot divide an integer by ${shape.multipleOf}`,
    );
  }
  if (minimum !== undefined && (shape.exclusiveMinimum ? value <= minimum : value < minimum)) {
    fail(`greater than ${shape.exclusiveMinimum ? "" : "or equal to "}${minimum}`);
  }
  if (maximum !== undefined && (shape.exclusiveMaximum ? value >= maximum : value > maximum)) {
    fail(`less than ${shape.exclusiveMaximum ? "" : "or equal to "}${maximum}`);
  }
}

const RELATIVE_TOLERANCE = 1e-9;

function isMultiple(value: number | bigint, factor: number, isInteger: boolean): boolean {
  if (factor <= 0) return false;
  if (isInteger) return BigInt(value) % BigInt(factor) === 0n;
  const quotient = factor < 1 ? (1 / factor) * Number(value) : Number(value) / factor;
  const whole = Math.trunc(quotient);
  if (isBeyondSafeRange(quotient)) return false;
  return quotient === whole || (whole > 0 && (quotient - whole) / (quotient + whole) < RELATIVE_TOLERANCE);
}

function belowMinimum(
  path: string,
  count: number,
  least: number,
  noun: string,
  kubernetes: KubernetesVersion,
): Fault {
  return isAtLeast(kubernetes, "1.38")
    ? tooFew(path, count, least)
    : violation(path, count, `should have at least ${least} ${noun}`);
}

function checkArray(
  items: unknown[],
  shape: LinkedSchema,
  path: string,
  check: Check,
  correlation: Correlation | undefined,
): void {
  const { kubernetes, faults } = check;
  const { minItems = 0, maxItems = Infinity } = shape;
  if (shape.items !== undefined) {
    for (const index of items.keys())
      checkValue(exact(items, index), shape.items, `${path}[${index}]`, check, correlation?.item(index));
  }
  if (items.length < minItems) faults.push(belowMinimum(path, items.length, minItems, "items", kubernetes));
  if (items.length > maxItems) faults.push(tooMany(path, items.length, maxItems));
  if (shape.uniqueItems && new Set(items.map(canonicalJson)).size < items.length) {
    faults.push(violation(path, items, "shouldn't contain duplicates"));
  }
}

function checkObject(
  object: JsonObject,
  shape: LinkedSchema,
  path: string,
  check: Check,
  correlation: Correlation | undefined,
): void {
  const { kubernetes, faults } = check;
  const { minProperties = 0, maxProperties = Infinity } = shape;
  const keys = Object.keys(object);
  if (keys.length < minProperties) {
    faults.push(belowMinimum(path, keys.length, minProperties, "properties", kubernetes));
  }
  if (keys.length > maxProperties) faults.push(tooMany(path, keys.length, maxProperties));
  for (const key of keys) {
    const field = shapeOfField(shape, key);
    if (field !== undefined)
      checkValue(exact(object, key), field, childPath(path, key), check, correlation?.field(key));
    else if (shape.additionalProperties === false) faults.push(invalid(path, key, "is a forbidden property"));
  }
  for (const key of shape.required ?? []) {
    if (!Object.hasOwn(object, key)) faults.push(required(childPath(path, key)));
  }
}
