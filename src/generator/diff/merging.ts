// List and map types: which duplicates the server refuses, and how server-side apply merges.
import { major, minor, type Verdict, without } from "./change.js";
import type { FlatSchema } from "./flat-schema.js";

export function compareMerging(before: FlatSchema, after: FlatSchema): Verdict[] {
  if (before.type !== after.type) return [];
  return [...compareApplying(before, after), ...comparePatching(before, after)];
}

function comparePatching(before: FlatSchema, after: FlatSchema): Verdict[] {
  return (["x-kubernetes-patch-strategy", "x-kubernetes-patch-merge-key"] as const)
    .filter((key) => before[key] !== after[key])
    .map((key) => major(`${key} changed, so a strategic patch merges it differently`));
}

function compareApplying(before: FlatSchema, after: FlatSchema): Verdict[] {
  if (before.type === "array")
    return [...compareListTypes(before, after), ...compareUniqueness(before, after)];
  const [old, now] = [before, after].map((schema) => schema["x-kubernetes-map-type"] ?? "granular");
  return old === now ? [] : [major(`map type changed from ${old} to ${now}, so apply merges it differently`)];
}

function keysOf(list: FlatSchema): string[] {
  return list["x-kubernetes-list-map-keys"]?.toSorted() ?? [];
}

function listTypeOf(list: FlatSchema): string {
  const type = list["x-kubernetes-list-type"] ?? "atomic";
  return type === "map" ? `map by ${keysOf(list).join(" and ")}` : type;
}

function compareListTypes(before: FlatSchema, after: FlatSchema): Verdict[] {
  const [old, now] = [listTypeOf(before), listTypeOf(after)];
  if (old === now) return [];
  const message = `list type changed from ${old} to ${now}`;
  // Items that differed in some keys still differ in more of them, and as wholes.
  const staysUnique =
    old.startsWith("map") && (now === "set" || without(keysOf(before), keysOf(after)).length === 0);
  return now === "atomic" || staysUnique
    ? [major(`${message}, so apply merges it differently`)]
    : [major(`${message}, so duplicates are refused`, "objects")];
}

function compareUniqueness(before: FlatSchema, after: FlatSchema): Verdict[] {
  const [old, now] = [before, after].map(({ parts }) => parts.some((part) => part.uniqueItems));
  if (old === now) return [];
  return [now ? major("items must now be unique", "objects") : minor("items need no longer be unique")];
}
