import { apiVersionOf, isEqual, parseApiVersion } from "../../core/index.js";
import {
  builtinKinds,
  type BuiltinPackage,
  builtinPackageOf,
  builtinSchema,
  isEstablished,
  type KindSchema,
  KUBERNETES_VERSIONS,
  type KubernetesVersion,
  type LinkedSchema,
  linkSchema,
  stablePackages,
} from "../../schema/index.js";
import { CRDS, servedPartOf } from "./crds/crd.js";
import { resourcesOfCrd } from "./crds/resources.js";
import type { ApiObject } from "./objects.js";
import { Resource } from "./resource.js";
import type { Storage } from "./storage.js";

const builtinResources = new Map<string, Resource[]>();

export function builtinShape(typeId: string, kubernetes: KubernetesVersion): LinkedSchema {
  return linkSchema(builtinSchema(typeId, kubernetes));
}

function resourcesIn(source: BuiltinPackage, kubernetes: KubernetesVersion): Resource[] {
  return builtinKinds(source, kubernetes).map(({ methods: _methods, typeId, verbs, ...kind }) => {
    const descriptor = { ...kind, apiVersion: apiVersionOf(source), builtin: true, ...(verbs && { verbs }) };
    return new Resource({ descriptor, shape: () => builtinShape(typeId, kubernetes), kubernetes });
  });
}

function loadBuiltin(apiVersion: string, kubernetes: KubernetesVersion): Resource[] {
  const source = stablePackages(kubernetes).find((candidate) => apiVersionOf(candidate) === apiVersion);
  return source === undefined ? [] : resourcesIn(source, kubernetes);
}

/** A built-in kind that was generated for another release is served as this one has it, if at all. */
function resourceOf(schema: KindSchema, kubernetes: KubernetesVersion): Resource | undefined {
  const { descriptor, kubernetes: generatedFor = KUBERNETES_VERSIONS[0] } = schema as Partial<KindSchema> &
    Pick<KindSchema, "descriptor">;
  const source = descriptor.builtin && generatedFor !== kubernetes ? builtinPackageOf(descriptor) : undefined;
  if (source === undefined) return new Resource({ descriptor, shape: () => schema.shape(), kubernetes });
  return resourcesIn(source, kubernetes).find((resource) => resource.descriptor.kind === descriptor.kind);
}

/** The kinds that a fake serves: Kubernetes' own, those it was given, and those of its CRDs, which win. */
export class Catalog {
  /** The versions of each kind that is not just built in, by collection. */
  readonly #versions = new Map<string, Resource[]>();
  readonly kubernetes: KubernetesVersion;

  constructor(schemas: readonly KindSchema[], storage: Storage, kubernetes: KubernetesVersion) {
    this.kubernetes = kubernetes;
    for (const [index, schema] of schemas.entries()) {
      if (typeof schema?.shape !== "function") {
        throw new TypeError(
          `schemas[${index}] is not a kind's schema; import { schemas } from the generated schemas.js`,
        );
      }
      const resource = resourceOf(schema, kubernetes);
      if (resource === undefined) continue;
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
    return [...new Set([...stablePackages(this.kubernetes).map(apiVersionOf), ...own])];
  }

  resourcesOf(apiVersion: string): Resource[] {
    const key = `${this.kubernetes} ${apiVersion}`;
    if (!builtinResources.has(key)) builtinResources.set(key, loadBuiltin(apiVersion, this.kubernetes));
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
