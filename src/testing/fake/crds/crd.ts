import type { PrinterColumn, ScaleSubresource, Scope } from "../../../runtime/client/descriptor.js";
import type { Schema } from "../../../runtime/schema.js";
import { type LinkedSchema, linkSchema } from "../../../runtime/validation/linked-schema.js";
import { conditionOf } from "../conditions.js";
import { type ApiObject, toWire } from "../objects.js";

/** The collection of CustomResourceDefinitions. The name of each is also its own kind's collection. */
export const CRDS = "customresourcedefinitions.apiextensions.k8s.io";
export const CLEANUP_FINALIZER = "customresourcecleanup.apiextensions.k8s.io";

export interface CrdNames {
  plural: string;
  kind: string;
  singular?: string;
  listKind?: string;
  shortNames?: string[];
  categories?: string[];
}

export interface CrdVersion {
  name: string;
  served: boolean;
  storage: boolean;
  schema?: { openAPIV3Schema?: Schema };
  subresources?: { status?: object; scale?: ScaleSubresource };
  additionalPrinterColumns?: PrinterColumn[];
  selectableFields?: { jsonPath: string }[];
}

/** A CustomResourceDefinition that has been decoded and defaulted. */
export interface Crd extends ApiObject {
  spec: {
    group: string;
    scope: Scope;
    names: CrdNames;
    versions: CrdVersion[] | null;
    conversion: { strategy: "None" | "Webhook"; webhook?: object };
    preserveUnknownFields?: boolean;
  };
  status: { acceptedNames: CrdNames; storedVersions: string[] | null };
}

export function isEstablished(crd: ApiObject): boolean {
  return conditionOf(crd, "Established")?.["status"] === "True";
}

/** All that decides how the CRD's kind is served. Undefined while it is not. */
export function servedPartOf(crd: ApiObject | undefined): unknown {
  return crd && isEstablished(crd) ? [crd["spec"], (crd as Crd).status.acceptedNames] : undefined;
}

export function shapeOf({ schema }: CrdVersion): LinkedSchema {
  return linkSchema(toWire(schema?.openAPIV3Schema ?? {}));
}
