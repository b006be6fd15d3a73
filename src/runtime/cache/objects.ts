import { type DeepReadonly, isContainer, type StoredObject } from "../../core/index.js";

/** Where `kubectl apply` keeps a copy of the whole object, a Secret's data included. */
export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

interface Named {
  readonly metadata: { readonly name: string; readonly namespace?: string | undefined };
}

/** `namespace/name`, or the name alone for a cluster-scoped object. */
export function objectKey({ metadata: { namespace, name } }: Named): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** A transform that drops `metadata.managedFields`, which is often a third of an object or more. */
export function dropManagedFields<Item extends { readonly metadata: object }>(object: Item): Item {
  if (!("managedFields" in object.metadata)) return object;
  // Not `delete`, after which V8 keeps the object in a larger and slower form.
  const { managedFields: _dropped, ...metadata } = object.metadata;
  return { ...object, metadata };
}

/** The object as a metadata-only cache holds it. */
export function metadataOf(object: DeepReadonly<StoredObject>): StoredObject {
  let { metadata } = object as StoredObject;
  if (metadata.annotations?.[LAST_APPLIED] !== undefined) {
    const { [LAST_APPLIED]: _dropped, ...annotations } = metadata.annotations;
    metadata = { ...metadata, annotations };
  }
  return { apiVersion: "meta.k8s.io/v1", kind: "PartialObjectMetadata", metadata };
}

export function isSameVersion({ metadata: a }: StoredObject, { metadata: b }: StoredObject): boolean {
  // Some aggregated APIs give their objects no version, and then any of them may have changed.
  return a.resourceVersion === b.resourceVersion && a.uid === b.uid && Boolean(a.resourceVersion);
}

/** Leaves alone the instances of classes that a transform added, such as bytes, which freezing could break. */
export function deepFreeze(root: object): void {
  const pending: unknown[] = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    if (!isContainer(value) || Object.isFrozen(value) || !(Array.isArray(value) || isPlain(value))) continue;
    for (const member of Object.values(Object.freeze(value))) if (isContainer(member)) pending.push(member);
  }
}

/** Also true of another realm's objects, as `JSON.parse` may make under Jest. */
function isPlain(object: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(object);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
