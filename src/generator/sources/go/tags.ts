// Struct tags, as encoding/json reads them.
import type { FieldDeclaration } from "../markers/declarations.js";
import { MarkerSyntaxError, unquote } from "../markers/grammar.js";

export type TagFields = Pick<
  FieldDeclaration,
  "key" | "optional" | "quoted" | "tagInlines" | "patchStrategy" | "patchMergeKey"
>;

/** encoding/json ignores a name with any other character. */
const VALID_KEY = /^[\p{L}\p{N}!#$%&()*+\-./:;<=>?@[\]^_{|}~ ]+$/u;

/** Undefined for a field that the tag leaves out. */
export function readTag(literal: string | undefined): TagFields | undefined {
  const tags = parseTags(stringOf(literal ?? '""') ?? "");
  const json = tags.get("json");
  if (json === "-") return undefined;
  const [name = "", ...options] = (json ?? "").split(",");
  return {
    key: VALID_KEY.test(name) ? name : undefined,
    optional: options.includes("omitempty") || options.includes("omitzero"),
    quoted: options.includes("string"),
    tagInlines: options.includes("inline") || (json !== undefined && name === ""),
    patchStrategy: tags.get("patchStrategy"),
    patchMergeKey: tags.get("patchMergeKey"),
  };
}

/** Reading stops at the first malformed pair, and the first of two with one name wins. */
function parseTags(text: string): Map<string, string | undefined> {
  const pairs = [...text.matchAll(/ *([^\s:"]+):("(?:[^"\\]|\\.)*")/gy)];
  return new Map(pairs.toReversed().map(([, name = "", value = ""]) => [name, stringOf(value)]));
}

/** The value of a string literal, or undefined if Go would refuse it. */
export function stringOf(literal: string): string | undefined {
  try {
    return unquote(literal);
  } catch (error) {
    if (error instanceof MarkerSyntaxError) return undefined;
    throw error;
  }
}
