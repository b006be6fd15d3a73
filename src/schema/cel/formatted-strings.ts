import { work } from "./cost.js";
import { isFrom } from "./environment.js";
import { fail } from "./errors.js";
import { goQuote } from "./go-text.js";
import { parseDuration, parseTimestamp } from "./time-text.js";
import { Duration, SECOND, type Timestamp, type Value } from "./values.js";

/** The formats that give a string another type in a rule. */
export const FORMAT_KINDS: ReadonlyMap<string, string> = new Map([
  ["byte", "bytes"],
  ["date", "timestamp"],
  ["date-time", "timestamp"],
  ["duration", "duration"],
]);

export function readFormatted(text: string, format: string): Value {
  if (!FORMAT_KINDS.has(format)) return text;
  work(300 + text.length * 3);
  if (format === "byte") return readBytes(text);
  if (format === "duration") return parseDuration(text) ?? readSpokenDuration(text);
  if (format === "date-time") return readDateTime(text);
  return parseTimestamp(`${text}T00:00:00Z`) ?? misread("date", text, `parsing time ${goQuote(text)}`);
}

function misread(format: string, text: string, cause: string): never {
  return fail(`Invalid ${format} formatted string ${text}: ${cause}`);
}

/** The format's check wants `+` and `/`, but before 1.38 the server here reads the alphabet for URLs. */
function readBytes(text: string): Uint8Array {
  const stray = text.search(isFrom("1.38") ? /[^A-Za-z\d+/=]/ : /[^\w=-]/);
  if (stray >= 0 || !/^[^=]*={0,2}$/.test(text) || text.length % 4 !== 0) {
    const index = stray >= 0 ? stray : text.length - (text.length % 4);
    misread("byte", text, `illegal base64 data at input byte ${index}`);
  }
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(binary, (character) => character.charCodeAt(0));
}

/** The format's check lets through what Go's parser does not, such as a small `t` or `z`. */
function readDateTime(text: string): Timestamp {
  const timestamp = parseTimestamp(text) ?? parseTimestamp(text === "" ? "1970-01-01T00:00:00Z" : `${text}Z`);
  if (timestamp !== undefined) return timestamp;
  const [local] = /^.{10}T\d\d:\d\d:\d\d(?:[.,]\d+)?/.exec(text) ?? [];
  const [rest, expected] = /^\d{4}-\d\d-\d\d/.test(text) ? [text.slice(10), "T"] : [text, "2006"];
  const cause = local
    ? `: extra text: ${goQuote(text.slice(local.length))}`
    : ` as "2006-01-02T15:04:05": cannot parse ${goQuote(rest)} as "${expected}"`;
  return misread("date-time", text, `parsing time ${goQuote(text)}${cause}`);
}

const SPOKEN_UNITS: readonly (readonly [RegExp, bigint])[] = [
  [/^(?:ns$|nano)/i, 1n],
  [/^(?:[uµ]s$|micro)/i, 1000n],
  [/^(?:ms$|milli)/i, 1_000_000n],
  [/^(?:s$|sec)/i, SECOND],
  [/^(?:m$|min)/i, 60n * SECOND],
  [/^(?:hr?$|hour)/i, 3600n * SECOND],
  [/^(?:d$|day)/i, 86_400n * SECOND],
  [/^(?:wk?$|week)/i, 604_800n * SECOND],
];

/** Such as `3 days`. Anything between the counts is ignored. */
function readSpokenDuration(text: string): Duration {
  let total: bigint | undefined;
  for (const [, count = "", word = ""] of text.matchAll(/(?<!\d)(\d+)[ \t\n\f\r]*([A-Za-zµ]+)/g)) {
    if (BigInt(count) >= 2n ** 63n)
      fail(`Invalid duration ${text}: strconv.Atoi: parsing "${count}": value out of range`);
    const [, unit] = SPOKEN_UNITS.find(([pattern]) => pattern.test(word)) ?? [];
    if (unit !== undefined) total = (total ?? 0n) + BigInt(count) * unit;
  }
  if (total === undefined) fail(`Invalid duration ${text}: unable to parse ${text} as duration`);
  return new Duration(BigInt.asIntN(64, total));
}
