import { decodeFields, encodeFields, type FieldSet, union } from "../../../controller/index.js";
import { compareText, type ManagedFieldsEntry } from "../../../core/index.js";

/** One entry of managedFields. */
export interface Owner {
  readonly manager: string;
  readonly operation: "Apply" | "Update";
  readonly apiVersion: string;
  readonly subresource: string | undefined;
  readonly time: string | undefined;
  readonly fields: FieldSet;
}

const MOST_UPDATERS = 10;

/** An applier is the same in every version, but an updater is not. */
export function isSameOwner(a: Owner, b: Owner): boolean {
  const isSameVersion = a.operation === "Apply" || a.apiVersion === b.apiVersion;
  return (
    a.manager === b.manager && a.operation === b.operation && a.subresource === b.subresource && isSameVersion
  );
}

/** Empty if any entry is malformed. Of two entries for one owner, the later counts. */
export function decodeOwners(entries: readonly ManagedFieldsEntry[] = []): Owner[] {
  let owners: Owner[] = [];
  for (const { manager = "", operation, apiVersion, subresource, time, fieldsType, fieldsV1 } of entries) {
    if ((operation !== "Apply" && operation !== "Update") || !apiVersion || fieldsType !== "FieldsV1")
      return [];
    const owner = {
      manager,
      operation,
      apiVersion,
      subresource,
      time,
      fields: decodeFields(fieldsV1),
    } as Owner;
    owners = [...owners.filter((earlier) => !isSameOwner(earlier, owner)), owner];
  }
  return owners;
}

/** Undefined if nobody owns anything. */
export function encodeOwners(owners: readonly Owner[]): ManagedFieldsEntry[] | undefined {
  const entries = sorted(owners.filter(({ fields }) => fields.size > 0)).map(
    ({ subresource, time, fields, ...identity }): ManagedFieldsEntry => ({
      ...identity,
      ...(time && { time }),
      fieldsType: "FieldsV1",
      fieldsV1: encodeFields(fields),
      ...(subresource && { subresource }),
    }),
  );
  return entries.length > 0 ? entries : undefined;
}

function sorted(owners: readonly Owner[]): Owner[] {
  const rank = ({ operation, time, manager, apiVersion, subresource }: Owner): string =>
    [operation, time, manager, apiVersion, subresource].join("\0");
  return owners.toSorted((a, b) => compareText(rank(a), rank(b)));
}

/** Beyond ten updaters, the oldest are folded into one. */
export function capUpdaters(owners: readonly Owner[]): readonly Owner[] {
  const updaters = sorted(
    owners.filter(({ operation, fields }) => operation === "Update" && fields.size > 0),
  );
  if (updaters.length <= MOST_UPDATERS) return owners;
  const oldest = updaters.slice(0, updaters.length - MOST_UPDATERS + 1);
  const folded = updaters.filter((owner) => oldest.includes(owner) || owner.manager === "ancient-changes");
  const fields = union(...folded.map((owner) => owner.fields));
  const bucket = { ...oldest.at(-1)!, manager: "ancient-changes", subresource: undefined, fields };
  return [...owners.filter((owner) => !folded.includes(owner)), bucket];
}
