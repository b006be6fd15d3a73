import {
  type Cached,
  type EventHandler,
  type InformerEvent,
  objectKey,
  type ShardRange,
  type SharedInformer,
  type Transport,
} from "../../runtime/index.js";
import type { KindDescriptor } from "../../core/index.js";
import { appliedFor } from "../objects/applied-for.js";
import { isSameKind } from "../objects/owners.js";
import type { AddOptions } from "../queue/work-queue.js";
import type { Predicate } from "./predicates.js";
import type { ObjectName, ReconcileTarget } from "./types.js";

/** controller-runtime's priority for objects that did not change, so that real changes overtake them. */
const UNCHANGED = -100;

/** An informer, and how its events become keys. */
export interface Source {
  readonly kind: KindDescriptor;
  readonly informer: SharedInformer;
  /** Undefined in the manager's own cluster. */
  readonly remote: Transport | undefined;
  readonly predicate: Predicate | undefined;
  readonly keysOf: (object: Cached) => string[] | Promise<string[]>;
}

export function handlerFor(
  { predicate, keysOf }: Source,
  add: (key: string, options: AddOptions) => void,
  noteEvent: (mapping?: Promise<void>) => unknown,
): EventHandler<Cached> {
  const map = (event: InformerEvent<Cached>, objects: readonly Cached[]): Promise<void> | void => {
    if (predicate !== undefined && !predicate(event)) return undefined;
    const priority = event.type === "add" && event.initial ? UNCHANGED : 0;
    const enqueue = (lists: readonly string[][]): void => {
      for (const key of new Set(lists.flat())) add(key, { priority });
    };
    const lists = objects.map(keysOf);
    if (lists.every((keys) => Array.isArray(keys))) return enqueue(lists);
    return Promise.all(lists.map(async (keys) => keys)).then(enqueue);
  };
  const handle: (...event: Parameters<typeof map>) => unknown = (event, objects) =>
    noteEvent(map(event, objects) ?? undefined);
  return {
    onAdd: (object, event) => handle(event, [object]),
    onUpdate: (old, object, event) =>
      event.resync ? handle({ type: "add", object, initial: true }, [object]) : handle(event, [old, object]),
    onDelete: (object, event) => handle(event, [object]),
  };
}

/** Whether a manager with this shard reconciles the objects of a namespace, or those without one. */
export function isInShard(shard: ShardRange | undefined, namespace: string | undefined): boolean {
  return shard === undefined || (namespace ? shard.has({ namespace }) : shard.index === 0);
}

export function ownerKeys(object: Cached, ownerKind: KindDescriptor, everyOwner: boolean): string[] {
  const namespace = ownerKind.scope === "Namespaced" ? object.metadata.namespace : undefined;
  const keys = (object.metadata.ownerReferences ?? [])
    .filter((reference) => (everyOwner || reference.controller) && isSameKind(reference, ownerKind))
    .map(({ name }) => objectKey({ metadata: { namespace, name } }));
  const other = appliedFor(object);
  return other && isSameKind(other, ownerKind) ? [...keys, objectKey({ metadata: other })] : keys;
}

export function keyOf(target: ReconcileTarget, kind: KindDescriptor): string {
  const { name, namespace } = "metadata" in target ? target.metadata : target;
  if (!name) throw new TypeError(`a ${kind.kind} to reconcile needs a name`);
  if (kind.scope === "Cluster") return name;
  if (!namespace)
    throw new TypeError(`${kind.kind} "${name}" is namespaced, so reconciling it needs a namespace`);
  return objectKey({ metadata: { namespace, name } });
}

export function nameOf(key: string): ObjectName {
  const slash = key.indexOf("/");
  return slash < 0 ? { name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}
