// The sets of fields in managedFields.
import {
  canonicalJson,
  fieldOf,
  isObject,
  type JsonObject,
  type ManagedFieldsEntry,
  parseJson,
  setField,
  withBigInts,
} from "../../core/index.js";

/**
 * The place of a field: one line for each step, which is `f:` and a field's name, `k:` and a list item's keys,
 * or `v:` and a set's member, each as JSON. The object itself is the empty path.
 */
export type FieldPath = string;

export type FieldSet = ReadonlySet<FieldPath>;

export function fieldStep(name: string): string {
  return `\nf:${JSON.stringify(name)}`;
}

export function pathOf(names: readonly string[]): FieldPath {
  return names.map(fieldStep).join("");
}

export function stepsOf(path: FieldPath): string[] {
  return path.match(/\n[^\n]*/g) ?? [];
}

/** The field's name, if the step is into one. */
export function nameOf(step: string): string | undefined {
  return step.startsWith("\nf:") ? (JSON.parse(step.slice(3)) as string) : undefined;
}

/** The keys of a list's item, or a set's member, if the step is into one. */
export function keyOf(step: string): unknown {
  return withBigInts(parseJson(`[${step.slice(3)}]`) as unknown[])[0];
}

export function union(...sets: FieldSet[]): FieldSet {
  return new Set(sets.flatMap((set) => [...set]));
}

export function difference(set: FieldSet, removed: FieldSet): FieldSet {
  return new Set([...set].filter((path) => !removed.has(path)));
}

export function intersection(a: FieldSet, b: FieldSet): FieldSet {
  return new Set([...a].filter((path) => b.has(path)));
}

export function isWithin(path: FieldPath, ancestor: FieldPath): boolean {
  return path === ancestor || path.startsWith(`${ancestor}\n`);
}

/** Leaves out `roots` and all below them. */
export function outside(set: FieldSet, roots: readonly FieldPath[]): FieldSet {
  return new Set([...set].filter((path) => !roots.some((root) => isWithin(path, root))));
}

/** As conflicts spell it: `.spec.ports[port=80].name`. */
export function describePath(path: FieldPath): string {
  const describe = (step: string): string => {
    const name = nameOf(step);
    if (name !== undefined) return `.${name}`;
    if (step.startsWith("\nv:")) return `[=${step.slice(3)}]`;
    const keys = Object.entries(keyOf(step) as JsonObject);
    return `[${keys.map(([key, value]) => `${key}=${canonicalJson(value)}`).join(",")}]`;
  };
  return stepsOf(path).map(describe).join("");
}

/** As conflicts spell it. */
export function describeOwner({ manager, subresource, operation, apiVersion }: ManagedFieldsEntry): string {
  const through = subresource ? ` with subresource ${JSON.stringify(subresource)}` : "";
  return `${JSON.stringify(manager ?? "")}${through}${operation === "Update" ? ` using ${apiVersion}` : ""}`;
}

/** The `fieldsV1` of a managedFields entry. */
export function encodeFields(set: FieldSet): JsonObject {
  const root: JsonObject = {};
  const members = new Set<JsonObject>();
  // Sorted, a path comes before those below it.
  for (const path of [...set].sort()) {
    let node = root;
    for (const step of stepsOf(path)) {
      const name = nameOf(step);
      const key = name === undefined ? step.slice(1) : `f:${name}`;
      if (members.has(node)) node["."] = {};
      if (!Object.hasOwn(node, key)) setField(node, key, {});
      node = node[key] as JsonObject;
    }
    members.add(node);
  }
  return root;
}

export function decodeFields(node: unknown, path: FieldPath = "", set = new Set<FieldPath>()): FieldSet {
  const keys = isObject(node) ? Object.keys(node) : [];
  if (path !== "" && (keys.length === 0 || keys.includes("."))) set.add(path);
  for (const key of keys.filter((name) => name !== ".")) {
    decodeFields(
      fieldOf(node, key),
      path + (key.startsWith("f:") ? fieldStep(key.slice(2)) : `\n${key}`),
      set,
    );
  }
  return set;
}
