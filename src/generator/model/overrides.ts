import type { Diagnostics } from "../common/diagnostics.js";
import { isIdentifier } from "../common/identifiers.js";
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
import { closest } from "../common/suggest.js";

/** What to do with the type at one path. */
export type TypeOverride =
  | { name: string }
  /** `from` is a package, or a path that starts with a dot and is relative to the output folder. */
  | { import: string; from: string };

export interface Overrides {
  /** Group → the start of its accessors: `east` gives `eastV1()`. */
  groups?: Readonly<Record<string, string>> | undefined;
  /** Keyed as `farm.example.com/v1/Manor.spec.ports[]`; `{}` steps into a map's values. */
  types?: Readonly<Record<string, TypeOverride>> | undefined;
}

/** The overrides at one path, and those below it by step: `.field`, `[]` or `{}`. */
export interface OverrideNode {
  name?: string;
  imported?: { name: string; from: string };
  children: Map<string, OverrideNode>;
}

type Root = Kind | NamedType;

/** Finds each override's place. A path that passes through a named type changes that type for all its users. */
export function placeOverrides(
  model: Model,
  overrides: Overrides["types"] = {},
  diagnostics: Diagnostics,
): Map<Root, OverrideNode> {
  const roots = new Map<Root, OverrideNode>();
  for (const [key, override] of Object.entries(overrides)) {
    const fail = (message: string, fix: string): void =>
      diagnostics.error({ message: `the override for ${JSON.stringify(key)} ${message}`, fix });
    const place = findPlace(model, key, "name" in override);
    if (typeof place === "string") {
      fail("matches nothing", place);
      continue;
    }
    let node = nodeIn(roots, place.root);
    for (const step of place.steps) node = nodeIn(node.children, step);
    if ("import" in override) {
      if (isFixed(place)) fail("would replace what every kind must have", "replace a field, such as .spec");
      else if (!isIdentifier(override.import))
        fail("imports something that is not an identifier", "name one export");
      else node.imported = { name: override.import, from: override.from };
    } else if (!isIdentifier(override.name) || /^[a-z]/.test(override.name)) {
      fail(`has the name ${JSON.stringify(override.name)}`, "use an identifier that starts with a capital");
    } else if (place.steps.length > 0 && (isFixed(place) || !getsName(place.schema))) {
      fail(
        "names a type that is written in place",
        "name an object or an enum; end with [] or {} for elements",
      );
    } else {
      node.name = override.name;
    }
  }
  return roots;
}

function nodeIn<Key>(nodes: Map<Key, OverrideNode>, key: Key): OverrideNode {
  const node = nodes.get(key) ?? { children: new Map() };
  nodes.set(key, node);
  return node;
}

interface Place {
  root: Root;
  steps: string[];
  schema: Schema;
}

function isFixed({ root, steps }: Place): boolean {
  return "kind" in root && [undefined, ".apiVersion", ".kind", ".metadata"].includes(steps[0]);
}

function getsName(schema: Schema): boolean {
  if (schema.typeId === OBJECT_META) return false;
  return (
    schema.enum !== undefined || (schema.type === "object" && typeof schema.additionalProperties !== "object")
  );
}

/** The place, or advice on what the key could have said. */
function findPlace(model: Model, key: string, followLastName: boolean): Place | string {
  const roots = new Map<string, Root>();
  const add = (home: GroupVersion, name: string, root: Root): void => {
    roots.set(`${apiVersionOf(home)}/${name}`, root);
    if (home.group === "") roots.set(`core/${home.version}/${name}`, root);
  };
  for (const type of model.types.values()) if (type.home) add(type.home, type.name, type);
  for (const kind of model.kinds) add(kind, kind.kind, kind);
  const start = [...roots].find(([name]) => startsWithStep(key, name));
  if (start === undefined) {
    const kinds = model.kinds.map((kind) => `${apiVersionOf(kind)}/${kind.kind}`);
    const near = closest(key.replace(/[.[{][^/]*$/, ""), kinds);
    return `start it with a kind, such as ${near ?? kinds.slice(0, 5).join(", ")}`;
  }

  let place: Place = { root: start[1], steps: [], schema: start[1].schema };
  let rest = key.slice(start[0].length);
  for (let hops = 0; ; hops++) {
    const target = namedTypeOf(place.schema, model.types);
    if (target !== undefined && (rest !== "" || followLastName) && hops < key.length) {
      place = { root: target, steps: [], schema: target.schema };
      continue;
    }
    if (rest === "") return place;
    const steps = place.schema.typeId === OBJECT_META ? [] : stepsFrom(place.schema);
    const next = steps.findLast(([step]) => startsWithStep(rest, step));
    if (next === undefined) {
      const choices = steps.map(([step]) => step).join(" ");
      return `after ${key.slice(0, -rest.length)} comes ${choices === "" ? "nothing" : `one of: ${choices}`}`;
    }
    place = { root: place.root, steps: [...place.steps, next[0]], schema: next[1] };
    rest = rest.slice(next[0].length);
  }
}

function startsWithStep(path: string, step: string): boolean {
  return path.startsWith(step) && /^(?:[.[{]|$)/.test(path.slice(step.length));
}

/** Sorted, so that a field with a dot in its name comes after the shorter field it starts with. */
function stepsFrom({ properties = {}, items, additionalProperties }: Schema): [string, Schema][] {
  const steps = Object.keys(properties)
    .sort()
    .map((name): [string, Schema] => [`.${name}`, properties[name] ?? {}]);
  if (items !== undefined) steps.push(["[]", items]);
  if (typeof additionalProperties === "object") steps.push(["{}", additionalProperties]);
  return steps;
}
