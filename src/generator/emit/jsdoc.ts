import type { Documentation } from "../model/documentation.js";
import { escapeCharacter, INVISIBLE } from "./literals.js";

/** Text that has none of these needs no escaping, which is nearly all of it. */
const NEEDS_CARE = /[^\n\x20-\x3f\x41-\x7e]|\*\/| \n/;

/** Keeps users' text inside a comment, and keeps tools from reading it as tags or directives. */
export function commentText(text: string): string {
  if (!NEEDS_CARE.test(text)) return text.trim();
  return text
    .replace(/\r\n?|[\v\f\x85\u2028\u2029]/g, "\n")

    .replace(INVISIBLE, escapeCharacter)
    .replaceAll("*/", "*\\/")
    .replace(/(?<![\w\\])@(?=\w)/g, "\\@")
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .trim();
}

/** A doc comment and its line break, from paragraphs that are already safe. Empty ones are left out. */
export function docComment(paragraphs: readonly string[], indent = ""): string {
  const text = paragraphs.filter((paragraph) => paragraph !== "").join("\n\n");
  if (text === "") return "";
  if (!text.includes("\n")) return `${indent}/** ${text} */\n`;
  const body = text.replaceAll("\n", `\n${indent} * `).replaceAll(" * \n", " *\n");
  return `${indent}/**\n${indent} * ${body}\n${indent} */\n`;
}

export function deprecationTag(deprecated: { warning?: string | undefined } | undefined): string {
  return deprecated === undefined ? "" : `@deprecated ${commentText(deprecated.warning ?? "")}`.trimEnd();
}

export function paragraphsOf(documentation: Documentation | undefined): string[] {
  if (documentation === undefined) return [];
  const { description, constraints, defaultValue } = documentation;
  const bullet = constraints.length > 1 ? "- " : "";
  const tags = [];
  if (defaultValue !== undefined) tags.push(`@default ${commentText(defaultValue)}`);
  // Go's convention, which editors then show by striking the name through.
  if (/^Deprecated[:.]/m.test(description)) tags.push("@deprecated");
  return [
    commentText(description),
    constraints.map((line) => bullet + commentText(line)).join("\n"),
    tags.join("\n"),
  ];
}

/** Prints each piece of documentation once, however many fields, kinds and versions repeat it. */
export class Comments {
  readonly #ofFields = new Map<Documentation | undefined, string>();
  readonly #ofTypes = new Map<Documentation | undefined, string>();

  ofField(documentation: Documentation | undefined): string {
    let comment = this.#ofFields.get(documentation);
    if (comment === undefined) {
      comment = docComment(paragraphsOf(documentation), "  ");
      this.#ofFields.set(documentation, comment);
    }
    return comment;
  }

  /** Without the default, which belongs to the field that has it. */
  ofType(documentation: Documentation | undefined, tag = ""): string {
    let comment = tag === "" ? this.#ofTypes.get(documentation) : undefined;
    if (comment === undefined) {
      comment = docComment([
        ...paragraphsOf(documentation && { ...documentation, defaultValue: undefined }),
        tag,
      ]);
      if (tag === "") this.#ofTypes.set(documentation, comment);
    }
    return comment;
  }
}
