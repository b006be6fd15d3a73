import { apiVersionOf, type KindDescriptor, type Scope } from "../../core/index.js";
import type { RequestOptions } from "../client/options.js";
import { isApiError } from "../rest/errors.js";
import type { Transport } from "../rest/transport.js";
import { Discovery } from "./discovery.js";
import type { ApiResource, GroupVersionResource } from "./resources.js";
import type { UnstructuredTypes } from "./unstructured.js";

/** A group, version and resource; what a `RESTMapper` returns; or a generated descriptor. */
export type ResourceReference = GroupVersionResource | ApiResource | KindDescriptor;

/** A descriptor whose kind is empty, and whose scope is a guess, when the reference does not say. */
export type DynamicDescriptor = Omit<KindDescriptor<UnstructuredTypes>, "kind" | "scope"> & {
  kind: string;
  scope: Scope;
};

export function descriptorFor(reference: ResourceReference, presumedScope: Scope): DynamicDescriptor {
  const given: Partial<ApiResource> & Partial<Pick<KindDescriptor, "plural" | "scope">> = {
    ...reference,
    subresources: [],
  };
  const { group = "", version, kind = "", namespaced } = given;
  const plural = given.resource ?? given.plural;
  if (!version || !plural) {
    throw new TypeError(
      "a resource is { group, version, resource }; a RESTMapper finds one by its name or kind",
    );
  }
  return {
    apiVersion: apiVersionOf({ group, version }),
    kind,
    group,
    version,
    plural,
    singular: kind.toLowerCase(),
    listKind: `${kind}List`,
    scope: given.scope ?? (namespaced === undefined ? presumedScope : scopeOf(namespaced)),
    subresources: {},
    shortNames: [],
    categories: [],
    printerColumns: [],
    selectableFields: [],
    // A CRD's group has a dot. Under k8s.io it could be either, and the client then leaves checks to the server.
    builtin: !group.includes(".") || group.endsWith(".k8s.io"),
  };
}

function scopeOf(namespaced: boolean): Scope {
  return namespaced ? "Namespaced" : "Cluster";
}

/** Undefined if the server will not say. The request that follows then reports what is wrong in its own terms. */
export async function lookUp(
  transport: Transport,
  { apiVersion, plural }: DynamicDescriptor,
  options: RequestOptions,
): Promise<Pick<DynamicDescriptor, "kind" | "scope"> | undefined> {
  const resources = await new Discovery(transport)
    .resourcesFor(apiVersion, options)
    .catch((error: unknown) => {
      if (isApiError(error)) return [];
      throw error;
    });
  const found = resources.find(({ resource }) => resource === plural);
  return found && { kind: found.kind, scope: scopeOf(found.namespaced) };
}
