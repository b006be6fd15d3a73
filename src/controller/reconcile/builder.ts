import { type Cached, type Lister, objectKey } from "../../runtime/index.js";
import { fieldOf, type KindDescriptor, type KindTypes } from "../../core/index.js";
import { RunningController } from "./controller.js";
import type { ControllerHost, ControllerSpec } from "./host.js";
import { isInShard, keyOf, ownerKeys, type Source } from "./sources.js";
import type {
  Controller,
  ControllerOptions,
  GoneHandler,
  Mapper,
  OwnsOptions,
  Reconciler,
  SourceOptions,
  WatchesOptions,
} from "./types.js";

/** What `manager.controller()` returns. */
export interface ControllerStart {
  /** The kind to reconcile. */
  for<T extends KindTypes>(
    kind: KindDescriptor<T>,
    options?: SourceOptions<NoInfer<T>>,
  ): ControllerBuilder<T>;
}

/** Says what else wakes the reconciler. Nothing is watched or run unless `reconcile` ends the chain. */
export interface ControllerBuilder<T extends KindTypes = KindTypes> {
  /** A change to an object of this kind reconciles the object that controls it. */
  owns<Child extends KindTypes>(kind: KindDescriptor<Child>, options?: OwnsOptions<NoInfer<Child>>): this;
  /** A change to an object of this kind reconciles the objects that `map` returns. */
  watches<Watched extends KindTypes>(
    kind: KindDescriptor<Watched>,
    map: Mapper<NoInfer<Watched>, T>,
    options?: WatchesOptions<NoInfer<Watched>>,
  ): this;
  /**
   * Puts the finalizer on each object before it is first reconciled. Once the object is being deleted, `cleanUp`
   * runs instead of the reconciler, and the finalizer is removed when it returns without `requeueAfterMs`.
   */
  finalize(finalizer: string, cleanUp: Reconciler<T>): this;
  /** For state kept in memory. A deletion while the controller is down is missed: `finalize` misses none. */
  whenGone(handler: GoneHandler): this;
  /** Adds the controller to its manager. */
  reconcile(reconciler: Reconciler<T>): Controller;
}

interface BuilderHost extends ControllerHost {
  register(name: string, create: () => RunningController): Controller;
}

export function startBuilding(host: BuilderHost, options: ControllerOptions): ControllerStart {
  const start = {
    for: (kind: KindDescriptor, source: SourceOptions = {}) => new Builder(host, options, kind, source),
  };
  return start as ControllerStart;
}

interface Declared {
  readonly kind: KindDescriptor;
  readonly options: SourceOptions;
  /** Its objects matter only to those in their own namespace. */
  readonly sameNamespace: boolean;
  readonly keysOf: (object: Cached, reconciled: Lister) => string[] | Promise<string[]>;
}

/** The one implementation, to which `ControllerBuilder` gives each kind's types. */
class Builder {
  readonly #host: BuilderHost;
  readonly #options: ControllerOptions;
  readonly #primary: Declared;
  readonly #others: Declared[] = [];
  #hooks: Pick<ControllerSpec, "finalizer" | "whenGone"> = {};

  constructor(host: BuilderHost, options: ControllerOptions, kind: KindDescriptor, source: SourceOptions) {
    this.#host = host;
    this.#options = options;
    this.#primary = { kind, options: source, sameNamespace: true, keysOf: (object) => [objectKey(object)] };
  }

  owns(kind: KindDescriptor, { everyOwner = false, ...options }: OwnsOptions = {}): this {
    const owner = this.#primary.kind;
    if (owner.scope === "Namespaced" && kind.scope === "Cluster") {
      throw new TypeError(
        `${owner.kind} is namespaced and cannot own the cluster-scoped ${kind.kind}; use watches`,
      );
    }
    this.#others.push({
      kind,
      options,
      sameNamespace: true,
      keysOf: (object) => ownerKeys(object, owner, everyOwner),
    });
    return this;
  }

  watches(
    kind: KindDescriptor,
    map: Mapper<KindTypes, KindTypes>,
    { sameNamespace = false, ...options }: WatchesOptions = {},
  ): this {
    const keysOf = async (object: Cached, reconciled: Lister): Promise<string[]> => {
      const found = (await map(object, reconciled)) ?? [];
      return Array.from(Symbol.iterator in found ? found : [found], (target) =>
        keyOf(target, this.#primary.kind),
      );
    };
    this.#others.push({ kind, options, sameNamespace, keysOf });
    return this;
  }

  finalize(name: string, cleanUp: Reconciler): this {
    if (this.#hooks.finalizer !== undefined) throw new Error("a controller has one finalizer");
    this.#hooks = { ...this.#hooks, finalizer: { name, cleanUp } };
    return this;
  }

  whenGone(whenGone: GoneHandler): this {
    this.#hooks = { ...this.#hooks, whenGone };
    return this;
  }

  reconcile(reconciler: Reconciler): Controller {
    const name = this.#options.name ?? this.#primary.kind.kind.toLowerCase();
    if ([this.#primary, ...this.#others].some(({ options }) => fieldOf(options, "shard") !== undefined))
      throw new TypeError(`the controller "${name}" cannot choose a shard; give shard to its manager`);
    const { shard } = this.#host;
    const isNamespaced = this.#primary.kind.scope === "Namespaced";
    // A cluster-scoped object may have children in any namespace, which only the shard that reconciles it needs.
    const isIdle = !isNamespaced && !isInShard(shard, undefined);
    const others = this.#others.filter(({ kind }) => !isIdle || kind.scope === "Cluster");
    return this.#host.register(name, () => {
      const sourceOf = ({
        kind,
        options: { predicate, ...options },
        sameNamespace,
        keysOf,
      }: Declared): Source => ({
        kind,
        predicate,
        informer: this.#host.informers.informerFor(kind, {
          ...options,
          shard: isNamespaced && sameNamespace && (shard ?? false),
        }),
        keysOf: (object) => keysOf(object, primary.informer.lister()),
      });
      const primary: Source = sourceOf(this.#primary);
      const spec = {
        ...this.#options,
        ...this.#hooks,
        name,
        primary,
        others: others.map(sourceOf),
        reconciler,
      };
      return new RunningController(this.#host, spec);
    });
  }
}
