/** A controller or other owner of an object. The garbage collector deletes an object whose owners are gone. */
export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  /** True for the one owner that manages the object. */
  controller?: boolean | undefined;
  /** Makes a foreground deletion of the owner wait for this object. */
  blockOwnerDeletion?: boolean | undefined;
}

/** The fields that one field manager owns. */
export interface ManagedFieldsEntry {
  manager?: string | undefined;
  operation?: "Apply" | "Update" | (string & {}) | undefined;
  apiVersion?: string | undefined;
  time?: string | undefined;
  fieldsType?: string | undefined;
  fieldsV1?: { [key: string]: unknown } | undefined;
  subresource?: string | undefined;
}

// Not an interface, which TypeScript would refuse where a CRD's nested metadata keeps unknown fields.
/** An object's metadata, as one writes it. */
export type ObjectMeta = {
  name?: string | undefined;
  /** Instead of `name`: a prefix to which the server adds a random suffix. */
  generateName?: string | undefined;
  namespace?: string | undefined;
  labels?: { [key: string]: string } | undefined;
  annotations?: { [key: string]: string } | undefined;
  /** A deleted object stays until this list is empty. */
  finalizers?: string[] | undefined;
  ownerReferences?: OwnerReference[] | undefined;
  /** Set by the server. Tells apart objects that had the same name at different times. */
  uid?: string | undefined;
  /** Set by the server. An update succeeds only if this is still the current one. */
  resourceVersion?: string | undefined;
  /** Set by the server. Counts changes to the desired state. */
  generation?: number | undefined;
  /** Set by the server. */
  creationTimestamp?: string | undefined;
  /** Set by the server once deletion has been requested. */
  deletionTimestamp?: string | undefined;
  /** Set by the server once deletion has been requested. */
  deletionGracePeriodSeconds?: number | undefined;
  /** Set by the server. */
  managedFields?: ManagedFieldsEntry[] | undefined;
  /** @deprecated Servers no longer set it. */
  selfLink?: string | undefined;
};

/** The metadata of an object that came from the server. */
export interface StoredMeta extends ObjectMeta {
  name: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: string;
}

/** The metadata of a namespaced object that came from the server. */
export interface StoredNamespacedMeta extends StoredMeta {
  namespace: string;
}

export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

export interface StoredObject extends KubernetesObject {
  metadata: StoredMeta;
}

/** A kind inside another object, such as a volume claim template: it needs none of its header. */
export type Embedded<T extends KubernetesObject> = {
  [K in keyof T as K extends keyof KubernetesObject ? never : K]: T[K];
} & { apiVersion?: string | undefined; kind?: string | undefined; metadata?: ObjectMeta | undefined };

/**
 * What an absent property named like a member of every object reads as. Without it, no value would
 * satisfy an optional `constructor` or `toString`.
 */
export type Inherited<Name extends keyof Prototype> = Prototype[Name];

type Prototype = typeof Object.prototype;

export interface ListMeta {
  /** Watch from here to see every change after the list. */
  resourceVersion: string;
  /** Present and not empty while more pages remain. */
  continue?: string | undefined;
  remainingItemCount?: number | undefined;
}

export interface ObjectList<Item> {
  apiVersion: string;
  kind: string;
  metadata: ListMeta;
  items: Item[];
}

export interface StatusCause {
  reason?: string | undefined;
  message?: string | undefined;
  field?: string | undefined;
}

export interface StatusDetails {
  name?: string | undefined;
  group?: string | undefined;
  kind?: string | undefined;
  uid?: string | undefined;
  causes?: StatusCause[] | undefined;
  retryAfterSeconds?: number | undefined;
}

/** The server's account of a failure, or of a success that has no object to return. */
export interface Status {
  apiVersion?: string | undefined;
  kind?: string | undefined;
  metadata?: Partial<ListMeta> | undefined;
  status?: "Success" | "Failure" | undefined;
  code?: number | undefined;
  reason?: string | undefined;
  message?: string | undefined;
  details?: StatusDetails | undefined;
}

/** The `autoscaling/v1` Scale that a scale subresource returns. */
export interface Scale {
  apiVersion: "autoscaling/v1";
  kind: "Scale";
  metadata: StoredMeta;
  spec: { replicas: number };
  status: { replicas: number; selector?: string | undefined };
}
