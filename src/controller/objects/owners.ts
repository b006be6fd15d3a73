import {
  type DeepReadonly,
  type ObjectMeta,
  type OwnerReference,
  parseApiVersion,
} from "../../core/index.js";

/** An object that came from the server, and so can own others. */
export interface Owner {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly uid: string; readonly namespace?: string | undefined };
}

/** Any object, stored or not. */
export interface Dependent {
  readonly metadata: DeepReadonly<ObjectMeta>;
}

/** Makes `owner` the one manager of an object, which is deleted with it. */
export function controllerReference(owner: Owner): OwnerReference {
  return { ...ownerReference(owner), controller: true, blockOwnerDeletion: true };
}

/** Makes `owner` one of an object's owners. The object is deleted with the last of them. */
export function ownerReference({ apiVersion, kind, metadata: { name, uid } }: Owner): OwnerReference {
  if (!uid)
    throw new TypeError(`${kind} "${name}" has no uid; an owner must be an object that the server returned`);
  if (kind === "PartialObjectMetadata")
    throw new TypeError(
      `"${name}" is from a metadata-only cache; give it its own apiVersion and kind as an owner`,
    );
  return { apiVersion, kind, name, uid };
}

export function controllerOf(object: Dependent): Readonly<OwnerReference> | undefined {
  return object.metadata.ownerReferences?.find(({ controller }) => controller);
}

export function isControlledBy(object: Dependent, owner: Owner): boolean {
  return controllerOf(object)?.uid === owner.metadata.uid;
}

/** A copy that `owner` controls. Throws if another does, or if the owner is in another namespace. */
export function withController<Item extends Dependent>(object: Item, owner: Owner): Item {
  refuseIfTaken(object, owner);
  return withReference(object, owner, controllerReference(owner));
}

/** A copy with `owner` among its owners. Throws if the owner is in another namespace. */
export function withOwner<Item extends Dependent>(object: Item, owner: Owner): Item {
  const known = object.metadata.ownerReferences?.find(({ uid }) => uid === owner.metadata.uid);
  return withReference(object, owner, { ...known, ...ownerReference(owner) });
}

/** An earlier owner of the same name is gone, so its children are not taken. */
export function isTakenFrom(object: Dependent, owner: Owner): boolean {
  const current = controllerOf(object);
  return current !== undefined && !isSameName(current, ownerReference(owner));
}

function refuseIfTaken(object: Dependent, owner: Owner): void {
  if (!isTakenFrom(object, owner)) return;
  const current = controllerOf(object)!;
  throw new Error(`"${object.metadata.name}" is already controlled by ${current.kind} "${current.name}"`);
}

/** Versions do not count: an owner is the same object in all of them. */
export function isSameKind(
  a: Pick<Owner, "apiVersion" | "kind">,
  b: Pick<Owner, "apiVersion" | "kind">,
): boolean {
  return a.kind === b.kind && parseApiVersion(a.apiVersion).group === parseApiVersion(b.apiVersion).group;
}

function isSameName(a: OwnerReference, b: OwnerReference): boolean {
  return a.name === b.name && isSameKind(a, b);
}

function withReference<Item extends Dependent>(object: Item, owner: Owner, reference: OwnerReference): Item {
  const { namespace } = owner.metadata;
  // The garbage collector would not find the owner, and would delete the object.
  if (namespace && (object.metadata.namespace ?? namespace) !== namespace) {
    throw new Error(
      `${owner.kind} "${owner.metadata.name}" can own only objects in its own namespace, "${namespace}"`,
    );
  }
  const ownerReferences = [...(object.metadata.ownerReferences ?? [])];
  const index = ownerReferences.findIndex((known) => isSameName(known, reference));
  ownerReferences[index < 0 ? ownerReferences.length : index] = reference;
  return { ...object, metadata: { ...object.metadata, ownerReferences } };
}
