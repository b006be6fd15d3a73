import { countLines } from "../text.js";

/** The text of one document, and where it starts in its file. */
export interface Chunk {
  text: string;
  /** From 0. Counted on demand, since only messages need it. */
  firstLine(): number;
}

/** Splits a YAML stream or a stream of JSON values, so that one broken document does not hide the next. */
export function splitDocuments(text: string): Chunk[] {
  const starts = jsonStarts(text) ?? yamlStarts(text);
  const firstLines = [0];
  // Each from the one before, so that a message for every document still reads the text once.
  const firstLine = (index: number): number => {
    for (let next = firstLines.length; next <= index; next++) {
      const previous = text.slice(starts[next - 1], starts[next]);
      firstLines.push(firstLines[next - 1]! + countLines(previous, previous.length));
    }
    return firstLines[index]!;
  };
  return starts
    .map((start, index) => ({
      text: text.slice(start, starts[index + 1]),
      firstLine: () => firstLine(index),
    }))
    .filter((chunk) => hasContent(chunk.text));
}

function hasContent(text: string): boolean {
  return /^(?:---[ \t]|(?!---$|---[ \t]|\.\.\.[ \t]*$|%))[ \t]*[^\s#]/m.test(text);
}

function yamlStarts(text: string): number[] {
  const starts = [0];
  for (const marker of text.matchAll(/\n(?:---(?=\s|$)|\.\.\.[ \t]*(?=\n))/g)) {
    starts.push(marker.index + (marker[0].startsWith("\n---") ? 1 : marker[0].length + 1));
  }
  return starts;
}

/** Objects one after another, as `jq` writes them. */
function jsonStarts(text: string): number[] | undefined {
  if (!/^\s*\{\s*"/.test(text) || text.includes("\n---")) return undefined;
  const starts = [0];
  for (const gap of text.matchAll(/\}\s*\n(?=\{)/g)) starts.push(gap.index + gap[0].length);
  return starts;
}
