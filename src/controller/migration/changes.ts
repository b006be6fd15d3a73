// What a write did to an object.
import {
  definedKeys,
  fieldOf,
  isEmpty,
  isEqual,
  isObject,
  type ManagedFieldsEntry,
  type StoredObject,
  withBigInts,
} from "../../core/index.js";
import { describeOwner, type FieldPath, fieldStep, isWithin, pathOf } from "../objects/field-sets.js";
import { ownerOf } from "./owners.js";

interface Change {
  readonly path: FieldPath;
  readonly before: unknown;
  readonly after: unknown;
}

const [METADATA, STATUS] = [pathOf(["metadata"]), pathOf(["status"])];
const GENERATION = pathOf(["metadata", "generation"]);

/** The fields that a write changed, without the defaults that any read of the storage version fills in. */
export function changedPaths(before: StoredObject, after: StoredObject, subresource?: string): FieldPath[] {
  const isSameGeneration = before.metadata.generation === after.metadata.generation;
  const isDefault = ({ path, before: value }: Change): boolean =>
    value === undefined &&
    isSameGeneration &&
    !isWithin(path, METADATA) &&
    !(subresource && isWithin(path, STATUS));
  const paths = changesOf(before, after)
    .filter((change) => !isDefault(change))
    .map(({ path }) => path);
  return paths.length > 1 ? paths.filter((path) => path !== GENERATION) : paths;
}

/** The values that did not survive being stored. A new generation or metadata is the work of admission instead. */
export function lostPaths(before: StoredObject, after: StoredObject): FieldPath[] {
  const isSameGeneration = before.metadata.generation === after.metadata.generation;
  const isLost = (change: Change): boolean =>
    change.after === undefined ? !isEmpty(change.before) : change.before !== undefined && isSameGeneration;
  return changesOf(before, after)
    .filter((change) => !isWithin(change.path, METADATA) && isLost(change))
    .map(({ path }) => path);
}

/** Whether the object has just these managers. The server may adapt their fields to a list that became atomic. */
export function hasManagers(
  { metadata }: StoredObject,
  entries: readonly ManagedFieldsEntry[] = [],
): boolean {
  const describe = (all: readonly ManagedFieldsEntry[]): string[] =>
    all
      .filter((entry) => ownerOf(entry).fields.size > 0)
      .map((entry) => `${describeOwner(entry)} ${entry.apiVersion}`)
      .sort();
  return isEqual(describe(metadata.managedFields ?? []), describe(entries));
}

function changesOf(before: StoredObject, after: StoredObject): Change[] {
  const comparable = (object: StoredObject): unknown =>
    withBigInts({
      ...object,
      metadata: { ...object.metadata, resourceVersion: undefined, managedFields: undefined },
    });
  return changesAt("", comparable(before), comparable(after));
}

function changesAt(path: FieldPath, before: unknown, after: unknown): Change[] {
  if (isObject(before) && isObject(after)) {
    const names = new Set([...definedKeys(before), ...definedKeys(after)]);
    return [...names].flatMap((name) =>
      changesAt(path + fieldStep(name), fieldOf(before, name), fieldOf(after, name)),
    );
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return before.flatMap((item, index) => changesAt(`${path}\ni:${index}`, item, after[index]));
  return isEqual(before, after) ? [] : [{ path, before, after }];
}
