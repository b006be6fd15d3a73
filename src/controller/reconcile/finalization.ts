import {
  type Cached,
  clientFor,
  ignoreNotFound,
  objectKey,
  type ResourceClient,
  type SharedInformer,
  type Transport,
} from "../../runtime/index.js";
import { deepCopy, parseFieldSelector, parseJsonObject } from "../../core/index.js";
import type { Clusters } from "../manager/clusters.js";
import { addFinalizer, hasFinalizer, removeFinalizer } from "../objects/finalizers.js";
import type { Predicate } from "./predicates.js";
import { selectorMatcher, type Selectors } from "./selection.js";
import type { Source } from "./sources.js";
import type { RunContext } from "./types.js";
import type { View } from "./view.js";

/** What is left of the 63 characters of an annotation's name. */
const LONGEST_NAME = 63 - "-selector".length;

interface Host {
  readonly transport: Transport;
  readonly clusters: Clusters;
}

interface Identity {
  readonly fieldManager: string;
  /** Its Lease and its name, if it runs only on a leader. */
  readonly controller: string | undefined;
}

type Recorded = Selectors & Partial<Pick<Identity, "controller">>;

/** One controller's finalizer: puts it on, finds the objects that wait for it, and takes it off. */
export class Finalization {
  /** The metadata of the whole kind, if objects can leave the controller's selectors with the finalizer on. */
  readonly #unselected: SharedInformer | undefined;
  readonly #transport: Transport;
  readonly #name: string;
  readonly #primary: View;
  readonly #fieldManager: string;
  /** Controllers with different selectors may share a finalizer, so each object records whose it is. */
  readonly #annotation: string;
  readonly #selectors: Selectors;
  /** Two deployments may differ in nothing but their selectors. Only a Lease shows that they are one. */
  readonly #controller: string | undefined;
  /** By uid. Each only once, or two controllers with the same selectors would overwrite each other for ever. */
  readonly #takenOver = new Set<string>();

  constructor(
    { transport, clusters }: Host,
    name: string,
    primary: View,
    { fieldManager, controller }: Identity,
  ) {
    const { namespaces, labelSelector, fieldSelector, shard = false, optional } = primary.informer.filter;
    this.#transport = transport;
    this.#name = name;
    this.#primary = primary;
    this.#fieldManager = fieldManager;
    this.#annotation = name.replace(/[^/]*$/, (last) => `${last.slice(0, LONGEST_NAME)}-selector`);
    this.#selectors = { labelSelector, fieldSelector };
    this.#controller = controller;
    const terms = parseFieldSelector(fieldSelector ?? "");
    const fixed = terms.filter(({ field }) => field === "metadata.name" || field === "metadata.namespace");
    if (!labelSelector && fixed.length === terms.length) return;
    this.#unselected = clusters.own.metadataInformerFor(primary.kind, {
      namespace: namespaces,
      shard,
      optional,
      labelSelector: "",
      fieldSelector: fixed.map(({ field, operator, value }) => field + operator + value).join(),
    }) as SharedInformer;
  }

  /** The controller's own source, changed so that no predicate or selector hides an object that waits. */
  sourcesFrom(primary: Source): Source[] {
    const { predicate = () => true } = primary;
    // An object that leaves the selectors is reported in its state from before, which may not show the deletion.
    const passes: Predicate = (event) =>
      this.isAwaitedBy(event.object) ||
      this.#waiting(objectKey(event.object)) !== undefined ||
      predicate(event);
    const selected = { ...primary, predicate: passes };
    if (this.#unselected === undefined) return [selected];
    const waitsOutside: Predicate = ({ object }) =>
      this.#waiting(objectKey(object)) !== undefined && this.#primary.get(objectKey(object)) === undefined;
    return [selected, { ...primary, informer: this.#unselected, predicate: waitsOutside }];
  }

  isAwaitedBy(object: Cached): boolean {
    return Boolean(object.metadata.deletionTimestamp) && hasFinalizer(object, this.#name);
  }

  /** Resolves to the object with the finalizer on, or to undefined if its deletion came first. */
  async hold(object: Cached, { signal }: RunContext): Promise<Cached | undefined> {
    const client = this.#client(object);
    const options = { signal, fieldManager: this.#fieldManager };
    const { name, uid } = object.metadata;
    let current: Cached | undefined = object;
    if (
      this.#unselected &&
      !this.#isRecordedOn(object) &&
      !this.#isAnothers(await this.#whole(object, signal))
    ) {
      const record = JSON.stringify({ ...this.#selectors, controller: this.#controller });
      const metadata = { uid, annotations: { [this.#annotation]: record } };
      current = await client.patch(name, { merge: { metadata } }, options).catch(ignoreNotFound);
      if (this.#recordOn(object) !== undefined) this.#takenOver.add(uid);
    }
    const held = current && (await addFinalizer(client, current, this.#name, options));
    if (held === undefined || held.metadata.deletionTimestamp) return undefined;
    return held === object ? object : this.#asCached(held);
  }

  async release(object: Cached, { signal }: RunContext): Promise<void> {
    const options = { signal, fieldManager: this.#fieldManager };
    await removeFinalizer(this.#client(object), object, this.#name, options);
    this.#takenOver.delete(object.metadata.uid);
  }

  /** Reads an object that waits for the finalizer outside the controller's selectors. */
  async findUnselected(key: string, { signal, log }: RunContext): Promise<Cached | undefined> {
    const known = this.#waiting(key);
    if (known === undefined) return undefined;
    const object = await this.#client(known).get(known.metadata.name, { signal }).catch(ignoreNotFound);
    if (object === undefined || !this.isAwaitedBy(object)) return undefined;
    if (!this.#isAnothers(object)) return this.#asCached(object);
    const message = "Leaving the clean-up to the controller in this annotation; remove it if there is none";
    return void log.info(message, { annotation: this.#annotation });
  }

  #waiting(key: string): Cached | undefined {
    const known = this.#unselected?.lister().getByKey(key);
    return known && this.isAwaitedBy(known) ? known : undefined;
  }

  #recordOn(object: Cached): Recorded | undefined {
    return parseJsonObject(object.metadata.annotations?.[this.#annotation] ?? "");
  }

  #isRecordedOn(object: Cached): boolean {
    const recorded = this.#recordOn(object);
    if (recorded === undefined || !this.#hasOwnSelectors(recorded)) return false;
    return recorded.controller === this.#controller || this.#takenOver.has(object.metadata.uid);
  }

  #hasOwnSelectors({ labelSelector, fieldSelector }: Selectors): boolean {
    return labelSelector === this.#selectors.labelSelector && fieldSelector === this.#selectors.fieldSelector;
  }

  /** Whether a controller with other selectors has held the object, and still selects it. */
  #isAnothers(object: Cached): boolean {
    const recorded = this.#recordOn(object);
    if (recorded === undefined || this.#hasOwnSelectors(recorded)) return false;
    if (this.#controller !== undefined && recorded.controller === this.#controller) return false;
    try {
      return selectorMatcher(recorded)(object);
    } catch {
      // Anyone may edit an annotation, and one that is no selector names no controller.
      return false;
    }
  }

  /** Another controller's selectors may name fields that a metadata-only cache lacks. */
  async #whole(object: Cached, signal: AbortSignal): Promise<Cached> {
    if (!this.#primary.isMetadataOnly || !object.metadata.annotations?.[this.#annotation]) return object;
    return (await this.#client(object).get(object.metadata.name, { signal }).catch(ignoreNotFound)) ?? object;
  }

  #asCached(object: Cached): Cached {
    return this.#primary.informer.asCached(deepCopy(object));
  }

  #client({ metadata }: Cached): ResourceClient {
    return clientFor(this.#transport, this.#primary.kind, metadata.namespace);
  }
}
