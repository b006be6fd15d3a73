import { setExact } from "../../core/index.js";

/** `"spec.ports.0.name"`, or its segments when one holds a dot: `["metadata", "labels", "example.com/tier"]`. */
export type FieldPath = string | readonly (string | number)[];

type Container = Record<string, unknown>;

/** The object or array that holds a field, and the field's key in it. */
export interface Place {
  container: Container;
  key: string;
}

function segmentsOf(path: FieldPath): string[] {
  const segments = typeof path === "string" ? path.split(".") : path.map(String);
  if (path.length === 0) throw new TypeError("a field path may not be empty");
  return segments;
}

export function typeName(value: unknown): string {
  return Array.isArray(value) ? "array" : typeof value;
}

export function mismatch(path: FieldPath, value: unknown, expected: string): TypeError {
  return new TypeError(`${segmentsOf(path).join(".")} is of type ${typeName(value)}, not ${expected}`);
}

/** Own properties only, so that `constructor` and `__proto__` are fields like any other. */
export function read({ container, key }: Place): unknown {
  return Object.hasOwn(container, key) ? container[key] : undefined;
}

function write({ container, key }: Place, value: unknown): void {
  setExact(container, key, value);
}

function isIndex(key: string): boolean {
  return /^(?:0|[1-9]\d*)$/.test(key);
}

/** Follows the path as far as it exists. `missing` holds the segments after the place it got to. */
function follow(root: object, segments: readonly string[]): Place & { missing: string[] } {
  let container = root as Container;
  for (let depth = 0; ; depth++) {
    const key = segments[depth] ?? "";
    const value = read({ container, key });
    if (Array.isArray(container) && !isIndex(key)) {
      throw mismatch(depth === 0 ? "the value" : segments.slice(0, depth), container, "object");
    }
    if (depth === segments.length - 1 || value == null)
      return { container, key, missing: segments.slice(depth + 1) };
    if (typeof value !== "object") throw mismatch(segments.slice(0, depth + 1), value, "object or array");
    container = value as Container;
  }
}

/** Undefined if something on the way is absent or null. */
export function locate(root: object, path: FieldPath): Place | undefined {
  const place = follow(root, segmentsOf(path));
  return place.missing.length === 0 ? place : undefined;
}

/** Changes nothing if it throws. */
export function setNested(root: object, path: FieldPath, value: unknown): void {
  const segments = segmentsOf(path);
  const { missing, ...place } = follow(root, segments);
  const refuseGap = (container: object, key: string): void => {
    if (!Array.isArray(container) || Number(key) <= container.length) return;
    throw new RangeError(
      `${segments.join(".")}: index ${key} would leave a gap in an array of ${container.length}`,
    );
  };
  refuseFrozen(place.container, path);
  refuseGap(place.container, place.key);
  const branch = missing.reduceRight((child, key) => {
    const container = (isIndex(key) && !isQuoted(path, key) ? [] : {}) as Container;
    refuseGap(container, key);
    write({ container, key }, child);
    return container;
  }, value);
  write(place, branch);
}

function refuseFrozen(container: object, path: FieldPath): void {
  if (!Object.isFrozen(container)) return;
  throw new TypeError(
    `${segmentsOf(path).join(".")} is frozen, as cached objects are; change a deepCopy() instead`,
  );
}

/** Among segments, the string `"0"` is a key and the number `0` an index. */
function isQuoted(path: FieldPath, key: string): boolean {
  return typeof path !== "string" && !path.includes(Number(key));
}

export function removeNested(root: object, path: FieldPath): boolean {
  const place = locate(root, path);
  if (!place || !Object.hasOwn(place.container, place.key)) return false;
  refuseFrozen(place.container, path);
  if (Array.isArray(place.container)) place.container.splice(Number(place.key), 1);
  else delete place.container[place.key];
  return true;
}
