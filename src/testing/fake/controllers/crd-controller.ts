import type { Crd } from "../../../schema/index.js";
import type { Backend } from "../call.js";
import { conditionOf, setCondition } from "../conditions.js";
import { CLEANUP_FINALIZER, CRDS } from "../crds/crd.js";
import { establish } from "../crds/naming.js";
import { type ApiObject, timestamp } from "../objects.js";
import { type Change, keyOf } from "../storage.js";
import {
  type Address,
  type Controller,
  type ControllerClient,
  forAll,
  removeFinalizer,
} from "./controller.js";

/** What the API server itself does: it establishes a CRD, and deletes the objects of one that is deleted. */
export class CrdController implements Controller {
  readonly #backend: Backend;
  readonly #client: ControllerClient;

  constructor(backend: Backend, client: ControllerClient) {
    this.#backend = backend;
    this.#client = client;
  }

  affectedBy({ collection, before, after }: Change): Address[] {
    const { storage } = this.#backend;
    if (collection !== CRDS) {
      const key = keyOf({ name: collection });
      return storage.get(CRDS, key)?.metadata.deletionTimestamp ? [{ collection: CRDS, key }] : [];
    }
    // A name that one CRD gives up may be what another in its group is waiting for.
    const { group } = ((after ?? before) as Crd).spec;
    return (storage.list(CRDS) as Crd[])
      .filter((crd) => crd === after || (crd.spec.group === group && !hasItsNames(crd)))
      .map(({ metadata }) => ({ collection, key: keyOf(metadata) }));
  }

  async reconcile(_collection: string, crd: ApiObject): Promise<void> {
    const { storage, clock } = this.#backend;
    const { name: collection = "", deletionTimestamp, finalizers } = crd.metadata;
    const edit = (change: (draft: ApiObject) => void): Promise<void> =>
      this.#client.edit(CRDS, crd, change, "status");
    if (deletionTimestamp === undefined) return edit((draft) => establish(this.#backend, draft));
    if (!finalizers?.includes(CLEANUP_FINALIZER)) return;
    const untouched = storage.list(collection).filter(({ metadata }) => !metadata.deletionTimestamp);
    await forAll(untouched, (object) => this.#client.delete(collection, object, {}));
    const isEmpty = storage.list(collection).length === 0;
    const progress = isEmpty
      ? ({ status: "False", reason: "InstanceDeletionCompleted", message: "removed all instances" } as const)
      : ({
          status: "True",
          reason: "InstanceDeletionInProgress",
          message: "CustomResource deletion is in progress",
        } as const);
    await edit((draft) => {
      setCondition(draft, { type: "Terminating", ...progress }, timestamp(clock));
      if (isEmpty) removeFinalizer(draft, CLEANUP_FINALIZER);
    });
  }
}

function hasItsNames(crd: ApiObject): boolean {
  return conditionOf(crd, "NamesAccepted")?.["status"] === "True";
}
