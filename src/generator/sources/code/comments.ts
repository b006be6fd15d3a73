import { countLines } from "../../../runtime/index.js";

export interface MarkerLine {
  /** From the plus. */
  text: string;
  /** From 1. */
  line: number;
}

type Span = readonly [start: number, end: number];

const MARKER_LINE = /^[ \t]*(?:\/{2,3}|\/\*+|\*)[ \t]*(\+[ \t]*[\w-]+:.*)/gm;
const GO_TOKEN = /\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`/g;

/** The comment lines that start with a marker of the form `+tool:name`. One inside a string must grant nothing. */
export async function markerLines(path: string, source: string): Promise<MarkerLine[]> {
  const matches = [...source.matchAll(MARKER_LINE)];
  const mayBeQuoted = matches.length > 0 && source.includes("`");
  const quoted = !mayBeQuoted
    ? []
    : path.endsWith(".go")
      ? rawStrings(source)
      : await templates(path, source);
  return matches
    .filter(({ index }) => !quoted.some(([start, end]) => start < index && index < end))
    .map(({ 0: whole, 1: text = "", index }) => ({
      text: (/^\s*\/\//.test(whole) ? text : text.replace(/\*\/\s*$/, "")).trim(),
      line: countLines(source, index) + 1,
    }));
}

function rawStrings(source: string): Span[] {
  return [...source.matchAll(GO_TOKEN)]
    .filter(([token]) => token.startsWith("`"))
    .map(({ 0: token, index }) => [index, index + token.length]);
}

/** Only a parser can tell a backquote in a regular expression from one that opens a template. */
async function templates(path: string, source: string): Promise<Span[]> {
  const { ts } = await import("ts-morph");
  const file = ts.createSourceFile(path, source, ts.ScriptTarget.Latest);
  const spans: Span[] = [];
  const visit = (node: Parameters<typeof ts.forEachChild>[0]): void => {
    if (ts.isTemplateLiteralToken(node)) spans.push([node.getStart(file), node.end]);
    ts.forEachChild(node, visit);
  };
  visit(file);
  return spans;
}
