// CEL's string extension, version 2. Positions count code points.
import { ArrayList, type List } from "../collections.js";
import { charge, traversal, work } from "../cost.js";
import { isFrom } from "../environment.js";
import { fail } from "../errors.js";
import { shortEscape, splitAtMost, trimSpace } from "../go-text.js";
import type { Definition, Library } from "../overload.js";
import { codePoints, describe } from "../values.js";

function outOfRange(index: bigint): never {
  return fail(`index out of range: ${index}`);
}

function slice(characters: string | string[], start: number, end?: number): string {
  const part = characters.slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

function substring(text: string, start: bigint, end?: bigint): string {
  const characters = codePoints(text);
  if (end !== undefined && start > end) fail(`invalid substring range. start: ${start}, end: ${end}`);
  for (const index of [start, end ?? start]) if (index < 0 || index > characters.length) outOfRange(index);
  return slice(characters, Number(start), Number(end ?? characters.length));
}

function charAt(text: string, index: bigint): string {
  const characters = codePoints(text);
  return index < 0 || index > characters.length ? outOfRange(index) : (characters[Number(index)] ?? "");
}

function search(direction: "indexOf" | "lastIndexOf"): Definition {
  const run = (text: string, part: string, from?: bigint): bigint => {
    const characters = codePoints(text);
    if (part === "" && from !== undefined && !isFrom("1.37")) return from;
    if (from !== undefined && from < 0) outOfRange(from);
    if (part === "")
      return BigInt(Math.min(Number(from ?? (direction === "indexOf" ? 0 : Infinity)), characters.length));
    if (from !== undefined && from >= characters.length) return -1n;
    // Searching backwards compares from scratch at each place.
    if (direction === "lastIndexOf") work((text.length * part.length) / 16);
    const found = text[direction](
      part,
      from === undefined ? undefined : slice(characters, 0, Number(from)).length,
    );
    return BigInt(found < 0 ? -1 : codePoints(text.slice(0, found)).length);
  };
  return { run, cost: (text: string) => Math.floor(text.length * 0.1) };
}

function replace(text: string, part: string, replacement: string, count = -1n): string {
  // The empty string is found before each character, and at the end.
  const pieces = part === "" ? ["", ...Array.from(text), ""] : text.split(part);
  const kept = count < 0 ? pieces.length : Math.min(pieces.length, Number(count) + 1);
  work(pieces.length * 4 + kept * replacement.length);
  return [pieces.slice(0, kept).join(replacement), ...pieces.slice(kept)].join(part);
}

function split(text: string, separator: string, count = -1n): List {
  return new ArrayList(splitAtMost(text, separator, Number(count)));
}

/** The server charges by the length of the result. */
function join(list: List, separator = ""): string {
  const items = list
    .toArray()
    .map((item) => (typeof item === "string" ? item : fail(`join: invalid input: ${describe(item)}`)));
  const separators = Math.max(items.length - 1, 0) * separator.length;
  charge(traversal(2 * items.reduce((length, item) => length + item.length, separators)));
  return items.join(separator);
}

function scanning(run: Definition["run"], passes = 1): Definition {
  return { run, cost: (text: string) => traversal(text.length * passes), steps: 10 };
}

export const strings: Library = {
  "(string).charAt(int): string": charAt,
  "(string).indexOf(string): int": search("indexOf"),
  "(string).indexOf(string, int): int": search("indexOf"),
  "(string).lastIndexOf(string): int": search("lastIndexOf"),
  "(string).lastIndexOf(string, int): int": search("lastIndexOf"),
  "(string).lowerAscii(): string": scanning((text: string) =>
    text.replace(/[A-Z]+/g, (run) => run.toLowerCase()),
  ),
  "(string).upperAscii(): string": scanning((text: string) =>
    text.replace(/[a-z]+/g, (run) => run.toUpperCase()),
  ),
  "(string).replace(string, string): string": scanning(replace, 2),
  "(string).replace(string, string, int): string": scanning(replace, 2),
  "(string).split(string): list<string>": scanning(split, 2),
  "(string).split(string, int): list<string>": scanning(split, 2),
  "(string).substring(int): string": scanning(substring),
  "(string).substring(int, int): string": scanning(substring),
  "(string).trim(): string": scanning(trimSpace),
  "(list<string>).join(): string": { run: join, cost: () => 0 },
  "(list<string>).join(string): string": { run: join, cost: () => 0 },
  "strings.quote(string): string": scanning(
    (text: string) =>
      `"${text.replace(/["\\\p{Cc}]/gu, (character) => shortEscape(character) ?? character)}"`,
  ),
};
