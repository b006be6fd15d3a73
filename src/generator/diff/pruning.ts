import type { Kind, Schema } from "../sources/model.js";
import { fieldAt } from "../../core/index.js";
import { PRESERVES } from "./flat-schema.js";

/** A v1beta1 CRD keeps unknown fields unless it says otherwise, though its types list only the declared ones. */
export function serverSchemaOf({ schema, crd }: Pick<Kind, "schema" | "crd">): Schema {
  const isLegacy = crd?.document["apiVersion"] === "apiextensions.k8s.io/v1beta1";
  const prunes = !isLegacy || fieldAt(crd.document, ["spec", "preserveUnknownFields"]) === false;
  return prunes ? schema : keepingUnknownFields(schema, new Map());
}

function keepingUnknownFields(schema: Schema, copies: Map<Schema, Schema>): Schema {
  const known = copies.get(schema);
  if (known !== undefined) return known;
  const copy = { ...schema };
  copies.set(schema, copy);
  const { type = "object", properties, items, additionalProperties: values } = schema;
  const open = (child: Schema): Schema => keepingUnknownFields(child, copies);
  if (properties)
    copy.properties = Object.fromEntries(
      Object.entries(properties).map(([name, field]) => [name, open(field)]),
    );
  if (items) copy.items = open(items);
  if (typeof values === "object") copy.additionalProperties = open(values);
  else if (values !== false && (type === "object" || (type === "array" && !items))) {
    delete copy.additionalProperties;
    copy[PRESERVES] = true;
  }
  return copy;
}
