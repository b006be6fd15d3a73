// Which values a CEL rule can read. Where its text leaves a doubt, it is taken to read them.
import { type FlatSchema, valuesOf } from "./flat-schema.js";
import { tokensOf } from "./rules.js";

/** A field's name, or the way into a list or a map. */
export type Step = string | { into: "list" | "map" };

/** What differs at a place: a value is there that was not, it is another or none, or it has another type. */
export type Difference = "added" | "replaced" | "retyped";

/** Tokens are joined by spaces, so these match whole ones. */
const FIELDS = String.raw`(?: \.(?: \?)? \w+\b(?! \())*`;
const START = new RegExp(String.raw`(?<!\. )\b(?:self|oldSelf)\b(${FIELDS})`, "g");
const TEST = new RegExp(String.raw`(?<!\. )\b(has|size) \( (\w+${FIELDS}) \)`, "g");
const IMMUTABLE = new RegExp(String.raw`^(?:self(${FIELDS}) == oldSelf\1|oldSelf(${FIELDS}) == self\2)$`);
const VARIABLES = /\. \w+ \( (\w+) ,(?: (\w+) ,)?/g;
const GOES_INSIDE = /^ \. (?:\? )?(?:\w+\b(?! \()|(?:all|exists|exists_one|existsOne|size) \()/;

/** Whether a rule of this schema may notice a difference at the place that the steps lead to. */
export function rulesReach(schema: FlatSchema, steps: readonly Step[], difference: Difference): boolean {
  const rules = valuesOf(schema, "x-kubernetes-validations").flat();
  return rules.some(({ rule }) => {
    const text = tokensOf(rule)
      .map((token) => (/["']$/.test(token) ? '""' : token))
      .join(" ");
    // The stored object gets a new default just as the written one does.
    return !(difference === "added" && IMMUTABLE.test(text)) && reaches(text, steps, difference);
  });
}

function reaches(rule: string, steps: readonly Step[], difference: Difference): boolean {
  const last = steps.at(-1);
  const isNamed =
    typeof last === "string" && !steps.some((step) => typeof step !== "string" && step.into === "map");
  const names = (text: string): string[] => (text.match(/\w+/g) ?? []).map(unescape);
  const text = rule.replaceAll(TEST, (call, test: string, operand: string) =>
    (test === "has" && difference === "retyped") || (isNamed && !names(operand).includes(last)) ? "0" : call,
  );
  const leadsThere = [...text.matchAll(START)].some(([, fields = ""]) =>
    names(fields).every((name, index) => typeof steps[index] !== "string" || steps[index] === name),
  );
  if (!leadsThere || !isNamed || names(text).includes(last)) return leadsThere;

  // A rule that does not name a field can still compare the objects around it.
  const variables = [...text.matchAll(VARIABLES)].flatMap((match) => match.slice(1));
  const holders = new Set<unknown>(["self", "oldSelf", ...steps, ...variables]);
  const uses = text.replaceAll(/(\. \w+ \() \w+ ,/g, "$1");
  return [...uses.matchAll(/\w+/g)].some(
    ({ 0: word, index }) => holders.has(unescape(word)) && !GOES_INSIDE.test(uses.slice(index + word.length)),
  );
}

const ESCAPES: Readonly<Record<string, string>> = { dash: "-", dot: ".", slash: "/", underscores: "__" };

/** A reserved word is written as `__namespace__`. */
function unescape(name: string): string {
  return name.replaceAll(/__([a-z]+)__/g, (_, word: string) =>
    Object.hasOwn(ESCAPES, word) ? ESCAPES[word]! : word,
  );
}

/** What a rule sees a value as. */
export function celTypeOf(schema: FlatSchema): string {
  const { type = "dyn", format = "" } = schema;
  if (schema["x-kubernetes-int-or-string"]) return "dyn";
  if (type === "string" && ["byte", "duration", "date", "date-time"].includes(format)) return format;
  // Sets and maps are equal in any order.
  return type === "array" ? `${schema["x-kubernetes-list-type"] ?? "atomic"} list` : type;
}
