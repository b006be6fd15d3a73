import {
  describeOwner,
  describePath,
  difference,
  type FieldPath,
  type FieldSet,
  intersection,
  outside,
  pathOf,
  union,
} from "../../../controller/index.js";
import { compareText, deepCopy, isEqual, type JsonObject } from "../../../core/index.js";
import { type ApiError, isApiError } from "../../../runtime/index.js";
import { isAtLeast, type KubernetesVersion, type LinkedSchema } from "../../../schema/index.js";
import { type ApiObject, setAt } from "../objects.js";
import type { Resource } from "../resource.js";
import { failure, unclassified } from "../status.js";
import { schemaMismatchesOf } from "./conformity.js";
import { overlay, removeAbandoned, type Version } from "./merge.js";
import { capUpdaters, decodeOwners, encodeOwners, isSameOwner, type Owner } from "./owners.js";
import { type Changes, changesBetween, fieldsOf } from "./structure.js";

/** Who is writing, to what, and when. */
export interface Writer {
  resource: Resource;
  kubernetes: KubernetesVersion;
  manager: string;
  subresource: string | undefined;
  time: string;
  /** What this write cannot change, and so cannot come to own. */
  ignored: readonly FieldPath[];
  /** Each owner's fields are named as in the version that it wrote. */
  version: (apiVersion: string) => Version;
}

const SERVER_METADATA = [
  "name",
  "namespace",
  "creationTimestamp",
  "selfLink",
  "uid",
  "generation",
  "resourceVersion",
];
const NEVER_OWNED: FieldSet = new Set([
  ...["apiVersion", "kind", "metadata"].map((name) => pathOf([name])),
  ...[...SERVER_METADATA, "managedFields"].map((name) => pathOf(["metadata", name])),
]);

export function setOwners(object: JsonObject, owners: readonly Owner[]): void {
  setAt(object, ["metadata", "managedFields"], encodeOwners(owners));
}

/** What a write changed, as each version spells it. */
type ChangesIn = (apiVersion: string) => Changes;

/** Records in a new object that the writer owns all of it. */
export function trackCreate(writer: Writer, object: ApiObject): void {
  const blank = writer.resource.blank();
  const changes = changesOf(writer, writer.resource.shape, blank, object);
  record(
    writer,
    blank,
    object,
    afterUpdate(writer, ownersBefore(writer, blank, object), () => changes),
  );
}

/** Records in `next` that the writer now owns whatever it changed. */
export async function trackUpdate(writer: Writer, live: ApiObject, next: ApiObject): Promise<void> {
  const owners = ownersBefore(writer, live, next);
  // An object whose managedFields were cleared stays untracked until the next apply.
  const isTracked = owners.length > 0 || live.metadata.uid === undefined;
  if (!isTracked) return setOwners(next, []);
  const changes = await compare(writer, owners, live, next).catch(unlessRefused);
  record(writer, live, next, changes && afterUpdate(writer, owners, changes));
}

function unlessRefused(error: unknown): undefined {
  if (!isApiError(error) || error.code !== 500) throw error;
}

/** No update fails because its owners cannot be worked out. The server keeps the old ones, or before 1.37 none. */
function record(
  writer: Writer,
  live: ApiObject,
  next: ApiObject,
  owners: readonly Owner[] | undefined,
): void {
  if (owners && schemaMismatchesOf(next, writer.resource.shape, "allow").length === 0)
    setOwners(next, owners);
  else setOwners(next, isAtLeast(writer.kubernetes, "1.37") ? decodeOwners(live.metadata.managedFields) : []);
}

/** A write to the object itself may replace its managedFields, or clear them with one empty entry. */
function ownersBefore({ subresource }: Writer, live: ApiObject, next: ApiObject): Owner[] {
  const given = subresource === undefined ? next.metadata.managedFields : undefined;
  if (isEqual(given, [{}]) || isEqual(given, [])) return [];
  const owners = decodeOwners(given);
  return owners.length > 0 ? owners : decodeOwners(live.metadata.managedFields);
}

function afterUpdate(writer: Writer, owners: Owner[], changesIn: ChangesIn): readonly Owner[] {
  const remaining = release(owners, changesIn);
  const { written } = changesIn(writer.resource.descriptor.apiVersion);
  const self = ownerFor(writer, "Update", difference(written, NEVER_OWNED));
  if (self.fields.size === 0) return remaining;
  const previous = remaining.find((owner) => isSameOwner(owner, self));
  const fields = union(self.fields, previous?.fields ?? new Set());
  return capUpdaters([...remaining.filter((owner) => owner !== previous), { ...self, fields }]);
}

/** Server-side apply. Returns a new object, not yet defaulted or validated. */
export async function apply(
  writer: Writer,
  live: ApiObject,
  applied: JsonObject,
  force: boolean,
): Promise<ApiObject> {
  const { shape } = writer.resource;
  const mismatches = schemaMismatchesOf(applied, shape, "refuse");
  if (mismatches.length > 0)
    throw unclassified(`failed to create typed patch object: ${mismatches.join("; ")}`);
  let owners: readonly Owner[] = decodeOwners(live.metadata.managedFields);
  if (owners.length === 0) {
    const everything = changesOf(writer, shape, writer.resource.blank(), live);
    owners = afterUpdate({ ...writer, manager: "before-first-apply" }, [], () => everything);
  }
  const self = ownerFor(writer, "Apply", outside(fieldsOf(applied, shape), writer.ignored));
  const previous = owners.find((owner) => isSameOwner(owner, self));
  const others = owners.filter((owner) => owner !== previous);
  let merged = overlay(live, applied, shape) as ApiObject;
  if (previous) {
    const kept = await removeAbandoned(merged, previous, [self, ...others], writer.version);
    merged = await writer.version(self.apiVersion).from(kept);
  }
  const next = deepCopy(merged) as ApiObject;
  const changes = await compare(writer, others, live, next);
  if (!force) checkConflicts(others, changes);
  const time = isEqual(live, next) ? previous?.time : self.time;
  setOwners(next, [
    ...release(others, changes),
    { ...self, time, fields: difference(self.fields, NEVER_OWNED) },
  ]);
  return next;
}

function ownerFor(
  { manager, resource, subresource, time }: Writer,
  operation: Owner["operation"],
  fields: FieldSet,
): Owner {
  return { manager, operation, apiVersion: resource.descriptor.apiVersion, subresource, time, fields };
}

async function compare(
  writer: Writer,
  owners: readonly Owner[],
  live: ApiObject,
  next: ApiObject,
): Promise<ChangesIn> {
  const changes = new Map<string, Changes>();
  for (const { apiVersion } of [writer.resource.descriptor, ...owners]) {
    if (changes.has(apiVersion)) continue;
    const { shape, from } = writer.version(apiVersion);
    const ignored = knowsIgnoredIn(writer, apiVersion) ? writer.ignored : [];
    changes.set(apiVersion, changesOf({ ...writer, ignored }, shape, await from(live), await from(next)));
  }
  return (apiVersion) => changes.get(apiVersion)!;
}

/** The server knows what a write cannot change in the write's own version and, from 1.35 for a status, in all. */
function knowsIgnoredIn({ resource, subresource, kubernetes }: Writer, apiVersion: string): boolean {
  return (
    apiVersion === resource.descriptor.apiVersion ||
    (subresource === "status" && isAtLeast(kubernetes, "1.35"))
  );
}

function changesOf({ ignored }: Writer, shape: LinkedSchema, live: ApiObject, next: ApiObject): Changes {
  const { written, removed } = changesBetween(live, next, shape);
  return { written: new Set(outside(written, ignored)), removed: new Set(outside(removed, ignored)) };
}

function release(owners: readonly Owner[], changesIn: ChangesIn): Owner[] {
  return owners.map((owner) => {
    const { written, removed } = changesIn(owner.apiVersion);
    return { ...owner, fields: difference(owner.fields, union(written, removed)) };
  });
}

function checkConflicts(others: readonly Owner[], changesIn: ChangesIn): void {
  const conflicts = others
    .map((owner) => ({
      owner: describeOwner(owner),
      paths: [...intersection(owner.fields, changesIn(owner.apiVersion).written)].sort().map(describePath),
    }))
    .filter(({ paths }) => paths.length > 0)
    .sort((a, b) => compareText(a.owner, b.owner));
  if (conflicts.length > 0) throw conflictError(conflicts);
}

function conflictError(conflicts: { owner: string; paths: string[] }[]): ApiError {
  const causes = conflicts.flatMap(({ owner, paths }) =>
    paths.map((field) => ({ reason: "FieldManagerConflict", message: `conflict with ${owner}`, field })),
  );
  const lines = conflicts.flatMap(({ owner, paths }) => [
    `conflicts with ${owner}:`,
    ...paths.map((path) => `- ${path}`),
  ]);
  const summary =
    causes.length === 1
      ? `1 conflict: ${causes[0]!.message}: ${causes[0]!.field}`
      : `${causes.length} conflicts: ${lines.join("\n")}`;
  return failure(409, `Apply failed with ${summary}`, { details: { causes } });
}
