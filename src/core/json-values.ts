// Helpers for plain JSON values, which every layer may use. None of them recurses, since a server stores
// objects that are nested deeper than calls can be.
import { copyDigits } from "./large-integers/arrays.js";
import { exactAt, exactElements } from "./large-integers/elements.js";
import { EXACT_INTEGERS, needsDigits } from "./large-integers/table.js";

/** Twice what a server stores. It stops the walk of a value that contains itself. */
const DEEPEST = 20_000;

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Never reads the prototype, so `constructor` is a field like any other. */
export function fieldOf(object: unknown, key: string): unknown {
  return isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;
}

export function fieldAt(object: unknown, path: readonly string[]): unknown {
  return path.reduce(fieldOf, object);
}

/** Assignment would take a key named `__proto__` for the prototype. */
export function setField(object: JsonObject, key: string, value: unknown): void {
  Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function isContainer(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null;
}

/** The depth of a container's members. */
function deeper(depth: number): number {
  if (depth < DEEPEST) return depth + 1;
  throw new RangeError(`the value contains itself, or is nested more than ${DEEPEST} levels deep`);
}

export function definedKeys(object: JsonObject): string[] {
  return Object.keys(object).filter((key) => object[key] !== undefined);
}

/** A copy that shares nothing with the value. Large integers keep their digits. */
export function copyJson<T>(value: T): T {
  const pending: [copy: JsonObject, depth: number][] = [];
  const withDigits: [source: object, copy: object][] = [];
  const begin = (given: object, depth: number): unknown => {
    const isBuiltIn = !Array.isArray(given) && Object.prototype.toString.call(given) !== "[object Object]";
    // A Date, a Map or bytes have no fields to copy.
    if (isBuiltIn) return structuredClone(given);
    const source = jsonForm(given);
    if (!isContainer(source)) return source;
    // A spread defines its keys, so a field named `__proto__` stays a field.
    const copy = Array.isArray(source) ? [...source] : { ...source };
    pending.push([copy as JsonObject, deeper(depth)]);
    if (EXACT_INTEGERS in source) withDigits.push([source, copy]);
    return copy;
  };
  const root = isContainer(value) ? (begin(value, 0) as T) : value;
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [copy, depth] = next;
    for (const key of Array.isArray(copy) ? copy.keys() : Object.keys(copy)) {
      const member = copy[key];
      if (isContainer(member)) copy[key] = begin(member, depth);
    }
  }
  for (const [source, copy] of withDigits.reverse()) copyDigits(source, copy);
  return root;
}

/**
 * Whether the two would be the same JSON, to the last digit of each integer and whatever the order of their keys.
 * An undefined field counts as absent.
 */
export function isEqual(first: unknown, second: unknown): boolean {
  const pending: [JsonObject, JsonObject, number][] = [];
  const mayBeEqual = (one: unknown, other: unknown, depth: number): boolean => {
    if (one === other) return true;
    const [a, b] = [jsonForm(one), jsonForm(other)];
    if (!isContainer(a) || !isContainer(b))
      return Object.is(a, b) || isSameInteger(a, b) || isSameInteger(b, a);
    pending.push([a, b, deeper(depth)]);
    return true;
  };
  if (!mayBeEqual(first, second, 0)) return false;
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [a, b, depth] = next;
    if (Array.isArray(a) || Array.isArray(b)) {
      if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
      const others = exactElements(b);
      if (!exactElements(a).every((item, index) => mayBeEqual(item, others[index], depth))) return false;
    } else {
      const keys = definedKeys(a);
      const isInBoth = (key: string): boolean =>
        Object.hasOwn(b, key) && mayBeEqual(exactAt(a, key), exactAt(b, key), depth);
      if (keys.length !== definedKeys(b).length || !keys.every(isInBoth)) return false;
    }
  }
  return true;
}

/** What JSON writes in the value's place, as the text of a Date. */
export function jsonForm(value: unknown): unknown {
  return isContainer(value) && typeof value.toJSON === "function" ? value.toJSON() : value;
}

function isSameInteger(exact: unknown, other: unknown): boolean {
  return typeof exact === "bigint" && Number(exact) === other && !needsDigits(other);
}

/** The same text for equal values, whatever the order of their keys. An undefined field counts as absent. */
export function canonicalJson(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  // Text to append, or a container still to be written. The next is last.
  const pending: (string | [JsonObject, number])[] = [];
  const add = (prefix: string, member: unknown, depth: number): void => {
    if (isContainer(member)) pending.push([member, deeper(depth)], prefix);
    else if (typeof member === "string") pending.push(prefix + JSON.stringify(member));
    else pending.push(`${prefix}${(member as number | boolean | bigint | undefined) ?? null}`);
  };
  let text = "";
  add("", value, 0);
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === "string") {
      text += next;
      continue;
    }
    const [container, depth] = next;
    const keys = Array.isArray(container) ? undefined : definedKeys(container).sort();
    const members = keys?.map((key) => exactAt(container, key)) ?? exactElements(container as never);
    text += keys ? "{" : "[";
    pending.push(keys ? "}" : "]");
    for (let index = members.length - 1; index >= 0; index--)
      add((index > 0 ? "," : "") + (keys ? `${JSON.stringify(keys[index])}:` : ""), members[index], depth);
  }
  return text;
}

/** Whether Go's `omitempty` leaves the value out. */
export function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

export function childPath(path: string, key: string): string {
  return path === "" ? key : `${path}.${key}`;
}
