/** A resource as its URL names it. */
export interface GroupVersionResource {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  /** The plural: `manors`. */
  readonly resource: string;
}

/** A resource as discovery describes it. */
export interface ApiResource extends GroupVersionResource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly singular: string;
  readonly namespaced: boolean;
  /** In the server's spelling: `get`, `list`, `deletecollection`. */
  readonly verbs: readonly string[];
  readonly shortNames: readonly string[];
  readonly categories: readonly string[];
  /** Such as `status` and `scale`. */
  readonly subresources: readonly string[];
}

export interface ApiGroup {
  /** Empty for the core group. */
  readonly name: string;
  /** The first of `versions`. */
  readonly preferredVersion: string;
  /** The versions that answered, most preferred first. */
  readonly versions: readonly { readonly version: string; readonly resources: readonly ApiResource[] }[];
}

/** A group version whose resources are not known, usually because its aggregated server is down. */
export interface DiscoveryFailure {
  readonly group: string;
  readonly version: string;
  readonly error: Error;
}

export interface DiscoveryResult {
  /** In the server's order of priority, the core group first. */
  readonly groups: readonly ApiGroup[];
  /** The resources of every version of every group, in that order. */
  readonly resources: readonly ApiResource[];
  readonly failures: readonly DiscoveryFailure[];
}
