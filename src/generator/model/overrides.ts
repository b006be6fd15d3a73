import type { Diagnostics } from "../common/diagnostics.js";
import { isIdentifier } from "../common/identifiers.js";
import { type Model, OBJECT_META, type Schema } from "../sources/model.js";
import { findPlaces, hasWildcard, type Place, type Root } from "./override-places.js";
import type { Replacement } from "./shape.js";

/** What to do with the type at a path. */
export type TypeOverride =
  | { name: string }
  /** `from` is a package, or a path that starts with a dot and is relative to the output folder. */
  | { import: string; from: string }
  /** The text of a type that needs no import, such as `"small" | "large"`. */
  | { type: string };

export interface Overrides {
  /** Group → the start of its accessors: `east` gives `eastV1()`. */
  groups?: Readonly<Record<string, string>> | undefined;
  /** Keyed as `farm.example.com/v1/Manor.spec.ports[]`; `{}` steps into a map's values. */
  types?: Readonly<Record<string, TypeOverride>> | undefined;
}

/** The overrides at one path, and those below it by step: `.field`, `[]` or `{}`. */
export interface OverrideNode {
  name?: string | undefined;
  replacement?: Replacement | undefined;
  children: Map<string, OverrideNode>;
}

type Refusal = [message: string, fix: string];

/**
 * Finds each override's places. A path that passes through a named type changes that type for all its users.
 * A key without a wildcard wins over one with, and otherwise the later key wins.
 */
export function placeOverrides(
  model: Model,
  overrides: Overrides["types"] = {},
  diagnostics: Diagnostics,
): Map<Root, OverrideNode> {
  const roots = new Map<Root, OverrideNode>();
  const ordered = Object.entries(overrides).sort(
    ([a], [b]) => Number(hasWildcard(b)) - Number(hasWildcard(a)),
  );
  for (const [key, override] of ordered) {
    const fail = ([message, fix]: Refusal): void =>
      diagnostics.error({ message: `the override for ${JSON.stringify(key)} ${message}`, fix });
    const places = findPlaces(model, key, "name" in override);
    if (typeof places === "string") {
      fail(["matches nothing", places]);
      continue;
    }
    const fitting = places.filter((place) => refusalOf(override, place) === undefined);
    if (fitting.length === 0) fail(refusalOf(override, places[0]!)!);
    for (const { root, steps } of fitting) {
      let node = nodeIn(roots, root);
      for (const step of steps) node = nodeIn(node.children, step);
      node.name = "name" in override ? override.name : undefined;
      node.replacement = "name" in override ? undefined : replacementOf(override);
    }
  }
  return roots;
}

/** What a declaration must not be called, or it would capture a global that an inline type means. */
export function wordsOfInlineTypes(overrides: Overrides | undefined): string[] {
  return Object.values(overrides?.types ?? {}).flatMap((override) =>
    "type" in override ? (override.type.match(/(?<![\w$."'])[A-Z][\w$]*/g) ?? []) : [],
  );
}

function replacementOf(override: Exclude<TypeOverride, { name: string }>): Replacement {
  return "type" in override
    ? { form: "inline", text: override.type.trim() }
    : { form: "imported", name: override.import, from: override.from };
}

function refusalOf(override: TypeOverride, place: Place): Refusal | undefined {
  if (!("name" in override)) {
    if (isFixed(place)) return ["would replace what every kind must have", "replace a field, such as .spec"];
    if ("import" in override && !isIdentifier(override.import))
      return ["imports something that is not an identifier", "name one export"];
  } else if (!isIdentifier(override.name) || /^[a-z]/.test(override.name)) {
    return [`has the name ${JSON.stringify(override.name)}`, "use an identifier that starts with a capital"];
  } else if (place.steps.length > 0 && (isFixed(place) || !getsName(place.schema))) {
    return [
      "names a type that is written in place",
      "name an object or an enum; end with [] or {} for elements",
    ];
  }
  return undefined;
}

function nodeIn<Key>(nodes: Map<Key, OverrideNode>, key: Key): OverrideNode {
  const node = nodes.get(key) ?? { children: new Map() };
  nodes.set(key, node);
  return node;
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
