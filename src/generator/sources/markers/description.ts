import type { CommentLine } from "./declarations.js";

/** A doc comment without its markers, its `TODO` lines and all from `---` on. Code fences keep theirs. */
export function descriptionOf(doc: readonly CommentLine[]): string | undefined {
  const kept: string[] = [];
  let fenced = false;
  for (const line of proseOf(doc)) {
    if (line.startsWith("```") || line.startsWith("~~~")) fenced = !fenced;
    if (!fenced && line.startsWith("---")) break;
    if (fenced || !line.startsWith("TODO")) kept.push(line);
  }
  return kept.join("\n") || undefined;
}

/** The lines that are not markers, with runs of blank lines made one and none at either end. */
function proseOf(doc: readonly CommentLine[]): string[] {
  const lines = doc.map(({ text }) => text.trimEnd()).filter((line) => !line.trimStart().startsWith("+"));
  const prose = lines.filter((line, index) => line !== "" || (lines[index - 1] ?? "") !== "");
  if (prose.at(-1) === "") prose.pop();
  return prose;
}
