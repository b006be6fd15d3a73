// `"%s of %d".format([name, count])`, as version 2 of CEL's string extension has it.
import { goFloat } from "../../../core/index.js";
import { List, Mapping } from "../collections.js";
import { traversal, work } from "../cost.js";
import { attempt, CelError, fail, Unevaluable } from "../errors.js";
import { compareText, goQuote, hex, utf8 } from "../go-text.js";
import type { Library } from "../overload.js";
import { formatDuration, formatTimestamp } from "../time-text.js";
import { Duration, Timestamp, typeNameOf, TypeValue, Uint, type Value } from "../values.js";
import { textOfBytes } from "./conversions.js";

function integerIn(value: Value): bigint | undefined {
  return typeof value === "bigint" ? value : value instanceof Uint ? value.value : undefined;
}

function asText(value: Value): string | undefined {
  if (typeof value === "number") return goFloat(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Uint8Array) return textOfBytes(value);
  if (value instanceof Duration) return formatDuration(value);
  if (value instanceof Timestamp) return formatTimestamp(value);
  if (value instanceof TypeValue) return value.name;
  if (value instanceof List) return `[${value.toArray().map(asLiteral).join(", ")}]`;
  if (!(value instanceof Mapping)) return integerIn(value)?.toString();
  const entries = value.keys().map((key) => [asLiteral(key), asLiteral(value.find(key) ?? null)] as const);
  entries.sort(([first], [second]) => compareText(first, second));
  return `{${entries.map((entry) => entry.join(":")).join(", ")}}`;
}

/** A member of a list or a map. */
function asLiteral(value: Value): string {
  const text = asText(value) ?? fail(`no formatting function for ${typeNameOf(value)}`);
  work(100 + text.length * 2);
  if (typeof value === "string") return goQuote(text);
  if (typeof value === "number") return Number.isFinite(value) ? fixed(value, 6) : goQuote(text);
  if (value instanceof Uint8Array) return `b${goQuote(text)}`;
  return value instanceof Duration || value instanceof Timestamp ? `${value.kind}("${text}")` : text;
}

const MOST_DECIMALS = 100;

/** `toFixed` rounds a tie up and gives up at 1e21. Go rounds a tie to even. */
function fixed(value: number, precision: number): string {
  if (precision >= MOST_DECIMALS) throw new Unevaluable(`format() is given a precision of ${precision}`);
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  const size = Math.abs(value);
  if (size >= 1e21) return `${sign}${BigInt(size)}${(0).toFixed(precision).slice(1)}`;
  const exact = size.toFixed(MOST_DECIMALS);
  const end = exact.indexOf(".") + 1 + precision;
  const truncated = exact.slice(0, end).replace(/\.$/, "");
  const staysEven = /^50*$/.test(exact.slice(end)) && /[02468]$/.test(truncated);
  return sign + (staysEven ? truncated : size.toFixed(precision));
}

/** `%f` and `%e` are typeset for readers of English. */
function typeset(value: Value, finite: (value: number) => string): string | undefined {
  const isSpecial = value === "NaN" || value === "Infinity" || value === "-Infinity";
  const number = isSpecial ? Number(value) : value;
  if (typeof number !== "number") return undefined;
  return Number.isFinite(number) ? finite(number) : String(number).replace("Infinity", "∞");
}

function grouped(value: number, precision: number): string {
  return fixed(value, precision).replace(/\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ","));
}

function scientific(value: number): string {
  const [mantissa, exponent] = value.toExponential(6).split("e") as [string, string];
  const digits = exponent.slice(1).padStart(2, "0");
  const raised = digits.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]!);
  return `${mantissa}×10${exponent.startsWith("-") ? "⁻" : ""}${raised}`;
}

function asHex(value: Value): string | undefined {
  if (typeof value !== "string" && !(value instanceof Uint8Array)) return integerIn(value)?.toString(16);
  work(value.length * 20);
  return hex(typeof value === "string" ? utf8(value) : value);
}

type Clause = readonly [print: (value: Value, precision: number) => string | undefined, complaint: string];

const HEX_COMPLAINT = "only integers, byte buffers, and strings can be formatted as hex";
const CLAUSES: Readonly<Record<string, Clause>> = {
  s: [
    asText,
    "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, and timestamps",
  ],
  d: [(value) => integerIn(value)?.toString(), "decimal clause can only be used on integers"],
  f: [
    (value, precision) => typeset(value, (number) => grouped(number, precision)),
    "fixed-point clause can only be used on doubles",
  ],
  // The server takes this clause's precision for a width.
  e: [
    (value, width) => typeset(value, scientific)?.padStart(Math.min(width, 10_000)),
    "scientific clause can only be used on doubles",
  ],
  b: [
    (value) => integerIn(typeof value === "boolean" ? BigInt(value) : value)?.toString(2),
    "only integers and bools can be formatted as binary",
  ],
  o: [(value) => integerIn(value)?.toString(8), "octal clause can only be used on integers"],
  x: [asHex, HEX_COMPLAINT],
  X: [(value) => asHex(value)?.toUpperCase(), HEX_COMPLAINT],
};

function printClause(precision: string | undefined, letter: string, value: Value): string {
  const unreadable = (cause: string): never => fail(`could not parse formatting clause: ${cause}`);
  if (precision !== undefined && letter === "")
    unreadable("error while parsing precision: could not find end of precision specifier");
  if (precision === "") {
    unreadable(
      'error while parsing precision: error while converting precision to integer: strconv.Atoi: parsing "": invalid syntax',
    );
  }
  const [print, complaint] = CLAUSES[letter] ?? unreadable(`unrecognized formatting clause "${letter}"`);
  const text = attempt(
    () => print(value, Number(precision ?? 6)) ?? fail(`${complaint}, was given ${typeNameOf(value)}`),
  );
  if (text instanceof CelError) fail(`error during formatting: ${text.message}`);
  work(300 + text.length);
  return text;
}

function format(template: string, args: List): string {
  let next = 0;
  return template.replace(
    /%%|%(?:\.(\d*))?([^]?)/g,
    (clause, precision: string | undefined, letter: string) => {
      if (clause === "%%") return "%";
      if (next >= args.size) fail(`index ${next} out of range`);
      return clause === "%"
        ? fail("unexpected end of string")
        : printClause(precision, letter, args.at(next++));
    },
  );
}

export const stringFormat: Library = {
  "(string).format(list): string": { run: format, cost: (template: string) => traversal(template.length) },
};
