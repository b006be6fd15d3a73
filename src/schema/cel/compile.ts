// Turns the parser's tree into closures. No text of a rule ever becomes JavaScript.
import { index, presence, select } from "./access.js";
import { ArrayList, EntryMap, type List } from "./collections.js";
import { charge, LIST_COST, MAP_COST, work } from "./cost.js";
import { attempt, CelError, fail, Unevaluable } from "./errors.js";
import { isFunction, resolveFunction } from "./functions.js";
import { conditional, junction } from "./logic.js";
import { MACROS } from "./macros.js";
import type { Frame, Scope, Term } from "./scope.js";
import { binaryParts, dottedName, type Node, optionalEntry, ungroup } from "./syntax.js";
import { commonType, DYN, type, type Type } from "./types.js";
import { fullName, kindOf, Optional, typeNameOf, TypeValue, Uint, type Value } from "./values.js";

const TYPE_NAMES = new Set(
  "bool bytes double int list map null_type string type uint duration timestamp optional ip cidr"
    .split(" ")
    .map(fullName),
);
const CONVERSIONS = new Set("bool bytes double duration dyn int string timestamp type uint".split(" "));

export function compile(grouped: Node, scope: Scope): Term {
  const node = ungroup(grouped);
  const inner = (operand: Node): Term => compile(operand, scope);
  switch (node.op) {
    case "value":
      return literal(node.args);
    case "id":
      return variable(node.args, scope);
    case ".":
    case ".?":
      if (TYPE_NAMES.has(dottedName(node) ?? "")) return variable(dottedName(node)!, scope);
      return select(inner(node.args[0]), node.args[1], node.op === ".?");
    case "[]":
    case "[?]":
      return index(inner(node.args[0]), inner(node.args[1]), node.op === "[?]");
    case "list":
      return listOf(node.args, scope);
    case "map":
      return mapOf(node.args, scope);
    case "?:":
      return conditional(inner(node.args[0]), inner(node.args[1]), inner(node.args[2]));
    case "||":
    case "&&":
      return junction(node.op === "||", inner(node.args[0]), inner(node.args[1]));
    case "!_":
      return call("!", [inner(node.args)]);
    case "-_": {
      // The least int has no positive counterpart, so the sign belongs to the literal.
      const { op, args } = node.args;
      const isNumber = op === "value" && (typeof args === "bigint" || typeof args === "number");
      return isNumber ? literal(-args) : call("-", [inner(node.args)]);
    }
    case "call":
      return node.args[0] === "has" ? has(node.args[1], scope) : call(node.args[0], node.args[1].map(inner));
    case "rcall":
      return method(...node.args, scope);
    default: {
      const [op, left, right] = binaryParts(node.op, ...node.args);
      return op === "in" ? membership(inner(left), inner(right)) : call(op, [inner(left), inner(right)]);
    }
  }
}

function constant(value: Value, known: Type = type(kindOf(value))): Term {
  return { type: known, run: () => value, isConstant: true };
}

function literal(value: Extract<Node, { op: "value" }>["args"]): Term {
  if (typeof value === "bigint" && BigInt.asIntN(64, value) !== value)
    throw new Unevaluable(`${value} is not a 64-bit int`);
  const isUnsigned = typeof value === "object" && value !== null && !(value instanceof Uint8Array);
  return constant(isUnsigned ? new Uint(value.value) : value);
}

/** Works a term out now if its operands are constants. The server refuses a CRD where that fails. */
function folded(term: Term, operands: readonly Term[]): Term {
  if (!operands.every(({ isConstant }) => isConstant)) return term;
  const value = attempt(() => term.run([]));
  if (value instanceof CelError) throw new Unevaluable(value.message);
  return constant(value, term.type);
}

function variable(name: string, scope: Scope): Term {
  const slot = scope.findLastIndex((candidate) => candidate.name === name);
  const found = scope[slot];
  if (found === undefined) {
    if (TYPE_NAMES.has(name)) return constant(new TypeValue(name));
    throw new Unevaluable(`undeclared reference to '${name}'`);
  }
  found.isUsed = true;
  const run = (frame: Frame): Value => {
    charge(1);
    const value = frame[slot];
    return value === undefined ? fail(`no such attribute(s): ${name}`) : value;
  };
  return { type: found.type, run, isPath: true };
}

function has(args: readonly Node[], scope: Scope): Term {
  const field = args.length === 1 ? ungroup(args[0]!) : undefined;
  if (field?.op !== ".") throw new Unevaluable("invalid argument to has() macro");
  return presence(compile(field.args[0], scope), field.args[1]);
}

function call(name: string, args: readonly Term[]): Term {
  const callee = resolveFunction(name, args);
  const [first, second] = args.map(({ run }) => run);
  const run: Term["run"] =
    args.length === 2
      ? (frame) => callee.call([first!(frame), second!(frame)])
      : (frame) => callee.call(args.map((argument) => argument.run(frame)));
  const term = { type: callee.type, run };
  return CONVERSIONS.has(name) ? folded(term, args) : term;
}

function method(name: string, receiver: Node, args: readonly Node[], scope: Scope): Term {
  const compileAll = (nodes: readonly Node[]): Term[] => nodes.map((node) => compile(node, scope));
  const qualified = `${dottedName(receiver) ?? "?"}.${name}`;
  if (isFunction(qualified)) return call(qualified, compileAll(args));
  const macro = MACROS.get(`${name}/${args.length}`);
  if (macro) return macro({ target: compile(receiver, scope), args, scope, compile });
  return call(`.${name}`, compileAll([receiver, ...args]));
}

/** The server makes a set of a constant list, and charges nothing for looking in it. */
function membership(item: Term, collection: Term): Term {
  const term = call("in", [item, collection]);
  if (!collection.isConstant || collection.type.kind !== "list") return term;
  const list = collection.run([]) as List;
  return { type: term.type, run: (frame) => list.size > 0 && list.indexOf(item.run(frame)) >= 0 };
}

/** A list's item or a map's value. After a `?` it is an optional, which is left out if it is empty. */
function entry(term: Term, isOptional: boolean): { type: Type; run: (frame: Frame) => Value | undefined } {
  if (!isOptional) return term;
  const run = (frame: Frame): Value | undefined => {
    const value = term.run(frame);
    if (value instanceof Optional) return value.value;
    return fail(`cannot initialize optional entry from non-optional value of type ${typeNameOf(value)}`);
  };
  return { type: term.type.of[0] ?? DYN, run };
}

function listOf(nodes: readonly Node[], scope: Scope): Term {
  const terms = nodes.map((node) => compile(optionalEntry(node) ?? node, scope));
  const items = terms.map((term, at) => entry(term, optionalEntry(nodes[at]!) !== undefined));
  const run = (frame: Frame): Value => {
    charge(LIST_COST);
    work(items.length * 2);
    return new ArrayList(items.map((item) => item.run(frame)).filter((value) => value !== undefined));
  };
  return folded({ type: type("list", commonType(items.map((item) => item.type))), run }, terms);
}

function mapOf(pairs: readonly (readonly [Node, Node])[], scope: Scope): Term {
  const keys = pairs.map(([key]) => compile(optionalEntry(key) ?? key, scope));
  const terms = pairs.map(([, value]) => compile(value, scope));
  const values = terms.map((term, at) => entry(term, optionalEntry(pairs[at]![0]) !== undefined));
  const run = (frame: Frame): Value => {
    charge(MAP_COST);
    const map = new EntryMap();
    keys.forEach((term, at) => {
      const [key, value] = [term.run(frame), values[at]!.run(frame)];
      if (value !== undefined) map.set(key, value);
    });
    return map;
  };
  const types = [keys, values].map((all) => commonType(all.map((term) => term.type)));
  return folded({ type: type("map", ...types), run }, [...keys, ...terms]);
}
