import {
  type InformerErrorContext,
  type InformerFactoryOptions,
  type SharedInformer,
  SharedInformerFactory,
  type Transport,
} from "../../runtime/index.js";
import { type Logger, withFields } from "../logger.js";
import { ShardedInformers } from "./sharded-informers.js";
import { hintFor } from "./sync.js";

interface Host {
  /** What the manager's own caches read through. */
  readonly transport: Transport;
  /** What the manager was given, which is the same cluster. */
  readonly given: Transport;
  readonly log: Logger;
}

/** All of a manager's informers: a factory for its own cluster, and one for each other transport that a source names. */
export class Clusters {
  readonly own: SharedInformerFactory;
  readonly #host: Host;
  readonly #options: InformerFactoryOptions;
  readonly #remote = new Map<Transport, SharedInformerFactory>();

  constructor(host: Host, options: InformerFactoryOptions) {
    this.#host = host;
    this.#options = options;
    const Factory = options.shard ? ShardedInformers : SharedInformerFactory;
    this.own = new Factory(host, { onError: warnTo(host.log), ...options });
  }

  /** Undefined for the manager's own cluster. */
  remoteOf(transport: Transport | undefined): Transport | undefined {
    return transport === this.#host.transport || transport === this.#host.given ? undefined : transport;
  }

  factoryFor(remote: Transport | undefined): SharedInformerFactory {
    if (remote === undefined) return this.own;
    const onError = warnTo(withFields(this.#host.log, { remote: true }));
    const factory =
      this.#remote.get(remote) ??
      new SharedInformerFactory({ transport: remote }, { onError, ...this.#options });
    this.#remote.set(remote, factory);
    return factory;
  }

  informers(): SharedInformer[] {
    return this.#factories().flatMap((factory) => factory.informers() as SharedInformer[]);
  }

  /** Nothing waits for these. They log their failures, and try again for as long as the manager runs. */
  startRemote(): void {
    for (const informer of this.informers()) if (this.#remote.has(informer.transport)) informer.run();
  }

  async stop(): Promise<void> {
    await Promise.all(this.#factories().map((factory) => factory.stop()));
  }

  #factories(): SharedInformerFactory[] {
    return [this.own, ...this.#remote.values()];
  }
}

function warnTo(log: Logger): (error: unknown, context: InformerErrorContext) => void {
  return (error, context) => {
    const hint = context.source === "list" ? hintFor(context.informer, error) : undefined;
    log.warn("Informer error", { ...context, error: loggable(error, context), ...(hint && { hint }) });
  };
}

/** A mapper, predicate, transform or index function that fails on a Secret may quote it. Where it failed is safe. */
function loggable(error: unknown, { informer, key }: InformerErrorContext): unknown {
  if (key === undefined || !informer.startsWith("secrets/v1")) return error;
  if (!(error instanceof Error)) return "the cause is withheld, since it may quote the Secret";
  const frame = /^ +at .*/m.exec(error.stack?.replace(error.message, "") ?? "")?.[0] ?? "";
  return `${error.name} ${frame.trim()}; its message is withheld, since it may quote the Secret`;
}
