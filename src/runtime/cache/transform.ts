import type { StoredObject } from "../../core/index.js";
import type { Monitor } from "./monitor.js";
import { dropManagedFields } from "./objects.js";
import type { Transform } from "./options.js";

/** A user's transform may add parts, or hold on to some, whose identity matters to it. Those cannot be shared. */
export function keepsPlainData(transform: Transform | undefined): boolean {
  return transform === undefined || transform === dropManagedFields;
}

/** A transform that throws is reported, and the object is cached without it: leaving it out would be a lie. */
export function applyTransform(transform: Transform, object: StoredObject, monitor: Monitor): StoredObject {
  const { name, namespace, uid, resourceVersion } = object.metadata;
  let result = object;
  try {
    const returned = transform(object) ?? object;
    if (typeof returned !== "object" || returned instanceof Promise) {
      throw new TypeError("a transform must return an object, and cannot be async");
    }
    result = returned;
  } catch (error) {
    monitor.report(error, "transform", { ...object, metadata: { ...object.metadata, name, namespace } });
  }
  // The cache finds and compares objects by these four, so a transform cannot take them away.
  const kept = result.metadata as StoredObject["metadata"] | undefined;
  const isIntact =
    kept?.name === name &&
    kept.namespace === namespace &&
    kept.uid === uid &&
    kept.resourceVersion === resourceVersion;
  if (isIntact) return result;
  return { ...result, metadata: { ...result.metadata, name, namespace, uid, resourceVersion } };
}
