// Fields and indexes: `a.b`, `a.?b`, `a[i]`, `a[?i]` and `has(a.b)`.
import { List, Mapping } from "./collections.js";
import { charge } from "./cost.js";
import { fail, Unevaluable } from "./errors.js";
import type { Term } from "./scope.js";
import { BOOL, DYN, type, type Type, typeOfField } from "./types.js";
import { describe, Optional, typeNameOf, type Value, wholeNumberIn } from "./values.js";

function find(holder: Value, key: Value): Value | undefined {
  if (holder instanceof Mapping) return holder.find(key);
  if (!(holder instanceof List)) return undefined;
  const index = wholeNumberIn(key);
  if (index !== undefined && BigInt.asIntN(64, index) === index)
    return index >= 0 && index < holder.size ? holder.at(Number(index)) : undefined;
  return fail(
    typeof key === "number" || index !== undefined
      ? `unsupported index value ${describe(key)} in list`
      : `unsupported index type '${typeNameOf(key)}' in list`,
  );
}

/** Once a path has met an optional, all that follows is optional. */
function member(holder: Value, key: Value, isOptional: boolean): Value {
  if (holder instanceof Optional)
    return holder.value === undefined ? holder : new Optional(find(holder.value, key));
  const value = find(holder, key);
  if (isOptional) return new Optional(value);
  if (value !== undefined) return value;
  return fail(`${holder instanceof List ? "index out of bounds" : "no such key"}: ${describe(key)}`);
}

function memberType(holder: Type, isOptional: boolean, typeIn: (holder: Type) => Type): Type {
  if (holder.kind === "optional") return type("optional", typeIn(holder.of[0] ?? DYN));
  return isOptional ? type("optional", typeIn(holder)) : typeIn(holder);
}

export function select({ type: holder, run, isPath }: Term, name: string, isOptional: boolean): Term {
  const cost = isPath ? 1 : 2;
  return {
    type: memberType(holder, isOptional, (inner) => typeOfField(inner, name)),
    isPath: true,
    run: (frame) => {
      const value = run(frame);
      charge(cost);
      return member(value, name, isOptional);
    },
  };
}

export function index({ type: holder, run, isPath }: Term, key: Term, isOptional: boolean): Term {
  // The server reads a key that is itself a path without charging for its start.
  const cost = (isPath ? 1 : 2) - (key.isPath ? 1 : 0);
  const typeIn = ({ kind, of }: Type): Type => {
    if (kind !== "list" && kind !== "map" && kind !== "dyn") throw new Unevaluable(`a ${kind} has no index`);
    return of.at(-1) ?? DYN;
  };
  return {
    type: memberType(holder, isOptional, typeIn),
    isPath: true,
    run: (frame) => {
      const [value, at] = [run(frame), key.run(frame)];
      charge(cost);
      return member(value, at, isOptional);
    },
  };
}

export function presence({ type: holder, run, isPath }: Term, name: string): Term {
  memberType(holder, false, (inner) => typeOfField(inner, name));
  return {
    type: BOOL,
    run: (frame) => {
      const value = run(frame);
      if (!isPath) charge(1);
      const inner = value instanceof Optional ? value.value : value;
      return inner !== undefined && find(inner, name) !== undefined;
    },
  };
}
