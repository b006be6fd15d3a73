// Kubernetes' JSONPath, as client-go parses it. It is older than RFC 9535, and libraries for that read it differently.
import { goUnescape } from "../../core/index.js";

export type Step =
  | { type: "field"; name: string }
  | { type: "members" | "descendants" | "word" }
  | { type: "text"; value: string }
  | { type: "constant"; value: bigint | number | boolean }
  | Slice
  | { type: "union"; paths: Path[] }
  | Filter;

export interface Slice {
  type: "slice";
  start: number;
  /** Undefined is the end of the list. */
  end: number | undefined;
  stride: number;
}

export interface Filter {
  type: "filter";
  left: Path;
  /** Without one, the filter asks whether `left` exists. */
  comparison?: { operator: string; right: Path };
}

export type Path = readonly Step[];

const FIELD = /(?:\\[^]?|[^ \t\r\n.,[\]$@{}])*/y;
const WORD = /[_\p{L}][^ \t\r\n.,[\]$@{}]*/uy;
const LETTER_AHEAD = /(?=[_\p{L}\p{Nd}])/uy;
const NUMBER = /[-+\d][\d.]*/y;
const QUOTED = /(["'])[^\n]*?(?<!\\)\1/y;
/** It ends at the first parenthesis outside its first pair of quotes. */
const FILTER = /\[\?\([^\n"')]*(?:(["'])[^\n]*?(?<!\\)\1[^\n)]*)?\)/y;
const BRACKETS = /\[[^\n\]]*\]/y;

/**
 * The server puts braces around a column's path and reads it as a template, so `.a}/{.b` is two paths. Throws a
 * `SyntaxError` where the server cannot parse it.
 */
export function parsePaths(jsonPath: string): [Path, ...Path[]] {
  const text = `${jsonPath}}`;
  let position = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = position;
    const found = pattern.exec(text)?.[0];
    position += found?.length ?? 0;
    return found;
  };
  const field = (): Step => {
    const name = take(FIELD) ?? "";
    return name === "*" ? { type: "members" } : { type: "field", name: name.replaceAll("\\", "") };
  };
  const stepsAfter = (last: Step | undefined): Path => {
    if (take(/[ @$]/y)) return [];
    if (take(/\.\./y)) {
      if (last?.type === "descendants") refuse("....");
      return take(LETTER_AHEAD) === undefined
        ? [{ type: "descendants" }]
        : [{ type: "descendants" }, field()];
    }
    if (take(/\./y)) return [field()];
    if (text.startsWith("[?(", position)) {
      const filter = take(FILTER);
      return filter && take(/\]/y) ? [parseFilter(filter.slice(3, -1))] : refuse(text);
    }
    const token = take(BRACKETS) ?? take(QUOTED) ?? take(NUMBER) ?? take(WORD) ?? refuse(text);
    return token.startsWith("[") ? parseBrackets(token.slice(1, -1)) : [parseLiteral(token)];
  };
  const path = (): Path => {
    const steps: Step[] = [];
    while (!take(/\}/y)) steps.push(...stepsAfter(steps.at(-1)));
    return steps;
  };
  const paths: [Path, ...Path[]] = [path()];
  while (take(/[^{]*\{/y)) paths.push(path());
  return paths;
}

function parsePath(text: string): Path {
  return parsePaths(text)[0];
}

function parseFilter(text: string): Filter {
  const [, left = text, operator, right = ""] = /^([^!<>=]+)([!<>=]+)([^]+)$/.exec(text) ?? [];
  const filter: Filter = { type: "filter", left: parsePath(left) };
  return operator === undefined ? filter : { ...filter, comparison: { operator, right: parsePath(right) } };
}

function parseBrackets(text: string): Path {
  if (text.includes(",")) {
    const paths = text.split(",").map((part) => parsePath(`[${part.replace(/^ +| +$/g, "")}]`));
    return [{ type: "union", paths }];
  }
  // A dot separates fields even between the quotes.
  if (/^'[^']*'$/.test(text)) return parsePath(`.${text.slice(1, -1)}`);
  const [, first, second, third] =
    /^(-?\d+)?(?::(-?\d+|))?(?::(-?\d+)?)?$/.exec(text === "*" ? ":" : text) ?? refuse(text);
  const [start = 0, end, stride = 1] = [first, second, third].map((digits) =>
    digits ? Number(int64(digits) ?? refuse(text)) : undefined,
  );
  // One index is a slice of one element.
  return [{ type: "slice", start, end: second === undefined ? start + 1 || undefined : end, stride }];
}

function parseLiteral(token: string): Step {
  if (/^["']/.test(token)) return { type: "text", value: unquote(token) };
  if (token === "true" || token === "false") return { type: "constant", value: token === "true" };
  if (!/^[-+\d]/.test(token)) return { type: "word" };
  const value = int64(token) ?? Number(token);
  return Number.isFinite(Number(value)) ? { type: "constant", value } : refuse(token);
}

function unquote(token: string): string {
  const [quote, body] = [token.charAt(0), token.slice(1, -1)];
  // Each kind of quote may be escaped only between its own.
  if (body.match(/\\./g)?.includes(quote === '"' ? "\\'" : '\\"')) refuse(token);
  return goUnescape(body, (escape) => (escape === "\\'" ? "'" : refuse(token)));
}

function int64(text: string): bigint | undefined {
  const value = /^[-+]?\d+$/.test(text) ? BigInt(text) : undefined;
  return value !== undefined && BigInt.asIntN(64, value) === value ? value : undefined;
}

function refuse(text: string): never {
  throw new SyntaxError(`${text} is not a JSONPath`);
}
