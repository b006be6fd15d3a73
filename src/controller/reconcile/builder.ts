import {
  type Cached,
  type InformerOptions,
  type Lister,
  type MetadataOnly,
  objectKey,
  type SharedInformer,
  type Transport,
} from "../../runtime/index.js";
import { checkOptions, fieldOf, type KindDescriptor, type KindTypes } from "../../core/index.js";
import { isSameKind } from "../objects/owners.js";
import { RunningController } from "./controller.js";
import type { ControllerHost, ControllerSpec } from "./host.js";
import { isInShard, keyOf, ownerKeys, type Source } from "./sources.js";
import {
  type CacheOptions,
  type Controller,
  type ControllerOptions,
  type GoneHandler,
  type Mapper,
  type OwnsOptions,
  type Reconciler,
  type RunContext,
  type SourceOptions,
  TerminalError,
  type WatchesOptions,
} from "./types.js";

type Whole = { metadataOnly?: false | undefined };

/** What `manager.controller()` returns. */
export interface ControllerStart {
  /** The kind to reconcile. */
  for<T extends KindTypes>(
    kind: KindDescriptor<T>,
    options?: SourceOptions<NoInfer<T>> & Whole,
  ): ControllerBuilder<T>;
  /** The kind to reconcile, of which the reconciler gets only the metadata. */
  for<T extends KindTypes>(
    kind: KindDescriptor<T>,
    options: SourceOptions<MetadataOnly<NoInfer<T>>>,
  ): ControllerBuilder<MetadataOnly<T>, T>;
}

/** Says what else wakes the reconciler. Nothing is watched or run unless `reconcile` ends the chain. */
export interface ControllerBuilder<T extends KindTypes = KindTypes, Trimmed extends KindTypes = never> {
  /** A change to an object of this kind reconciles the object that controls it. */
  owns<Child extends KindTypes>(
    kind: KindDescriptor<Child>,
    options?: OwnsOptions<NoInfer<Child>> & Whole,
  ): this;
  /** The same, with only the metadata cached. */
  owns<Child extends KindTypes>(
    kind: KindDescriptor<Child>,
    options: OwnsOptions<MetadataOnly<NoInfer<Child>>>,
  ): ControllerBuilder<T, Trimmed | Child>;
  /** A change to an object of this kind reconciles the objects that `map` returns. */
  watches<Watched extends KindTypes>(
    kind: KindDescriptor<Watched>,
    map: Mapper<NoInfer<Watched>, T>,
    options?: WatchesOptions<NoInfer<Watched>> & Whole,
  ): this;
  /** The same, with only the metadata cached. */
  watches<Watched extends KindTypes>(
    kind: KindDescriptor<Watched>,
    map: Mapper<MetadataOnly<NoInfer<Watched>>, T>,
    options: WatchesOptions<MetadataOnly<NoInfer<Watched>>>,
  ): ControllerBuilder<T, Trimmed | Watched>;
  /**
   * Puts the finalizer on each object before it is first reconciled. Once the object is being deleted, `cleanUp`
   * runs instead of the reconciler, and the finalizer is removed when it returns without `requeueAfterMs`.
   */
  finalize(finalizer: string, cleanUp: Reconciler<T, Trimmed>): this;
  /** For state kept in memory. A deletion while the controller is down is missed: `finalize` misses none. */
  whenGone(handler: GoneHandler<Trimmed>): this;
  /** Adds the controller to its manager. */
  reconcile(reconciler: Reconciler<T, Trimmed>): Controller;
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

const SOURCE_OPTIONS = [
  "predicate",
  "namespace",
  "labelSelector",
  "fieldSelector",
  "transform",
  "metadataOnly",
  "optional",
];

interface Declared {
  readonly kind: KindDescriptor;
  readonly options: SourceOptions;
  readonly remote?: Transport | undefined;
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
    checkSource("for", kind, source, []);
    this.#primary = { kind, options: source, sameNamespace: true, keysOf: (object) => [objectKey(object)] };
  }

  owns(kind: KindDescriptor, given: OwnsOptions = {}): this {
    checkSource("owns", kind, given, ["everyOwner", "owner"]);
    const { everyOwner = false, owner: isOwned = true, ...options } = given;
    const owner = this.#primary.kind;
    if (isOwned && owner.scope === "Namespaced" && kind.scope === "Cluster") {
      throw new TypeError(
        `${owner.kind} is namespaced and cannot own the cluster-scoped ${kind.kind}; ` +
          "pass { owner: false } here and to apply, or use watches",
      );
    }
    this.#others.push({
      kind,
      options,
      sameNamespace: isOwned,
      keysOf: (object) => ownerKeys(object, owner, everyOwner),
    });
    return this;
  }

  watches(kind: KindDescriptor, map: Mapper<KindTypes, KindTypes>, given: WatchesOptions = {}): this {
    checkSource("watches", kind, given, ["sameNamespace", "transport"]);
    const { sameNamespace = false, transport, ...options } = given;
    if (transport !== undefined && typeof (transport as Partial<Transport> | null)?.stream !== "function")
      throw new TypeError(
        `watches(${kind.kind}): transport must be a transport, such as await connect() returns`,
      );
    const keysOf = async (object: Cached, reconciled: Lister): Promise<string[]> => {
      const found = (await map(object, reconciled)) ?? [];
      return Array.from(Symbol.iterator in found ? found : [found], (target) =>
        keyOf(target, this.#primary.kind),
      );
    };
    this.#others.push({
      kind,
      options,
      remote: this.#host.clusters.remoteOf(transport),
      sameNamespace,
      keysOf,
    });
    return this;
  }

  finalize(name: string, cleanUp: Reconciler): this {
    if (this.#hooks.finalizer !== undefined) throw new Error("a controller has one finalizer");
    this.#hooks = { ...this.#hooks, finalizer: { name, cleanUp: this.#asTyped("finalize", cleanUp) } };
    return this;
  }

  whenGone(whenGone: GoneHandler): this {
    this.#hooks = { ...this.#hooks, whenGone: this.#asTyped("whenGone", whenGone) };
    return this;
  }

  reconcile(reconciler: Reconciler): Controller {
    const name = this.#options.name ?? this.#primary.kind.kind.toLowerCase();
    const { shard } = this.#host;
    const isNamespaced = this.#primary.kind.scope === "Namespaced";
    // A cluster-scoped object may have children in any namespace, which only the shard that reconciles it needs.
    const isIdle = !isNamespaced && !isInShard(shard, undefined);
    const others = this.#others.filter(({ kind }) => !isIdle || kind.scope === "Cluster");
    return this.#host.register(name, () => {
      const sourceOf = ({ kind, options, remote, sameNamespace, keysOf }: Declared): Source => {
        const { predicate, metadataOnly, ...rest } = options;
        const factory = this.#host.clusters.factoryFor(remote);
        const chosen = { ...rest, shard: isNamespaced && sameNamespace && (shard ?? false) };
        const informer = metadataOnly
          ? factory.metadataInformerFor(kind, chosen as InformerOptions<MetadataOnly>)
          : factory.informerFor(kind, chosen);
        return {
          kind,
          predicate,
          remote,
          informer: informer as SharedInformer,
          keysOf: (object) => keysOf(object, primary.informer.lister()),
        };
      };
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

  /** A hook's types know only the sources before it, and would promise it the data of a later metadata-only one. */
  #asTyped<Subject, Context extends RunContext, Result>(
    call: string,
    hook: (subject: Subject, context: Context) => Result,
  ): typeof hook {
    const before = 1 + this.#others.length;
    return (subject, context) => {
      const lister = (kind: KindDescriptor, options?: CacheOptions): Lister => {
        const first = [this.#primary, ...this.#others].findIndex(
          (source) => source.options.metadataOnly && isSameKind(source.kind, kind),
        );
        if (first < before || fieldOf(options, "metadataOnly") === false)
          return context.lister(kind, options);
        throw new TerminalError(
          `to list ${kind.kind} in ${call}, name its metadataOnly source before ${call}`,
        );
      };
      return hook(subject, { ...context, lister });
    };
  }
}

function checkSource(call: string, kind: KindDescriptor, options: object, own: readonly string[]): void {
  const subject = `${call}(${kind.kind})`;
  if (fieldOf(options, "shard") !== undefined)
    throw new TypeError(`${subject} cannot choose a shard; give shard to its manager`);
  if (fieldOf(options, "transport") !== undefined && !own.includes("transport")) {
    throw new TypeError(
      `${subject} takes no transport, since owner references do not cross clusters; ` +
        "use watches, or a manager for that cluster",
    );
  }
  checkOptions(subject, options, [...SOURCE_OPTIONS, ...own]);
}
