import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";

interface Difference {
  /** The file's name, then the keys that lead to the value, with spaces between. */
  path: string;
  ours: unknown;
  theirs: unknown;
}

/** The documents of a folder's YAML files, by name. */
export function readFolder(folder: string): Record<string, unknown> {
  const names = readdirSync(folder).filter((name) => name.endsWith(".yaml"));
  return Object.fromEntries(
    names.map((name) => [name, loadAll(readFileSync(join(folder, name), "utf8")).filter(Boolean)]),
  );
}

export function differences(ours: unknown, theirs: unknown, path: string[] = []): Difference[] {
  if (!isNested(ours) || !isNested(theirs) || Array.isArray(ours) !== Array.isArray(theirs)) {
    return Object.is(ours, theirs) ? [] : [{ path: path.join(" "), ours, theirs }];
  }
  const keys = new Set([...Object.keys(ours), ...Object.keys(theirs)]);
  return [...keys].flatMap((key) => differences(ours[key], theirs[key], [...path, key]));
}

function isNested(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
