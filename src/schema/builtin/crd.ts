import {
  parseJson,
  type PrinterColumn,
  type ScaleSubresource,
  type Schema,
  type Scope,
  stringifyJson,
} from "../../core/index.js";
import { type LinkedSchema, linkSchema } from "../linked-schema.js";
import { type ApiObject, objectsAt } from "./objects.js";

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
  return objectsAt(crd, "status", "conditions").some(
    ({ type, status }) => type === "Established" && status === "True",
  );
}

export function shapeOf({ schema }: CrdVersion): LinkedSchema {
  return linkSchema(parseJson(stringifyJson(schema?.openAPIV3Schema ?? {})) as Schema);
}
