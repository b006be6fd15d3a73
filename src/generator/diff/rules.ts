// CEL rules. What a rule admits cannot be known in general, so a new one is taken to refuse something.
import type { CelRule } from "../sources/model.js";
import type { Known } from "./alternatives.js";
import { excerpt, major, minor, patch, type Verdict, without } from "./change.js";
import { type FlatSchema, valuesOf } from "./flat-schema.js";

/** A string, a comment, a word, or a sign. */
const TOKEN = /[rR]("""|'''|"|')[^]*?\1|("""|'''|"|')(?:\\[^]|[^\\])*?\2|\/\/[^\n]*|\w+|\|\||&&|[=!<>]=|\S/g;

export function compareRules(before: FlatSchema, after: FlatSchema, known: Known): Verdict[] {
  const [old, now] = [rulesOf(before), rulesOf(after)];
  const removed = without(old.keys(), now.keys()).map((key) => old.get(key)!);
  const verdicts: Verdict[] = [];
  for (const [key, rule] of now) {
    const kept = old.get(key);
    if (kept !== undefined) {
      if (wordingOf(kept) !== wordingOf(rule)) verdicts.push(patch(`rule reworded: ${labelOf(rule)}`));
      continue;
    }
    const narrower = removed.findIndex((other) => isLoosened(other, rule));
    const namesake = removed.findIndex(
      (other) => other.message !== undefined && other.message === rule.message,
    );
    const index = narrower < 0 ? namesake : narrower;
    if (index >= 0) removed.splice(index, 1);
    const message = `rule ${narrower >= 0 ? "loosened" : index >= 0 ? "changed" : "added"}: ${labelOf(rule)}`;
    const harmless = narrower >= 0 || valueBefore(tokensOf(rule.rule), known) === true;
    verdicts.push(harmless ? minor(message) : major(message, "objects"));
  }
  return [...verdicts, ...removed.map((rule) => minor(`rule removed: ${labelOf(rule)}`))];
}

/** By their meaning, which spaces, comments and the choice of quotes do not change. */
function rulesOf(schema: FlatSchema): Map<string, CelRule> {
  const rules = valuesOf(schema, "x-kubernetes-validations").flat();
  return new Map(
    rules.map((rule) => [`${rule.optionalOldSelf === true} ${tokensOf(rule.rule).join(" ")}`, rule]),
  );
}

export function tokensOf(rule: string): string[] {
  return (rule.match(TOKEN) ?? [])
    .filter((token) => !token.startsWith("//"))
    .map((token) => token.replace(/^'([^'"\\]*)'$/, '"$1"'));
}

function wordingOf({ message = "", messageExpression = "", reason, fieldPath = "" }: CelRule): string {
  return JSON.stringify([
    message.trim(),
    tokensOf(messageExpression),
    reason ?? "FieldValueInvalid",
    fieldPath,
  ]);
}

function labelOf({ message, rule }: CelRule): string {
  return excerpt(message || rule, 160);
}

/** Whether `after` holds wherever `before` does, by its `||` and `&&` alone. */
function isLoosened(before: CelRule, after: CelRule): boolean {
  const settled = new Map<string, boolean>();
  const implies = (old: readonly string[], now: readonly string[]): boolean => {
    const key = JSON.stringify([old, now]);
    if (!settled.has(key))
      settled.set(key, old.join(" ") === now.join(" ") || follows(logicOf(old), logicOf(now)));
    return settled.get(key)!;
  };
  const follows = (old: Logic, now: Logic): boolean => {
    if (old.operator === "||") return old.operands.every((operand) => implies(operand, now.tokens));
    if (now.operator === "&&") return now.operands.every((operand) => implies(old.tokens, operand));
    return (
      old.operands.some((operand) => implies(operand, now.tokens)) ||
      now.operands.some((operand) => implies(old.tokens, operand))
    );
  };
  const [old, now] = [tokensOf(before.rule), tokensOf(after.rule)];
  // A rule that stops naming oldSelf starts to judge new objects too.
  const runsNoMore = !old.includes("oldSelf") || now.includes("oldSelf");
  return runsNoMore && !before.optionalOldSelf === !after.optionalOldSelf && implies(old, now);
}

/** An expression's outermost `||` or `&&`. Parentheses have one operand, and anything else has none. */
interface Logic {
  tokens: readonly string[];
  operator?: "||" | "&&";
  operands: string[][];
}

function logicOf(tokens: readonly string[]): Logic {
  const outline = outermost(tokens).map((index) => tokens[index]);
  const operator = (["||", "&&"] as const).find((sign) => outline.includes(sign));
  if (operator && !outline.includes(":")) return { tokens, operator, operands: operandsOf(tokens, operator) };
  return { tokens, operands: outline.join() === "(" ? [tokens.slice(1, -1)] : [] };
}

function operandsOf(tokens: readonly string[], operator: string): string[][] {
  const cuts = [-1, ...outermost(tokens).filter((index) => tokens[index] === operator)];
  return cuts.map((cut, index) => tokens.slice(cut + 1, cuts[index + 1]));
}

/**
 * A rule's value for every object that was valid before, if its logic alone decides that. Most rules that come
 * with a new field or enum value, such as `!has(self.tls) || ...`, leave older objects alone.
 */
function valueBefore(tokens: readonly string[], known: Known): boolean | undefined {
  const value = (part: readonly string[]): boolean | undefined => valueBefore(part, known);
  const outer = outermost(tokens);
  const question = outer.find((index) => tokens[index] === "?" && tokens[index - 1] !== ".");
  if (question !== undefined) {
    const colon = outer.find((index) => index > question && tokens[index] === ":") ?? tokens.length;
    const condition = value(tokens.slice(0, question));
    if (condition === undefined) return undefined;
    return value(condition ? tokens.slice(question + 1, colon) : tokens.slice(colon + 1));
  }
  const { operator: junctor, operands } = logicOf(tokens);
  if (operands.length > 0) {
    const [values, decisive] = [operands.map(value), junctor === "||"];
    return values.includes(decisive) ? decisive : values.includes(undefined) ? undefined : !decisive;
  }
  const outline = outer.map((index) => tokens[index]).join(" ");
  if (/^(?:! )+(?:has )?\($/.test(outline)) {
    const operand = value(tokens.slice(1));
    return operand === undefined ? undefined : !operand;
  }
  if (outline === "true" || outline === "false") return outline === "true";
  const text = tokens.join(" ");
  const [, field] = /^has \( (?:self|oldSelf) \. ([a-zA-Z\d]+) \)$/.exec(text) ?? [];
  if (field !== undefined) return known.lacks(field) ? false : undefined;
  const [, tag = "", operator, literal = ""] =
    /^self \. ([a-zA-Z\d]+) ([=!]=) ("[\w./-]*")$/.exec(text) ?? [];
  return operator && known.valuesOf(tag)?.includes(literal) === false ? operator === "!=" : undefined;
}

/** The positions of the tokens that no bracket encloses, with the opening brackets themselves. */
function outermost(tokens: readonly string[]): number[] {
  let depth = 0;
  return tokens.flatMap((token, index) => {
    const outside = depth === 0;
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth--;
    return outside ? [index] : [];
  });
}
