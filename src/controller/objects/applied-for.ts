// What stands in for the owner reference of an object that was applied with `owner: false`.
import { type JsonObject, parseJsonObject } from "../../core/index.js";
import { objectKey } from "../../runtime/index.js";
import { type Dependent, isSameKind, type Owner } from "./owners.js";

export const APPLIED_FOR = "kgen/applied-for";

/** The reconciled object, by name: one that is made again takes up what the last one left. */
export interface AppliedFor {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
  /** The controller's. */
  readonly fieldManager: string;
}

export function withAppliedFor<Item extends Dependent>(
  object: Item,
  owner: Owner,
  fieldManager: string,
): Item {
  const { apiVersion, kind, metadata } = owner;
  const { namespace, name } = metadata;
  // Many tools copy an object with its annotations. Naming the original keeps a copy from passing for it.
  const value = JSON.stringify({ apiVersion, kind, namespace, name, fieldManager, on: keyOf(object) });
  const annotations = { ...object.metadata.annotations, [APPLIED_FOR]: value };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

export function appliedFor(object: Dependent): AppliedFor | undefined {
  const value = object.metadata.annotations?.[APPLIED_FOR];
  const record = (value === undefined ? undefined : parseJsonObject(value)) as JsonObject | undefined;
  if (record === undefined || record["on"] !== keyOf(object)) return undefined;
  const { apiVersion, kind, namespace = "", name, fieldManager } = record;
  const isWhole = [apiVersion, kind, namespace, name, fieldManager].every((part) => typeof part === "string");
  return isWhole ? (record as object as AppliedFor) : undefined;
}

export function isAppliedFor(object: Dependent, owner: Owner, fieldManager: string): boolean {
  const record = appliedFor(object);
  return (
    record?.fieldManager === fieldManager &&
    isSameKind(record, owner) &&
    objectKey({ metadata: record }) === objectKey(owner)
  );
}

function keyOf({ metadata: { namespace, name = "" } }: Dependent): string {
  return objectKey({ metadata: { namespace, name } });
}
