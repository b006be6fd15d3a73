import { List } from "./collections.js";
import { charge, work } from "./cost.js";
import { isFrom, requireRelease } from "./environment.js";
import { fail, Unevaluable } from "./errors.js";
import { cidrs } from "./libraries/cidr.js";
import { conversions } from "./libraries/conversions.js";
import { formats } from "./libraries/format.js";
import { ips } from "./libraries/ip.js";
import { listExtension } from "./libraries/list-extension.js";
import { lists } from "./libraries/lists.js";
import { operators, unmatchedOperator } from "./libraries/operators.js";
import { optionals } from "./libraries/optionals.js";
import { quantities } from "./libraries/quantity.js";
import { hasConstantPattern, regexes } from "./libraries/regex.js";
import { semvers } from "./libraries/semver.js";
import { sets } from "./libraries/sets.js";
import { stringFormat } from "./libraries/string-format.js";
import { strings } from "./libraries/strings.js";
import { times } from "./libraries/time.js";
import { urls } from "./libraries/url.js";
import type { Definition, Library } from "./overload.js";
import type { Term } from "./scope.js";
import { accepts, type Bindings, commonType, parseTypes, substitute, type Type } from "./types.js";
import { kindOf, typeNameOf, type Value } from "./values.js";

export const LIBRARIES: readonly Library[] = [
  operators,
  conversions,
  times,
  optionals,
  strings,
  stringFormat,
  listExtension,
  sets,
  lists,
  regexes,
  urls,
  ips,
  cidrs,
  quantities,
  semvers,
  formats,
];

interface Overload extends Pick<Definition, "steps" | "since" | "until"> {
  readonly parameters: readonly Type[];
  readonly result: Type;
  readonly run: (...args: Value[]) => Value;
  readonly cost?: (...args: Value[]) => number;
}

let overloadsByName: Map<string, Overload[]> | undefined;

/** A method's name starts with a dot. */
function overloadsOf(name: string): Overload[] | undefined {
  if (overloadsByName === undefined) {
    overloadsByName = new Map();
    for (const [signature, definition] of LIBRARIES.flatMap((library) => Object.entries(library))) {
      const [, receiver = "", key = "", parameters = "", result = ""] =
        /^(?:\((.*?)\))?(.+?)\((.*)\): (.*)$/.exec(signature)!;
      const overload = {
        parameters: parseTypes(`${receiver} ${parameters}`),
        result: parseTypes(result)[0],
        ...(typeof definition === "function" ? { run: definition } : definition),
      } as unknown as Overload;
      overloadsByName.set(key, [...(overloadsByName.get(key) ?? []), overload]);
    }
  }
  return overloadsByName.get(name);
}

export function isFunction(name: string): boolean {
  return overloadsOf(name) !== undefined;
}

export interface Callee {
  readonly type: Type;
  readonly call: (args: Value[]) => Value;
}

/** Narrows a function to the overloads that the arguments' types allow. Their values choose among those. */
export function resolveFunction(name: string, terms: readonly Term[]): Callee {
  const argumentTypes = terms.map((term) => term.type);
  const bare = name.replace(/^\./, "");
  const overloads = overloadsOf(name);
  if (overloads === undefined) throw new Unevaluable(`undeclared reference to '${bare}'`);
  const results: Type[] = [];
  const candidates = overloads.flatMap((overload) => {
    const bindings: Bindings = new Map();
    const { parameters, result, run, cost, steps = 0, since, until } = overload;
    if (since !== undefined) requireRelease(bare, since);
    if (until !== undefined && isFrom(until)) return [];
    if (parameters.length !== argumentTypes.length) return [];
    if (!parameters.every((parameter, index) => accepts(parameter, argumentTypes[index]!, bindings)))
      return [];
    results.push(substitute(result, bindings));
    return [{ guards: parameters.map(guardOf), run, cost, steps }];
  });
  if (candidates.length === 0) {
    const kinds = argumentTypes.map(({ kind }) => kind).join(", ");
    throw new Unevaluable(`found no matching overload for '${bare}' applied to (${kinds})`);
  }
  const isTerse = hasConstantPattern(name, terms);
  const call = (args: Value[]): Value => {
    candidates: for (const { guards, run, cost, steps } of candidates) {
      let characters = 0;
      for (let index = 0; index < args.length; index++) {
        const argument = args[index] as Value;
        if (!guards[index]!(argument)) continue candidates;
        if (typeof argument === "string") characters += argument.length;
      }
      charge(cost === undefined ? 1 : cost(...args));
      work(2 + steps + (steps === 0 ? characters >> 4 : characters * 5));
      return run(...args);
    }
    if (isTerse) fail("no such overload");
    return fail(
      unmatchedOperator(bare, args) ?? `no such overload: ${bare}(${args.map(typeNameOf).join(", ")})`,
    );
  };
  return { type: commonType(results), call };
}

/** Like the server, it judges a list by its first item. */
function guardOf({ kind, of: [inner] }: Type): (value: Value) => boolean {
  if (kind === "dyn" || kind.length === 1) return () => true;
  if (kind !== "list" || inner === undefined || inner.kind.length === 1)
    return (value) => kindOf(value) === kind;
  const guardItem = guardOf(inner);
  return (value) => value instanceof List && (value.size === 0 || guardItem(value.at(0)));
}
