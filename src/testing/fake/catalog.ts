import { apiVersionOf, isEqual, parseApiVersion } from "../../core/index.js";
import {
  builtinKinds,
  type BuiltinPackage,
  builtinPackages,
  builtinSchema,
  isEstablished,
  type KindSchema,
  type KubernetesVersion,
  type LinkedSchema,
  linkSchema,
} from "../../schema/index.js";
import { CRDS, servedPartOf } from "./crds/crd.js";
import { resourcesOfCrd } from "./crds/resources.js";
import type { ApiObject } from "./objects.js";
import { Resource } from "./resource.js";
import type { Storage } from "./storage.js";

const builtinResources = new Map<string, Resource[]>();

export function builtinShape(typeId: string): LinkedSchema {
  return linkSchema(builtinSchema(typeId));
}

/** A server switches on no alpha or beta version by default. */
function stablePackages(): BuiltinPackage[] {
  return builtinPackages().filter(({ served, version }) => served && /^v\d+$/.test(version));
}

function loadBuiltin(apiVersion: string, kubernetes: KubernetesVersion): Resource[] {
  const source = stablePackages().find((candidate) => apiVersionOf(candidate) === apiVersion);
  return (source === undefined ? [] : builtinKinds(source)).map(
    ({ methods: _methods, typeId, verbs, ...kind }) => {
      const descriptor = { ...kind, apiVersion, builtin: true, ...(verbs && { verbs }) };
      return new Resource({ descriptor, shape: () => builtinShape(typeId), kubernetes });
    },
  );
}

/** The kinds that a fake serves: Kubernetes' own, those it was given, and those of its CRDs, which win. */
export class Catalog {
  /** The versions of each kind that is not just built in, by collection. */
  readonly #versions = new Map<string, Resource[]>();
  readonly #kubernetes: KubernetesVersion;

  constructor(schemas: readonly KindSchema[], storage: Storage, kubernetes: KubernetesVersion) {
    this.#kubernetes = kubernetes;
    for (const [index, schema] of schemas.entries()) {
      if (typeof schema?.shape !== "function") {
        throw new TypeError(
          `schemas[${index}] is not a kind's schema; import { schemas } from the generated schemas.js`,
        );
      }
      const resource = new Resource({
        descriptor: schema.descriptor,
        shape: () => schema.shape(),
        kubernetes,
      });
      this.#versions.set(resource.collection, [resource, ...(this.#versions.get(resource.collection) ?? [])]);
    }
    storage.subscribe(({ collection, before, after }) => {
      if (collection !== CRDS || isEqual(servedPartOf(before), servedPartOf(after))) return;
      this.#versions.set(
        (after ?? before)!.metadata.name!,
        after && isEstablished(after) ? resourcesOfCrd(after) : [],
      );
    });
  }

  apiVersions(): string[] {
    const own = this.#served().map(({ descriptor }) => descriptor.apiVersion);
    return [...new Set([...stablePackages().map(apiVersionOf), ...own])];
  }

  resourcesOf(apiVersion: string): Resource[] {
    const key = `${this.#kubernetes} ${apiVersion}`;
    if (!builtinResources.has(key)) builtinResources.set(key, loadBuiltin(apiVersion, this.#kubernetes));
    const own = this.#served().filter(({ descriptor }) => descriptor.apiVersion === apiVersion);
    const all = [...builtinResources.get(key)!, ...own];
    return [...new Map(all.map((resource) => [resource.descriptor.plural, resource])).values()];
  }

  find(apiVersion: string, by: "plural" | "kind", name: string): Resource | undefined {
    return this.resourcesOf(apiVersion).find(({ descriptor }) => descriptor[by] === name);
  }

  /** With the versions that a CRD has and does not serve. */
  versionsOf(resource: Resource): Resource[] {
    const { builtin, group, kind } = resource.descriptor;
    if (!builtin) return this.#versions.get(resource.collection) ?? [];
    return this.apiVersions()
      .filter((apiVersion) => parseApiVersion(apiVersion).group === group)
      .flatMap((apiVersion) => this.find(apiVersion, "kind", kind) ?? []);
  }

  /** A resource through which a stored object can be written, if its kind is still defined. */
  homeOf(collection: string, { apiVersion, kind }: ApiObject): Resource | undefined {
    return this.find(apiVersion, "kind", kind) ?? this.#versions.get(collection)?.[0];
  }

  #served(): Resource[] {
    return [...this.#versions.values()]
      .flatMap((versions) => versions.toReversed())
      .filter(({ definition }) => definition?.isServed ?? true);
  }
}
