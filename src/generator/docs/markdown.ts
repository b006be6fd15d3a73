// GitHub's Markdown, in which a CRD's text stays text.

/** What a reader could not see, or what would reorder the line. */
const INVISIBLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** GitHub makes links, formulas and emoji of these even if they are escaped. Only code is safe from it. */
const ALWAYS_MARKUP = /:\/\/|www\.|[@$]|:[\w+-]+:/i;

const WORD = /((?:\$\(\w+\)|[^ ()[\]<>"'`])+)/;

function visible(line: string): string {
  return line.replace(INVISIBLE, (character) =>
    /[\t\n\r]/.test(character) ? " " : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function code(value: string): string {
  const line = visible(value) || " ";
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, gap] = ["`".repeat(longest + 1), /^[` ]|[` ]$/.test(line) ? " " : ""];
  return fence + gap + line + gap + fence;
}

/** One line. */
export function text(value: string): string {
  return visible(value)
    .trim()
    .replace(/ +/g, " ")
    .split(WORD)
    .map((part) => {
      if (!ALWAYS_MARKUP.test(part)) return escape(part);
      const word = part.replace(/[.,;]$/, "");
      return code(word) + part.slice(word.length);
    })
    .join("")
    .replace(/^[-+=#]|(?<=^\d+)[.)]/, "\\$&");
}

function escape(word: string): string {
  return word.replace(/[\\`*_[\]<>&~{}]/g, "\\$&");
}

/** Descriptions are wrapped at any width, so a line break counts only before an item or an indented line. */
export function paragraphs(description: string): string[] {
  return description
    .replace(/\r\n?/g, "\n")
    .split(/\n\s*\n/)
    .filter((paragraph) => paragraph.trim() !== "")
    .map((paragraph) =>
      paragraph
        .trim()
        .split(/\n(?=[ \t]*(?:[-*]|\d+[.)]) |\t| {4})/)
        .map(text)
        .join("<br>"),
    );
}

/** An item of a list. Its blocks may be lists themselves. */
export function item(...blocks: readonly string[]): string {
  return `- ${blocks
    .filter(Boolean)
    .join("\n\n")
    .replace(/\n(?=.)/g, "\n  ")}`;
}

/** Prettier would pad every cell to the longest of its column. */
export function table(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  // Readers differ on whether a bar after an escaped backslash ends the cell, so a space parts the two.
  const lines = [heads, heads.map(() => "---"), ...rows].map(
    (cells) =>
      `| ${cells.map((cell) => cell.replace(/(\\*)\|/g, (_, before: string) => `${before}${before.length % 2 ? " " : ""}\\|`)).join(" | ")} |`,
  );
  return `<!-- prettier-ignore -->\n${lines.join("\n")}`;
}

export function codeBlock(language: string, content: string): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${content}${fence}`;
}

/** Gives the headings of one page, in their order, the anchors that GitHub gives them. */
export function anchorMaker(): (heading: string) => string {
  const counts = new Map<string, number>();
  return (heading) => {
    const stem = visible(heading)
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc} -]/gu, "")
      .replaceAll(" ", "-");
    let anchor = stem;
    while (counts.has(anchor)) {
      counts.set(stem, counts.get(stem)! + 1);
      anchor = `${stem}-${counts.get(stem)}`;
    }
    counts.set(anchor, 0);
    return anchor;
  };
}
