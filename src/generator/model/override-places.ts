// Follows an override's key to the places that it stands for.
import { closest } from "../common/suggest.js";
import { apiVersionOf } from "../../core/index.js";
import {
  type GroupVersion,
  type Kind,
  type Model,
  type NamedType,
  OBJECT_META,
  type Schema,
} from "../sources/model.js";
import { namedTypeOf } from "../sources/named-types.js";

export type Root = Kind | NamedType;

export interface Place {
  root: Root;
  steps: string[];
  schema: Schema;
}

/** `*` is any group, version, kind or field, and `**` any number of steps. */
export function hasWildcard(key: string): boolean {
  return key.includes("*");
}

/** The places, or advice on what the key could have said. A path that passes a named type goes on from that type. */
export function findPlaces(model: Model, key: string, followLastName: boolean): Place[] | string {
  const places: Place[] = [];
  const entered = new Map<Root, Set<string>>();
  let deadEnd: { rest: string; choices: string[] } | undefined;

  const enter = (root: Root, rest: string): void => {
    const rests = entered.get(root) ?? new Set();
    if (rests.has(rest)) return;
    entered.set(root, rests.add(rest));
    walk({ root, steps: [], schema: root.schema }, rest);
  };
  const walk = (place: Place, rest: string): void => {
    const target = namedTypeOf(place.schema, model.types);
    const isInside = target === place.root && place.steps.length === 0;
    if (target !== undefined && !isInside && (rest !== "" || followLastName)) return enter(target, rest);
    if (rest === "") return void places.push(place);
    const steps = place.schema.typeId === OBJECT_META ? [] : stepsFrom(place.schema);
    const take = ([step, schema]: Step, after: string): void =>
      walk({ root: place.root, steps: [...place.steps, step], schema }, after);
    if (startsWithStep(rest, ".**")) {
      walk(place, rest.slice(3));
      for (const step of steps) take(step, rest);
    } else if (startsWithStep(rest, ".*")) {
      for (const step of steps) if (step[0].startsWith(".")) take(step, rest.slice(2));
    } else {
      const next = steps.findLast(([step]) => startsWithStep(rest, step));
      if (next !== undefined) take(next, rest.slice(next[0].length));
      else deadEnd ??= { rest, choices: steps.map(([step]) => step) };
    }
  };

  const starts = startsOf(model, key);
  for (const [root, rest] of starts) enter(root, rest);
  if (places.length > 0) return places;
  if (starts.length === 0) {
    const kinds = model.kinds.map((kind) => `${apiVersionOf(kind)}/${kind.kind}`);
    const near = closest(key.replace(/[.[{][^/]*$/, ""), kinds);
    return `start it with a kind, such as ${near ?? kinds.slice(0, 5).join(", ")}`;
  }
  if (deadEnd === undefined || hasWildcard(key))
    return "check its fields; .* is one field, and .** any number of steps";
  const { rest, choices } = deadEnd;
  return `after ${key.slice(0, -rest.length)} comes ${choices.length === 0 ? "nothing" : `one of: ${choices.join(" ")}`}`;
}

/** The kinds and named types that the key starts with, each with the rest of the key. */
function startsOf({ kinds, types }: Model, key: string): [Root, string][] {
  const roots = new Map<string, Root>();
  const add = (home: GroupVersion, name: string, root: Root): void => {
    roots.set(`${apiVersionOf(home)}/${name}`, root);
    if (home.group === "") roots.set(`core/${home.version}/${name}`, root);
  };
  for (const type of types.values()) if (type.home) add(type.home, type.name, type);
  for (const kind of kinds) add(kind, kind.kind, kind);
  return [...roots].flatMap(([name, root]): [Root, string][] => {
    let rest = key;
    const parts = name.split("/");
    for (const [index, part] of parts.entries()) {
      const isLast = index === parts.length - 1;
      const spelling = [part, ...(isLast && !("kind" in root) ? [] : ["*"])].find((each) =>
        isLast ? startsWithStep(rest, each) : rest.startsWith(`${each}/`),
      );
      if (spelling === undefined) return [];
      rest = rest.slice(spelling.length + (isLast ? 0 : 1));
    }
    return [[root, rest]];
  });
}

function startsWithStep(path: string, step: string): boolean {
  return path.startsWith(step) && /^(?:[.[{]|$)/.test(path.slice(step.length));
}

type Step = [step: string, schema: Schema];

/** Sorted, so that a field with a dot in its name comes after the shorter field it starts with. */
function stepsFrom({ properties = {}, items, additionalProperties }: Schema): Step[] {
  const steps = Object.keys(properties)
    .sort()
    .map((name): Step => [`.${name}`, properties[name] ?? {}]);
  if (items !== undefined) steps.push(["[]", items]);
  if (typeof additionalProperties === "object") steps.push(["{}", additionalProperties]);
  return steps;
}
