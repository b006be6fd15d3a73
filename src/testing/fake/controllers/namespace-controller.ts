import { compareText } from "../../../core/index.js";
import { NAMESPACES } from "../admission.js";
import { valueAt } from "../../../schema/index.js";
import type { Backend } from "../call.js";
import { type NewCondition, setCondition } from "../conditions.js";
import { type ApiObject, setAt, timestamp } from "../objects.js";
import { type Change, keyOf } from "../storage.js";
import { type Address, type Controller, type ControllerClient, forAll } from "./controller.js";

const FINALIZER = "kubernetes";

type Content = [collection: string, object: ApiObject];

/** Empties a deleted namespace, and then lets it go. */
export class NamespaceController implements Controller {
  readonly #backend: Backend;
  readonly #client: ControllerClient;

  constructor(backend: Backend, client: ControllerClient) {
    this.#backend = backend;
    this.#client = client;
  }

  affectedBy({ collection, before, after }: Change): Address[] {
    const { name, namespace } = (after ?? before)!.metadata;
    const key = keyOf({ name: collection === NAMESPACES.plural ? name : namespace });
    const isDeleted = this.#backend.storage.get(NAMESPACES.plural, key)?.metadata.deletionTimestamp;
    return isDeleted ? [{ collection: NAMESPACES.plural, key }] : [];
  }

  async reconcile(collection: string, namespace: ApiObject): Promise<void> {
    const { storage, clock } = this.#backend;
    const { name, deletionTimestamp } = namespace.metadata;
    const finalizers = (valueAt(namespace, "spec.finalizers") ?? []) as string[];
    if (deletionTimestamp === undefined || finalizers.length === 0) return;
    // Pods go first, so that none outlives the policies that confine it. Until they have, nothing is reported.
    const waitsForPods = (await this.#empty(name, ["pods"])).length > 0;
    const remaining = waitsForPods ? [] : await this.#empty(name, storage.collections());
    const edit = (subresource: string, change: (draft: ApiObject) => void): Promise<void> =>
      this.#client.edit(
        collection,
        storage.get(collection, keyOf({ name })) ?? namespace,
        change,
        subresource,
      );
    await edit("status", (draft) => {
      for (const condition of conditionsFor(remaining)) setCondition(draft, condition, timestamp(clock));
    });
    if (waitsForPods || remaining.length > 0) return;
    const others = finalizers.filter((finalizer) => finalizer !== FINALIZER);
    await edit("finalize", (draft) => setAt(draft, ["spec", "finalizers"], others));
  }

  /** Returns what finalizers or grace periods still hold. */
  async #empty(namespace: string | undefined, collections: readonly string[]): Promise<Content[]> {
    const content = (): Content[] =>
      collections.flatMap((collection) =>
        this.#backend.storage
          .list(collection)
          .filter(({ metadata }) => metadata.namespace === namespace)
          .map((object): Content => [collection, object]),
      );
    await forAll(content(), (each) => this.#client.delete(...each, { propagationPolicy: "Background" }));
    return content();
  }
}

function conditionsFor(remaining: readonly Content[]): NewCondition[] {
  const fine = (type: string, reason: string, message: string): NewCondition => ({
    type,
    status: "False",
    reason,
    message,
  });
  const resources = tally(
    remaining.map(([collection]) => (collection.includes(".") ? collection : `${collection}.`)),
    "has",
  );
  const finalizers = tally(
    remaining.flatMap(([, { metadata }]) => metadata.finalizers ?? []),
    "in",
  );
  return [
    fine("NamespaceDeletionDiscoveryFailure", "ResourcesDiscovered", "All resources successfully discovered"),
    fine(
      "NamespaceDeletionGroupVersionParsingFailure",
      "ParsedGroupVersions",
      "All legacy kube types successfully parsed",
    ),
    fine(
      "NamespaceDeletionContentFailure",
      "ContentDeleted",
      "All content successfully deleted, may be waiting on finalization",
    ),
    {
      ...fine("NamespaceContentRemaining", "ContentRemoved", "All content successfully removed"),
      ...(resources && {
        status: "True",
        reason: "SomeResourcesRemain",
        message: `Some resources are remaining: ${resources}`,
      }),
    },
    {
      ...fine(
        "NamespaceFinalizersRemaining",
        "ContentHasNoFinalizers",
        "All content-preserving finalizers finished",
      ),
      ...(finalizers && {
        status: "True",
        reason: "SomeFinalizersRemain",
        message: `Some content in the namespace has finalizers remaining: ${finalizers}`,
      }),
    },
  ];
}

function tally(names: readonly string[], word: string): string {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts]
    .map(([name, count]) => `${name} ${word} ${count} resource instances`)
    .sort(compareText)
    .join(", ");
}
