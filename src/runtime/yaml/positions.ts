import { fieldOf, isEqual, isObject } from "../../core/index.js";
import { type JsYaml, type Listener, parseYaml } from "./load.js";
import { asYamlFault, type Position } from "./yaml-fault.js";

export type ValuePath = readonly (string | number)[];

/** A mapping's children are its keys and values in turn. */
interface Node extends Position {
  value: unknown;
  children: Node[];
}

export interface RepeatedKey extends Position {
  key: string;
  isTopLevel: boolean;
  /** Whether the last value differs from an earlier one. */
  losesValue: boolean;
}

/** Parses again to find where keys and items start, so that only a run with something to report pays for them. */
export function positionFinder(yaml: JsYaml, text: string): (path: ValuePath) => Position {
  const root = treeOf(yaml, text);
  return (path) => findPosition(root, path);
}

/** Outer keys come first. Stop at one that loses a value, whose aliases nobody has measured. */
export function repeatedKeys(yaml: JsYaml, text: string): Iterable<RepeatedKey> {
  return repeatedIn(treeOf(yaml, text), true);
}

function* repeatedIn({ value, children }: Node, isTopLevel: boolean): Generator<RepeatedKey> {
  const earlier = new Map<string, unknown>();
  for (let index = 0; isObject(value) && index < children.length; index += 2) {
    const { line, column, value: written } = children[index]!;
    if (typeof written === "object" || written === "<<") continue;
    const key = `${written as string}`;
    if (earlier.has(key)) {
      yield { key, line, column, isTopLevel, losesValue: !isEqual(earlier.get(key), fieldOf(value, key)) };
    }
    earlier.set(key, children[index + 1]?.value);
  }
  for (const child of children) yield* repeatedIn(child, false);
}

function treeOf(yaml: JsYaml, text: string): Node {
  const root: Node = { value: undefined, line: 0, column: 0, children: [] };
  const open = [root];
  const listener: Listener = (event, state) => {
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
    parseYaml(yaml, text, "last wins", listener);
  } catch (error) {
    // Some JSON is not YAML, and then the document's first line has to do.
    if (asYamlFault(error) === undefined) throw error;
  }
  return root.children[0] ?? root;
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
