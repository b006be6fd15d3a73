import { DNS_SUBDOMAIN } from "./dns-names.js";
import { isRecord } from "./known-options.js";

export type Labels = { readonly [key: string]: string };

export interface LabelSelectorRequirement {
  readonly key: string;
  readonly operator: "In" | "NotIn" | "Exists" | "DoesNotExist" | (string & {});
  readonly values?: readonly string[] | undefined;
}

/** The form that objects such as a Deployment hold. */
export interface StructuredLabelSelector {
  readonly matchLabels?: Labels | undefined;
  readonly matchExpressions?: readonly LabelSelectorRequirement[] | undefined;
}

/** The usual string (`tier in (web,db),!canary`), labels that must all be equal, or the structured form. */
export type LabelSelector = string | Labels | StructuredLabelSelector;

interface Requirement {
  key: string;
  operator: "in" | "notin" | "exists" | "!" | ">" | "<";
  values: readonly string[];
}

const NAME = /^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/;
/** JavaScript takes these for spaces. To the server they are part of a key or a value, which none can hold. */
const OTHER_SPACE = /[^\S \t\r\n]/;

/** Undefined when the selector selects everything. A string goes to the server as it is. */
export function formatLabelSelector(selector: LabelSelector | undefined): string | undefined {
  if (selector === undefined || typeof selector === "string") return selector || undefined;
  return naming(selector, () => termsOf(selector).sort().join(",") || undefined);
}

/** Compiles a selector into a test with the server's meaning. Throws if the selector is invalid. */
export function labelMatcher(selector: LabelSelector | undefined): (labels: Labels | undefined) => boolean {
  const text = formatLabelSelector(selector) ?? "";
  const requirements = naming(selector, () => parseText(text));
  const tests = requirements.map((requirement) => ({ ...requirement, set: new Set(requirement.values) }));
  return (labels) => tests.every((test) => satisfies(labels, test));
}

/** Splits a selector's text at the commas that are not inside parentheses. */
export function labelTerms(text: string): string[] {
  return text.split(/(\([^()]*\))|,/).reduce<string[]>(
    (terms, part: string | undefined) => {
      // A comma captures nothing.
      if (part === undefined) terms.push("");
      else terms[terms.length - 1] += part;
      return terms;
    },
    [""],
  );
}

function satisfies(
  labels: Labels | undefined,
  { key, operator, values, set }: Requirement & { set: ReadonlySet<string> },
): boolean {
  const value = labels != null && Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (value === undefined) return operator === "notin" || operator === "!";
  if (operator === "in" || operator === "notin") return set.has(value) === (operator === "in");
  if (operator === "exists" || operator === "!") return operator === "exists";
  if (!isInt64(value)) return false;
  const [actual, bound] = [BigInt(value), BigInt(values.join())];
  return operator === ">" ? actual > bound : actual < bound;
}

function isInt64(text: string): boolean {
  return /^[+-]?\d+$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

function naming<Result>(selector: unknown, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    throw new Error(`invalid label selector ${JSON.stringify(selector)}: ${(cause as Error).message}`, {
      cause,
    });
  }
}

function termsOf(selector: Labels | StructuredLabelSelector): string[] {
  const entries = entriesOf(selector, "it");
  const terms = entries.flatMap(([key, value]) => {
    // A label may itself be called matchLabels, and then its value is a string.
    if (typeof value !== "string") {
      if (key === "matchLabels") return entriesOf(value ?? {}, key).map(equality);
      if (key === "matchExpressions") return ((value ?? []) as LabelSelectorRequirement[]).map(formatTerm);
    }
    return equality([key, value]);
  });
  // One half of the structured form may be undefined, as long as the other selects something.
  const missing = entries.find(([, value]) => value == null);
  if (missing && terms.length === 0) throw new Error(`${missing[0]} has no value`);
  return terms;
}

/** A `Map` has no fields, and so would select everything. */
function entriesOf(value: unknown, name: string): [string, unknown][] {
  if (!isRecord(value)) throw new Error(`${name} is not a plain object`);
  return Object.entries(value);
}

function equality([key, value]: [string, unknown]): string {
  return formatTerm({ key, operator: "In", values: [value as string] });
}

function formatTerm({ key, operator, values }: LabelSelectorRequirement): string {
  if (operator === "Exists" || operator === "DoesNotExist") {
    if (values?.length) throw new Error(`${operator} takes no values`);
    checkLabels(key, []);
    return operator === "Exists" ? key : `!${key}`;
  }
  if (operator !== "In" && operator !== "NotIn")
    throw new Error(`the operator is ${JSON.stringify(operator)}, not In, NotIn, Exists or DoesNotExist`);
  if (!Array.isArray(values) || values.length === 0) throw new Error(`${operator} needs at least one value`);
  checkLabels(key, values);
  return values.length === 1
    ? `${key}${operator === "In" ? "=" : "!="}${values[0]}`
    : `${key} ${operator.toLowerCase()} (${[...(values as string[])].sort().join(",")})`;
}

function parseText(text: string): Requirement[] {
  const space = OTHER_SPACE.exec(text)?.[0].charCodeAt(0).toString(16).toUpperCase();
  if (space !== undefined)
    throw new Error(`it holds U+${space.padStart(4, "0")}, which is not a plain space`);
  if (text.trim() === "") return [];
  const requirements = labelTerms(text).map((term) => parseTerm(term.trim()));
  for (const { key, values } of requirements) checkLabels(key, values);
  return requirements;
}

function parseTerm(term: string): Requirement {
  const [, bang, key = "", rest = ""] = /^(!?)\s*([^\s!=<>(),]*)\s*(.*)$/s.exec(term) ?? [];
  if (rest === "") return { key, operator: bang ? "!" : "exists", values: [] };
  const [, sign, value] = /^(==|!=|[=<>])\s*(.*)$/s.exec(rest) ?? [];
  if (!bang && value !== undefined) {
    if (sign !== ">" && sign !== "<")
      return { key, operator: sign === "!=" ? "notin" : "in", values: [value] };
    if (!isInt64(value)) throw new Error(`${sign} needs a 64-bit integer, not ${JSON.stringify(value)}`);
    return { key, operator: sign, values: [value] };
  }
  const [, word, list] = /^(in|notin)\s*\((.*)\)$/s.exec(rest) ?? [];
  if (bang || list === undefined) throw new Error(`cannot read ${JSON.stringify(term)}`);
  const values = list.split(",").map((item) => item.trim());
  return { key, operator: word === "in" ? "in" : "notin", values };
}

function checkLabels(key: string, values: readonly unknown[]): void {
  const slash = key.indexOf("/");
  if (!NAME.test(key.slice(slash + 1)) || (slash >= 0 && !DNS_SUBDOMAIN.test(key.slice(0, slash)))) {
    throw new Error(`${JSON.stringify(key)} is not a label key`);
  }
  for (const value of values) {
    if (typeof value !== "string" || (value !== "" && !NAME.test(value))) {
      throw new Error(`${JSON.stringify(value)} is not a label value, for ${key}`);
    }
  }
}
