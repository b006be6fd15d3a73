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

export function countLines(text: string, end: number): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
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
  for (const seam of text.matchAll(/\}\s*\n(?=\{)/g)) starts.push(seam.index + seam[0].length);
  return starts;
}
