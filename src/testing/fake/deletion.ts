import { deepCopy, fieldAt, invalid, isEmpty, isEqual, isObject, unsupported } from "../../core/index.js";
import { isAtLeast } from "../../schema/index.js";
import { type Call, checkUndisturbed, findStored, getStored, isDryRun, untilUndisturbed } from "./call.js";
import { checkDryRun } from "./edits.js";
import { integerParameter, list } from "./list.js";
import { type ApiObject, formatTime, setAt, timestamp } from "./objects.js";
import { isTrue } from "./request.js";
import { checkOptions, conflict, detailsOf, failure, notModelled, refused } from "./status.js";
import { keyOf, withRevision } from "./storage.js";
import { view } from "./versions.js";
import { approve } from "./webhooks/review.js";

export interface DeleteOptions {
  dryRun?: string[] | undefined;
  gracePeriodSeconds?: number | undefined;
  orphanDependents?: boolean | undefined;
  preconditions?: { uid?: string; resourceVersion?: string } | undefined;
  propagationPolicy?: string | undefined;
}

const POLICY_FINALIZERS = new Map([
  ["Orphan", "orphan"],
  ["Foreground", "foregroundDeletion"],
  ["Background", undefined],
]);
const PERMANENT_NAMESPACES = ["default", "kube-public", "kube-system"];

const isNamespace = ({ apiVersion, kind }: ApiObject): boolean => apiVersion === "v1" && kind === "Namespace";

/** Whether finalizers keep a deleted object in place. */
export function isHeld(object: ApiObject): boolean {
  return (
    !isEmpty(object.metadata.finalizers) ||
    (isNamespace(object) && !isEmpty(fieldAt(object, ["spec", "finalizers"])))
  );
}

/** Returns the object, or a Status. */
export async function deleteOne(request: Call): Promise<unknown> {
  const { call, options } = withOptions(request);
  const { descriptor, strategy } = call.resource;
  const { object, isGone } = await untilUndisturbed(() => deleteObject(call, getStored(call), options));
  if (!isGone || strategy.returnsDeleted) return view(call, object);
  const details = { ...detailsOf(descriptor, call.name), uid: object.metadata.uid };
  const { resourceVersion } = object.metadata;
  const metadata = isAtLeast(call.kubernetes, "1.38") ? { resourceVersion } : {};
  return { kind: "Status", apiVersion: "v1", metadata, status: "Success", details };
}

/** Returns the objects as they were. */
export async function deleteCollection(request: Call): ReturnType<typeof list> {
  const { call, options } = withOptions(request);
  const selected = await list(call);
  for (const { metadata } of selected.items) {
    const one = { ...call, name: metadata.name! };
    await untilUndisturbed(async () => {
      const stored = findStored(one);
      if (stored) await deleteObject(one, stored, options);
    });
  }
  return selected;
}

/** The server reads the options from the query only when there is no body. */
function withOptions(call: Call): { call: Call; options: DeleteOptions } {
  const { body, query } = call;
  if (body !== undefined && !isObject(body)) throw failure(400, "the body of a delete is a DeleteOptions");
  if (body?.["ignoreStoreReadErrorWithClusterBreakingPotential"]) throw notModelled("unsafe deletion");
  const options: DeleteOptions = body ?? {
    dryRun: query["dryRun"]?.split(","),
    gracePeriodSeconds:
      "gracePeriodSeconds" in query ? integerParameter(call, "gracePeriodSeconds") : undefined,
    orphanDependents: "orphanDependents" in query ? isTrue(query["orphanDependents"]) : undefined,
    propagationPolicy: query["propagationPolicy"],
  };
  const { propagationPolicy: policy, orphanDependents } = options;
  const dryRun = [options.dryRun ?? []].flat().join() || undefined;
  const faults = checkDryRun(dryRun);
  if (policy != null && orphanDependents != null) {
    faults.push(
      invalid("propagationPolicy", policy, "orphanDependents and deletionPropagation cannot be both set"),
    );
  }
  if (policy != null && !POLICY_FINALIZERS.has(policy)) {
    faults.push(unsupported("propagationPolicy", policy, [...POLICY_FINALIZERS.keys()]));
  }
  checkOptions("DeleteOptions", faults);
  const { dryRun: _ignored, ...rest } = query;
  return { call: { ...call, query: { ...rest, ...(dryRun && { dryRun }) } }, options };
}

/** Only metadata changes, so the object stays in the version in which it is stored. */
async function deleteObject(
  call: Call,
  live: ApiObject,
  options: DeleteOptions,
): Promise<{ object: ApiObject; isGone: boolean }> {
  const { resource, storage } = call;
  checkPreconditions(call, live, options);
  const lingers = live.metadata.deletionGracePeriodSeconds ?? 0;
  // A second delete may shorten the grace period, but never lengthen it.
  if (lingers > 0 && (options.gracePeriodSeconds ?? lingers) >= lingers)
    return { object: live, isGone: false };
  await approve(call, { old: live, options });
  checkUndisturbed(call, live);
  let object = deepCopy(live) as ApiObject;
  setAt(object, ["metadata", "finalizers"], finalizersFor(call, live, options));
  if (resource.strategy.beginDeletion) {
    object.metadata.deletionTimestamp ??= timestamp(call.clock);
    resource.strategy.beginDeletion(object);
  } else markDeleted(call, object, options);
  const isGone = !isHeld(object) && !object.metadata.deletionGracePeriodSeconds;
  // Only a kind with a grace period is seen to be marked before it goes.
  if (isGone && resource.strategy.gracePeriod === undefined) object = live;
  if (!isEqual(object, live) && !isDryRun(call)) object = storage.put(resource.collection, object);
  if (!isGone || isDryRun(call)) return { object, isGone };
  storage.remove(resource.collection, keyOf(live.metadata));
  return { object: withRevision(object, storage.revision), isGone };
}

export function checkPreconditions(
  { resource }: Call,
  live: ApiObject,
  { preconditions }: DeleteOptions,
): void {
  const { descriptor } = resource;
  const name = live.metadata.name!;
  if (isNamespace(live) && PERMANENT_NAMESPACES.includes(name)) {
    throw refused(descriptor, name, "this namespace may not be deleted");
  }
  for (const [key, label] of [
    ["uid", "UID"],
    ["resourceVersion", "ResourceVersion"],
  ] as const) {
    const [expected, actual] = [preconditions?.[key], live.metadata[key]];
    if (expected == null || expected === actual) continue;
    const cause = `the ${label} in the precondition (${expected}) does not match the ${label} in record (${actual})`;
    throw conflict({ ...descriptor, plural: descriptor.kind }, name, cause);
  }
}

/** A propagation policy is only a finalizer, left for the garbage collector. */
function finalizersFor(
  { resource }: Call,
  { metadata }: ApiObject,
  options: DeleteOptions,
): string[] | undefined {
  const { propagation } = resource.strategy;
  if (propagation === "none") return metadata.finalizers;
  const finalizers = metadata.finalizers ?? [];
  const ownedByPolicy = (finalizer: string): boolean => [...POLICY_FINALIZERS.values()].includes(finalizer);
  const legacy =
    options.orphanDependents == null ? undefined : options.orphanDependents ? "Orphan" : "Background";
  const existing = finalizers.find(ownedByPolicy);
  const policy = legacy ?? options.propagationPolicy ?? (existing === undefined ? propagation : undefined);
  const wanted = policy === undefined ? existing : POLICY_FINALIZERS.get(policy);
  if (wanted === existing) return metadata.finalizers;
  const result = [
    ...finalizers.filter((finalizer) => !ownedByPolicy(finalizer)),
    ...(wanted ? [wanted] : []),
  ];
  return result.length > 0 ? result : undefined;
}

function markDeleted({ resource, clock }: Call, object: ApiObject, options: DeleteOptions): void {
  const { metadata } = object;
  const given = options.gracePeriodSeconds ?? undefined;
  const requested = given !== undefined && given < 0 ? 1 : given;
  if (metadata.deletionTimestamp === undefined) {
    const seconds = resource.strategy.gracePeriod?.(object, requested) ?? 0;
    Object.assign(metadata, {
      deletionTimestamp: timestamp(clock, seconds),
      deletionGracePeriodSeconds: seconds,
    });
    if (metadata.generation) metadata.generation++;
    return;
  }
  const current = metadata.deletionGracePeriodSeconds ?? 0;
  if (requested === undefined || requested >= current) return;
  const deadline = Date.parse(metadata.deletionTimestamp) - (current - requested) * 1000;
  Object.assign(metadata, { deletionTimestamp: formatTime(deadline), deletionGracePeriodSeconds: requested });
}
