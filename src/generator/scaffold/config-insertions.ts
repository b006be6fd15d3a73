// The places in a config's text where an item might join a target's list. Only loading the result tells which is right.
import { ts } from "ts-morph";

export interface Addition {
  key: "inputs" | "builtin" | "include";
  item: string;
}

/** Each way to add the item, as the whole new text. They only insert. `isSet` says that the target has the key. */
export function textsWith(text: string, path: string, addition: Addition, isSet: boolean): string[] {
  const entry = { key: addition.key, item: JSON.stringify(addition.item), isSet };
  return /\.ya?ml$/.test(path) ? inYaml(text, entry) : inScript(text, path, entry);
}

interface Entry {
  key: string;
  /** Quoted. */
  item: string;
  isSet: boolean;
}

function insert(text: string, at: number, addition: string): string {
  return text.slice(0, at) + addition + text.slice(at);
}

/** What sets the thing at `at` apart from its neighbours: its line's break and indentation, or a space. */
function gapBefore(text: string, at: number): string {
  return /\r?\n[ \t]*$/.exec(text.slice(Math.max(0, text.lastIndexOf("\n", at) - 1), at))?.[0] ?? " ";
}

/** JSON too. A variable is spread and never edited, since the CRDs' target may use the same one. */
function inScript(text: string, path: string, { key, item, isSet }: Entry): string[] {
  const source = path.endsWith(".json")
    ? ts.parseJsonText(path, text)
    : ts.createSourceFile(path, text, ts.ScriptTarget.Latest);

  const after = (last: ts.Node, addition: string): string => {
    const gap = gapBefore(text, last.getStart(source));
    // A comment at the end of the line stays with its item.
    const [rest, comma] = /^[ \t]*(,?)[ \t]*(?:\/\/.*)?(?=\r?\n)/.exec(text.slice(last.end)) ?? [];
    if (gap === " " || rest === undefined) return insert(text, last.end, `,${gap}${addition}`);
    const added = insert(text, last.end + rest.length, `${gap}${addition}${comma}`);
    return comma ? added : insert(added, last.end, ",");
  };

  const inTarget = ({ properties }: ts.ObjectLiteralExpression): string[] => {
    const named = (wanted: string): ts.ObjectLiteralElementLike | undefined =>
      properties.findLast(({ name }) => name !== undefined && "text" in name && name.text === wanted);
    const [output, list] = [named("output"), named(key)];
    if (output === undefined) return [];
    if (list === undefined) {
      const name = output.name?.getText(source).replace("output", key);
      return isSet ? [] : [after(output, `${name}: [${item}]`)];
    }
    if (!isSet) return [];
    if (!ts.isPropertyAssignment(list)) return [insert(text, list.end, `: [...${key}, ${item}]`)];
    const value = list.initializer;
    if (!ts.isArrayLiteralExpression(value))
      return [insert(insert(text, value.end, `, ${item}]`), value.getStart(source), "[...")];
    const last = value.elements.at(-1);
    return [last === undefined ? insert(text, value.elements.pos, item) : after(last, item)];
  };

  const texts: string[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isObjectLiteralExpression(node)) texts.push(...inTarget(node));
    node.forEachChild(visit);
  };
  visit(source);
  return texts;
}

function inYaml(text: string, { key, item, isSet }: Entry): string[] {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const keys = new RegExp(`(?<![\\w"'])["']?${isSet ? key : "output"}["']?[ \\t]*:`, "g");
  return [...text.matchAll(keys)].flatMap(({ 0: name, index }) => {
    if (!isSet) {
      const indent = " ".repeat(index - text.lastIndexOf("\n", index) - 1);
      return [", ", newline + indent].map((gap) => insert(text, index, `${key}: [${item}]${gap}`));
    }
    const start = index + name.length;
    const rest = text.slice(start);
    const [block, indent] = BLOCK_LIST.exec(rest) ?? [];
    if (block !== undefined) return [insert(text, start + block.length, `${newline}${indent}- ${item}`)];
    // In brackets, the list's last item is followed by nothing but a comma and comments.
    return [...rest.matchAll(LAST_IN_BRACKETS)].map(({ 0: last, index: at }) =>
      insert(text, start + at + 1, last === "[" ? item : `, ${item}`),
    );
  });
}

/** From a key's colon to the end of its last item, which may have comments and blank lines before it. */
const BLOCK_LIST =
  /^[ \t]*(?:#.*)?(?:\r?\n[ \t]*(?:#.*)?)*?\r?\n( *)-(?=\s).*(?:(?:\r?\n[ \t]*(?:#.*)?)*?\r?\n\1(?:-(?=\s)| +[^\s#]).*)*/;
const LAST_IN_BRACKETS = /[^\s,](?=\s*(?:,\s*)?(?:#.*\r?\n\s*)*\])/g;
