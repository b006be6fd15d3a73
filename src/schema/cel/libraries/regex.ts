// `matches`, and Kubernetes' regex library. The syntax is RE2's, and so is the linear time.
import { RE2JS, RE2JSException } from "re2js";
import { ArrayList } from "../collections.js";
import { boundedWork, regexCost, work } from "../cost.js";
import { fail, Unevaluable } from "../errors.js";
import type { Definition, Library } from "../overload.js";
import type { Term } from "../scope.js";
import type { Value } from "../values.js";

/** Patterns may come from the objects, so the cache must not grow with them. */
const MOST_PATTERNS = 1000;
const patterns = new Map<string, RE2JS | string>();

/** Gives the reason instead if the pattern is invalid. */
function compile(pattern: string): RE2JS | string {
  let compiled = patterns.get(pattern);
  if (compiled === undefined) {
    work(pattern.length * 100);
    try {
      compiled = RE2JS.compile(pattern);
      work(3000 + compiled.programSize() * 250);
    } catch (error) {
      if (!(error instanceof RE2JSException)) throw error;
      work(3000);
      compiled = error.message;
    }
    if (patterns.size >= MOST_PATTERNS) patterns.clear();
    patterns.set(pattern, compiled);
  }
  return compiled;
}

function searching(
  complaint: string,
  search: (regex: RE2JS, text: string, count?: bigint) => Value,
): Definition {
  const run = (text: string, pattern: string, count?: bigint): Value => {
    const regex = compile(pattern);
    if (typeof regex === "string") return fail(complaint + regex);
    return search(regex, text, count);
  };
  return { run, cost: (text: string, pattern: string) => regexCost(text.length, pattern.length) };
}

/** At worst, each character meets each instruction. */
function scan(regex: RE2JS, length: number, search: () => boolean): boolean {
  work(50);
  return boundedWork(3 * length * regex.programSize(), search);
}

function findAll(regex: RE2JS, text: string, count = -1n): string[] {
  const found: string[] = [];
  const matcher = regex.matcher(text);
  for (let end = -1; found.length !== Number(count); end = matcher.end()) {
    if (!scan(regex, text.length - end, () => matcher.find())) break;
    // Go passes over an empty match that touches the one before.
    if (matcher.end() !== end) found.push(text.slice(matcher.start(), matcher.end()));
  }
  return found;
}

/** Whether a call searches with a constant pattern. The server compiles that with the rule, so it must be valid. */
export function hasConstantPattern(name: string, [, pattern]: readonly Term[]): boolean {
  if (!/^\.?(?:matches|find|findAll)$/.test(name) || !pattern?.isConstant) return false;
  const text = pattern.run([]);
  const regex = typeof text === "string" && compile(text);
  if (typeof regex === "string") throw new Unevaluable(regex);
  return true;
}

const matches = searching("", (regex, text) => scan(regex, text.length, () => regex.test(text)));
const all = searching("Illegal regex: ", (regex, text, count) => new ArrayList(findAll(regex, text, count)));

export const regexes: Library = {
  "matches(string, string): bool": matches,
  "(string).matches(string): bool": matches,
  "(string).find(string): string": searching(
    "Illegal regex: ",
    (regex, text) => findAll(regex, text, 1n)[0] ?? "",
  ),
  "(string).findAll(string): list<string>": all,
  "(string).findAll(string, int): list<string>": all,
};
