import { isEqual, type StoredObject } from "../../core/index.js";
import type { InformerEvent } from "./events.js";
import { isSameVersion } from "./objects.js";
import type { Partition } from "./partition.js";
import type { ShardRange } from "./shard.js";
import type { Store } from "./store.js";

export interface MirrorHost {
  readonly store: Store;
  readonly shard: ShardRange | undefined;
  /** Turns an object from the wire into the one to cache, which may share parts with its relative or another. */
  admit(object: StoredObject, relative?: StoredObject): StoredObject;
  emit(event: InformerEvent<StoredObject>): void;
}

/** A list on its way in. Readers see none of it until `commit`, and dropping it discards it. */
export interface PendingList {
  add(object: StoredObject): void;
  commit(resourceVersion: string | undefined): void;
}

/** Applies one list-and-watch to the store, and decides from the cache's contents what each change was. */
export class Mirror {
  /** The version up to which the store shows the server. It goes down after a restore of etcd. */
  resourceVersion: string | undefined;
  /** The server lacks the kind, which is optional. */
  isMissing = false;
  readonly #host: MirrorHost;
  readonly #namespace: string;
  #partition: Partition | undefined;

  constructor(host: MirrorHost, namespace: string) {
    this.#host = host;
    this.#namespace = namespace;
  }

  get hasSynced(): boolean {
    return this.#partition !== undefined;
  }

  /** While `mayReuseVersions`, an object with the cached version may still have changed. */
  beginList(mayReuseVersions: () => boolean): PendingList {
    const next = this.#host.store.newPartition();
    return {
      add: (object) => {
        if (this.#isOutsideShard(object)) return;
        // Keeping the cached copy of an unchanged object means that a relist does not double the memory.
        const old = this.#partition?.find(object)?.object;
        const seemsUnchanged = old !== undefined && isSameVersion(old, object);
        if (seemsUnchanged && !mayReuseVersions()) return next.put(old);
        const admitted = this.#admit(object, next, old);
        next.put(seemsUnchanged && isEqual(old, admitted) ? old : admitted);
      },
      commit: (resourceVersion) => {
        this.resourceVersion = resourceVersion;
        this.#replace(next);
      },
    };
  }

  put(received: StoredObject): void {
    if (this.#isOutsideShard(received)) return;
    const slot = this.#partition?.find(received);
    const old = slot?.object;
    if (old !== undefined && isSameVersion(old, received)) return;
    const object = this.#admit(received, this.#partition, old);
    this.#partition?.put(object, slot);
    this.#announce(old, object, false);
  }

  remove(received: StoredObject): void {
    const old = this.#partition?.find(received)?.object;
    if (old === undefined || this.#isOutsideShard(received)) return;
    const object = this.#host.admit(received, old);
    this.#partition?.remove(object);
    this.#host.emit({ type: "delete", object, finalStateUnknown: false });
  }

  /** A server may ignore the shard's selector, and a watch never says whether it did. */
  #isOutsideShard({ metadata }: StoredObject): boolean {
    return this.#host.shard?.has(metadata) === false;
  }

  /**
   * The relative is the object most likely to resemble this one. That is its last version, unless a new manager has
   * written to it, as the kubelet does to a new pod: what that added, only a sibling can have.
   */
  #admit(
    received: StoredObject,
    partition: Partition | undefined,
    old: StoredObject | undefined,
  ): StoredObject {
    const managers = old?.metadata.managedFields?.length;
    const isMuchAsBefore =
      old && (managers === undefined || managers === received.metadata.managedFields?.length);
    return this.#host.admit(received, isMuchAsBefore ? old : (partition?.eldestSibling(received) ?? old));
  }

  #replace(next: Partition): void {
    const previous = this.#partition;
    this.#host.store.swapIn(this.#namespace, next);
    this.#partition = next;
    for (const object of previous?.objects() ?? []) {
      if (next.find(object) === undefined)
        this.#host.emit({ type: "delete", object, finalStateUnknown: true });
    }
    for (const object of next.objects()) {
      const old = previous?.find(object)?.object;
      if (old !== object) this.#announce(old, object, previous === undefined);
    }
  }

  #announce(old: StoredObject | undefined, object: StoredObject, initial: boolean): void {
    if (old !== undefined && old.metadata.uid === object.metadata.uid) {
      this.#host.emit({ type: "update", old, object, resync: false });
      return;
    }
    // Same name, other uid: the old object was deleted, and its handlers may have cleaning up to do.
    if (old !== undefined) this.#host.emit({ type: "delete", object: old, finalStateUnknown: true });
    this.#host.emit({ type: "add", object, initial });
  }
}
