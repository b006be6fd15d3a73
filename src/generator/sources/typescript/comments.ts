import { ts } from "ts-morph";
import type { Location } from "../../common/diagnostics.js";
import type { Commented, CommentLine } from "../markers/declarations.js";

export interface NodeComments extends Commented {
  /** Blocks further up than `detached`. */
  earlier: CommentLine[];
}

export function locationOf(node: ts.Node, position = node.getStart()): Location {
  const file = node.getSourceFile();
  return { file: displayNames.get(file) ?? file.fileName, line: lineOf(file, position) };
}

const displayNames = new WeakMap<ts.SourceFile, string>();

export function setDisplayName(file: ts.SourceFile, name: string): void {
  displayNames.set(file, name);
}

/** The comments above a node. `//` lines and JSDoc with no blank line between them are one block. */
export function commentsOf(node: ts.Node): NodeComments {
  const file = node.getSourceFile();
  const ownLine = lineOf(file, node.getStart());
  // In `{ /** a */ a: string }` the compiler counts the comment as trailing the brace.
  const sameLine = node.pos === 0 ? [] : (ts.getTrailingCommentRanges(file.text, node.pos) ?? []);
  const ranges = [
    ...sameLine.filter(({ end }) => lineOf(file, end) === ownLine),
    ...(ts.getLeadingCommentRanges(file.text, node.pos) ?? []),
  ];

  const blocks: CommentLine[][] = [];
  let lastLine = -1;
  for (const range of ranges) {
    if (lineOf(file, range.pos) > lastLine + 1) blocks.push([]);
    blocks.at(-1)?.push(...linesOf(file.text.slice(range.pos, range.end), locationOf(node, range.pos)));
    lastLine = lineOf(file, range.end);
  }
  const doc = lastLine >= ownLine - 1 ? (blocks.pop() ?? []) : [];
  const detached = blocks.pop() ?? [];
  return { location: locationOf(node), doc, detached, earlier: blocks.flat() };
}

function lineOf(file: ts.SourceFile, position: number): number {
  return file.getLineAndCharacterOfPosition(position).line + 1;
}

export function linesOf(comment: string, { file, line = 1 }: Location): CommentLine[] {
  const texts = comment.startsWith("//")
    ? [comment.replace(/^\/{2,3} ?/, "")]
    : comment
        .slice(2, -2)
        .split("\n")
        .map((text) => text.replace(/^\s*\*? ?/, "").trimEnd());
  const lines = texts.map((text, index) => ({ text, location: { file, line: line + index } }));
  const isFrame = (text: string, index: number): boolean =>
    text === "" && texts.length > 1 && (index === 0 || index === texts.length - 1);
  return lines.filter(({ text }, index) => !isFrame(text, index) && !TOOL_DIRECTIVE.test(text));
}

/** Addressed to a linter or the compiler, and so no part of a description. */
const TOOL_DIRECTIVE = /^(?:(?:eslint|oxlint)-(?:dis|en)able|(?:biome|prettier)-ignore|@ts-)/;
