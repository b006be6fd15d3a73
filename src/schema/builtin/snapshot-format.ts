import type { MethodDescriptor, Schema, Scope, Subresources, Verb } from "../../core/index.js";
import type { TypeId } from "../type-graph.js";
import type { History } from "./history.js";
import type { KubernetesVersion } from "../kubernetes-version.js";
import type { StructValidations } from "../validation-tags.js";

/** `data/builtin/index.json`. */
export interface SnapshotIndex {
  /** The version of the Go modules that was read for each release, such as `v0.34.3`. */
  modules: string[];
  /** By Go import path. */
  packages: Record<string, PackageEntry>;
}

export interface PackageEntry {
  /** Beside the index. */
  file: string;
  group?: string;
  version?: string;
  /** The releases whose servers can serve a kind of this package. */
  servedIn?: KubernetesVersion[];
}

/** One Go package. A `$ref` without a slash names a type of the same package. */
export interface PackageFile {
  kinds: History<SnapshotKind>;
  types: History<Schema>;
  /** By the name of a struct. */
  validations: History<StructValidations>;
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
