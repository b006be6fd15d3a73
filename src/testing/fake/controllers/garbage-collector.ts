import type { OwnerReference } from "../../../core/index.js";
import type { Backend } from "../call.js";
import { CRDS } from "../crds/crd.js";
import type { ApiObject } from "../objects.js";
import { type Change, keyOf } from "../storage.js";
import {
  type Address,
  type Controller,
  type ControllerClient,
  forAll,
  removeFinalizer,
} from "./controller.js";

const ORPHAN = "orphan";
const FOREGROUND = "foregroundDeletion";

/** `waiting` for its dependents to go first. An `unknown` owner is of a kind that cannot be looked up. */
type OwnerState = "present" | "absent" | "waiting" | "unknown";

const ownersOf = (object: ApiObject | undefined): OwnerReference[] => object?.metadata.ownerReferences ?? [];

function isDeletedWith(finalizer: string, { metadata }: ApiObject): boolean {
  return metadata.deletionTimestamp !== undefined && (metadata.finalizers ?? []).includes(finalizer);
}

export class GarbageCollector implements Controller {
  readonly #backend: Backend;
  readonly #client: ControllerClient;
  /** The graph of ownership, by uid. */
  readonly #addresses = new Map<string, Address>();
  readonly #dependents = new Map<string, Set<string>>();
  /** Owners that were seen to go. They stay absent even when their kind has gone too. */
  readonly #removed = new Set<string>();

  constructor(backend: Backend, client: ControllerClient) {
    this.#backend = backend;
    this.#client = client;
  }

  affectedBy({ collection, key, before, after }: Change): Address[] {
    // The real collector does not watch events.
    if (collection === "events") return [];
    const uid = (after ?? before)!.metadata.uid!;
    for (const owner of ownersOf(before)) this.#dependents.get(owner.uid)?.delete(uid);
    for (const owner of ownersOf(after))
      this.#dependents.set(owner.uid, (this.#dependents.get(owner.uid) ?? new Set<string>()).add(uid));
    if (after) this.#addresses.set(uid, { collection, key });
    else this.#addresses.delete(uid);
    if (after) this.#removed.delete(uid);
    else this.#removed.add(uid);

    // A new kind may be that of an owner which could not be looked up.
    if (collection === CRDS) return [...this.#addresses.values()];
    const isLeaving = after === undefined || after.metadata.deletionTimestamp !== undefined;
    const related = [
      ...(isLeaving ? (this.#dependents.get(uid) ?? []) : []),
      uid,
      ...ownersOf(before).map((owner) => owner.uid),
    ];
    return related.flatMap((each) => this.#addresses.get(each) ?? []);
  }

  async reconcile(collection: string, object: ApiObject): Promise<void> {
    if (isDeletedWith(ORPHAN, object)) await this.#orphanDependents(collection, object);
    else if (isDeletedWith(FOREGROUND, object)) await this.#finishIfUnblocked(collection, object);
    else if (object.metadata.deletionTimestamp === undefined) await this.#collect(collection, object);
  }

  async #orphanDependents(collection: string, owner: ApiObject): Promise<void> {
    await forAll(this.#dependentsOf(owner), (dependent) =>
      this.#keepOwners(...dependent, ({ uid }) => uid !== owner.metadata.uid),
    );
    await this.#client.edit(collection, owner, (draft) => removeFinalizer(draft, ORPHAN));
  }

  async #finishIfUnblocked(collection: string, owner: ApiObject): Promise<void> {
    for (const [, dependent] of this.#dependentsOf(owner)) {
      if (
        ownersOf(dependent).some(
          ({ uid, blockOwnerDeletion }) => uid === owner.metadata.uid && blockOwnerDeletion,
        )
      )
        return;
    }
    await this.#client.edit(collection, owner, (draft) => removeFinalizer(draft, FOREGROUND));
  }

  async #collect(collection: string, object: ApiObject): Promise<void> {
    const states = new Map(ownersOf(object).map((owner) => [owner.uid, this.#stateOf(owner, object)]));
    const found = new Set(states.values());
    if (found.size === 0 || found.has("unknown")) return;
    if (found.has("present")) {
      if (found.size > 1)
        await this.#keepOwners(collection, object, ({ uid }) => states.get(uid) === "present");
      return;
    }
    const dependents = [...this.#dependentsOf(object)];
    const waitsInTurn = found.has("waiting") && dependents.length > 0;
    if (waitsInTurn && dependents.some(([, dependent]) => isDeletedWith(FOREGROUND, dependent))) {
      // The owners may form a circle, in which each would wait for the next.
      await this.#client.edit(collection, object, (draft) => {
        for (const owner of ownersOf(draft)) if (owner.blockOwnerDeletion) owner.blockOwnerDeletion = false;
      });
    }
    const { finalizers = [] } = object.metadata;
    const own = finalizers.includes(ORPHAN)
      ? "Orphan"
      : finalizers.includes(FOREGROUND)
        ? "Foreground"
        : "Background";
    await this.#client.delete(collection, object, { propagationPolicy: waitsInTurn ? "Foreground" : own });
  }

  #stateOf({ apiVersion, kind, name, uid }: OwnerReference, dependent: ApiObject): OwnerState {
    const { catalog, storage } = this.#backend;
    const resource = catalog.find(apiVersion, "kind", kind);
    if (resource === undefined) return this.#removed.has(uid) ? "absent" : "unknown";
    const isNamespaced = resource.descriptor.scope === "Namespaced";
    const { namespace } = dependent.metadata;
    if (isNamespaced && namespace === undefined) return "unknown";
    const owner = storage.get(
      resource.collection,
      keyOf({ namespace: isNamespaced ? namespace : undefined, name }),
    );
    if (owner?.metadata.uid !== uid) return "absent";
    return isDeletedWith(FOREGROUND, owner) ? "waiting" : "present";
  }

  *#dependentsOf({ metadata }: ApiObject): Generator<[collection: string, dependent: ApiObject]> {
    for (const uid of this.#dependents.get(metadata.uid!) ?? []) {
      const { collection, key } = this.#addresses.get(uid)!;
      yield [collection, this.#backend.storage.get(collection, key)!];
    }
  }

  #keepOwners(
    collection: string,
    object: ApiObject,
    keeps: (owner: OwnerReference) => boolean,
  ): Promise<void> {
    return this.#client.edit(collection, object, (draft) => {
      draft.metadata.ownerReferences = ownersOf(draft).filter(keeps);
    });
  }
}
