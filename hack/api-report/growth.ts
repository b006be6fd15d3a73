/**
 * What keeps `current` from being `released` and more. `reviewed` holds paragraphs of a `#` reason, the released
 * lines that are gone (`-`), and the lines that stand in for them or add to them without harm (`+`).
 */
export function breaksOf(released: string, current: string, reviewed: string): string[] {
  const before = new Set(linesOf(released));
  const now = new Set(linesOf(current));
  const changes = reviewed.split("\n\n").map((paragraph) => ({
    gone: linesOf(paragraph, "- "),
    added: linesOf(paragraph, "+ "),
  }));
  const standing = changes.filter(({ added }) => added.every((line) => now.has(line)));
  const excused = new Set(standing.flatMap(({ gone, added }) => [...gone, ...added]));
  const interfaces = new Set([...before].flatMap((line) => /^(?:gen: )?interface \w+/.exec(line) ?? []));
  // Users implement some interfaces, and write the objects of others.
  const isNewDemand = (line: string): boolean => {
    const [, owner = "", mark] = /^((?:gen: )?interface \w+) \{ (?:readonly )?[^?:(<]+(\?)?/.exec(line) ?? [];
    return interfaces.has(owner) && mark === undefined && !before.has(line);
  };
  return [
    ...[...before].filter((line) => !now.has(line) && !excused.has(line)).map((line) => `- ${line}`),
    ...[...now].filter((line) => isNewDemand(line) && !excused.has(line)).map((line) => `+ ${line}`),
  ];
}

function linesOf(text: string, prefix = ""): string[] {
  return text
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("#") && line.startsWith(prefix))
    .map((line) => line.slice(prefix.length));
}
