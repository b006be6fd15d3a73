import type { ApplyConfiguration, DeepPartial, KindDescriptor, KindTypes } from "../../core/index.js";
import type { Cached, InformerOptions, Lister, MetadataOnly, Transport } from "../../runtime/index.js";
import type { Logger } from "../logger.js";
import type { EventType } from "../manager/events.js";
import type { Condition, ConditionUpdate } from "../objects/conditions.js";
import type { Dependent } from "../objects/owners.js";
import type { RetryOptions } from "../queue/backoff.js";
import type { AddOptions } from "../queue/work-queue.js";
import type { Predicate } from "./predicates.js";

export interface ObjectName {
  readonly name: string;
  /** Absent for a cluster-scoped object. */
  readonly namespace?: string | undefined;
}

/** An object to reconcile, or just its name. */
export type ReconcileTarget = ObjectName | { readonly metadata: ObjectName };

export interface ReconcileResult {
  /** Reconciles the object again after this long, or sooner if something changes. */
  requeueAfterMs?: number | undefined;
}

/**
 * Brings the world in line with one object. To be retried with backoff, throw.
 * `Trimmed` is the union of the kinds that the controller caches with `metadataOnly`.
 */
export type Reconciler<T extends KindTypes = KindTypes, Trimmed extends KindTypes = never> = (
  object: Cached<T>,
  context: ReconcileContext<T, Trimmed>,
) => ReconcileResult | void | Promise<ReconcileResult | void>;

/** Called for a name that has no object any more. */
export type GoneHandler<Trimmed extends KindTypes = never> = (
  name: ObjectName,
  context: RunContext<Trimmed>,
) => ReturnType<Reconciler>;

/** Thrown by a reconciler when trying again cannot help. It is logged and counted, but not retried. */
export class TerminalError extends Error {
  override name = "TerminalError";
}

export interface CacheOptions {
  /** The cluster to read. Default: the manager's own, or else the only one that the kind is watched in. */
  transport?: Transport | undefined;
}

type NameOf<T extends KindTypes> = T extends unknown
  ? `${T["object"]["apiVersion"]} ${T["object"]["kind"]}`
  : never;

export interface RunContext<Trimmed extends KindTypes = never> {
  /** Never has a value. It keeps this context from a function whose types promise it whole objects. */
  readonly "~metadataOnly"?: NameOf<Trimmed>;
  /** Aborts when the manager stops, the lease is lost or `timeoutMs` passes. Hand it to every request. */
  readonly signal: AbortSignal;
  /** Adds the controller, the object's name and a `reconcileID` to each entry. */
  readonly log: Logger;
  /** How many reconciles of this object failed in a row before this one. */
  readonly retries: number;
  /** For a `Clientset` or `clientFor`. `lister` and `apply` see at once what is written through it. */
  readonly transport: Transport;
  readonly lister: {
    /** Reads only those caches of the kind that hold whole objects. */
    <Other extends KindTypes>(
      kind: KindDescriptor<Other>,
      options: CacheOptions & { metadataOnly: false },
    ): Lister<Other>;
    /**
     * Reads one cluster's caches of a kind that the controller named in `for`, `owns` or `watches`, and the manager's
     * writes. Shows only metadata if any of them is `metadataOnly`. Throws until another cluster's have synced.
     */
    <Other extends KindTypes>(
      kind: KindDescriptor<Other>,
      options?: CacheOptions,
    ): Lister<
      [Trimmed] extends [never] ? Other : NameOf<Other> extends NameOf<Trimmed> ? MetadataOnly<Other> : Other
    >;
  };
  /** False while the cluster lacks an `optional` kind. A change reconciles every object. Throws when `lister` does. */
  readonly isInstalled: (kind: KindDescriptor, options?: CacheOptions) => boolean;
  /** False until another cluster has listed the kind once, which reconciles every object. */
  readonly hasSynced: (kind: KindDescriptor, options?: CacheOptions) => boolean;
}

type StatusOf<T extends KindTypes> = "status" extends keyof T["object"]
  ? NonNullable<T["object"]["status"]>
  : never;

export interface ChildOptions {
  /** Takes over an existing object that nothing controls. It is then deleted with its new owner. Default: false. */
  adopt?: boolean | undefined;
  /**
   * False sets no owner reference, so the object may be cluster-scoped or in another namespace, and is not deleted
   * with this one. An annotation records whose it is. Default: true.
   */
  owner?: boolean | undefined;
}

/** What a reconciler can do. The functions are bound to the object and to `signal`, so they can be destructured. */
export interface ReconcileContext<
  T extends KindTypes = KindTypes,
  Trimmed extends KindTypes = never,
> extends RunContext<Trimmed> {
  /**
   * Forces a server-side apply of a child that this object controls, by default in this object's namespace.
   * Throws if an object of that name exists that this one does not control. Writes nothing if nothing would change.
   */
  readonly apply: <Child extends KindTypes>(
    kind: KindDescriptor<Child>,
    child: ApplyConfiguration<NoInfer<Child>["object"]>,
    options?: ChildOptions,
  ) => Promise<Cached<Child>>;
  /** Whether this object is the other's controller, or this controller applied it for this one with `owner: false`. */
  readonly controls: (other: Dependent) => boolean;
  /** Applies this object's status, unless nothing would change. Fields left out since the last call are removed. */
  readonly applyStatus: (status: DeepPartial<StatusOf<T>>) => Promise<void>;
  /** A complete condition for the status, with this object's generation and the right `lastTransitionTime`. */
  readonly condition: <Type extends string>(update: ConditionUpdate<Type>) => Condition<Type>;
  /** Records a Kubernetes event about this object, in the background. */
  readonly event: (type: EventType, reason: string, message: string) => void;
}

export interface ControllerOptions {
  /** Labels logs and metrics, and is unique within a manager. Default: the kind in lower case. */
  name?: string | undefined;
  /** How many objects may be reconciled at once. Default: 1. */
  concurrency?: number | undefined;
  /** Reconciles every object this often even if nothing changed; 0 is never. Default: 10 hours, give or take a tenth. */
  resyncPeriodMs?: number | undefined;
  /** Aborts a reconcile's signal after this long; 0 is never. Default: 0. */
  timeoutMs?: number | undefined;
  retry?: RetryOptions | undefined;
  /** Owns the fields that the reconciler applies, so keep it from one release to the next. Default: `<manager>/<name>`. */
  fieldManager?: string | undefined;
  /** False runs the controller on every replica. Default: true. */
  leaderOnly?: boolean | undefined;
}

/** Narrows what is cached, and which of its events cause a reconcile. */
export interface SourceOptions<T extends KindTypes = KindTypes> extends Omit<InformerOptions<T>, "shard"> {
  /** Default: every event counts. It cannot hold back an object that waits for `finalize`. */
  predicate?: Predicate<Cached<T>> | undefined;
  /** Receives and caches only each object's metadata. Default: false. */
  metadataOnly?: boolean | undefined;
}

export interface OwnsOptions<T extends KindTypes = KindTypes> extends SourceOptions<T> {
  /** Also follows owner references that are not the controller's. Default: false. */
  everyOwner?: boolean | undefined;
  /** False is for a kind that is applied with `owner: false` outside its owner's namespace. Default: true. */
  owner?: boolean | undefined;
}

export interface WatchesOptions<T extends KindTypes = KindTypes> extends SourceOptions<T> {
  /**
   * Says that an object matters only to those in its own namespace, so a shard need cache only its own
   * namespaces. Default: false, and every shard caches all.
   */
  sameNamespace?: boolean | undefined;
  /** Watches the kind in another cluster. The manager neither waits for it nor closes it. Default: the manager's. */
  transport?: Transport | undefined;
}

type Targets = ReconcileTarget | Iterable<ReconcileTarget> | undefined;

/** The objects to reconcile when `object` changes. On an update it is asked about the old state too. */
export type Mapper<Watched extends KindTypes, T extends KindTypes> = (
  object: Cached<Watched>,
  reconciled: Lister<T>,
) => Targets | Promise<Targets>;

export interface Controller {
  readonly name: string;
  /**
   * Asks for a reconcile, for causes outside the cluster. Before the controller runs, it is kept until then.
   * An object of another shard is ignored.
   */
  enqueue(target: ReconcileTarget, options?: AddOptions): void;
}
