// Writes the documents that src/schema/builtin/history.ts reads.
import { isObject, type JsonObject } from "../../src/core/json-values.js";

/** A value in each of some consecutive releases, oldest first. */
export type Releases<T> = readonly (readonly [release: string, value: T])[];

/** Down to `depth` levels, an object that lasts from one release to the next is written once. */
export function historyOf(releases: Releases<object>, depth: number): JsonObject {
  const [oldest, newest] = [releases[0]?.[0], releases.at(-1)?.[0]];
  const entries = keysOf(releases).flatMap((name) => {
    const values = releases.map(([release, value]) => [release, (value as JsonObject)[name]] as const);
    const isMerged = (value: unknown): boolean => depth > 1 && isObject(value);
    return runsOf(values, (value) => (isMerged(value) ? "{}" : JSON.stringify(value))).flatMap((run) => {
      const [[first, value], [last]] = [run[0]!, run.at(-1)!];
      if (value === undefined) return [];
      const range = `@${first === oldest ? "" : first}..${last === newest ? "" : last}`;
      const key = range === "@.." ? name : name + range;
      return [[key, isMerged(value) ? historyOf(run as Releases<object>, depth - 1) : value] as const];
    });
  });
  return Object.fromEntries(entries);
}

/** In the oldest release's order, with each later key after the one that it follows there. */
function keysOf(releases: Releases<object>): string[] {
  const keys: string[] = [];
  for (const [, value] of releases) {
    let at = 0;
    for (const key of Object.keys(value)) {
      if (!keys.includes(key)) keys.splice(at, 0, key);
      at = keys.indexOf(key) + 1;
    }
  }
  return keys;
}

function runsOf<T>(releases: Releases<T>, identityOf: (value: T) => string | undefined): Releases<T>[] {
  const starts = releases.flatMap(([, value], index) =>
    index > 0 && identityOf(value) === identityOf(releases[index - 1]![1]) ? [] : [index],
  );
  return starts.map((start, index) => releases.slice(start, starts[index + 1]));
}

/** Gives each member a line of its own where `isSplit` says so, so that the diff of an update can be read. */
export function printJson(value: unknown, isSplit: (path: readonly string[]) => boolean): string {
  const print = (part: unknown, path: readonly string[], indent: string): string => {
    if (!isObject(part) || Object.keys(part).length === 0) return JSON.stringify(part);
    const inner = isSplit(path) ? `${indent}\t` : indent;
    const members = Object.entries(part).map(
      ([key, member]) => `${JSON.stringify(key)}:${print(member, [...path, key], inner)}`,
    );
    return isSplit(path) ? `{\n${inner}${members.join(`,\n${inner}`)}\n${indent}}` : `{${members.join()}}`;
  };
  return `${print(JSON.parse(JSON.stringify(value)), [], "")}\n`;
}
