import type { Schema } from "../core/index.js";

/** The id of a type that no source need define: the runtime declares it. */
export const OBJECT_META = "k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta";

export function objectMetaSchema(): Schema {
  const text: Schema = { type: "string" };
  const texts = (...names: string[]): Record<string, Schema> =>
    Object.fromEntries(names.map((name) => [name, text]));
  const time: Schema = { type: "string", format: "date-time" };
  const owner: Schema = {
    type: "object",
    "x-kubernetes-map-type": "atomic",
    properties: {
      ...texts("apiVersion", "kind", "name", "uid"),
      controller: { type: "boolean" },
      blockOwnerDeletion: { type: "boolean" },
    },
  };
  const managedFields: Schema = {
    type: "object",
    properties: {
      ...texts("manager", "operation", "apiVersion", "fieldsType", "subresource"),
      time,
      fieldsV1: { "x-kubernetes-preserve-unknown-fields": true },
    },
  };
  return {
    typeId: OBJECT_META,
    type: "object",
    properties: {
      ...texts("name", "generateName", "namespace", "selfLink", "uid", "resourceVersion"),
      generation: { type: "integer" },
      creationTimestamp: time,
      deletionTimestamp: time,
      deletionGracePeriodSeconds: { type: "integer" },
      labels: { type: "object", additionalProperties: text },
      annotations: { type: "object", additionalProperties: text },
      finalizers: {
        type: "array",
        items: text,
        "x-kubernetes-list-type": "set",
        "x-kubernetes-patch-strategy": "merge",
      },
      ownerReferences: {
        type: "array",
        items: owner,
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["uid"],
        "x-kubernetes-patch-strategy": "merge",
        "x-kubernetes-patch-merge-key": "uid",
      },
      managedFields: { type: "array", items: managedFields },
    },
  };
}
