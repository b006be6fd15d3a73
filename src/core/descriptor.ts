import type { KubernetesObject, StoredObject } from "./meta.js";

export type Scope = "Namespaced" | "Cluster";

/** client-gen's verbs, and the three that a scale subresource adds. */
export type Verb =
  | "create"
  | "get"
  | "list"
  | "watch"
  | "update"
  | "patch"
  | "apply"
  | "delete"
  | "deleteCollection"
  | "updateStatus"
  | "applyStatus"
  | "getScale"
  | "updateScale"
  | "applyScale";

/** What the compiler knows about one kind. Clients, listers and informers all take one of these. */
export interface KindTypes {
  /** A complete manifest, as one writes it. */
  object: KubernetesObject;
  /** The object as the server returns it. */
  stored: StoredObject;
  scope: Scope;
  verbs: Verb;
  /** Paths that a field selector may name, besides the name and namespace. */
  fields: string;
  /** True for the kinds that take a strategic merge patch. */
  builtin: boolean;
  /** The signatures of the descriptor's `methods` and `connections`. */
  methods: object;
}

export interface ScaleSubresource {
  /** The paths are absent for kinds whose scaling is written in the server's own code. */
  readonly specReplicasPath?: string;
  readonly statusReplicasPath?: string;
  readonly labelSelectorPath?: string;
}

export interface Subresources {
  readonly status?: boolean;
  readonly scale?: ScaleSubresource;
}

export interface PrinterColumn {
  readonly name: string;
  readonly type: string;
  readonly jsonPath: string;
  readonly description?: string;
  readonly format?: string;
  readonly priority?: number;
}

/** A client method beyond the standard verbs, such as a pod's `evict`. */
export interface MethodDescriptor {
  /** `stream` is a GET whose reply is text that may never end. */
  readonly verb: "get" | "list" | "create" | "update" | "patch" | "apply" | "stream";
  readonly subresource?: string;
  /** Filled into the request's body. */
  readonly input?: { readonly apiVersion: string; readonly kind: string };
}

/** One kind at run time. Making one has no side effects, so that bundlers drop the kinds a program does not use. */
export interface KindDescriptor<T extends KindTypes = KindTypes> {
  readonly apiVersion: T["object"]["apiVersion"];
  readonly kind: T["object"]["kind"];
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  readonly singular: string;
  readonly listKind: string;
  readonly scope: T["scope"];
  readonly subresources: Subresources;
  readonly shortNames: readonly string[];
  readonly categories: readonly string[];
  readonly printerColumns: readonly PrinterColumn[];
  /** True if the source, an OpenAPI document, does not say which printer columns the kind has. */
  readonly printerColumnsUnknown?: boolean;
  /** As field selectors spell them: `spec.image`. */
  readonly selectableFields: readonly string[];
  /** Absent for custom resources. */
  readonly builtin?: boolean;
  /** Absent when the kind has every verb that its subresources allow. */
  readonly verbs?: readonly Verb[];
  readonly methods?: { readonly [name: string]: MethodDescriptor };
  /** Makes the methods that go on past the API server, such as `exec`. Only kinds that have them bundle them. */
  connections?(transport: object, descriptor: KindDescriptor, namespace: string | undefined): object;
  /** Carries the types and never has a value. A string key, so that two copies of the runtime agree on it. */
  readonly "~types"?: T;
  /** Never has a value either. It lets `clientFor` refuse a namespace only when it knows that the kind has none. */
  // oxlint-disable-next-line typescript/no-explicit-any
  readonly "~scope"?: T extends { scope: "Cluster" } ? "Cluster" : any;
}
