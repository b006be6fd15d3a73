// The keywords that limit a single value. The compiler knows none of them, so they can break objects only.
import { createRequire } from "node:module";
import type { Schema } from "../sources/model.js";
import { canonicalJson } from "../../core/index.js";
import { matchesFormat } from "../../schema/index.js";
import { excerpt, type Finding, fromTo, major, minor, patch, type Verdict, without } from "./change.js";
import { type FlatSchema, type JsonType, typesOf, valuesOf } from "./flat-schema.js";
import { compareIntegerRanges } from "./integer-range.js";

const SIZES = [
  ["string", "minLength", "maxLength"],
  ["array", "minItems", "maxItems"],
  ["object", "minProperties", "maxProperties"],
] as const;

export function compareBounds(before: FlatSchema, after: FlatSchema): Omit<Finding, "path">[] {
  // A keyword for a type that only one side has is covered by the change of type.
  const shared = (type: JsonType): boolean => typesOf(before).includes(type) && typesOf(after).includes(type);
  const size = (schema: FlatSchema, key: (typeof SIZES)[number][1 | 2], sign: Sign): Limit | undefined =>
    tightest(
      valuesOf(schema, key).flatMap((value) => (sign > 0 && value === 0 ? [] : [{ value }])),
      sign,
    );
  let verdicts = SIZES.filter(([type]) => shared(type)).flatMap(([, least, most]) => [
    ...compareLimit(least, size(before, least, 1), size(after, least, 1), 1),
    ...compareLimit(most, size(before, most, -1), size(after, most, -1), -1),
  ]);
  if (fitsLengths(before, after)) verdicts = verdicts.map(({ message }) => minor(message));
  if (shared("integer")) verdicts.push(...compareNumbers(before, after, !shared("fraction")));
  if (shared("string")) verdicts.push(...comparePatterns(before, after));
  verdicts.push(...compareFormats(before, after));
  if (shared("integer") && !verdicts.some(({ breaks }) => breaks.length > 0))
    verdicts.push(...compareIntegerRanges(before, after));
  return [...compareEnums(before, after), ...verdicts];
}

function listedStrings(schema: FlatSchema): string[] | undefined {
  return schema.type === "string" ? enumOf(schema)?.map((json) => String(JSON.parse(json))) : undefined;
}

/** Whether the old schema listed its strings, and each is of a length that the new one takes. */
function fitsLengths(before: FlatSchema, after: FlatSchema): boolean {
  const lengths = listedStrings(before)?.map((text) => Array.from(text).length);
  const fits = (length: number): boolean =>
    after.parts.every(
      ({ minLength = 0, maxLength = Infinity }) => length >= minLength && length <= maxLength,
    );
  return lengths?.every(fits) === true;
}

/** 1 for a lower limit, -1 for an upper one: multiplied by it, a greater limit is a tighter one. */
type Sign = 1 | -1;

interface Limit {
  value: number;
  exclusive?: boolean | undefined;
}

function tightness(a: Limit, b: Limit, sign: Sign): number {
  return (a.value - b.value) * sign || Number(a.exclusive === true) - Number(b.exclusive === true);
}

function tightest(limits: readonly Limit[], sign: Sign): Limit | undefined {
  return limits.toSorted((a, b) => tightness(b, a, sign))[0];
}

function compareLimit(
  name: string,
  before: Limit | undefined,
  after: Limit | undefined,
  sign: Sign,
): Verdict[] {
  const show = ({ value, exclusive }: Limit): string => (exclusive ? `${value} (exclusive)` : `${value}`);
  if (before === undefined) return after ? [major(`${name} of ${show(after)} added`, "objects")] : [];
  if (after === undefined) return [minor(`${name} of ${show(before)} removed`)];
  const tighter = tightness(after, before, sign);
  if (tighter === 0) return [];
  const message = `${name} ${tighter * sign > 0 ? "raised" : "lowered"} from ${show(before)} to ${show(after)}`;
  return [tighter > 0 ? major(message, "objects") : minor(message)];
}

function compareNumbers(before: FlatSchema, after: FlatSchema, integers: boolean): Verdict[] {
  const limit = ({ parts }: FlatSchema, sign: Sign): Limit | undefined => {
    const limits = parts.flatMap((part): Limit[] => {
      const value = sign > 0 ? part.minimum : part.maximum;
      const exclusive = sign > 0 ? part.exclusiveMinimum : part.exclusiveMaximum;
      if (value === undefined) return [];
      // Above 0 is the same as from 1.
      return [
        integers && exclusive && Number.isSafeInteger(value) ? { value: value + sign } : { value, exclusive },
      ];
    });
    return tightest(limits, sign);
  };
  const [old, now] = [valuesOf(before, "multipleOf"), valuesOf(after, "multipleOf")];
  const implied = (factor: number): boolean =>
    old.some((other) => other === factor || (Number.isInteger(factor) && other % factor === 0));
  return [
    ...compareLimit("minimum", limit(before, 1), limit(after, 1), 1),
    ...compareLimit("maximum", limit(before, -1), limit(after, -1), -1),
    ...compareDemands("multipleOf", old.map(String), now.map(String), now.every(implied)),
  ];
}

/** For a keyword whose every value must hold. `safe` says that the old ones imply the new ones. */
function compareDemands(name: string, before: string[], after: string[], safe = false): Verdict[] {
  const [removed, added] = [without(before, after), without(after, before)];
  const show = (values: string[]): string => values.map((value) => excerpt(value)).join(" and ");
  if (added.length === 0) return removed.length === 0 ? [] : [minor(`${name} ${show(removed)} removed`)];
  const message =
    removed.length === 0
      ? `${name} ${show(added)} added`
      : `${name} changed ${fromTo(removed.join(" and "), added.join(" and "))}`;
  return [safe ? minor(message) : major(message, "objects")];
}

function comparePatterns(before: FlatSchema, after: FlatSchema): Verdict[] {
  const patterns = (schema: FlatSchema): string[] => valuesOf(schema, "pattern").filter(Boolean);
  const [old, now] = [patterns(before), patterns(after)];
  const added = without(now, old);
  const listed = added.length > 0 ? listedStrings(before) : undefined;
  return compareDemands(
    "pattern",
    old,
    now,
    listed?.every((text) => added.every((pattern) => matches(pattern, text))),
  );
}

/** As the server matches. Few comparisons get here, and the library is slow to load. */
function matches(pattern: string, text: string): boolean {
  const { RE2JS } = createRequire(import.meta.url)("re2js") as typeof import("re2js");
  try {
    return RE2JS.compile(pattern).test(text);
  } catch {
    return false;
  }
}

/** `int32` and `float` count, since a controller cannot read more than they hold, and newer servers check. */
function isChecked(format: string): boolean {
  return ["int32", "float"].includes(format) || !matchesFormat(format, "\0");
}

function compareFormats(before: FlatSchema, after: FlatSchema): Verdict[] {
  const formats = (schema: FlatSchema): string[] =>
    valuesOf(schema, "format")
      .filter(Boolean)
      .map((format) => (format === "datetime" ? "date-time" : format));
  const [old, now] = [formats(before), formats(after)];
  const [verdict] = compareDemands("format", old, now);
  if (verdict === undefined)
    return before.format === after.format || old.join() !== "date-time" ? [] : [patch("format respelt")];
  if (without(now, old).some(isChecked)) return [verdict];
  return [without(old, now).some(isChecked) ? minor(verdict.message) : patch(verdict.message)];
}

/** As JSON. Undefined if any value will do. */
export function enumOf(schema: { parts: readonly Schema[] }): string[] | undefined {
  const [first, ...others] = schema.parts.flatMap((part) =>
    part.enum?.length ? [part.enum.map(canonicalJson)] : [],
  );
  // The server refuses null for an enum even if it is listed.
  return first?.filter((value) => value !== "null" && others.every((other) => other.includes(value))).sort();
}

function compareEnums(before: FlatSchema, after: FlatSchema): Omit<Finding, "path">[] {
  const [old, now] = [enumOf(before), enumOf(after)];
  const show = (values: string[]): string => excerpt(values.join(", "), 300);
  const aspect = "enum";
  if (old === undefined) return now ? [{ ...major(`now limited to ${show(now)}`, "objects"), aspect }] : [];
  if (now === undefined) return [{ ...minor(`no longer limited to ${show(old)}`), aspect }];
  const [removed, added] = [without(old, now), without(now, old)];
  const values = (list: string[]): string => `enum value${list.length === 1 ? "" : "s"} ${show(list)}`;
  return [
    ...(removed.length > 0 ? [{ ...major(`${values(removed)} removed`, "objects"), aspect } as const] : []),
    ...(added.length > 0 ? [minor(`${values(added)} added`)] : []),
  ];
}
