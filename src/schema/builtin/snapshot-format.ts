import type { MethodDescriptor, Schema, Scope, Subresources, Verb } from "../../core/index.js";
import type { TypeId } from "../type-graph.js";

/** `data/builtin/index.json`. */
export interface SnapshotIndex {
  /** The version of the Go modules that were read, such as `v0.34.3`. */
  version: string;
  /** By Go import path. */
  packages: Record<string, PackageEntry>;
}

export interface PackageEntry {
  /** Beside the index. */
  file: string;
  group?: string;
  version?: string;
  /** True if a server can serve a kind of this package. */
  served?: boolean;
}

/** One Go package. A `$ref` without a slash names a type of the same package. */
export interface PackageFile {
  kinds: SnapshotKind[];
  types: Record<string, Schema>;
}

export interface SnapshotKind {
  kind: string;
  plural: string;
  scope: Scope;
  subresources: Subresources;
  verbs?: Verb[] | undefined;
  methods?: Method[] | undefined;
  shortNames?: string[];
  categories?: string[];
  selectableFields?: string[];
}

/** A client method beyond the standard verbs. */
export interface Method {
  /** As it is called: `updateEphemeralContainers`. */
  name: string;
  verb: MethodDescriptor["verb"];
  subresource?: string | undefined;
  /** The request's body; the kind itself if undefined. */
  input?: MethodType | undefined;
  /** The reply; the kind itself if undefined. */
  result?: MethodType | "Status" | undefined;
}

export interface MethodType {
  type: TypeId;
  /** Known when the type is a kind, and then filled into request bodies. */
  typeMeta?: { apiVersion: string; kind: string } | undefined;
}
