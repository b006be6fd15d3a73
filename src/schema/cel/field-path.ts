import { childPath } from "../../core/index.js";
import { type LinkedSchema, shapeOfField } from "../linked-schema.js";

/** A rule's `fieldPath` (`.a['b.c']`) as the server writes it in a fault. Empty if it leads nowhere. */
export function normalizeFieldPath(fieldPath: string, root: LinkedSchema): string {
  const step = /\.([^.[\]]+)|\['((?:\\.|[^\\'])*)'\]/y;
  let [path, shape] = ["", root];
  while (step.lastIndex < fieldPath.length) {
    const [, plain, quoted] = step.exec(fieldPath) ?? [];
    const key = plain ?? quoted?.replace(/\\(.)/g, (_, letter: string) => unescapeLetter(letter));
    const inner = key === undefined ? undefined : shapeOfField(shape, key);
    if (key === undefined || inner === undefined) return "";
    path = shape.properties?.has(key) ? childPath(path, key) : `${path}[${key}]`;
    shape = inner;
  }
  return path;
}

function unescapeLetter(letter: string): string {
  return "\x07\b\f\n\r\t\v"["abfnrtv".indexOf(letter)] ?? letter;
}
