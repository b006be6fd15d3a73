import { difference, type FieldSet, fieldStep, intersection, union } from "../../../controller/index.js";
import { fieldOf, isObject, setField } from "../../../core/index.js";
import type { LinkedSchema } from "../../../schema/index.js";
import type { ApiObject } from "../objects.js";
import type { Owner } from "./owners.js";
import { fieldShape, fieldsOf, isGranular, itemStep, partsOf, withDeclaredParents } from "./structure.js";

/** Lays an applied value over the live one. Neither is changed. */
export function overlay(live: unknown, applied: unknown, shape: LinkedSchema | undefined): unknown {
  if (partsOf(live, shape).size === 0) return applied;
  // A null claims a container without emptying it.
  if (applied === null) return live;
  if (Array.isArray(live) && Array.isArray(applied)) return overlayItems(live, applied, shape!);
  if (!isObject(live) || !isObject(applied)) return applied;
  const merged = { ...live };
  for (const [key, value] of Object.entries(applied)) {
    setField(merged, key, overlay(fieldOf(live, key), value, fieldShape(shape, key)));
  }
  return merged;
}

/** Applied items take the applied order. Each other item keeps its place among those it can. */
function overlayItems(live: unknown[], applied: unknown[], shape: LinkedSchema): unknown[] {
  const [liveParts, appliedParts] = [partsOf(live, shape), partsOf(applied, shape)];
  const pending = [...appliedParts.keys()];
  const merged: unknown[] = [];
  const takeApplied = (count: number): void => {
    for (const step of pending.splice(0, count)) {
      merged.push(overlay(liveParts.get(step)?.value, appliedParts.get(step)!.value, shape.items));
    }
  };
  for (const item of live) {
    const step = itemStep(item, shape) ?? "";
    if (!appliedParts.has(step)) merged.push(item);
    else if (step === pending.find((candidate) => liveParts.has(candidate)))
      takeApplied(pending.indexOf(step) + 1);
  }
  takeApplied(pending.length);
  return merged;
}

/** One version of a kind, and the way into it. */
export interface Version {
  shape: LinkedSchema;
  from: (object: ApiObject) => Promise<ApiObject>;
}

/** Removes what a manager applied last time, unless one of `owners` has it. The result is in that time's version. */
export async function removeAbandoned(
  merged: ApiObject,
  previous: Owner,
  owners: readonly Owner[],
  versionNamed: (apiVersion: string) => Version,
): Promise<ApiObject> {
  /** `merged` in one version, less those of the fields missing from `kept` that `choose` picks. */
  const remove = async (
    apiVersion: string,
    kept: ApiObject,
    fields: FieldSet,
    choose: (lost: FieldSet, fields: FieldSet) => FieldSet,
  ): Promise<ApiObject> => {
    const { shape, from } = versionNamed(apiVersion);
    const widen = (set: FieldSet): FieldSet => withDeclaredParents(set, shape);
    const whole = await from(merged);
    const lost = difference(widen(fieldsOf(whole, shape)), widen(fieldsOf(await from(kept), shape)));
    return without(whole, shape, choose(lost, widen(fields))) as ApiObject;
  };
  const { shape, from } = versionNamed(previous.apiVersion);
  let kept = without(await from(merged), shape, withDeclaredParents(previous.fields, shape)) as ApiObject;
  for (const apiVersion of new Set([previous, ...owners].map((owner) => owner.apiVersion))) {
    const owned = owners.filter((owner) => owner.apiVersion === apiVersion).map(({ fields }) => fields);
    if (owned.length > 0) kept = await remove(apiVersion, kept, union(...owned), difference);
  }
  // What nobody owns, such as a default, stays unless it was inside something that goes.
  return remove(previous.apiVersion, kept, previous.fields, intersection);
}

/** A container that loses all its parts becomes null, as on the server. */
function without(value: unknown, shape: LinkedSchema | undefined, removed: FieldSet, path = ""): unknown {
  if (!isGranular(value, shape) || ![...removed].some((member) => member.startsWith(`${path}\n`)))
    return value;
  if (Array.isArray(value)) {
    const items = value.flatMap((item: unknown) => {
      const itemPath = path + itemStep(item, shape!);
      return removed.has(itemPath) ? [] : [without(item, shape!.items, removed, itemPath)];
    });
    return items.length > 0 ? items : null;
  }
  const fields = Object.entries(value as object).flatMap(([key, member]) => {
    const fieldPath = path + fieldStep(key);
    return removed.has(fieldPath)
      ? []
      : [[key, without(member, fieldShape(shape, key), removed, fieldPath)] as const];
  });
  return fields.length > 0 ? Object.fromEntries(fields) : null;
}
