// Gives each declaration the comments that controller-gen would.
import type { CommentLine, Commented } from "../markers/declarations.js";
import type { CommentGroup } from "./scan.js";

export interface Preceding extends Commented {
  /** Comments that are farther up than `detached`. */
  earlier: CommentLine[];
}

/** `//go:generate` and `//nolint:all` speak to tools. */
const DIRECTIVE = /^\/\/(?:[a-z0-9]+:[a-z0-9]|line |extern |export )/;

export class Comments {
  readonly #groups: readonly CommentGroup[];
  readonly #file: string;

  constructor(groups: readonly CommentGroup[], file: string) {
    this.#groups = groups;
    this.#file = file;
  }

  /** The comments between the offsets `from` and `start`, for the declaration that starts on `line`. */
  before(from: number, start: number, line: number): Preceding {
    const groups = this.#groups.slice(this.#firstFrom(from), this.#firstFrom(start));
    const doc = groups.at(-1)?.endLine === line - 1 ? groups.pop() : undefined;
    const detached = groups.pop();
    return {
      location: { file: this.#file, line },
      doc: this.#linesOf(doc),
      detached: this.#linesOf(detached),
      earlier: groups.flatMap((group) => this.#linesOf(group)),
    };
  }

  #firstFrom(offset: number): number {
    let [low, high] = [0, this.#groups.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#groups[middle]?.start ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #linesOf(group: CommentGroup | undefined): CommentLine[] {
    return (group?.comments ?? []).flatMap(({ text, line }) => {
      if (DIRECTIVE.test(text)) return [];
      const lines = text.startsWith("//")
        ? [text.replace(/^\/\/ ?/, "")]
        : text
            .slice(2, -2)
            .split("\n")
            .map((part) => part.trim());
      return lines.map((part, index) => ({ text: part, location: { file: this.#file, line: line + index } }));
    });
  }
}
