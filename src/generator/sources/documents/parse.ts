import { createRequire } from "node:module";
import type { Diagnostics, Location } from "../../common/diagnostics.js";
import {
  type Expansion,
  type JsYaml,
  MAX_EXPANSION,
  type Parsed,
  parseDocument,
  positionFinder,
  splitDocuments,
  type ValuePath,
} from "../../../runtime/index.js";
import { BlockYamlReader } from "./block-yaml.js";
import { HELM_FIX } from "./helm-fix.js";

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
  /** What aliases have added to the documents of its run. */
  expansion?: Expansion | undefined;
}

export interface TextInput extends Pick<Document, "path" | "boundary"> {
  /** For messages. */
  name: string;
  text: string;
  /** Whether it was fetched or rendered, so that the user cannot correct it. */
  isForeign?: boolean | undefined;
}

let library: JsYaml | undefined;

/** Most runs never need it. */
function jsYaml(): JsYaml {
  return (library ??= createRequire(import.meta.url)("js-yaml") as JsYaml);
}

/** Every document that is neither empty nor broken. Documents that share a `shortcut` may share parts. */
export function parseDocuments(
  { name, path, boundary, text, isForeign }: TextInput,
  diagnostics: Diagnostics,
  shortcut: BlockYamlReader = new BlockYamlReader(),
): Document[] {
  const { expansion } = shortcut;
  const documents: Document[] = [];
  for (const chunk of splitDocuments(text)) {
    const at = (line: number): Location => ({ file: name, line: chunk.firstLine() + line + 1 });
    const plain = shortcut.read(chunk.text);
    const { value, problem }: Parsed = plain
      ? { value: plain }
      : parseDocument(jsYaml(), chunk.text, expansion);
    if (problem) {
      const { cause, message, line } = problem;
      // A cluster gets the last value too, so the output is right, and an error would leave no way on.
      const severity = cause === "repeated key" && isForeign ? "warning" : "error";
      const fix = cause === "template" ? HELM_FIX : problem.fix;
      diagnostics.add({ severity, message, fix, location: at(line) });
      if (cause === "size" && expansion.added > MAX_EXPANSION) break;
    }
    if (value == null) continue;
    let findPosition: ReturnType<typeof positionFinder> | undefined;
    const locate: Document["locate"] = (steps, precision) => {
      const { line, column } = (findPosition ??= positionFinder(jsYaml(), chunk.text))(steps);
      return precision === "column" ? { ...at(line), column: column + 1 } : at(line);
    };
    documents.push({ value, path, boundary, expansion, locate });
  }
  return documents;
}
