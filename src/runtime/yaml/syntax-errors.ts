import { countLines } from "../text.js";
import { MAX_DEPTH } from "./limits.js";
import type { YamlFault } from "./yaml-fault.js";

/** A problem of one document. It never quotes a value. */
export interface Explanation {
  /** From 0. */
  line: number;
  message: string;
  fix: string;
  /** Set for those that a caller may treat apart. */
  cause?: "template" | "repeated key" | "size";
}

/** An action where a line, an item or an unquoted value starts. Descriptions may mention `{{` too. */
const TEMPLATE_ACTION = /^[ ]*(?:- +)?(?:[\w./-]+: +)?\{\{/m;

export function explainTemplate(text: string): Explanation {
  const line = countLines(text, TEMPLATE_ACTION.exec(text)?.index ?? text.indexOf("{{"));
  return {
    line,
    message: "this is an unrendered Helm or Go template, not YAML",
    fix: "render it first",
    cause: "template",
  };
}

export const SPECIAL_SPACE = /[\u00a0\u2000-\u200b\u202f\u3000]/;

/** What is hard to see in an editor, by the line it is on. */
const SUSPECTS: readonly { line: RegExp; what: string; fix: string; only?: "JSON" | "YAML" }[] = [
  { line: /^(?:<{7}|>{7}) /, what: "an unresolved merge conflict", fix: "resolve the conflict" },
  { line: /^```/, what: "a Markdown code fence", fix: "remove the lines that start with ```" },
  { line: /^\s*<(?:!doctype|html)/i, what: "an HTML page", fix: "use the address of the raw file" },
  { line: /^ *\t[ \t]*[^\s#]/, what: "a tab in the indentation", fix: "indent with spaces", only: "YAML" },
  { line: /^\s*\/[/*]/, what: "a comment, which JSON does not allow", fix: "remove it", only: "JSON" },
  {
    line: new RegExp(`(?:^ *|[:,-])${SPECIAL_SPACE.source}`),
    what: "a non-breaking or other special space",
    fix: "use plain spaces",
  },
];

/** The parser reports where it gave up. The cause is often on a line just before. */
export function explainFault(text: string, { reason, line, column }: YamlFault): Explanation {
  if (reason.includes("maxDepth")) {
    return { line, message: `the document nests more than ${MAX_DEPTH} levels deep`, fix: "flatten it" };
  }
  if (reason === "unidentified alias") {
    return {
      line,
      message: `the alias at column ${column + 1} names no anchor`,
      fix: "put a value that starts with * in quotes",
    };
  }
  const template = TEMPLATE_ACTION.test(text) ? explainTemplate(text) : undefined;
  if (template !== undefined && template.line <= line + 1) return template;

  const format = /^\s*[{[/]/.test(text) ? "JSON" : "YAML";
  const first = Math.max(0, line - 3);
  for (const [offset, nearby] of text
    .split("\n", line + 2)
    .slice(first)
    .entries()) {
    const suspect = SUSPECTS.find(
      ({ line: pattern, only = format }) => only === format && pattern.test(nearby),
    );
    if (suspect)
      return {
        line: first + offset,
        message: `cannot be read: this line has ${suspect.what}`,
        fix: suspect.fix,
      };
  }
  return {
    line,
    message: `invalid ${format} at column ${column + 1}: ${reason}`,
    fix: "check the indentation, quotes and brackets on this line and the one before",
  };
}

/** `name: {{ .Values.name }}` is valid YAML: a map whose key is a map. */
export function hasTemplateKey(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.hasOwn(value, "[object Object]") || Object.values(value).some(hasTemplateKey);
}
