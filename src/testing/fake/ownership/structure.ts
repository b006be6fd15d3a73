import { type FieldPath, type FieldSet, fieldStep, nameOf, stepsOf } from "../../../controller/index.js";
import { canonicalJson, fieldOf, isEqual, isObject } from "../../../core/index.js";
import { type LinkedSchema, objectMetaShape, shapeOfField } from "../../../schema/index.js";

/** A part of an object that can have an owner of its own. Without a shape, its value decides its structure. */
export interface Part {
  value: unknown;
  shape: LinkedSchema | undefined;
  /** True for a field that the schema names; false for a map's entry or a list's item. */
  isDeclared: boolean;
}

const TEXT: LinkedSchema = { type: "string" };

/** These embed an atomic struct, which makes them atomic to controller-gen but not to the server. */
const ATOMIC_ONLY_IN_CRDS = new Set<string | undefined>(
  [
    "ConfigMapEnvSource",
    "ConfigMapProjection",
    "ConfigMapVolumeSource",
    "SecretEnvSource",
    "SecretProjection",
  ].map((name) => `k8s.io/api/core/v1.${name}`),
);

function declaredShape(shape: LinkedSchema | undefined, key: string): LinkedSchema | undefined {
  if (shape?.["x-kubernetes-embedded-resource"]) {
    if (key === "metadata") return objectMetaShape();
    if (key === "apiVersion" || key === "kind") return TEXT;
  }
  return shape?.properties?.get(key);
}

export function fieldShape(shape: LinkedSchema | undefined, key: string): LinkedSchema | undefined {
  return declaredShape(shape, key) ?? shapeOfField(shape, key);
}

/** The fields that identify a list's items: none for a set, and undefined for a list owned as a whole. */
function listKeysOf(shape: LinkedSchema | undefined): readonly string[] | undefined {
  const type = shape?.["x-kubernetes-list-type"];
  if (type !== undefined)
    return type === "atomic" ? undefined : (shape?.["x-kubernetes-list-map-keys"] ?? []);
  if (!shape?.["x-kubernetes-patch-strategy"]?.includes("merge")) return undefined;
  const key = shape["x-kubernetes-patch-merge-key"];
  return key === undefined ? [] : [key];
}

export function isGranular(value: unknown, shape: LinkedSchema | undefined): boolean {
  if (Array.isArray(value)) return listKeysOf(shape) !== undefined;
  return (
    isObject(value) && (shape?.["x-kubernetes-map-type"] !== "atomic" || ATOMIC_ONLY_IN_CRDS.has(shape.id))
  );
}

/** The step to an item of a granular list. Undefined if nothing identifies the item. */
export function itemStep(item: unknown, list: LinkedSchema): string | undefined {
  const names = listKeysOf(list) ?? [];
  if (names.length === 0) return typeof item === "object" ? undefined : `\nv:${canonicalJson(item)}`;
  if (!isObject(item)) return undefined;
  const keys = names
    .map(
      (name) =>
        [name, Object.hasOwn(item, name) ? item[name] : shapeOfField(list.items, name)?.default] as const,
    )
    .filter(([, value]) => value !== undefined);
  return keys.length === 0 ? undefined : `\nk:${canonicalJson(Object.fromEntries(keys))}`;
}

/** By step. Empty for a value that is owned as a whole. */
export function partsOf(value: unknown, shape: LinkedSchema | undefined): Map<string, Part> {
  const parts = new Map<string, Part>();
  if (!isGranular(value, shape)) return parts;
  if (!Array.isArray(value)) {
    for (const key of Object.keys(value as object)) {
      const isDeclared = declaredShape(shape, key) !== undefined;
      parts.set(fieldStep(key), { value: fieldOf(value, key), shape: fieldShape(shape, key), isDeclared });
    }
    return parts;
  }
  for (const item of value as unknown[]) {
    const step = itemStep(item, shape!) ?? "";
    const twin = parts.get(step);
    // Items with the same keys cannot be told apart, so they are owned together.
    const part = twin
      ? { value: [twin.value, item], shape: undefined }
      : { value: item, shape: shape!.items };
    parts.set(step, { ...part, isDeclared: false });
  }
  return parts;
}

/** The fields that applying this value claims. */
export function fieldsOf(
  value: unknown,
  shape: LinkedSchema | undefined,
  path = "",
  set = new Set<FieldPath>(),
): FieldSet {
  for (const [step, part] of partsOf(value, shape)) {
    const isEmptyObject = isObject(part.value) && Object.keys(part.value).length === 0;
    if (!part.isDeclared || isEmptyObject || !isGranular(part.value, part.shape)) set.add(path + step);
    fieldsOf(part.value, part.shape, path + step, set);
  }
  return set;
}

/** Adds each declared field that holds a member of the set, so that it goes when its last member does. */
export function withDeclaredParents(set: FieldSet, root: LinkedSchema): FieldSet {
  const widened = new Set(set);
  for (const path of set) {
    let shape: LinkedSchema | undefined = root;
    let parent = "";
    for (const step of stepsOf(path)) {
      const name = nameOf(step);
      parent += step;
      if (name !== undefined && declaredShape(shape, name)) widened.add(parent);
      shape = name === undefined ? shape?.items : fieldShape(shape, name);
    }
  }
  return widened;
}

export interface Changes {
  /** Added or given another value. */
  written: Set<FieldPath>;
  removed: Set<FieldPath>;
}

export function changesBetween(
  before: unknown,
  after: unknown,
  shape: LinkedSchema | undefined,
  path = "",
  changes: Changes = { written: new Set(), removed: new Set() },
): Changes {
  const [oldParts, newParts] = [partsOf(before, shape), partsOf(after, shape)];
  for (const [step, part] of new Map([...oldParts, ...newParts])) {
    changesBetween(oldParts.get(step)?.value, newParts.get(step)?.value, part.shape, path + step, changes);
  }
  const isContainer = (value: unknown): boolean => value === null || isGranular(value, shape);
  const isLeaf = oldParts.size + newParts.size === 0 || !isContainer(before) || !isContainer(after);
  if (after === undefined) changes.removed.add(path);
  else if (before === undefined || (isLeaf && !isEqual(before, after))) changes.written.add(path);
  return changes;
}
