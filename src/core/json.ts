import { isContainer, jsonForm, type JsonObject } from "./json-values.js";
import { attachEntries, recordOf } from "./large-integers/arrays.js";
import { entryFor, exactElements, exactField } from "./large-integers/elements.js";
import {
  type ArrayRecord,
  attachExactTable,
  type ExactTable,
  isBeyondSafeRange,
  needsDigits,
  recordAt,
  unknownDigits,
} from "./large-integers/table.js";

/** 2^53 has 16 digits. Spelt out, V8 skips ahead through the text; `\d{16}` is five times slower. */
const SIXTEEN_DIGITS = /\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d/g;
const EXPONENT = /\d[eE]\+?\d\d?[\s,\]}]/;
/** `JSON.stringify` recurses, so it gets nothing deeper than this. */
const NATIVE_DEPTH = 200;

/** `JSON.parse`, except that integers beyond 2^53 keep their digits for `stringifyJson` and `getBigInt`. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!mayHoldLargeInteger(text)) return value;
  // Node 20 gives a reviver no source text, so parse a twin in which those integers are strings.
  const twin = quoteLargeIntegers(text);
  if (twin !== text && isContainer(value)) recordDigits(value, JSON.parse(twin) as JsonObject);
  return value;
}

/** Undefined unless the text is a JSON object. It hides the parser's message, which may quote a Secret. */
export function parseJsonObject(text: string): object | undefined {
  try {
    const value = parseJson(text);
    return isContainer(value) && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * `JSON.stringify`, except that a bigint, and a large integer unchanged since `parseJson`, are written with all
 * their digits. NaN and infinities are refused: they would become null, which in a patch deletes the field.
 * So are a Map, a Set, and a number beyond 2^53 whose digits are not known.
 */
export function stringifyJson(value: unknown): string {
  return isOrdinary(value, 0) ? (JSON.stringify(value) ?? "null") : writeExactly(value);
}

function mayHoldLargeInteger(text: string): boolean {
  SIXTEEN_DIGITS.lastIndex = 0;
  for (let run = SIXTEEN_DIGITS.exec(text); run; run = SIXTEEN_DIGITS.exec(text)) {
    // After a letter or a quote, the run is part of a string, such as an image digest.
    if (/[\s:,[-]/.test(text.charAt(run.index - 1))) return true;
  }
  return EXPONENT.test(text);
}

/** The text must be valid JSON. */
function quoteLargeIntegers(text: string): string {
  let isInString = false;
  return text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    const number = isInString ? 0 : Number(token);
    if (!isBeyondSafeRange(number)) return token;
    // With a fraction or an exponent it was a float all along, and the number is all there is to it.
    return /^-?\d+$/.test(token) ? `"${token}"` : needsDigits(number) ? `"${number}"` : token;
  });
}

function recordDigits(root: JsonObject, rootTwin: JsonObject): void {
  const pairs: [JsonObject, JsonObject][] = [[root, rootTwin]];
  for (const [container, twin] of pairs) {
    for (const [key, value] of Object.entries(container))
      if (isContainer(value)) pairs.push([value, twin[key] as JsonObject]);
  }
  // Members first, since an object records what its arrays hold.
  for (const [container, twin] of pairs.reverse()) {
    const entries: [string, ExactTable[string]][] = [];
    for (const [key, value] of Object.entries(container)) {
      const counterpart = twin[key];
      if (typeof value === "number" && typeof counterpart === "string") entries.push([key, counterpart]);
      const record = Array.isArray(value) && !Array.isArray(container) ? recordOf(value) : undefined;
      if (record) entries.push([key, record]);
    }
    if (entries.length === 0) continue;
    if (!Array.isArray(container)) attachExactTable(container, entries);
    else attachEntries(container, Object.assign(container.map(entryFor), Object.fromEntries(entries)));
  }
}

/** Whether `JSON.stringify` loses nothing of the value. */
function isOrdinary(value: unknown, depth: number): boolean {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (!isContainer(value)) return typeof value !== "bigint";
  if (depth > NATIVE_DEPTH || isCollection(value)) return false;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof member !== "string" && !isOrdinary(member, depth + 1)) return false;
  }
  return true;
}

/** JSON would write it as `{}`, which as a selector matches everything. */
function isCollection(value: object): boolean {
  return (value instanceof Map || value instanceof Set) && !("toJSON" in value);
}

/** An object or array that is being written. */
interface Level {
  readonly container: object;
  /** Absent for an array. */
  readonly keys?: readonly string[];
  readonly members: readonly unknown[];
  /** Of the member being written. */
  index: number;
  separator: string;
}

/** Keeps its own stack, since a server stores objects that are nested deeper than calls can be. */
function writeExactly(root: unknown): string {
  const levels: Level[] = [];
  const ancestors = new Set<object>();
  const place = (): string =>
    levels.map(({ keys, index }) => keys?.[index] ?? index).join(".") || "the value";
  const refusal = (fault: string): TypeError =>
    new TypeError(`${place()} ${fault}, which JSON cannot express`);

  /** The whole text of a scalar, or the opening bracket of a container. */
  const begin = (given: unknown, record?: ArrayRecord): string | undefined => {
    const value = jsonForm(given);
    if (typeof value === "bigint") return value.toString();
    if (typeof value === "number" && !Number.isFinite(value)) throw refusal(`is ${value}`);
    if (needsDigits(value)) throw unknownDigits(place());
    if (!isContainer(value)) return JSON.stringify(value);
    if (isCollection(value)) throw refusal("is a Map or a Set");
    if (ancestors.has(value)) throw refusal("contains itself");
    ancestors.add(value);
    const start = { container: value, index: -1, separator: "" };
    if (Array.isArray(value)) {
      levels.push({ ...start, members: exactElements(value, record) });
      return "[";
    }
    const keys = Object.keys(value);
    levels.push({ ...start, keys, members: keys.map((key) => exactField(value, key)) });
    return "{";
  };

  let text = begin(root) ?? "null";
  for (let level = levels.at(-1); level; level = levels.at(-1)) {
    if (++level.index === level.members.length) {
      text += level.keys ? "}" : "]";
      ancestors.delete(level.container);
      levels.pop();
      continue;
    }
    const key = level.keys?.[level.index];
    const member = begin(
      level.members[level.index],
      key === undefined ? key : recordAt(level.container, key),
    );
    if (key === undefined) text += level.separator + (member ?? "null");
    else if (member === undefined) continue;
    else text += `${level.separator}${JSON.stringify(key)}:${member}`;
    level.separator = ",";
  }
  return text;
}
