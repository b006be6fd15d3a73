// Restates an object's managedFields in the storage version.
import {
  canonicalJson,
  isEmpty,
  isEqual,
  type ManagedFieldsEntry,
  type Schema,
  type StoredObject,
} from "../../core/index.js";
import {
  decodeFields,
  describeOwner,
  encodeFields,
  type FieldPath,
  keyOf,
  nameOf,
  stepsOf,
  union,
} from "../objects/field-sets.js";
import type { Definition, Version } from "./definition.js";
import { nameFields, Refusal, someOf } from "./failures.js";
import { type Fields, fieldsOf, isConvertible, isGranular, keyNamesOf, schemasAlong } from "./fields.js";
import type { Migration } from "./migration.js";
import { Placement } from "./placement.js";
import { type Origins, type Owner, Probe } from "./probe.js";

interface Restated extends Owner {
  /** The old paths whose place is not known. */
  readonly unplaced: readonly FieldPath[];
}

/** The entries to restate next. While any names a version that is gone, the server answers no apply. */
export function outdatedEntries(
  { storage, versions }: Definition,
  object: StoredObject,
): ManagedFieldsEntry[] {
  const outdated = (object.metadata.managedFields ?? []).filter(
    ({ apiVersion }) => apiVersion !== storage.apiVersion,
  );
  const orphans = outdated.filter(
    (entry) => !versions.some(({ apiVersion }) => apiVersion === entry.apiVersion),
  );
  return orphans.length > 0 ? orphans : outdated;
}

/** The object's outdated entries, as they are in the storage version. */
export async function restateOwners(migration: Migration, object: StoredObject): Promise<Owner[]> {
  const owners = outdatedEntries(migration.definition, object).map(ownerOf);
  const restated: Owner[] = [];
  for (const apiVersion of new Set(owners.map(({ entry }) => entry.apiVersion!))) {
    const ofVersion = owners.filter(({ entry }) => entry.apiVersion === apiVersion);
    restated.push(...(await restateVersion(migration, object, apiVersion, ofVersion)));
  }
  return restated;
}

/** The object's managedFields with the restated entries. An updater's entries in two versions become one. */
export function managedFieldsWith(
  definition: Definition,
  object: StoredObject,
  restated: readonly Owner[],
): ManagedFieldsEntry[] {
  const outdated = outdatedEntries(definition, object);
  const kept = object.metadata.managedFields!.filter((entry) => !outdated.includes(entry));
  const entries = new Map(kept.map((entry) => [describeOwner(entry), entry]));
  for (const { entry: old, fields } of restated.filter((owner) => owner.fields.size > 0)) {
    const entry = { ...old, apiVersion: definition.storage.apiVersion };
    const twin = entries.get(describeOwner(entry));
    const newer = twin && (twin.time ?? "") > (entry.time ?? "") ? twin : entry;
    const fieldsV1 = encodeFields(twin ? union(fields, ownerOf(twin).fields) : fields);
    entries.set(describeOwner(entry), { ...newer, fieldsV1 });
  }
  return [...entries.values()];
}

export function ownerOf(entry: ManagedFieldsEntry): Owner {
  // Go escapes more characters in an item's keys than JavaScript does.
  const respell = (step: string): string =>
    nameOf(step) === undefined ? step.slice(0, 3) + canonicalJson(keyOf(step)) : step;
  const paths = Array.from(decodeFields(entry.fieldsV1), (path) => stepsOf(path).map(respell).join(""));
  return { entry, fields: new Set(paths) };
}

async function restateVersion(
  migration: Migration,
  object: StoredObject,
  apiVersion: string,
  owners: readonly Owner[],
): Promise<readonly Owner[]> {
  const { api, definition, options } = migration;
  const { storage, versions, hasWebhook } = definition;
  const version = versions.find((candidate) => candidate.apiVersion === apiVersion);
  const paths = [...union(...owners.map(({ fields }) => fields))].filter(isConvertible);
  const isUnmoved = (path: FieldPath): boolean => isDividedAlike(version!.schema, storage.schema, path);
  if (paths.length === 0 || (version && !hasWebhook && paths.every(isUnmoved))) return owners;

  const fields = fieldsOf(object, storage.schema);
  const probe = version && hasWebhook ? new Probe(migration, object, owners, fields) : undefined;
  await probe?.askInGroups();
  const origins = probe?.origins ?? (version ? unmovedValues(version, paths, fields) : new Map());
  let placement = new Placement(fields, owners, origins);
  let old: Fields | undefined;
  if (paths.some((path) => !placement.knows(path))) {
    if (version?.isServed)
      old = fieldsOf(await api.get(definition.addressOf(version, object)), version.schema);
    await probe?.askAboutTheRest();
    placement = new Placement(fields, owners, origins);
  }
  const current = object.metadata.managedFields!.filter((entry) => entry.apiVersion === storage.apiVersion);
  const packed = probe && placement.packedLists(union(...current.map((entry) => ownerOf(entry).fields)));
  const restated = owners.map((owner) =>
    restate(owner, { storage, version, fields, old, placement, packed }),
  );

  const stuck = restated.filter(({ unplaced }) => unplaced.length > 0);
  const faults = stuck.map(
    ({ entry, unplaced }) => `${JSON.stringify(entry.manager)} owns ${nameFields(unplaced)} in ${apiVersion}`,
  );
  const unanswered = probe?.unanswered ?? [];
  if (options.dropUnconverted || faults.length + unanswered.length === 0) return restated;
  const cause =
    faults.length > 0
      ? `${someOf(faults, ", and ")}, and the place of that in ${storage.name} is not known`
      : `the converter takes no other value of ${nameFields(unanswered)}, so its owners in ${apiVersion} are not known`;
  const giveUp = "give up the ownership with dropUnconverted";
  if (!version) throw new Refusal(`${cause}; put that version back into the CRD, or ${giveUp}`);
  // An apply replaces its manager's entry, but no write replaces an updater's.
  const canReapply = (stuck.length > 0 ? stuck : owners).every(({ entry }) => entry.operation === "Apply");
  throw new Refusal(
    `${cause}; ${canReapply ? `apply it in ${storage.name} as that manager, or ` : ""}${giveUp}`,
  );
}

/** Without a webhook, what was owned as a whole is at the same path, though it may now have parts. */
function unmovedValues({ schema }: Version, paths: readonly FieldPath[], fields: Fields): Origins {
  const isWhole = (path: FieldPath): boolean => {
    const own = schemasAlong(schema, path).at(-1);
    return own?.type !== undefined && !isGranular(own);
  };
  return new Map(
    paths
      .filter((path) => fields.get(path)?.parts && isWhole(path))
      .map((path) => [fields.get(path)!, [path]]),
  );
}

/** Whether both schemas have the path, and give its parts owners in the same way. */
function isDividedAlike(first: Schema, second: Schema, path: FieldPath): boolean {
  const describe = (root: Schema): unknown[] =>
    schemasAlong(root, path).map((schema) => schema && [isGranular(schema), keyNamesOf(schema)]);
  return isEqual(describe(first), describe(second));
}

interface Context {
  readonly storage: Version;
  /** Undefined if the CRD no longer has it. */
  readonly version: Version | undefined;
  readonly fields: Fields;
  /** The object in the old version, if that is served and was needed. */
  readonly old: Fields | undefined;
  readonly placement: Placement;
  /** By a list's step, the annotation in which the converter keeps it. */
  readonly packed: ReadonlyMap<string, FieldPath> | undefined;
}

function restate({ entry, fields }: Owner, context: Context): Restated {
  const found = new Map(
    [...fields].map((path) => [path, pathsFor(path, entry.operation === "Apply", context)]),
  );
  return {
    entry,
    fields: new Set([...found.values()].flatMap((paths) => paths ?? [])),
    unplaced: [...fields].filter((path) => found.get(path) === undefined),
  };
}

function pathsFor(path: FieldPath, isApplier: boolean, context: Context): FieldPath[] | undefined {
  const { storage, version, fields, old, placement, packed } = context;
  if (!isConvertible(path)) return [path];
  if (placement.knows(path)) return placement.pathsFor(path, isApplier);
  const steps = stepsOf(path);
  const isField = nameOf(steps.at(-1)!) !== undefined;
  // A manager can own a field that the object lacks, as when a converter leaves out a zero.
  const isLeftOut = isField && !fields.has(path) && isEmpty(old?.get(path)?.value);
  if (isLeftOut && schemasAlong(storage.schema, path).at(-1)) return [path];
  if (old && !old.has(path)) return [];
  const list = steps[steps.findIndex((step) => nameOf(step) === undefined) - 1];
  if (list && packed?.has(list)) return [packed.get(list)!];
  if (!isField || !version || !isGranular(schemasAlong(version.schema, path).at(-1))) return undefined;
  const container = placement.containerFor(path, old);
  if (container) return [container];
  // Nothing conflicts with the updater that merely created a container.
  return isApplier ? undefined : [];
}
