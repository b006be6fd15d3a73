// `oneOf`, `anyOf`, `not`, and what `allOf` says of fields that are not declared.
import type { Schema } from "../sources/model.js";
import { canonicalJson, fieldOf } from "../../core/index.js";
import { excerpt, major, minor, type Verdict, without } from "./change.js";
import { enumOf } from "./bounds.js";
import { type FlatSchema, withoutCycles } from "./flat-schema.js";

type Junctor = "oneOf" | "anyOf" | "allOf" | "not";

/** What is known of every value that was valid before. */
export interface Known {
  /** It has no field of this name. */
  lacks: (field: string) => boolean;
  /** As JSON, the only values that a field it must have can hold. */
  valuesOf: (field: string) => readonly string[] | undefined;
}

const NOTHING_KNOWN: Known = { lacks: () => false, valuesOf: () => undefined };

interface Clause {
  junctor: Junctor;
  branches: Schema[];
}

export function compareAlternatives(before: FlatSchema, after: FlatSchema, known: Known): Verdict[] {
  const [old, now] = [clausesOf(before), clausesOf(after)];
  if (old.size + now.size === 0) return [];
  const removed = without(old.keys(), now.keys()).map((key) => old.get(key)!);
  const verdicts = without(now.keys(), old.keys()).map((key) => {
    const clause = now.get(key)!;
    const index = removed.findIndex(({ junctor }) => junctor === clause.junctor);
    const [former] = index < 0 ? [] : removed.splice(index, 1);
    const message = former === undefined ? `${describe(clause)} added` : describeEdit(former, clause);
    return follows(clause, [...old.values()], known) ? minor(message) : major(message, "objects");
  });
  return [...verdicts, ...removed.map((clause) => minor(`${describe(clause)} removed`))];
}

/** Whether the alternatives of a schema name a field, at any depth. */
export function alternativesMention(schema: FlatSchema, field: string): boolean {
  return [...clausesOf(schema).values()].some((clause) =>
    canonicalJson(clause).includes(JSON.stringify(field)),
  );
}

function clausesOf(schema: FlatSchema): Map<string, Clause> {
  const clauses = new Map<string, Clause>();
  for (const { oneOf, anyOf, not, properties = {} } of schema.parts) {
    const add = (junctor: Junctor, written: Schema[]): void => {
      const branches = written.map((branch) => withoutCycles(branch));
      clauses.set(junctor + spellAll(branches, NOTHING_KNOWN).join(), { junctor, branches });
    };
    if (oneOf?.length) add("oneOf", oneOf);
    if (anyOf?.length && !(schema["x-kubernetes-int-or-string"] && restatesIntOrString(anyOf)))
      add("anyOf", anyOf);
    if (not !== undefined) add("not", [not]);
    // A map, or an object that keeps unknown fields, can hold one all the same.
    for (const [name, constraint] of Object.entries(properties))
      if (fieldOf(schema.properties, name) === undefined)
        add("allOf", [{ properties: { [name]: constraint } }]);
  }
  return clauses;
}

function restatesIntOrString(branches: readonly Schema[]): boolean {
  return spellAll(branches, NOTHING_KNOWN).join() === '{"type":"integer"},{"type":"string"}';
}

/** Whether a clause holds for every value that the old ones let through. */
function follows({ junctor, branches }: Clause, old: readonly Clause[], known: Known): boolean {
  const now = spellAll(branches, known);
  if (junctor === "not" ? now.length === 0 : now.join() === ALWAYS) return true;
  if (junctor === "anyOf" && now.includes(ALWAYS)) return true;
  return old.some((clause) => {
    const was = spellAll(clause.branches, known);
    if (junctor === "anyOf") return clause.junctor !== "not" && without(was, now).length === 0;
    return clause.junctor === junctor && was.join() === now.join();
  });
}

const ALWAYS = "{}";

/** In a fixed order, and without the branches that cannot hold. */
function spellAll(branches: readonly Schema[], known: Known): string[] {
  return branches.flatMap((branch) => spell(branch, known) ?? []).sort();
}

/** The same text for branches that mean the same, given what is known. Undefined for one that cannot hold. */
function spell(branch: Schema, known: Known): string | undefined {
  const {
    description: _,
    title: __,
    required = [],
    anyOf,
    oneOf,
    allOf,
    not,
    properties = {},
    ...rest
  } = branch;
  if (required.some((field) => known.lacks(field))) return undefined;
  const spelled: Record<string, unknown> = { ...rest, enum: enumOf({ parts: [branch] }) };
  if (required.length > 0) spelled["required"] = [...new Set(required)].sort();

  const fields = Object.keys(properties).filter((field) => !known.lacks(field));
  for (const field of fields) {
    const schema = fieldOf(properties, field) as Schema;
    const [allowed, possible] = [enumOf({ parts: [schema] }), known.valuesOf(field)];
    if (allowed && possible?.every((value) => !allowed.includes(value))) return undefined;
    const text = spell(schema, NOTHING_KNOWN) ?? "never";
    if (text !== ALWAYS) spelled[`.${field}`] = text;
  }
  for (const [junctor, branches] of Object.entries({ anyOf, oneOf, allOf })) {
    if (!branches?.length) continue;
    const possible = spellAll(branches, known);
    if (possible.length < (junctor === "allOf" ? branches.length : 1)) return undefined;
    spelled[junctor] = possible;
  }
  const forbidden = not && spell(not, known);
  return forbidden === ALWAYS ? undefined : canonicalJson({ ...spelled, not: forbidden });
}

function describe({ junctor, branches }: Clause): string {
  return `${junctor} (${excerpt(branches.map(describeBranch).sort().join(" | "), 200)})`;
}

function describeEdit(before: Clause, after: Clause): string {
  const [old, now] = [before.branches.map(describeBranch), after.branches.map(describeBranch)];
  const [removed, added] = [without(old, now).sort(), without(now, old).sort()];
  if (removed.length > 0 === added.length > 0) return `${describe(before)} changed to ${describe(after)}`;
  const branches = excerpt([...removed, ...added].join(" | "), 200);
  return `${after.junctor} ${added.length > 0 ? "gained" : "lost"} the alternative ${branches}`;
}

/** Most branches only say which fields are there, or which value a tag has. */
function describeBranch(branch: Schema): string {
  const { required = [], not, properties = {} } = branch;
  const tags = Object.entries(properties).flatMap(([field, { enum: values }]) =>
    values?.length === 1 ? [`${field}: ${canonicalJson(values[0])}`] : [],
  );
  if (tags.length + required.length > 0) return (tags.length > 0 ? tags : required).toSorted().join(" and ");
  if (not?.anyOf?.every((other) => other.required)) return "none of them";
  const { description: _, ...constraints } = branch;
  return canonicalJson(constraints);
}
