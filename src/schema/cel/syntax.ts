import { type ASTNode, Environment, ParseError } from "@marcbachmann/cel-js";
import { Unevaluable, Unsupported } from "./errors.js";
import { hex, utf8 } from "./go-text.js";

export type Node = ASTNode;

/** The parser lacks `[?item]` and `{?key: value}`, so they reach it as a conditional on this name. */
const OPTIONAL_ENTRY = "__optional_entry__";
/** It also drops parentheses and binds `<` tighter than `==`, so they reach it as a call that `ungroup` undoes. */
const GROUP = "__group__";

const TOKEN =
  /\/\/.*|[bB]?[rR](?:"""[^]*?"""|'''[^]*?'''|"[^"\n]*"|'[^'\n]*')|[bB]?("""|'''|"|')(?:\\[^]|[^\\])*?(?:\1|\\?$)|\d*\.\d+(?:[eE][+-]?\d+)?|\w+|\S/g;

let environment: Environment | undefined;

export function parse(source: string): Node {
  // The server's own limit is on the length of the text.
  const limits = { maxListElements: 100_000, maxMapEntries: 100_000 };
  environment ??= new Environment({ enableOptionalTypes: true, limits });
  try {
    return environment.parse(respell(source)).ast;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    if (/\bgoogle\.protobuf\.\w+\s*\{/.test(source)) throw new Unsupported("it builds a protobuf message");
    throw new Unevaluable(`syntax error: ${error.summary}`);
  }
}

/** Rewrites the few forms of CEL that the parser lacks as forms that it has. */
function respell(source: string): string {
  let previous = "";
  let previousFollowsOperand = false;
  return source.replace(TOKEN, (token) => {
    if (token.startsWith("//")) return "";
    const followsOperand = /[\w"')\]}]$/.test(previous) && previous !== "in";
    const startsEntry = previous === "," || previous === "{" || (previous === "[" && !previousFollowsOperand);
    [previous, previousFollowsOperand] = [token, followsOperand];
    if (token === "?" && startsEntry) return `${OPTIONAL_ENTRY} ? 0 :`;
    if (token === "(" && !followsOperand) return ` ${GROUP}(`;
    if (token === "." && !followsOperand) return " ";
    if (token.startsWith(".")) return token === "." ? token : ` 0${token}`;
    return /^[bBrR]+["']/.test(token) ? respellText(token) : token;
  });
}

function respellText(literal: string): string {
  const [, bytes = "", raw, quote, body = ""] = /^([bB]?)([rR]?)("""|'''|"|')([^]*)\3$/.exec(literal) ?? [];
  if (quote === undefined) return literal;
  const cooked = raw ? body.replace(/[\\"']/g, "\\$&") : body;
  const asBytes = (text: string): string => hex(utf8(text)).replace(/../g, "\\x$&");
  return `${bytes}${quote}${bytes ? cooked.replace(/\P{ASCII}+/gu, asBytes) : cooked}${quote}`;
}

export function ungroup(node: Node): Node {
  return node.op === "call" && node.args[0] === GROUP && node.args[1].length === 1
    ? ungroup(node.args[1][0]!)
    : node;
}

/** The expression after the `?` of an optional item or key. */
export function optionalEntry(node: Node): Node | undefined {
  return node.op === "?:" && node.args[0].args === OPTIONAL_ENTRY ? node.args[2] : undefined;
}

/** The operands of a binary operator, with comparisons grouped from the left, as CEL has them. */
export function binaryParts(op: string, left: Node, right: Node): [op: string, left: Node, right: Node] {
  const isComparison = right.op === "in" || right.op.startsWith("<") || right.op.startsWith(">");
  if ((op !== "==" && op !== "!=") || !isComparison) return [op, left, right];
  const [middle, last] = right.args as [Node, Node];
  return [right.op, { op, args: [left, middle] } as Node, last];
}

/** Such as `google.protobuf.Duration`. Undefined if the node is anything but names and dots. */
export function dottedName(node: Node): string | undefined {
  if (node.op === "id") return node.args;
  if (node.op !== ".") return undefined;
  const prefix = dottedName(node.args[0]);
  return prefix && `${prefix}.${node.args[1]}`;
}
