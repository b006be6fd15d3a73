// A diff for people: on a terminal, or as Markdown.
import { type Paint, printable } from "./terminal.js";
import type { ApiDiff, Change, Verdict } from "../diff/change.js";

/** One change, and every path that has it. */
interface Line extends Verdict {
  paths: string[];
}

const COLOURS = { major: "red", minor: "green", patch: "dim", none: "green" } as const;

export function renderText(diff: ApiDiff, paint: Paint): string {
  const kinds = linesByKind(diff.changes);
  const sections = kinds.map(([kind, lines]) => {
    const rows = lines.map((line) => {
      const place = placesOf(line, (path) => paint("bold", printable(path)));
      const breaks = line.breaks.length === 0 ? "" : ` ${paint("red", `[${breakageOf(line)}]`)}`;
      return `  ${paint(COLOURS[line.bump], line.bump)}  ${place}${printable(line.message)}${breaks}\n`;
    });
    return `${paint("bold", printable(kind))}\n${rows.join("")}\n`;
  });
  return `${sections.join("")}${paint(COLOURS[diff.bump], diff.bump)}: ${summaryOf(kinds)}\n`;
}

export function renderMarkdown(diff: ApiDiff, title = "API changes"): string {
  const kinds = linesByKind(diff.changes);
  const sections = kinds.map(([kind, lines]) => {
    const rows = lines.map((line) => {
      const label = line.breaks.length === 0 ? line.bump : `${line.bump}, ${breakageOf(line)}`;
      const lead = line.bump === "major" ? `**${label}**` : label;
      // Whoever must act on a break needs every place, and release notes have the room.
      if (line.bump === "major" && line.paths.length > 1) {
        const paths = line.paths
          .toSorted()
          .map((path) => `  - ${path === "" ? "the kind" : codeSpan(path)}\n`);
        return `- ${lead}: ${markdownText(line.message)}\n${paths.join("")}`;
      }
      return `- ${lead}: ${placesOf(line, codeSpan)}${markdownText(line.message)}\n`;
    });
    return `\n### ${codeSpan(kind)}\n\n${rows.join("")}`;
  });
  return `## ${markdownText(title)}\n\n**${diff.bump}**: ${summaryOf(kinds)}.\n${sections.join("")}`;
}

/** Kinds with a break come first. Within a kind, the changes are in that order already. */
function linesByKind(changes: readonly Change[]): [kind: string, lines: Line[]][] {
  const kinds = new Map<string, Map<string, Line>>();
  for (const { kind, path, ...verdict } of changes) {
    const lines = kinds.get(kind) ?? new Map<string, Line>();
    // Two fields that come or go are two changes, though the words are the same.
    const subject = /^(?:required )?field /.test(verdict.message) ? fieldNameOf(path) : "";
    const key = `${verdict.bump} ${verdict.breaks.join()} ${verdict.message} ${subject}`;
    const line = lines.get(key) ?? { ...verdict, paths: [] };
    line.paths.push(path);
    kinds.set(kind, lines.set(key, line));
  }
  const rank = ([first]: Line[]): number =>
    first!.breaks.length > 0 ? 0 : ["major", "minor", "patch"].indexOf(first!.bump) + 1;
  return [...kinds]
    .map(([kind, lines]): [string, Line[]] => [kind, [...lines.values()]])
    .sort(([, a], [, b]) => rank(a) - rank(b));
}

const MAX_PLACES = { major: 20, minor: 5, patch: 1 };

/** The shortest paths, one for each field name: a type that is used in many places repeats its names. */
function placesOf({ paths, bump, message }: Line, show: (path: string) => string): string {
  if (paths.length === 1 && paths[0] === "") return "";
  const byName = new Map<string, string>();
  for (const path of paths.toSorted((a, b) => a.length - b.length)) {
    const name = fieldNameOf(path);
    if (!byName.has(name)) byName.set(name, path);
  }
  const shown = [...byName.values()].slice(0, MAX_PLACES[message === "deprecated" ? "major" : bump]).sort();
  const others = paths.length - shown.length;
  const list = shown.map((path) => (path === "" ? "the kind" : show(path))).join(", ");
  return `${list}${others === 0 ? "" : ` and ${counted(others, "more path")}`}: `;
}

function fieldNameOf(path: string): string {
  return path.slice(path.endsWith('"]') ? path.lastIndexOf('["') : path.lastIndexOf(".") + 1);
}

function breakageOf({ breaks }: Line): string {
  return `breaks ${breaks.join(" and ")}`;
}

function summaryOf(kinds: readonly [string, Line[]][]): string {
  const lines = kinds.flatMap(([, ofKind]) => ofKind);
  if (lines.length === 0) return "the API is the same";
  const breaking = (["code", "objects"] as const).flatMap((side) => {
    const count = lines.filter(({ breaks }) => breaks.includes(side)).length;
    return count === 0 ? [] : [`${count} ${count === 1 ? "breaks" : "break"} ${side}`];
  });
  return `${counted(lines.length, "change")} in ${counted(kinds.length, "kind")}; ${breaking.join(", ") || "none breaks code or objects"}`;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function codeSpan(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, padding] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return `${fence}${padding}${printable(text)}${padding}${fence}`;
}

/**
 * Puts each run of words that has more than plain punctuation into a code span. Backslashes would not do:
 * forges link addresses, `@name` and `#1` however they are escaped.
 */
function markdownText(text: string): string {
  const special = String.raw`\S*(?:[^\p{L}\p{N}\s.,;:'"()/=+?%-]|:\S|[.-]\d*\p{L}+\.|www\.|GH-\d)\S*`;
  return printable(text).replaceAll(new RegExp(`(?<!\\S)${special}(?: ${special})*`, "giu"), codeSpan);
}
