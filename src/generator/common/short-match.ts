import { RE2JS } from "re2js";

const TOKEN =
  /\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\[pP]\{\w+\}|\\.|\(\?[a-zA-Z-]*\)|\((?:\?(?:P?<\w+>|[a-zA-Z-]*:))?|\{\d+(?:,\d*)?\}|./gsu;
const CHARACTERS = "aA10-_.:/ zZ23456789bcdefghijklmnopqrstuvwxyBCDEFGHIJKLMNOPQRSTUVWXY*+@=#".split("");
const LONGEST = 1024;

/** A short text that probably matches a pattern: the first of each choice, and the fewest of each repeat. */
export function shortMatch(pattern: string): string {
  const groups: { parts: string[]; isChosen: boolean }[] = [];
  let group = { parts: [] as string[], isChosen: false };
  let isRepeated = false;
  for (const token of pattern.match(TOKEN) ?? []) {
    const least = /^[*?]$/.test(token) ? "0" : token === "+" ? "1" : /^\{(\d+)/.exec(token)?.[1];
    if (token.startsWith("(")) {
      if (token.endsWith(")")) continue;
      groups.push(group);
      group = { parts: [], isChosen: false };
    } else if (token === ")") {
      const text = group.parts.join("");
      group = groups.pop() ?? group;
      if (!group.isChosen) group.parts.push(text);
    } else if (token === "|") group.isChosen = true;
    else if (group.isChosen) continue;
    else if (least === undefined) group.parts.push(characterOf(token));
    else if (!isRepeated)
      group.parts.push((group.parts.pop() ?? "").repeat(Math.min(Number(least), LONGEST)).slice(0, LONGEST));
    isRepeated = least !== undefined;
  }
  return group.parts.join("");
}

function characterOf(token: string): string {
  if (/^(?:[$^]|\\[AzbB])$/.test(token)) return "";
  if (!/^(?:\.|\[.+|\\[A-Za-z].*)$/s.test(token)) return token.replace(/^\\/, "");
  try {
    const set = RE2JS.compile(token);
    return CHARACTERS.find((character) => set.test(character)) ?? "";
  } catch {
    // The pattern is then invalid, and nothing matches it.
    return "";
  }
}
