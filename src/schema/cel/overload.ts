import type { KubernetesVersion } from "../kubernetes-version.js";
import type { Value } from "./values.js";

/** Its parameters are those of its signature, the receiver first. Dispatch has checked their types. */
type Implementation<Result> = (...args: never[]) => Result;

export interface Definition {
  readonly run: Implementation<Value>;
  /** The server's price for the call. Default: 1. */
  readonly cost?: Implementation<number>;
  /** The work of one call, if it is much more than its price. */
  readonly steps?: number;
  /** The first release that has the function, and the first that has dropped this overload. */
  readonly since?: KubernetesVersion;
  readonly until?: KubernetesVersion;
}

/**
 * Functions by signature. `size(string): int` is a function, `(string).size(): int` a method, and
 * `+(int, int): int` an operator.
 */
export type Library = Readonly<Record<string, Implementation<Value> | Definition>>;

/** One entry for each of several types. */
export function forEachType(types: readonly string[], entries: (type: string) => Library): Library {
  return Object.assign({}, ...types.map(entries)) as Library;
}

/** A library that came with this release. */
export function since(release: KubernetesVersion, library: Record<string, Definition>): Library {
  return forEachType(Object.keys(library), (key) => ({ [key]: { ...library[key]!, since: release } }));
}

export const ORDERED_TYPES = ["int", "uint", "double", "bool", "duration", "timestamp", "string", "bytes"];

/** A function that parses its first argument, at the server's price for that. */
export function parser(run: Implementation<Value>): Definition {
  return { run, cost: (text: string) => Math.ceil(text.length * 0.1), steps: 600 };
}
