import { parseJson, stringifyJson } from "../../core/index.js";
import { type Expansion, expansionFault } from "./limits.js";
import { type JsYaml, parseYaml } from "./load.js";
import { repeatedKeys } from "./positions.js";
import { type Explanation, explainFault, explainTemplate, hasTemplateKey } from "./syntax-errors.js";
import { asYamlFault, type YamlFault } from "./yaml-fault.js";

/** Only a repeated key leaves both: the value is then kubectl's, in which the last one counts. */
export interface Parsed {
  value?: unknown;
  problem?: Explanation | undefined;
}

/** One YAML or JSON document, with the digits of large integers kept. What aliases repeat may be one object. */
export function parseDocument(yaml: JsYaml, text: string, expansion: Expansion): Parsed {
  const json = parseJsonOrSkip(text);
  let value = json;
  let repetition: YamlFault | undefined;
  try {
    if (json === undefined) [value, repetition] = parseNotingRepetition(yaml, text);
  } catch (error) {
    const fault = asYamlFault(error);
    if (fault === undefined) throw error;
    return { problem: explainFault(text, fault) };
  }
  const excess = expansionFault(value, text.length, expansion);
  if (excess !== undefined) {
    const message = `the document's ${json === undefined ? "aliases" : "values"} ${excess}`;
    return { problem: { line: 0, message, fix: "write it with less nesting and repetition", cause: "size" } };
  }
  if (text.includes("{{") && hasTemplateKey(value)) return { problem: explainTemplate(text) };
  const problem = repetition && explainRepetition(yaml, text, repetition);
  if (problem && problem.cause !== "repeated key") return { problem };
  return { value: json ?? (holdsBigInt(value) ? parseJson(stringifyJson(value)) : value), problem };
}

/** What is not JSON may still be YAML's flow style, and if not, the YAML parser gives the line. */
function parseJsonOrSkip(text: string): unknown {
  try {
    return /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}

function parseNotingRepetition(yaml: JsYaml, text: string): [value: unknown, repetition?: YamlFault] {
  try {
    return [parseYaml(yaml, text, "refuse")];
  } catch (error) {
    const fault = asYamlFault(error);
    if (fault?.reason !== "duplicated mapping key") throw error;
    return [parseYaml(yaml, text, "last wins"), fault];
  }
}

/** Undefined if every repeated key has the same value each time. */
function explainRepetition(yaml: JsYaml, text: string, first: YamlFault): Explanation | undefined {
  const loss = (line: number, subject: string): Explanation => ({
    line,
    message: `${subject} appears twice with different values, and kubectl would drop the first`,
    fix: "remove one of them",
    cause: "repeated key",
  });
  let found = false;
  for (const { key, line, isTopLevel, losesValue } of repeatedKeys(yaml, text)) {
    if (isTopLevel) {
      const fix = "if a second document starts here, put a line with --- before it";
      return { line, message: `the document has a second "${key}"`, fix };
    }
    if (losesValue) return loss(line, `"${key}"`);
    found = true;
  }
  return found ? undefined : loss(first.line, "a key");
}

function holdsBigInt(value: unknown): boolean {
  return typeof value === "object" ? Object.values(value ?? {}).some(holdsBigInt) : typeof value === "bigint";
}
