import { fieldOf, isObject, setField } from "../../../runtime/json-values.js";
import type { LinkedSchema } from "../../../runtime/validation/linked-schema.js";
import { difference, type FieldSet, fieldStep, intersection } from "./paths.js";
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

/** Removes what a manager applied last time, unless it or another manager still owns it. */
export function removeAbandoned(
  merged: unknown,
  shape: LinkedSchema,
  previous: FieldSet,
  owned: FieldSet,
): unknown {
  const widen = (set: FieldSet): FieldSet => withDeclaredParents(set, shape);
  const present = widen(fieldsOf(merged, shape));
  const lostBy = (removed: FieldSet): FieldSet =>
    difference(present, widen(fieldsOf(without(merged, shape, removed), shape)));
  const last = widen(previous);
  const unowned = difference(lostBy(last), widen(owned));
  // What nobody owns, such as a default, stays unless it was inside something that goes.
  return without(merged, shape, intersection(lostBy(unowned), last));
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
