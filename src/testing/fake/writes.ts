import { randomInt, randomUUID } from "node:crypto";
import { canonicalJson, deepCopy, fieldAt, invalid, isEqual, type ObjectMeta } from "../../core/index.js";
import { generatedName, isAtLeast } from "../../schema/index.js";
import { checkHome, validate } from "./admission.js";
import { type Call, checkUndisturbed, findStored, isDryRun, untilUndisturbed } from "./call.js";
import { isHeld } from "./deletion.js";
import { claim, type Edit, readBody } from "./edits.js";
import { type ApiObject, setAt, storedUntidily, timestamp } from "./objects.js";
import { alreadyExists, conflict, invalidObject, notFound, unclassified } from "./status.js";
import { keyOf, withRevision } from "./storage.js";
import { isKeptAsWritten, toStorage, view } from "./versions.js";
import { approve, mutate } from "./webhooks/review.js";

export interface Written {
  object: ApiObject;
  created: boolean;
}

/** Without vowels, so that no generated name spells a word. */
const NAME_CHARACTERS = "bcdfghjklmnpqrstvwxz2456789";

export async function create(call: Call): Promise<ApiObject> {
  const given = readBody(call, call.resource, "CreateOptions");
  dropServerMetadata(given);
  claim(call, given);
  const object = await admitNew(call, given);
  if (Number(object.metadata.resourceVersion) > 0 && !isDryRun(call)) {
    throw unclassified("resourceVersion should not be set on objects to be created");
  }
  return save(call, object, undefined, () => checkAbsent(call, object));
}

function dropServerMetadata({ metadata }: ApiObject): void {
  for (const key of ["uid", "deletionTimestamp", "deletionGracePeriodSeconds", "selfLink"] as const) {
    delete metadata[key];
  }
}

async function admitNew(call: Call, given: ApiObject): Promise<ApiObject> {
  checkHome(call, given);
  const object = prepareNew(call, await mutate(call, given, undefined));
  await approve(call, { object });
  return object;
}

/** Gives a new object what the server adds, and validates it. */
export function prepareNew(call: Call, object: ApiObject, uid: string = randomUUID()): ApiObject {
  const { descriptor, strategy } = call.resource;
  const { metadata } = object;
  dropRepeatedOwners(metadata);
  Object.assign(metadata, { uid, creationTimestamp: timestamp(call.clock) });
  if (metadata.generateName) metadata.name ??= unusedName(call, metadata.generateName);
  if (strategy.desiredState) metadata.generation = 1;
  if (descriptor.subresources.status && !strategy.createsStatus) {
    setAt(object, ["status"], call.resource.blank()["status"]);
  }
  strategy.prepare?.(object, undefined, call.storage);
  validate(call, object, undefined);
  return object;
}

function unusedName(call: Call, prefix: string): string {
  const name = generatedName(prefix, () => NAME_CHARACTERS[randomInt(NAME_CHARACTERS.length)]!);
  return findStored({ ...call, name }) === undefined ? name : unusedName(call, prefix);
}

export function checkAbsent(call: Call, { metadata }: ApiObject): void {
  const existing = findStored({ ...call, name: metadata.name! });
  if (existing)
    throw alreadyExists(call.resource.descriptor, metadata.name!, "deletionTimestamp" in existing.metadata);
}

/** Every write but a create or a delete. */
export function update(call: Call, edit: Edit, mayCreate: boolean): Promise<Written> {
  return untilUndisturbed(async () => {
    const { resource, name } = call;
    const stored = findStored(call);
    const expectedUid = edit.given?.metadata.uid;
    if (stored === undefined && !(mayCreate && call.subresource === undefined))
      throw notFound(resource.descriptor, name);
    if (expectedUid !== undefined && expectedUid !== stored?.metadata.uid) {
      const cause = `Precondition failed: UID in precondition: ${expectedUid}, UID in object meta: ${stored?.metadata.uid ?? ""}`;
      throw conflict(resource.descriptor, name, cause);
    }
    if (stored !== undefined) return { object: await change(call, edit, stored), created: false };
    const given = await edit.perform(resource.blank());
    if (isAtLeast(call.kubernetes, "1.37")) dropServerMetadata(given);
    const object = await admitNew(call, given);
    return {
      object: await save(call, object, undefined, () => checkUndisturbed(call, undefined)),
      created: true,
    };
  });
}

async function change(call: Call, edit: Edit, stored: ApiObject): Promise<ApiObject> {
  const live = await view(call, stored);
  const edited = await mutate(call, await edit.perform(live), live);
  checkResourceVersion(call, edited.metadata, live.metadata);
  const object = prepareChanged(call, edited, live);
  validate(call, object, live);
  await approve(call, { object, old: live });
  const { deletionTimestamp, deletionGracePeriodSeconds } = live.metadata;
  if (deletionTimestamp === undefined || deletionGracePeriodSeconds || isHeld(object)) {
    return save(call, object, stored, () => checkUndisturbed(call, stored));
  }
  // The last finalizer is gone, so the update is never stored.
  checkUndisturbed(call, stored);
  if (isDryRun(call)) return object;
  call.storage.remove(call.resource.collection, keyOf(live.metadata));
  return isAtLeast(call.kubernetes, "1.38") ? withRevision(object, call.storage.revision) : object;
}

function checkResourceVersion({ resource, name }: Call, metadata: ObjectMeta, live: ObjectMeta): void {
  const { descriptor, strategy } = resource;
  const given = metadata.resourceVersion ?? "0";
  if (!/^\d+$/.test(given))
    throw unclassified(`the resourceVersion ${JSON.stringify(given)} is not a number`);
  if (Number(given) === 0 && !strategy.unconditionalUpdate) {
    const fault = invalid("metadata.resourceVersion", 0, "must be specified for an update");
    throw invalidObject({ group: descriptor.group, kind: descriptor.plural }, name, [fault]);
  }
  if (Number(given) !== 0 && Number(given) !== Number(live.resourceVersion)) {
    const cause =
      "the object has been modified; please apply your changes to the latest version and try again";
    throw conflict(descriptor, name, cause);
  }
  metadata.resourceVersion = live.resourceVersion;
}

/** Puts back what the request may not change. */
function prepareChanged(call: Call, edited: ApiObject, live: ApiObject): ApiObject {
  const { strategy } = call.resource;
  const object = splitStatus(call, edited, live);
  const { metadata } = object;
  dropRepeatedOwners(metadata);
  const keep = (key: keyof ObjectMeta): void => setAt(object, ["metadata", key], live.metadata[key]);
  keep("generation");
  keep("creationTimestamp");
  if (metadata.uid === undefined) keep("uid");
  if (live.metadata.deletionTimestamp !== undefined) keep("deletionTimestamp");
  if (metadata.deletionGracePeriodSeconds === undefined) keep("deletionGracePeriodSeconds");
  if (call.subresource === "status") strategy.prepareStatus?.(object, live);
  if (call.subresource === "status" || call.subresource === "finalize") return object;
  strategy.prepare?.(object, live, call.storage);
  if (strategy.desiredState && !isEqual(strategy.desiredState(object), strategy.desiredState(live))) {
    metadata.generation = (live.metadata.generation ?? 0) + 1;
  }
  return object;
}

function splitStatus({ resource, subresource }: Call, edited: ApiObject, live: ApiObject): ApiObject {
  const { descriptor, strategy } = resource;
  const take = (source: ApiObject, paths: readonly (readonly string[])[], target: ApiObject): ApiObject => {
    for (const path of paths) setAt(target, path, deepCopy(fieldAt(source, path)));
    return target;
  };
  if (subresource !== "status") return take(live, descriptor.subresources.status ? [["status"]] : [], edited);
  // The status of most built-in kinds is also a way to their metadata.
  if (descriptor.builtin) return take(live, [["spec"], ...(strategy.keptByStatus ?? [])], edited);
  return take(edited, [["status"], ["metadata", "managedFields"]], deepCopy(live) as ApiObject);
}

function dropRepeatedOwners(metadata: ObjectMeta): void {
  const owners = metadata.ownerReferences;
  if (owners)
    metadata.ownerReferences = [...new Map(owners.map((owner) => [canonicalJson(owner), owner])).values()];
}

/** Stores the object, unless this is a dry run or nothing changed. `guard` runs just before. */
async function save(
  call: Call,
  given: ApiObject,
  old: ApiObject | undefined,
  guard: () => void,
): Promise<ApiObject> {
  const [object, resource] = await toStorage(call, given);
  // An object that is kept as it came has not changed just because it is now written in another version.
  const isRelabelled = old !== undefined && old.apiVersion !== object.apiVersion && isKeptAsWritten(call);
  const comparable = isRelabelled ? await view(call, old) : old;
  guard();
  return view(call, store({ ...call, resource }, object, comparable));
}

export function store(call: Call, object: ApiObject, old: ApiObject | undefined): ApiObject {
  const { resource, storage } = call;
  const written = canonicalJson(object);
  resource.decode(object);
  const isUntidy =
    storedUntidily.has(object) || (!resource.descriptor.builtin && canonicalJson(object) !== written);
  const isSameForm = old !== undefined && storedUntidily.has(old) === isUntidy;
  if (isSameForm && isEqual(withoutOwnerTimes(object), withoutOwnerTimes(old))) return old;
  if (isDryRun(call)) return object;
  const stored = storage.put(resource.collection, object);
  if (isUntidy) storedUntidily.add(stored);
  return stored;
}

function withoutOwnerTimes(object: ApiObject): unknown {
  const managedFields = object.metadata.managedFields?.map((entry) => ({ ...entry, time: undefined }));
  return { ...object, metadata: { ...object.metadata, managedFields } };
}
