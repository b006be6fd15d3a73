import type { Diagnostics, Location } from "../../model/diagnostics.js";
import { BlockYamlReader } from "./block-yaml.js";
import { withExactIntegers } from "./exact-integers.js";
import { expansionFault } from "./limits.js";
import { type Chunk, splitDocuments } from "./split.js";
import { type Explanation, explainFault, explainTemplate, hasTemplateKey } from "./syntax-errors.js";
import { asYamlFault, parseYaml, type Position, positionFinder, type ValuePath } from "./yaml.js";

export type { ValuePath };

/** A parsed YAML or JSON value that can still say where its parts came from. */
export interface Document {
  /** Never change it: equal parts may be one object. */
  value: unknown;
  /** The place of the value at a path, or of its nearest ancestor. Slow: for messages only. */
  locate(path: ValuePath, precision?: "line" | "column"): Location;
  /** The absolute path, if it came from a file. */
  path?: string | undefined;
  /** The folder that its `$ref`s may not leave, if it was fetched. */
  boundary?: string | undefined;
}

export interface ParseOptions {
  /** Keep the digits of integers beyond 2^53, as the runtime's `parseJson` does. Default: false. */
  exactIntegers?: boolean | undefined;
}

export interface TextInput extends ParseOptions, Pick<Document, "path" | "boundary"> {
  /** For messages. */
  name: string;
  text: string;
}

type Report = (severity: "error" | "warn", explanation: Explanation) => void;

/** Every document that is neither empty nor broken. Documents that share a `shortcut` may share parts. */
export function parseDocuments(
  { name, path, boundary, text, exactIntegers }: TextInput,
  diagnostics: Diagnostics,
  shortcut: BlockYamlReader = new BlockYamlReader(),
): Document[] {
  return splitDocuments(text).flatMap((chunk) => {
    const at = (line: number): Location => ({ file: name, line: chunk.firstLine() + line + 1 });
    const parsed =
      shortcut.read(chunk.text) ??
      parseChunk(chunk, (severity, { line, ...problem }) =>
        diagnostics[severity]({ ...problem, location: at(line) }),
      );
    if (parsed == null) return [];
    const value = exactIntegers ? withExactIntegers(parsed, chunk.text) : parsed;
    let findPosition: ((path: ValuePath) => Position) | undefined;
    const locate: Document["locate"] = (steps, precision) => {
      const { line, column } = (findPosition ??= positionFinder(chunk.text))(steps);
      return precision === "column" ? { ...at(line), column: column + 1 } : at(line);
    };
    return [{ value, path, boundary, locate }];
  });
}

function parseChunk({ text }: Chunk, report: Report): unknown {
  const json = parseJsonOrSkip(text);
  const value = json ?? parseYamlOrReport(text, report);
  const fault = expansionFault(value, text.length);
  if (fault !== undefined) {
    const subject = json === undefined ? "the document's aliases" : "the document's values";
    report("error", {
      line: 0,
      message: `${subject} ${fault}`,
      fix: "write it with less nesting and repetition",
    });
    return undefined;
  }
  if (text.includes("{{") && hasTemplateKey(value)) return void report("error", explainTemplate(text));
  return value;
}

/** What is not JSON may still be YAML's flow style, and if not, the YAML parser gives the line. */
function parseJsonOrSkip(text: string): unknown {
  try {
    return /^\s*[{[]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

function parseYamlOrReport(
  text: string,
  report: Report,
  duplicateKeys: "refuse" | "last wins" = "refuse",
): unknown {
  try {
    return parseYaml(text, duplicateKeys);
  } catch (error) {
    const fault = asYamlFault(error);
    if (fault === undefined) throw error;
    const explanation = explainFault(text, fault);
    if (!fault.reason.startsWith("duplicated mapping key") || /^\s*\{\{/m.test(text)) {
      return void report("error", explanation);
    }
    const { line } = fault;
    const key = /[^\s:]*/.exec(text.split("\n")[line]?.slice(fault.column) ?? "")?.[0];
    if (fault.column === 0) {
      const fix = "if a second document starts here, put a line with --- before it";
      return void report("error", { line, message: `the document has a second "${key}"`, fix });
    }
    const message = `"${key}" appears twice; as in kubectl, the last one counts`;
    report("warn", { line, message, fix: "remove one of them" });
    return parseYamlOrReport(text, report, "last wins");
  }
}
