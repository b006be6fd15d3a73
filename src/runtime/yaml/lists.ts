import { isObject } from "../../core/index.js";
import type { ValuePath } from "./positions.js";

export function kindOf(value: unknown): string | undefined {
  return isObject(value) && typeof value.kind === "string" ? value.kind : undefined;
}

/** The items of a `kubectl get` list or of a bare array, each with its path; any other value as it is. */
export function itemsOf(value: unknown, path: ValuePath = []): { value: unknown; path: ValuePath }[] {
  const kind = kindOf(value);
  const list = isObject(value) && kind?.endsWith("List") ? value : undefined;
  const items: unknown = list === undefined ? value : list.items;
  if (!Array.isArray(items)) return [{ value, path }];
  // The server leaves apiVersion and kind out of the items of a typed list.
  const typeMeta =
    kind === undefined || kind === "List" ? {} : { apiVersion: list?.apiVersion, kind: kind.slice(0, -4) };
  const start = list === undefined ? path : [...path, "items"];
  return items.flatMap((item: unknown, index) =>
    itemsOf(isObject(item) ? { ...typeMeta, ...item } : item, [...start, index]),
  );
}
