import { createRequire } from "node:module";
import type * as JsYaml from "js-yaml";
import { MAX_DEPTH, MAX_EXPANSION } from "./limits.js";
import { resolveScalar } from "./scalars.js";

export type ValuePath = readonly (string | number)[];

/** Both count from 0. */
export interface Position {
  line: number;
  column: number;
}

/** Why text is not YAML. */
export interface YamlFault extends Position {
  reason: string;
}

let library: { yaml: typeof JsYaml; schema: JsYaml.Schema } | undefined;

function loadLibrary(): NonNullable<typeof library> {
  if (library === undefined) {
    const yaml = createRequire(import.meta.url)("js-yaml") as typeof JsYaml;
    library = { yaml, schema: kubectlSchema(yaml, resolveScalar) };
  }
  return library;
}

function load(text: string, options: JsYaml.LoadOptions): unknown {
  const { yaml, schema } = loadLibrary();
  const limits = { maxDepth: MAX_DEPTH, maxTotalMergeKeys: MAX_EXPANSION };
  return yaml.load(text, { schema, ...limits, ...options });
}

function kubectlSchema(
  { FAILSAFE_SCHEMA, Type }: typeof JsYaml,
  valueOf: (text: string) => unknown,
): JsYaml.Schema {
  const resolve = (text: string | null): unknown => valueOf(text ?? "");
  const scalar = (name: string, resolves: (text: string) => boolean): JsYaml.Type =>
    new Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve: resolves, construct: resolve });
  // Like kubectl, read past a tag that means nothing here.
  const otherTags = (["scalar", "sequence", "mapping"] as const).map(
    (kind) => new Type("", { kind, multi: true }),
  );
  return FAILSAFE_SCHEMA.extend({
    implicit: [
      scalar("merge", (text) => text === "<<"),
      scalar("resolved", (text) => resolve(text) !== text),
    ],
    explicit: [...["null", "bool", "int", "float"].map((name) => scalar(name, () => true)), ...otherTags],
  });
}

/** Parses one document as kubectl does. Throws what `asYamlFault` recognises. */
export function parseYaml(text: string, duplicateKeys: "refuse" | "last wins"): unknown {
  return load(text, { json: duplicateKeys === "last wins" });
}

/** As `parseYaml`, with another meaning for unquoted scalars. */
export function parseYamlWith(text: string, valueOf: (scalar: string) => unknown): unknown {
  return load(text, { json: true, schema: kubectlSchema(loadLibrary().yaml, valueOf) });
}

export function asYamlFault(error: unknown): YamlFault | undefined {
  const { name, reason, mark } = error as Partial<JsYaml.YAMLException>;
  if (name !== "YAMLException" || reason === undefined) return undefined;
  return { reason, line: mark?.line ?? 0, column: mark?.column ?? 0 };
}

interface Node extends Position {
  value: unknown;
  children: Node[];
}

/** Parses again to find where keys and items start, so that only a run with something to report pays for them. */
export function positionFinder(text: string): (path: ValuePath) => Position {
  const root: Node = { value: undefined, line: 0, column: 0, children: [] };
  const open = [root];
  const listener: JsYaml.LoadOptions["listener"] = (event, state) => {
    if (event === "open") {
      const column = state.position - state.lineStart;
      return void open.push({ value: undefined, line: state.line, column, children: [] });
    }
    const node = open.pop() ?? root;
    node.value = state.result;
    // The parser tries a block's first node as a key, which wraps it once more.
    const [first] = node.children;
    const wrapsOnly = node.children.length === 1 && first?.value === node.value;
    open.at(-1)?.children.push(wrapsOnly && first ? first : node);
  };
  try {
    load(text, { json: true, listener });
  } catch (error) {
    // Some JSON is not YAML, and then the document's first line has to do.
    if (asYamlFault(error) === undefined) throw error;
  }
  return (path) => findPosition(root.children[0] ?? root, path);
}

function findPosition(start: Node, path: ValuePath): Position {
  let node = start;
  let position: Position = start.children[0] ?? start;
  for (const step of path) {
    const index = typeof step === "number" ? step : keyIndex(node, step);
    const found = node.children[index];
    if (found === undefined) break;
    position = found;
    node = typeof step === "number" ? found : (node.children[index + 1] ?? found);
  }
  return position;
}

function keyIndex({ children }: Node, key: string): number {
  return children.findLastIndex(
    ({ value }, index) => index % 2 === 0 && typeof value !== "object" && `${value as string}` === key,
  );
}
