import type { KindDescriptor, Schema, StoredObject } from "../../core/index.js";
import { isConflict, isNotFound } from "../../runtime/index.js";
import type { Address, Api } from "./api.js";

interface Crd extends StoredObject {
  spec: {
    conversion?: { strategy: string };
    versions: {
      name: string;
      served: boolean;
      storage: boolean;
      schema?: { openAPIV3Schema?: Schema };
      subresources?: { status?: object };
    }[];
  };
  status: { storedVersions: string[] };
}

export interface Version {
  readonly name: string;
  readonly apiVersion: string;
  readonly isServed: boolean;
  readonly hasStatus: boolean;
  readonly schema: Schema;
}

/** A kind's CustomResourceDefinition, as it was at one moment. */
export class Definition {
  readonly versions: readonly Version[];
  readonly storage: Version;
  readonly hasWebhook: boolean;
  /** The versions besides the storage version in which objects may still be stored. */
  readonly retired: readonly Version[];
  readonly #api: Api;
  readonly #kind: KindDescriptor;
  readonly #crd: Crd;
  /** By the server's clock, and 0 if unknown. */
  readonly #ageMs: number;

  static async read(api: Api, kind: KindDescriptor): Promise<Definition> {
    const { body, headers } = await api.read(addressOfCrd(kind)).catch((error: unknown) => {
      if (!isNotFound(error)) throw error;
      throw new Error(`${subjectOf(kind)}: the server has no CustomResourceDefinition of this name`);
    });
    return new Definition(api, kind, body as Crd, Date.parse(headers["date"] ?? ""));
  }

  private constructor(api: Api, kind: KindDescriptor, crd: Crd, now: number) {
    const { spec, status, metadata } = crd;
    [this.#api, this.#kind, this.#crd] = [api, kind, crd];
    this.versions = spec.versions.map(({ name, served, schema, subresources }) => ({
      name,
      apiVersion: `${kind.group}/${name}`,
      isServed: served,
      hasStatus: subresources?.status !== undefined,
      schema: schema?.openAPIV3Schema ?? { "x-kubernetes-preserve-unknown-fields": true },
    }));
    this.storage = this.versions[spec.versions.findIndex(({ storage }) => storage)]!;
    this.hasWebhook = spec.conversion?.strategy === "Webhook";
    this.retired = this.versions.filter(
      (version) => version !== this.storage && status.storedVersions.includes(version.name),
    );
    const times = (metadata.managedFields ?? [])
      .filter(({ subresource }) => subresource === undefined)
      .map(({ time = "" }) => Date.parse(time));
    // Times are in whole seconds.
    this.#ageMs = times.length > 0 ? Math.max(0, now - Math.max(...times) - 1000) || 0 : 0;
  }

  addressOf({ name: version }: Version, object?: StoredObject, subresource?: string): Address {
    const { group, plural: resource } = this.#kind;
    const { namespace, name } = object?.metadata ?? {};
    return { group, version, resource, namespace, name, subresource };
  }

  /**
   * Each server learns of a new storage version through a watch, and a write that is under way keeps the old one.
   * Nothing tells when that is over. The fake has no such delay.
   */
  async settle(settleMs: number): Promise<void> {
    if (this.retired.length === 0 || this.#ageMs >= settleMs || (await this.#api.isFake())) return;
    await this.#api.pause(settleMs - this.#ageMs);
  }

  /** Reads it again, and refuses unless the storage version has been the same throughout. */
  async refresh(): Promise<Definition> {
    const next = await Definition.read(this.#api, this.#kind);
    const [before, after] = [this.#crd.metadata, next.#crd.metadata];
    const refuse = (cause: string): never => {
      throw new Error(`${subjectOf(this.#kind)}: ${cause}, so no version can be removed yet; run it again`);
    };
    if (next.storage.name !== this.storage.name)
      refuse(`the storage version changed from ${this.storage.name} to ${next.storage.name} meanwhile`);
    if (after.uid !== before.uid) refuse("the CRD was deleted and created again meanwhile");
    // One edit, as of a caBundle, cannot have gone to another version and back.
    if (after.generation! > before.generation! + 1)
      refuse(
        "the CRD was edited more than once meanwhile, and the storage version may have changed and changed back",
      );
    return next;
  }

  async trimStoredVersions(): Promise<void> {
    const current = await this.refresh();
    if (current.retired.length === 0) return;
    const { resourceVersion } = current.#crd.metadata;
    const patch = { metadata: { resourceVersion }, status: { storedVersions: [this.storage.name] } };
    try {
      await this.#api.patch({ ...addressOfCrd(this.#kind), subresource: "status" }, patch);
    } catch (error) {
      if (!isConflict(error)) throw error;
      await this.#api.pause(Math.random() * 100);
      await current.trimStoredVersions();
    }
  }
}

export function subjectOf({ plural, group }: KindDescriptor): string {
  return `migrateStorage of ${plural}${group && `.${group}`}`;
}

function addressOfCrd({ plural, group }: KindDescriptor): Address {
  const name = `${plural}.${group}`;
  return { group: "apiextensions.k8s.io", version: "v1", resource: "customresourcedefinitions", name };
}
