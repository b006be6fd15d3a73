// The syntax of a marker's value, as controller-gen reads it.
import { goUnescape } from "../../../core/index.js";

export interface ValueTypes {
  string: string;
  strings: string[];
  integer: number;
  number: number;
  boolean: boolean;
  /** Its type is guessed from its spelling. An integer beyond 2^53 is a `bigint`. */
  any: unknown;
  anys: unknown[];
  json: unknown;
  /** The rest of the line, as it is. */
  raw: string;
}

export type ValueType = keyof ValueTypes;

export class MarkerSyntaxError extends Error {}

const QUOTED = /"(?:[^"\\]|\\.)*"|`[^`]*`/y;
const BARE = /(?:"(?:[^"\\]|\\.)*"|`[^`]*`|[^,;}])*/y;
const BARE_KEY = /[^,;}:]*/y;
const NUMBER = /[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?/y;
const WHOLE_NUMBER =
  /-?(?!0\d*[89]\d*(?![.\deE]))(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?=\s*(?:[,;}]|$)|\s+\/\/)/y;
const WHOLE_BOOLEAN = /(?:true|false)(?=\s*(?:[,;}]|$)|\s+\/\/)/y;
const MAP_START = /\{\s*(?:\}|(?:"(?:[^"\\]|\\.)*"|`[^`]*`|[^,;:{}"`]+)\s*:)/y;
const JSON_SCALAR = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|true|false/g;
const ARGUMENT_NAME = /[A-Za-z_]\w*/y;
const END = /(?:\/\/.*)?$/y;

/** The value of `+name=value`. Throws `MarkerSyntaxError`. */
export function parseValue<T extends ValueType>(text: string, type: T): ValueTypes[T];
export function parseValue(text: string, type: ValueType): unknown {
  return parse(text, type, scalarOf);
}

/** The same value, with each of its numbers and booleans as the text that spells it. */
export function parseAsWritten(text: string, type: ValueType): unknown {
  return type === "number" ? new Reader(text).expect(NUMBER, "a number") : parse(text, type, String);
}

type ReadScalar = (token: string) => unknown;

function parse(text: string, type: ValueType, scalar: ReadScalar): unknown {
  // With nothing to follow it, a bare string may hold commas and braces, as patterns do.
  if (type === "raw" || (type === "string" && !/^\s*["`]/.test(text))) return text.trim();
  if (type === "json") return parseJson(text, scalar);
  const reader = new Reader(text, scalar);
  const value = reader.value(type);
  reader.end();
  return value;
}

/** The values of `a=1,b=x;y` by name. Throws `MarkerSyntaxError`. */
export function parseArguments(text: string, typeOf: (name: string) => ValueType): Map<string, unknown> {
  const values = new Map<string, unknown>();
  const reader = new Reader(text);
  while (!reader.atEnd()) {
    const name = reader.expect(ARGUMENT_NAME, "an argument's name");
    reader.expect(/=/y, `"=" after ${name}`);
    values.set(name, reader.value(typeOf(name)));
    if (!reader.atEnd()) reader.expect(/,/y, `a comma after the value of ${name}`);
  }
  return values;
}

/** The value of a Go string literal. Throws `MarkerSyntaxError`. */
export function unquote(literal: string): string {
  const body = literal.slice(1, -1);
  if (literal.startsWith("`")) return body.replaceAll("\r", "");
  return goUnescape(body, (escape) => {
    throw new MarkerSyntaxError(`${escape} is not an escape; double the backslash, or use backquotes`);
  });
}

function parseJson(text: string, scalar: ReadScalar): unknown {
  try {
    JSON.parse(text);
  } catch {
    throw new MarkerSyntaxError(
      `expected JSON, found ${text.trim() || "nothing"}; a string needs its quotes`,
    );
  }
  // `JSON.parse` would round a number, so it is given the place of the number's text instead.
  const tokens: string[] = [];
  const indexed = text.replace(JSON_SCALAR, (token) =>
    token.startsWith('"') ? token : String(tokens.push(token) - 1),
  );
  return JSON.parse(indexed, (_, part) => (typeof part === "number" ? scalar(tokens[part] ?? "") : part));
}

function scalarOf(text: string): boolean | number | bigint {
  if (text === "true" || text === "false") return text === "true";
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
}

class Reader {
  readonly #text: string;
  readonly #scalar: ReadScalar;
  #offset = 0;

  constructor(text: string, scalar: ReadScalar = scalarOf) {
    this.#text = text;
    this.#scalar = scalar;
  }

  value(type: ValueType): unknown {
    switch (type) {
      case "strings":
        return this.#list(() => this.#string());
      case "integer":
        return Number(this.expect(/[-+]?\d{1,15}(?![.\w])/y, "an integer of at most 15 digits"));
      case "number":
        return Number(this.expect(NUMBER, "a number"));
      case "boolean":
        return this.expect(/(?:true|false)\b/y, "true or false") === "true";
      case "any":
        return this.#anyOrList();
      case "anys":
        return this.#list(() => this.#any());
      default:
        return this.#string();
    }
  }

  atEnd(): boolean {
    return this.#sees(END);
  }

  end(): void {
    if (this.atEnd()) return;
    const hint = this.#sees(/,/y) ? "; separate a list's items with semicolons, or quote the value" : "";
    throw new MarkerSyntaxError(`unexpected ${this.#rest()} after the value${hint}`);
  }

  expect(pattern: RegExp, what: string): string {
    const text = this.#take(pattern);
    if (text === undefined) throw new MarkerSyntaxError(`expected ${what}, found ${this.#rest()}`);
    return text;
  }

  #string(bare = BARE): string {
    if (this.#sees(/["`]/y)) return unquote(this.expect(QUOTED, "a string with its closing quote"));
    return (this.#take(bare) ?? "").trim();
  }

  /** `{a,b}` or `a;b`. */
  #list<T>(item: () => T): T[] {
    if (this.#take(/\{/y) !== undefined) return this.#untilBrace(item);
    const items: T[] = [];
    while (!this.atEnd() && !this.#sees(/[,}]/y)) {
      items.push(item());
      if (this.#take(/;/y) === undefined) break;
    }
    return items;
  }

  #untilBrace<T>(item: () => T): T[] {
    const items: T[] = [];
    while (!this.#sees(/\}|$/y)) {
      items.push(item());
      if (this.#take(/,/y) === undefined) break;
    }
    this.expect(/\}/y, "a comma or a closing brace");
    return items;
  }

  #anyOrList(): unknown {
    const start = this.#offset;
    const first = this.#any();
    if (!this.#sees(/;/y)) return first;
    this.#offset = start;
    return this.#list(this.#likeTheFirst());
  }

  #any(): unknown {
    if (this.#sees(MAP_START)) return this.#map();
    if (this.#sees(/\{/y)) return this.#list(this.#likeTheFirst());
    const token = this.#take(WHOLE_BOOLEAN) ?? this.#take(WHOLE_NUMBER);
    return token === undefined ? this.#string() : this.#scalar(token);
  }

  /** A list that starts with a string holds only strings: `{a,1}`. */
  #likeTheFirst(): () => unknown {
    let isText: boolean | undefined;
    return () => {
      isText ??= ![/\{/y, WHOLE_BOOLEAN, WHOLE_NUMBER].some((start) => this.#sees(start));
      return isText ? this.#string() : this.#any();
    };
  }

  #map(): Record<string, unknown> {
    this.#take(/\{/y);
    return Object.fromEntries(
      this.#untilBrace(() => {
        const key = this.#string(BARE_KEY);
        this.expect(/:/y, `a colon after ${key}`);
        return [key, this.#anyOrList()];
      }),
    );
  }

  #sees(pattern: RegExp): boolean {
    return this.#match(pattern) !== undefined;
  }

  #take(pattern: RegExp): string | undefined {
    const text = this.#match(pattern);
    this.#offset += text?.length ?? 0;
    return text;
  }

  #match(pattern: RegExp): string | undefined {
    while (/\s/.test(this.#text.charAt(this.#offset))) this.#offset += 1;
    pattern.lastIndex = this.#offset;
    return pattern.exec(this.#text)?.[0];
  }

  #rest(): string {
    return this.#offset < this.#text.length ? `'${this.#text.slice(this.#offset)}'` : "nothing";
  }
}
