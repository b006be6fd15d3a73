// Follows a JSONPath as client-go does. As in Go, an integer (here a bigint) and a float are different types.
import { exactAt, exactElements, isContainer, isObject } from "../../core/index.js";
import type { Filter, Path, Slice, Step } from "./path-syntax.js";

/**
 * An integer of another Go type than int64: a constant in a path, or a byte of a string that a wildcard took apart.
 * It compares and prints as any other, but a numeric column has no value for it.
 */
export class OtherInteger {
  // Private, so that no path finds it.
  readonly #value: bigint;

  constructor(value: bigint) {
    this.#value = value;
  }

  static unwrap(value: unknown): unknown {
    return value instanceof OtherInteger ? value.#value : value;
  }
}

/** A path that does not fit the object, such as an index past a list's end. */
class Mismatch extends Error {
  /** Whether client-go returns values beside its error. A test for existence looks only at those. */
  readonly hasValues: boolean;

  constructor(hasValues = true) {
    super("the JSONPath does not fit the object");
    this.hasValues = hasValues;
  }
}

/** The first path's first match. Undefined if it has none, or if any of the paths does not fit. */
export function firstMatch(paths: readonly Path[], object: object): unknown {
  try {
    return paths.map((path) => follow(path, [object]))[0]?.[0];
  } catch (error) {
    if (error instanceof Mismatch) return undefined;
    throw error;
  }
}

function follow(path: Path, values: unknown[]): unknown[] {
  return path.reduce(applyStep, values);
}

function applyStep(values: unknown[], step: Step): unknown[] {
  switch (step.type) {
    case "field":
      return values.flatMap((value) => fieldsOf(value, [step.name]));
    case "members":
      return values.flatMap(membersOf);
    case "descendants":
      return descendantsOf(values);
    case "slice":
      return slice(values, step);
    case "union":
      try {
        return step.paths.flatMap((path) => follow(path, values));
      } catch (error) {
        throw error instanceof Mismatch ? new Mismatch(values.length > 0) : error;
      }
    case "filter":
      return values.flatMap((list) => elementsOf(list).filter((element) => passes(element, step)));
    case "text":
      return [step.value];
    case "constant":
      return values.map(() => (typeof step.value === "bigint" ? new OtherInteger(step.value) : step.value));
    case "word":
      throw new Mismatch(values.length > 0);
  }
}

function asInGo(value: unknown): unknown {
  if (!Number.isInteger(value) && typeof value !== "bigint") return value;
  const integer = BigInt(value as number | bigint);
  return BigInt.asIntN(64, integer) === integer ? integer : Number(integer);
}

function fieldsOf(value: unknown, names: readonly string[]): unknown[] {
  if (!isObject(value)) return [];
  const present = names.filter((name) => Object.hasOwn(value, name) && value[name] !== undefined);
  return present.map((name) => asInGo(exactAt(value, name)));
}

function elementsOf(list: unknown): unknown[] {
  if (!Array.isArray(list)) throw new Mismatch();
  return exactElements(list).map(asInGo);
}

/** The server takes an object's fields in a random order. */
function membersOf(value: unknown): unknown[] {
  if (typeof value === "string")
    return Array.from(new TextEncoder().encode(value), (byte) => new OtherInteger(BigInt(byte)));
  if (!isContainer(value)) return [];
  return Array.isArray(value) ? elementsOf(value) : fieldsOf(value, Object.keys(value).sort());
}

/** The values and all inside them, depth first, but for those that have no members. */
function descendantsOf(values: readonly unknown[]): unknown[] {
  const found: unknown[] = [];
  const pending = [...values].reverse();
  while (pending.length > 0) {
    const value = pending.pop();
    const members = membersOf(value);
    if (members.length > 0) found.push(value);
    for (const member of members.reverse()) pending.push(member);
  }
  return found;
}

function slice(lists: readonly unknown[], { start, end, stride }: Slice): unknown[] {
  const found: unknown[] = [];
  for (const list of lists) {
    if (list === null) continue;
    const elements = elementsOf(list);
    const place = (index: number): number => (index < 0 ? index + elements.length : index);
    const [from, to] = [place(start), place(end ?? elements.length)];
    // client-go leaves the remaining lists unread.
    if (from === to) break;
    if (from < 0 || from > to || to > elements.length || stride <= 0) throw new Mismatch();
    for (let index = from; index < to; index += stride) found.push(elements[index]);
  }
  return found;
}

function passes(element: unknown, { left, comparison }: Filter): boolean {
  if (comparison === undefined) return exists(left, element);
  const operand = (path: Path): unknown => {
    const [value, ...others] = follow(path, [element]);
    if (others.length > 0) throw new Mismatch();
    return OtherInteger.unwrap(value);
  };
  const first = operand(left);
  const second = first === undefined ? undefined : operand(comparison.right);
  return second !== undefined && compare(first, comparison.operator, second);
}

function exists(path: Path, element: unknown): boolean {
  try {
    return follow(path, [element]).length > 0;
  } catch (error) {
    if (error instanceof Mismatch) return error.hasValues;
    throw error;
  }
}

function compare(first: unknown, operator: string, second: unknown): boolean {
  if (typeof first !== typeof second || typeof first === "object") throw new Mismatch(false);
  if (operator === "==" || operator === "!=") return (first === second) === (operator === "==");
  if (typeof first === "boolean" || !/^[<>]=?$/.test(operator)) throw new Mismatch(false);
  if (first === second) return operator.endsWith("=");
  return (first as string | number) < (second as string | number) === operator.startsWith("<");
}
