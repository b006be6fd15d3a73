// The methods that bind variables, or that evaluate an argument only when they need it.
import { ArrayList, EntryMap, List, Mapping } from "./collections.js";
import { charge, LIST_COST, work } from "./cost.js";
import { isFrom, requireRelease } from "./environment.js";
import { attempt, CelError, fail, ServerPanic, Unevaluable } from "./errors.js";
import { selfComparisonCost, sortByKeys } from "./libraries/list-extension.js";
import { absorb, condition } from "./logic.js";
import type { Compile, Frame, Scope, Term } from "./scope.js";
import type { Node } from "./syntax.js";
import { BOOL, commonType, DYN, INT, type, type Type } from "./types.js";
import { describe, kindOf, Optional, typeNameOf, type Value } from "./values.js";

interface Call {
  readonly target: Term;
  readonly args: readonly Node[];
  readonly scope: Scope;
  readonly compile: Compile;
}

/** One run of a loop. `enter` sets the variables for an item, and returns the first of them. */
interface Pass {
  readonly size: number;
  readonly enter: (index: number) => Value;
}

interface Loop {
  /** The type of the first variable. */
  readonly first: Type;
  /** The arguments after the variables. */
  readonly bodies: readonly Term[];
  readonly start: (frame: Frame) => Pass;
}

function nameOf(node: Node | undefined): string {
  if (node?.op !== "id") throw new Unevaluable("a macro's variable must be a simple name");
  return node.args;
}

function goTypeOf(value: Value): string {
  return value === null ? "Null" : kindOf(value).replace(/^./, (letter) => letter.toUpperCase());
}

/** One variable is a list's item or a map's key. Two are the index or key, and the value. */
function loop({ target, args, scope, compile }: Call, variables: 1 | 2): Loop {
  const { kind, of } = target.type;
  if (kind !== "list" && kind !== "map" && kind !== "dyn")
    throw new Unevaluable(`cannot loop over a ${kind}`);
  const types = kind === "list" && variables === 2 ? [INT, ...of] : of;
  const names = args.slice(0, variables).map(nameOf);
  const inner = [...scope, ...names.map((name, index) => ({ name, type: types[index] ?? DYN }))];
  const slot = scope.length;
  const start = (frame: Frame): Pass => {
    const range = target.run(frame);
    charge(1);
    work(10);
    if (range instanceof List) {
      const enter = (index: number): Value => {
        frame[slot + variables - 1] = range.at(index);
        return variables === 1 ? (frame[slot] as Value) : (frame[slot] = BigInt(index));
      };
      return { size: range.size, enter };
    }
    if (!(range instanceof Mapping)) return fail(`got 'types.${goTypeOf(range)}', expected iterable type`);
    const keys = range.keys();
    const enter = (index: number): Value => {
      const key = (frame[slot] = keys[index] as Value);
      if (variables === 2) frame[slot + 1] = range.find(key) ?? null;
      return key;
    };
    return { size: keys.length, enter };
  };
  return { first: types[0] ?? DYN, bodies: args.slice(variables).map((body) => compile(body, inner)), start };
}

/** `exists` if `decisive` is true, else `all`. Any item decides, even if another gives an error. */
function quantifier({ bodies, start }: Loop, decisive: boolean): Term {
  const holds = condition(bodies[0]!);
  const costPerItem = decisive ? 4 : 3;
  const run = (frame: Frame): boolean => {
    const { size, enter } = start(frame);
    let firstError: CelError | undefined;
    for (let index = 0; index < size; index++) {
      charge(costPerItem);
      try {
        enter(index);
        if (holds(frame) === decisive) return decisive;
      } catch (error) {
        const absorbed = absorb(error);
        firstError ??= absorbed;
      }
    }
    if (firstError) throw firstError;
    return !decisive;
  };
  return { type: BOOL, run };
}

/** Calls `take` for each item that passes the filter, with the first variable. */
function eachMatch(
  { start }: Loop,
  filter: Term | undefined,
  costPerMatch: number,
): (frame: Frame, take: (first: Value) => void) => void {
  const passes = filter && condition(filter);
  return (frame, take) => {
    const { size, enter } = start(frame);
    work(size * 3);
    for (let index = 0; index < size; index++) {
      const first = enter(index);
      if (passes && !passes(frame)) continue;
      charge(costPerMatch);
      take(first);
    }
  };
}

function existsOne(over: Loop): Term {
  const each = eachMatch(over, over.bodies[0], 2);
  const run = (frame: Frame): boolean => {
    let count = 0;
    each(frame, () => count++);
    charge(1);
    return count === 1;
  };
  return { type: BOOL, run };
}

function filterAndTransform({ bodies }: Loop): [filter: Term | undefined, transform: Term] {
  return [bodies.at(-2), bodies.at(-1)!];
}

/** Without a transform, it keeps the items themselves. */
function toList(over: Loop, filter: Term | undefined, transform?: Term): Term {
  const each = eachMatch(over, filter, LIST_COST + (transform ? 2 : 3));
  const run = (frame: Frame): List => {
    const items: Value[] = [];
    each(frame, (first) => items.push(transform ? transform.run(frame) : first));
    return new ArrayList(items);
  };
  return { type: type("list", transform?.type ?? over.first), run };
}

function toMap(over: Loop, givesEntries: boolean): Term {
  const [filter, transform] = filterAndTransform(over);
  const each = eachMatch(over, filter, givesEntries ? 2 : 3);
  const run = (frame: Frame): Mapping => {
    const map = new EntryMap();
    const insert = (key: Value, value: Value): EntryMap =>
      map.find(key) === undefined
        ? map.set(key, value)
        : fail(`insert failed: key ${describe(key)} already exists`);
    each(frame, (first) => {
      const value = transform.run(frame);
      if (!givesEntries) insert(first, value);
      else if (value instanceof Mapping) for (const key of value.keys()) insert(key, value.find(key) ?? null);
      else fail(`no such overload: cel.@mapInsert(map, ${typeNameOf(value)})`);
    });
    return map;
  };
  return { type: givesEntries ? transform.type : type("map", over.first, transform.type), run };
}

function sortBy(over: Loop): Term {
  requireRelease("sortBy", "1.34");
  const each = eachMatch(over, undefined, LIST_COST + 2);
  const run = (frame: Frame): List => {
    const [items, keys]: [Value[], Value[]] = [[], []];
    each(frame, (item) => {
      const key = attempt(() => over.bodies[0]!.run(frame));
      if (key instanceof CelError)
        throw new ServerPanic("interface conversion: *types.Err is not traits.Lister: missing method Add");
      items.push(item);
      keys.push(key);
    });
    charge(selfComparisonCost(new ArrayList(keys)));
    return sortByKeys(items, keys);
  };
  return { type: type("list", over.first), run };
}

function optionalOperand({ type: { kind, of }, run }: Term): [held: Type, run: (frame: Frame) => Optional] {
  if (kind !== "optional" && kind !== "dyn")
    throw new Unevaluable(`expected an optional but found a ${kind}`);
  return [
    of[0] ?? DYN,
    (frame) => {
      const value = run(frame);
      return value instanceof Optional ? value : fail("no such overload");
    },
  ];
}

function optMap({ target, args, scope, compile }: Call, wraps: boolean): Term {
  const [held, operand] = optionalOperand(target);
  const body = compile(args[1]!, [...scope, { name: nameOf(args[0]), type: held }]);
  const run = (frame: Frame): Value => {
    const optional = operand(frame);
    charge(2);
    if (optional.value === undefined) return optional;
    frame[scope.length] = optional.value;
    return wraps ? new Optional(body.run(frame)) : body.run(frame);
  };
  return { type: wraps ? type("optional", body.type) : body.type, run };
}

function fallback({ target, args, scope, compile }: Call, unwraps: boolean): Term {
  const [held] = optionalOperand(target);
  const other = compile(args[0]!, scope);
  const run = (frame: Frame): Value => {
    work(2);
    const optional = target.run(frame);
    if (!(optional instanceof Optional)) return isFrom("1.37") ? fail("no such overload") : optional;
    return optional.value === undefined ? other.run(frame) : unwraps ? optional.value : optional;
  };
  return { type: commonType([unwraps ? held : target.type, other.type]), run };
}

function mapped(over: Loop): Term {
  return toList(over, ...filterAndTransform(over));
}

function filtered(over: Loop): Term {
  return toList(over, over.bodies[0]);
}

/** By name and number of arguments. */
export const MACROS: ReadonlyMap<string, (call: Call) => Term> = new Map<string, (call: Call) => Term>([
  ["all/2", (call) => quantifier(loop(call, 1), false)],
  ["all/3", (call) => quantifier(loop(call, 2), false)],
  ["exists/2", (call) => quantifier(loop(call, 1), true)],
  ["exists/3", (call) => quantifier(loop(call, 2), true)],
  ["exists_one/2", (call) => existsOne(loop(call, 1))],
  ["exists_one/3", (call) => existsOne(loop(call, 2))],
  ["existsOne/3", (call) => existsOne(loop(call, 2))],
  ["filter/2", (call) => filtered(loop(call, 1))],
  ["map/2", (call) => mapped(loop(call, 1))],
  ["map/3", (call) => mapped(loop(call, 1))],
  ["transformList/3", (call) => mapped(loop(call, 2))],
  ["transformList/4", (call) => mapped(loop(call, 2))],
  ["transformMap/3", (call) => toMap(loop(call, 2), false)],
  ["transformMap/4", (call) => toMap(loop(call, 2), false)],
  ["transformMapEntry/3", (call) => toMap(loop(call, 2), true)],
  ["transformMapEntry/4", (call) => toMap(loop(call, 2), true)],
  ["sortBy/2", (call) => sortBy(loop(call, 1))],
  ["optMap/2", (call) => optMap(call, true)],
  ["optFlatMap/2", (call) => optMap(call, false)],
  ["or/1", (call) => fallback(call, false)],
  ["orValue/1", (call) => fallback(call, true)],
]);
