/// <reference lib="esnext.disposable" preserve="true" />
export * from "./cache/index.js";
export * from "./client/index.js";
export type { Clock } from "./clock.js";
export * from "./dynamic/index.js";
export type {
  KubernetesObject,
  ListMeta,
  ManagedFieldsEntry,
  ObjectList,
  ObjectMeta,
  OwnerReference,
  Scale,
  Status,
  StatusCause,
  StatusDetails,
  StoredMeta,
  StoredNamespacedMeta,
  StoredObject,
} from "../core/index.js";
export * from "./rest/index.js";
export * from "./streams/index.js";
export { parseManifests } from "./yaml/manifests.js";
