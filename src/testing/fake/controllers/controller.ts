import { deepCopy, isEqual } from "../../../core/index.js";
import type { Backend, Call } from "../call.js";
import { type DeleteOptions, deleteOne } from "../deletion.js";
import { replacement } from "../edits.js";
import type { ApiObject } from "../objects.js";
import { notFound } from "../status.js";
import type { Change } from "../storage.js";
import { view } from "../versions.js";
import { update } from "../writes.js";

/** Where an object is stored. */
export type Address = Pick<Change, "collection" | "key">;

/** Something that a cluster does by itself. */
export interface Controller {
  /** The objects that are worth a look after a change. */
  affectedBy(change: Change): Address[];
  reconcile(collection: string, object: ApiObject): Promise<void>;
}

/** A controller's writes. They are validated, and pass through webhooks, as anyone's do. */
export class ControllerClient {
  readonly #backend: Backend;
  readonly #manager: string;
  readonly #user: string;
  readonly #signal: AbortSignal | undefined;

  constructor(backend: Backend, signal: AbortSignal | undefined, manager: string, user: string) {
    this.#backend = backend;
    this.#signal = signal;
    this.#manager = manager;
    this.#user = user;
  }

  /** Fails with a conflict if the object has changed since it was read. */
  async edit(
    collection: string,
    stored: ApiObject,
    edit: (draft: ApiObject) => void,
    subresource?: string,
  ): Promise<void> {
    const call = { ...this.#callFor(collection, stored), subresource };
    const live = await view(call, stored);
    const body = deepCopy(live) as ApiObject;
    edit(body);
    if (!isEqual(body, live)) await update(call, replacement({ ...call, body }, call.resource), false);
  }

  async delete(collection: string, stored: ApiObject, options: DeleteOptions): Promise<void> {
    const body = { ...options, preconditions: { uid: stored.metadata.uid } };
    await deleteOne({ ...this.#callFor(collection, stored), body });
  }

  #callFor(collection: string, stored: ApiObject): Call {
    const { name = "", namespace } = stored.metadata;
    const resource = this.#backend.catalog.homeOf(collection, stored);
    if (resource === undefined) throw notFound({ group: "", kind: stored.kind, plural: collection }, name);
    return {
      ...this.#backend,
      user: { name: this.#user },
      signal: this.#signal,
      resource,
      namespace,
      name,
      subresource: undefined,
      query: { fieldManager: this.#manager },
      contentType: "application/json",
      body: undefined,
      warnings: [],
    };
  }
}

/** Goes on after a failure, so that one object which a webhook protects does not shield the others. */
export async function forAll<Item>(items: Iterable<Item>, act: (item: Item) => Promise<void>): Promise<void> {
  const failures: unknown[] = [];
  for (const item of items) await act(item).catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}

export function removeFinalizer({ metadata }: ApiObject, finalizer: string): void {
  metadata.finalizers = metadata.finalizers?.filter((name) => name !== finalizer);
}
