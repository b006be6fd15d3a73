import { itemsOf } from "../../../runtime/index.js";
import type { Document } from "./parse.js";

/** The items of a `kubectl get` list or of a bare array; any other document as it is. */
export function unpackLists(document: Document): Document[] {
  return itemsOf(document.value).map(({ value, path: start }) =>
    start.length === 0
      ? document
      : { ...document, value, locate: (path, precision) => document.locate([...start, ...path], precision) },
  );
}
