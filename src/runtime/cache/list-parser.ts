import { parseJson } from "../rest/json.js";

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** The depth inside the list's own braces and the brackets of `items`. */
const ITEM_DEPTH = 2;
const ITEM_OPENING = /^.{0,200}?"metadata":/;
const ITEMS_KEY = /[{,]\s*"items"\s*:\s*\[$/;

/**
 * Reads a list a piece at a time, so that no one call parses the whole of a large one. It only looks for the
 * places between items; `JSON.parse` does the parsing and finds any fault.
 */
export class ListParser {
  /** The list's text without its items. */
  #envelope = "";
  /** The start of an item whose end has not arrived. */
  #unfinished = "";
  /** A comma and the way that the first item began. Empty once it has led to a wrong guess. */
  #seam: string | undefined;
  #inItems = false;
  #depth = 0;
  #inString = false;
  #isEscaped = false;
  readonly #parseItems: (array: string) => unknown;

  constructor(parseItems: (array: string) => unknown = parseJson) {
    this.#parseItems = parseItems;
  }

  /** Returns the items that this text completes. */
  write(text: string): unknown[] {
    const batches: unknown[][] = [];
    let rest = text;
    while (rest !== "") {
      rest = this.#inItems ? this.#readItems(this.#leap(rest, batches), batches) : this.#readEnvelope(rest);
    }
    return batches.flat();
  }

  /** Returns the list with its `items` empty. Throws if the text stopped short. */
  end(): unknown {
    return parseJson(this.#envelope);
  }

  /**
   * Spares most of the scan by guessing where the text's last item starts. A cut anywhere but between items
   * leaves a bracket or a string open, so a guess that parses was right. Returns the text still to be read.
   */
  #leap(text: string, batches: unknown[][]): string {
    const cut = this.#seam ? text.lastIndexOf(this.#seam) : -1;
    if (cut < 0) return text;
    try {
      batches.push(this.#parseItems(`[${this.#unfinished}${text.slice(0, cut)}]`) as unknown[]);
    } catch {
      this.#seam = "";
      return text;
    }
    this.#unfinished = "";
    this.#depth = ITEM_DEPTH;
    this.#inString = this.#isEscaped = false;
    return text.slice(cut + 1);
  }

  /** Returns what follows the closing bracket of `items`, if this text has it. */
  #readItems(text: string, batches: unknown[][]): string {
    const cut = this.#scan(text);
    if (cut < 0) {
      this.#unfinished += text;
      return "";
    }
    const items = this.#unfinished + text.slice(0, cut);
    batches.push(this.#parseItems(`[${items}]`) as unknown[]);
    this.#seam ??= seamOf(items) ?? `,${items.slice(0, 40)}`;
    this.#inItems = text.charCodeAt(cut) === COMMA;
    this.#unfinished = this.#inItems ? text.slice(cut + 1) : "";
    if (this.#inItems) return "";
    this.#envelope += "]";
    return text.slice(cut + 1);
  }

  /** Returns what follows the opening bracket of `items`, if this text has it. */
  #readEnvelope(text: string): string {
    const bracket = this.#scan(text);
    const end = bracket < 0 ? text.length : bracket + 1;
    this.#envelope += text.slice(0, end);
    this.#inItems = bracket >= 0 && ITEMS_KEY.test(this.#envelope);
    const rest = text.slice(end);
    if (this.#inItems) this.#seam = seamOf(rest);
    return rest;
  }

  /**
   * Outside `items`, stops at the first array that is a field of the list. Inside, stops at its closing
   * bracket, or else reads to the end and returns the last comma between items. Returns -1 for none.
   */
  #scan(text: string): number {
    const inItems = this.#inItems;
    let depth = this.#depth;
    let inString = this.#inString;
    let found = -1;
    let at = this.#isEscaped ? 1 : 0;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (inString) {
        if (code === QUOTE) inString = false;
        else if (code === BACKSLASH) at++;
      } else if (code === QUOTE) {
        inString = true;
      } else if (code === COMMA) {
        if (inItems && depth === ITEM_DEPTH) found = at;
      } else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
        if (++depth !== ITEM_DEPTH || code !== OPEN_BRACKET) continue;
        found = at;
        break;
      } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
        if (depth-- !== ITEM_DEPTH || !inItems) continue;
        found = at;
        break;
      }
    }
    this.#depth = depth;
    this.#inString = inString;
    this.#isEscaped = at > text.length;
    return found;
  }
}

function seamOf(items: string): string | undefined {
  const opening = ITEM_OPENING.exec(items)?.[0];
  return opening && `,${opening}`;
}
