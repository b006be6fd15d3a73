import { isObject } from "../../runtime/json-values.js";
import type { Document, ValuePath } from "./parse.js";

export function kindOf(value: unknown): string | undefined {
  return isObject(value) && typeof value.kind === "string" ? value.kind : undefined;
}

/** The items of a `kubectl get` list or of a bare array; any other document as it is. */
export function unpackLists(document: Document): Document[] {
  const { value } = document;
  const kind = kindOf(value);
  const list = isObject(value) && kind?.endsWith("List") ? value : undefined;
  const items: unknown = list === undefined ? value : list.items;
  if (!Array.isArray(items)) return [document];
  // The server leaves apiVersion and kind out of the items of a typed list.
  const typeMeta =
    kind === undefined || kind === "List" ? {} : { apiVersion: list?.apiVersion, kind: kind.slice(0, -4) };
  const start = list === undefined ? [] : ["items"];
  return items.flatMap((item: unknown, index) =>
    unpackLists({
      ...document,
      value: isObject(item) ? { ...typeMeta, ...item } : item,
      locate: (path: ValuePath, precision) => document.locate([...start, index, ...path], precision),
    }),
  );
}
