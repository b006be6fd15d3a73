import { deepCopy } from "../../runtime/index.js";
import type { JsonObject } from "../../runtime/json-values.js";
import { stringifyJson } from "../../runtime/rest/json.js";

type Path = readonly string[];

const REMOVED = Symbol("removed");

/**
 * Removes and simplifies parts of an object for as long as it stays a counterexample. `judge` returns the object
 * as it then stands, with its defaults, or undefined if it is no counterexample any more.
 */
export async function shrink<T extends object>(
  start: T,
  judge: (candidate: T) => Promise<T | undefined>,
): Promise<T> {
  let smallest = start;
  const at = (root: unknown, path: Path): unknown =>
    path.reduce((value, key) => (value as JsonObject | undefined)?.[key], root);
  const tryValue = async (path: Path, value: unknown): Promise<boolean> => {
    const candidate = deepCopy(smallest) as T;
    const [parent, key] = [at(candidate, path.slice(0, -1)) as JsonObject, path.at(-1)!];
    if (value !== REMOVED) parent[key] = value;
    else if (Array.isArray(parent)) parent.splice(Number(key), 1);
    else delete parent[key];
    const judged = await judge(candidate);
    if (judged === undefined || sizeOf(judged) >= sizeOf(smallest)) return false;
    smallest = judged;
    return true;
  };
  const visit = async (path: Path): Promise<void> => {
    for (const key of Object.keys(at(smallest, path) ?? {}).reverse()) {
      const place = [...path, key];
      const value = at(smallest, place);
      if (value === undefined || (await tryValue(place, REMOVED))) continue;
      if (typeof value === "object") await visit(place);
      for (const simpler of simplerThan(value)) if (await tryValue(place, simpler)) break;
    }
  };
  for (let before = Infinity; sizeOf(smallest) < before;) {
    before = sizeOf(smallest);
    await visit([]);
  }
  return smallest;
}

export function sizeOf(object: object): number {
  return stringifyJson(object).length;
}

function simplerThan(value: unknown): unknown[] {
  if (typeof value === "number") return [0, 1, 2, Math.trunc(value / 10)];
  return typeof value === "string" && value.length > 1 ? ["a", value.slice(1), value.slice(0, -1)] : [];
}
