import { attachEntries, recordOf } from "../large-integers/arrays.js";
import { entryFor, flatEntriesOf, judge, LOST, lostDigits, noteReading } from "../large-integers/elements.js";
import {
  type ArrayRecord,
  attachExactTable,
  digitsAt,
  type ExactTable,
  exactTableOf,
  isBeyondSafeRange,
} from "../large-integers/table.js";

export { EXACT_INTEGERS, getBigInt, setBigInt } from "./exact-integers.js";

/** 2^53 has 16 digits. Spelt out, V8 skips ahead through the text; `\d{16}` is five times slower. */
const SIXTEEN_DIGITS = /\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d/g;
/** Deeper than this, a value is suspected of containing itself. */
const SUSPICIOUS_DEPTH = 200;

/** `JSON.parse`, except that integers beyond 2^53 keep their digits for `stringifyJson` and `getBigInt`. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!mayHoldLargeInteger(text)) return value;
  // Node 20 gives a reviver no source text, so parse a twin in which those integers are strings.
  const twin = quoteLargeIntegers(text);
  if (twin !== text && isContainer(value)) recordDigits(value, JSON.parse(twin) as Container);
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
 * So is an array element whose digits cannot be known any more.
 */
export function stringifyJson(value: unknown): string {
  return (isOrdinary(value, 0) ? JSON.stringify(value) : new ExactWriter().write(value)) ?? "null";
}

type Container = Record<string, unknown>;

function isContainer(value: unknown): value is Container {
  return typeof value === "object" && value !== null;
}

function mayHoldLargeInteger(text: string): boolean {
  SIXTEEN_DIGITS.lastIndex = 0;
  for (let run = SIXTEEN_DIGITS.exec(text); run; run = SIXTEEN_DIGITS.exec(text)) {
    // After a letter or a quote, the run is part of a string, such as an image digest.
    if (/[\s:,[-]/.test(text.charAt(run.index - 1))) return true;
  }
  return false;
}

/** The text must be valid JSON. */
function quoteLargeIntegers(text: string): string {
  const tokens = /"|-?\d[\d.eE+-]*/g;
  let quoted = "";
  let copied = 0;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (token === '"') {
      tokens.lastIndex = endOfString(text, match.index);
    } else if (/^-?\d+$/.test(token) && isBeyondSafeRange(Number(token))) {
      quoted += `${text.slice(copied, match.index)}"${token}"`;
      copied = tokens.lastIndex;
    }
  }
  return copied === 0 ? text : quoted + text.slice(copied);
}

function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); ; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

function recordDigits(container: Container, twin: Container): void {
  const entries: [string, ExactTable[string]][] = [];
  const isArray = Array.isArray(container);
  for (const [key, value] of Object.entries(container)) {
    const counterpart = twin[key];
    if (typeof value === "number" && typeof counterpart === "string") entries.push([key, counterpart]);
    if (!isContainer(value)) continue;
    recordDigits(value, counterpart as Container);
    const record = Array.isArray(value) && !isArray ? recordOf(value) : undefined;
    if (record) entries.push([key, record]);
  }
  if (entries.length === 0) return;
  if (!isArray) return attachExactTable(container, entries);
  for (const [, digits] of entries) noteReading(digits as string);
  attachEntries(container, Object.assign(container.map(entryFor), Object.fromEntries(entries)));
}

/** Whether `JSON.stringify` loses nothing of the value. */
function isOrdinary(value: unknown, depth: number): boolean {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (!isContainer(value)) return typeof value !== "bigint";
  if (depth > SUSPICIOUS_DEPTH) return false;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof member !== "string" && !isOrdinary(member, depth + 1)) return false;
  }
  return true;
}

/** The verdicts on an array's elements, with those of nested arrays in their place. */
type Verdicts = Iterator<ReturnType<typeof judge>[number], undefined>;

class ExactWriter {
  readonly #path: string[] = [];
  readonly #ancestors = new Set<object>();

  /** `record` is what the owner of an array remembers of its elements. */
  write(given: unknown, record?: ArrayRecord, verdicts?: Verdicts): string | undefined {
    const value: unknown = isContainer(given) && typeof given.toJSON === "function" ? given.toJSON() : given;
    if (typeof value === "bigint") return value.toString();
    if (typeof value === "number" && !Number.isFinite(value)) throw this.#refusal(`is ${value}`);
    if (!isContainer(value)) return JSON.stringify(value);
    if (this.#ancestors.has(value)) throw this.#refusal("contains itself");
    this.#ancestors.add(value);
    const text = Array.isArray(value)
      ? this.#writeArray(value, verdicts ?? judge(flatEntriesOf(value), record).values())
      : this.#writeObject(value, exactTableOf(value));
    this.#ancestors.delete(value);
    return text;
  }

  #writeArray(array: readonly unknown[], verdicts: Verdicts): string {
    const elements = Array.from(array, (value, index) => {
      if (Array.isArray(value)) return this.#writeMember(index, value, undefined, verdicts);
      const verdict = verdicts.next().value;
      if (verdict === LOST) throw lostDigits([...this.#path, index].join("."));
      return typeof verdict === "string" ? verdict : (this.#writeMember(index, value) ?? "null");
    });
    return `[${elements.join(",")}]`;
  }

  #writeObject(object: Container, table: ExactTable | undefined): string {
    const members: string[] = [];
    for (const [key, value] of Object.entries(object)) {
      const record =
        table && Object.hasOwn(table, key) && typeof table[key] === "object" ? table[key] : undefined;
      const text = digitsAt(table, key, value) ?? this.#writeMember(key, value, record);
      if (text !== undefined) members.push(`${JSON.stringify(key)}:${text}`);
    }
    return `{${members.join(",")}}`;
  }

  #writeMember(key: string | number, ...member: Parameters<ExactWriter["write"]>): string | undefined {
    this.#path.push(String(key));
    const text = this.write(...member);
    this.#path.pop();
    return text;
  }

  #refusal(fault: string): TypeError {
    return new TypeError(`${this.#path.join(".") || "the value"} ${fault}, which JSON cannot express`);
  }
}
