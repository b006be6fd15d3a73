import type { Location } from "../../common/diagnostics.js";
import type { Schema } from "../model.js";

export interface GroupVersionKind {
  group: string;
  version: string;
  kind: string;
}

export interface ComponentSchema extends Schema {
  "x-kubernetes-group-version-kind"?: GroupVersionKind[];
  "x-kubernetes-selectable-fields"?: { fieldPath: string }[];
}

export interface Body {
  content?: Record<string, { schema?: Schema }>;
}

export interface Operation {
  "x-kubernetes-action"?: string;
  "x-kubernetes-group-version-kind"?: GroupVersionKind;
  requestBody?: Body;
  responses?: Record<string, Body>;
}

export type PathItem = Partial<Record<"get" | "put" | "post" | "patch" | "delete", Operation>>;

/** What kgen reads of a reply to `/openapi/v3/apis/<group>/<version>`. */
export interface OpenApiDocument {
  paths?: Record<string, PathItem>;
  components?: { schemas?: Record<string, ComponentSchema> };
}

/** A reply to `/apis/<group>/<version>`. */
export interface ResourceList {
  groupVersion: string;
  resources?: DiscoveredResource[];
}

export interface DiscoveredResource {
  /** `pods`, or `pods/status`. */
  name: string;
  kind: string;
  namespaced: boolean;
  verbs?: string[];
  singularName?: string;
  shortNames?: string[];
  categories?: string[];
}

export interface Located<Value> {
  value: Value;
  location: Location;
}
