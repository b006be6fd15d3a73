// Splits a Go file into top-level declarations and comments. Each declaration is then parsed alone, so that
// function bodies cost nothing and a syntax error in one cannot spread.

type Keyword = "package" | "import" | "type" | "const" | "var" | "func";

interface Span {
  start: number;
  end: number;
  /** Of its start, from 1. */
  line: number;
}

export interface Chunk extends Span {
  keyword: Keyword;
}

/** Comments on adjacent lines. Those that follow code on their line are left out. */
export interface CommentGroup extends Span {
  endLine: number;
  comments: { text: string; line: number }[];
}

export interface Scanned {
  chunks: Chunk[];
  groups: CommentGroup[];
  /** The `// +` comments that follow code on their line. */
  trailing: CommentGroup["comments"];
}

const COMMON = String.raw`\/\/[^\n]*|\/\*[^]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\n;(){}[\]]|\b(?:package|import|type|const|var|func)\b`;
const TOKENS = new RegExp(`${COMMON}|\`[^\`]*\`|\``, "g");
/** In a broken file, a raw string that was never closed ends before the next declaration. */
const WARY_TOKENS = new RegExp(`${COMMON}|\`(?:(?!\\n(?:type|func) )[^\`])*\``, "g");

export function scan(text: string): Scanned {
  const scanned = scanWith(text, false);
  return scanned.balanced ? scanned : scanWith(text, true);
}

/** `wary` trusts gofmt's layout rather than the brackets: a keyword in the first column starts a declaration. */
function scanWith(text: string, wary: boolean): Scanned & { balanced: boolean } {
  const chunks: Chunk[] = [];
  const groups: CommentGroup[] = [];
  const trailing: Scanned["trailing"] = [];
  let [depth, line, lineStart, balanced] = [0, 1, 0, true];
  let open: Chunk | undefined;
  const close = (end: number): void => {
    if (open !== undefined) open.end = end;
    open = undefined;
  };

  for (const { 0: token, index } of text.matchAll(wary ? WARY_TOKENS : TOKENS)) {
    if (token === "\n" || token === ";") {
      const continues =
        token === "\n" &&
        /[=+,.]/.test(text.charAt(index - 1)) &&
        !text.slice(lineStart, index).includes("//");
      if (depth === 0 && !continues) close(index);
      if (token === "\n") [line, lineStart] = [line + 1, index + 1];
    } else if ("({[".includes(token)) depth += 1;
    else if (")}]".includes(token)) {
      balanced &&= depth > 0;
      depth = Math.max(depth - 1, 0);
    } else if (token === "`") balanced = false;
    else if (/^[a-z]/.test(token)) {
      if (open !== undefined || depth > 0) {
        if (!wary || index !== lineStart) continue;
        close(endOfCodeBefore(text, index));
        depth = 0;
      }
      open = { keyword: token as Keyword, start: index, end: text.length, line };
      chunks.push(open);
    } else {
      const endLine = token.startsWith("//") ? line : line + token.split("\n").length - 1;
      if (token.startsWith("/") && text.slice(lineStart, index).trim() === "") {
        addComment(groups, token, { start: index, end: index + token.length, line }, endLine, text);
      } else if (/^\/\/\s*\+/.test(token)) trailing.push({ text: token, line });
      line = endLine;
    }
  }
  return { chunks, groups, trailing, balanced: balanced && depth === 0 };
}

/** The comments above a declaration are its own, and not part of the broken one before it. */
function endOfCodeBefore(text: string, lineStart: number): number {
  let end = lineStart - 1;
  while (end > 0) {
    const start = text.lastIndexOf("\n", end - 1);
    if (!/^\s*(?:\/\/.*)?$/.test(text.slice(start + 1, end))) break;
    end = start;
  }
  return end;
}

function addComment(groups: CommentGroup[], token: string, span: Span, endLine: number, text: string): void {
  const last = groups.at(-1);
  const comment = { text: token, line: span.line };
  if (
    last !== undefined &&
    last.endLine === span.line - 1 &&
    text.slice(last.end, span.start).trim() === ""
  ) {
    last.comments.push(comment);
    Object.assign(last, { end: span.end, endLine });
  } else groups.push({ ...span, endLine, comments: [comment] });
}
