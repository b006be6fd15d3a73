// What looks like part of an API, but is not read as one.
import { ts } from "ts-morph";
import type { CommentLine } from "../markers/declarations.js";
import { commentsOf, linesOf, locationOf } from "./comments.js";
import { isTypeStatement } from "./names.js";

/** The comments where no marker is read: after code on its line, below the last field, inside a namespace. */
export function strayCommentsOf(source: ts.SourceFile): CommentLine[] {
  const keyOf = ({ text, location }: CommentLine): string => `${location.line} ${text}`;
  const read = new Set<string>();
  const all = new Map<string, CommentLine>();
  const visit = (node: ts.Node, insideType: boolean): void => {
    const topLevel = node.parent === source;
    if (topLevel || (insideType && ts.isTypeElement(node))) {
      const { doc, detached, earlier } = commentsOf(node);
      for (const line of [...doc, ...detached, ...(topLevel ? earlier : [])]) read.add(keyOf(line));
    }
    const ranges = [node.pos, node.end].flatMap((position) => [
      ...(ts.getTrailingCommentRanges(source.text, position) ?? []),
      ...(ts.getLeadingCommentRanges(source.text, position) ?? []),
    ]);
    for (const { pos, end } of ranges)
      for (const line of linesOf(source.text.slice(pos, end), locationOf(node, pos)))
        all.set(keyOf(line), line);
    node.forEachChild((child) => visit(child, topLevel ? isTypeStatement(node) : insideType));
  };
  source.forEachChild((node) => visit(node, false));
  return [...all].flatMap(([key, line]) => {
    if (!read.has(key)) return [line];
    // A one-line JSDoc invites a marker after its description.
    const text = /^[^+/].*?\s(\+(?:kubebuilder:|genclient\b).*|\+\S+)$/.exec(line.text.trim())?.[1];
    return text === undefined ? [] : [{ ...line, text }];
  });
}

/** The interfaces that have the fields of a kind, and no marker. */
export function unmarkedObjectsOf(source: ts.SourceFile): ts.InterfaceDeclaration[] {
  return source.statements.filter(ts.isInterfaceDeclaration).filter((statement) => {
    const { doc, detached } = commentsOf(statement);
    const fields = statement.members.map(({ name }) => name?.getText());
    return (
      statement.typeParameters === undefined &&
      ["metadata", "spec"].every((name) => fields.includes(name)) &&
      ![...doc, ...detached].some(({ text }) => /^\s*\+(?:genclient|kubebuilder:)/.test(text))
    );
  });
}
