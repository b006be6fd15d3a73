import { type Expansion, MAX_DEPTH, resolveExactScalar } from "../../../runtime/index.js";
import { unquoteDouble, unquoteSingle } from "./unquote.js";

/** A mapping that has been read, and the exact lines that it was read from. */
interface KnownBlock {
  text: string;
  value: object;
}

const [NEWLINE, SPACE, HASH, DASH] = [10, 32, 35, 45];
/** Each column of indentation can open two levels: a list, and the mapping that is its item. */
const MAX_INDENT = MAX_DEPTH / 2 - 2;
const MAX_KNOWN_PER_KEY = 48;

const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\ufffd]/;
const KEY = /(?:[\w$][\w$./-]*|-[\w$./-]+|"[\w$./ -]*"|'[\w$./ -]*'):(?=[ \n])/y;
const NOT_PLAIN_START = /^(?:[,[\]{}#&*!|>'"%@`]|[-?:](?: |$))/;
const NOT_PLAIN_INSIDE = /:(?: |$)| #| $|\t/;
const LITERAL_HEADER = /^\|([1-9]?)(-?)$/;
const SINGLE_QUOTED = /'[^']*(?:''[^']*)*'\n/y;
const DOUBLE_QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"\n/y;

/** Thrown, without the cost of a stack, to hand the document over. */
const UNUSUAL = Symbol("unusual YAML");

/**
 * A shortcut for the plain block style in which controller-gen and kubectl write CRDs. It gives up on anything
 * else, every error included, and js-yaml then reads the document. CRDs repeat long runs of lines, so a mapping
 * whose text has been seen before is not read again: both places get the same object, which nobody may change.
 */
export class BlockYamlReader {
  /** Kept here because one reader serves all the documents of a run. */
  readonly expansion: Expansion;
  /** By indentation, then by the key that held the mapping. */
  readonly #known: Map<string, KnownBlock[]>[] = [];
  #text = "";
  /** The current line, which is neither blank nor a comment. Its indentation is -1 at the end of the text. */
  #lineStart = 0;
  #indent = 0;

  constructor(expansion: Expansion = { added: 0 }) {
    this.expansion = expansion;
  }

  /** Undefined if the document needs the full parser. */
  read(text: string): object | undefined {
    if (UNPRINTABLE.test(text)) return undefined;
    this.#text = text.endsWith("\n") ? text : `${text}\n`;
    try {
      this.#goToLine(text.startsWith("---\n") ? 4 : 0);
      if (this.#indent !== 0) return undefined;
      const value = this.#mapping(0);
      return this.#indent < 0 ? value : undefined;
    } catch (error) {
      // A regular expression can run out of stack on a huge scalar.
      if (error === UNUSUAL || error instanceof RangeError) return undefined;
      throw error;
    }
  }

  #goToLine(from: number): void {
    const text = this.#text;
    for (let start = from; start < text.length;) {
      const at = skipSpaces(text, start);
      const first = text.charCodeAt(at);
      if (first !== NEWLINE && first !== HASH) {
        this.#lineStart = start;
        this.#indent = at - start;
        return;
      }
      start = text.indexOf("\n", at) + 1;
    }
    this.#lineStart = text.length;
    this.#indent = -1;
  }

  #startsItem(): boolean {
    const at = this.#lineStart + this.#indent;
    return this.#text.charCodeAt(at) === DASH && this.#text.charCodeAt(at + 1) === SPACE;
  }

  #mapping(indent: number): object {
    if (indent > MAX_INDENT) throw UNUSUAL;
    const text = this.#text;
    const mapping: Record<string, unknown> = {};
    do {
      const start = (KEY.lastIndex = this.#lineStart + indent);
      if (!KEY.test(text)) throw UNUSUAL;
      const end = KEY.lastIndex;
      const key = keyOf(text.slice(start, end - 1));
      if (key === "__proto__" || Object.hasOwn(mapping, key)) throw UNUSUAL;
      mapping[key] =
        text.charCodeAt(end) === NEWLINE ? this.#nested(end + 1, indent, key) : this.#scalar(end + 1, indent);
    } while (this.#indent === indent);
    if (this.#indent > indent) throw UNUSUAL;
    return mapping;
  }

  /** The value on the lines below a key. */
  #nested(from: number, parentIndent: number, key: string): unknown {
    this.#goToLine(from);
    if (this.#indent >= parentIndent && this.#startsItem()) return this.#sequence(this.#indent);
    return this.#indent > parentIndent ? this.#sharedMapping(parentIndent, key) : null;
  }

  #sharedMapping(parentIndent: number, key: string): object {
    const text = this.#text;
    const start = this.#lineStart;
    const indent = this.#indent;
    const byKey = (this.#known[indent] ??= new Map());
    let blocks: KnownBlock[] | undefined = byKey.get(key);
    if (blocks === undefined) byKey.set(key, (blocks = []));

    for (let index = blocks.length - 1; index >= 0; index--) {
      const block = blocks[index] as KnownBlock;
      const end = start + block.text.length;
      if (end > text.length || text.charCodeAt(end - 1) !== NEWLINE) continue;
      this.#goToLine(end);
      const endsThere = this.#lineStart === end && this.#indent <= parentIndent;
      if (endsThere && text.slice(start, end) === block.text) return block.value;
    }

    this.#lineStart = start;
    this.#indent = indent;
    const value = this.#mapping(indent);
    if (blocks.push({ text: text.slice(start, this.#lineStart), value }) > MAX_KNOWN_PER_KEY) blocks.shift();
    return value;
  }

  #sequence(indent: number): unknown[] {
    const items: unknown[] = [];
    do {
      const start = (KEY.lastIndex = this.#lineStart + indent + 2);
      items.push(KEY.test(this.#text) ? this.#mapping(indent + 2) : this.#scalar(start, indent));
    } while (this.#indent === indent && this.#startsItem());
    if (this.#indent > indent) throw UNUSUAL;
    return items;
  }

  #scalar(start: number, parentIndent: number): unknown {
    const text = this.#text;
    const first = text[start];
    if (first === "'") return unquoteSingle(this.#quoted(SINGLE_QUOTED, start));
    if (first === '"') return unquoteDouble(this.#quoted(DOUBLE_QUOTED, start)) ?? giveUp();
    const end = text.indexOf("\n", start);
    const line = text.slice(start, end);
    if (first === "|") {
      const [, width, strip] = LITERAL_HEADER.exec(line) ?? giveUp();
      return this.#literal(end + 1, parentIndent, Number(width)) + (strip ? "" : "\n");
    }
    this.#goToLine(end + 1);
    if (line === "{}") return {};
    if (line === "[]") return [];
    if (first === " " || line === "" || NOT_PLAIN_START.test(line) || NOT_PLAIN_INSIDE.test(line))
      throw UNUSUAL;
    if (this.#indent > parentIndent) return this.#folded(line, end + 1, parentIndent);
    const value = resolveExactScalar(line);
    return typeof value === "bigint" ? giveUp() : value;
  }

  #quoted(pattern: RegExp, start: number): string {
    pattern.lastIndex = start;
    if (!pattern.test(this.#text)) throw UNUSUAL;
    this.#goToLine(pattern.lastIndex);
    return this.#text.slice(start + 1, pattern.lastIndex - 2);
  }

  /** An unquoted scalar that goes on below its first line. */
  #folded(firstLine: string, from: number, parentIndent: number): string {
    const text = this.#text;
    let value = firstLine;
    for (let next = from; this.#indent > parentIndent;) {
      const gap = text.slice(next, this.#lineStart);
      const start = this.#lineStart + this.#indent;
      next = text.indexOf("\n", start) + 1;
      const line = text.slice(start, next - 1);
      if (NOT_PLAIN_INSIDE.test(line) || (gap !== "" && /[^\n]/.test(gap))) throw UNUSUAL;
      value += (gap || " ") + line;
      this.#goToLine(next);
    }
    return value;
  }

  /** The lines of a `|` block, without the last line break. A `width` of 0 takes the first line's indentation. */
  #literal(from: number, parentIndent: number, width: number): string {
    const text = this.#text;
    const spaces = skipSpaces(text, from) - from;
    const indent = width === 0 ? spaces : parentIndent + width;
    if (indent <= parentIndent || (width === 0 && text.charCodeAt(from + spaces) === NEWLINE)) throw UNUSUAL;
    let value = "";
    let breaks = "";
    let start = from;
    while (start < text.length) {
      const at = skipSpaces(text, start);
      if (text.charCodeAt(at) === NEWLINE) {
        if (at - start > indent) throw UNUSUAL;
        breaks += "\n";
        start = at + 1;
        continue;
      }
      if (at - start < indent) break;
      const end = text.indexOf("\n", at);
      value += breaks + text.slice(start + indent, end);
      breaks = "\n";
      start = end + 1;
    }
    this.#goToLine(start);
    return value || giveUp();
  }
}

function skipSpaces(text: string, from: number): number {
  let at = from;
  while (at < text.length && text.charCodeAt(at) === SPACE) at++;
  return at;
}

function keyOf(written: string): string {
  const first = written[0];
  return first === '"' || first === "'" ? written.slice(1, -1) : String(resolveExactScalar(written));
}

function giveUp(): never {
  throw UNUSUAL;
}
