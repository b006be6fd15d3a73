import type { KindDescriptor, KindTypes } from "../../core/index.js";
import {
  type Informer,
  type InformerOptions,
  type MetadataOnly,
  SharedInformerFactory,
} from "../../runtime/index.js";

/**
 * A sharded manager's caches. Any replica may be asked to admit an object of any namespace, and a webhook that read
 * one shard's cache would judge wrongly. So beside admission webhooks, whoever asks for a cache must say which.
 */
export class ShardedInformers extends SharedInformerFactory {
  #unstated: KindDescriptor | undefined;
  #servesAdmission = false;

  override informerFor<T extends KindTypes>(
    kind: KindDescriptor<T>,
    options?: InformerOptions<NoInfer<T>>,
  ): Informer<T> {
    if (options?.shard === undefined) this.#noteUnstated(kind);
    return super.informerFor(kind, options);
  }

  override metadataInformerFor<T extends KindTypes>(
    kind: KindDescriptor<T>,
    options?: InformerOptions<MetadataOnly<NoInfer<T>>>,
  ): Informer<MetadataOnly<T>> {
    if (options?.shard === undefined) this.#noteUnstated(kind);
    return super.metadataInformerFor(kind, options);
  }

  noteAdmissionWebhooks(): void {
    this.#servesAdmission = true;
    if (this.#unstated !== undefined) this.#noteUnstated(this.#unstated);
  }

  #noteUnstated(kind: KindDescriptor): void {
    if (kind.scope === "Cluster") return;
    this.#unstated = kind;
    if (!this.#servesAdmission) return;
    throw new Error(
      `a sharded manager's webhooks are asked about every namespace, so its informer of ${kind.plural} needs ` +
        "{ shard: false } if a webhook reads it, or else { shard: manager.shard }",
    );
  }
}
