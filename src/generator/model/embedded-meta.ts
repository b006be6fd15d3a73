import type { Schema } from "../sources/model.js";

const STRING: Schema = { type: "string" };
const STRING_MAP: Schema = { type: "object", additionalProperties: STRING };
const BOOLEAN: Schema = { type: "boolean" };
const INT64: Schema = { type: "integer", format: "int64" };
const TIME: Schema = { type: "string", format: "date-time" };

/** A nested `metadata` in a CRD. It has every field of `ObjectMeta`, since the server drops any that it lacks. */
export const EMBEDDED_META: Schema = {
  type: "object",
  properties: {
    name: STRING,
    generateName: STRING,
    namespace: STRING,
    labels: STRING_MAP,
    annotations: STRING_MAP,
    finalizers: { type: "array", items: STRING },
    ownerReferences: {
      type: "array",
      items: {
        type: "object",
        properties: {
          apiVersion: STRING,
          kind: STRING,
          name: STRING,
          uid: STRING,
          controller: BOOLEAN,
          blockOwnerDeletion: BOOLEAN,
        },
      },
    },
    uid: STRING,
    resourceVersion: STRING,
    generation: INT64,
    creationTimestamp: TIME,
    deletionTimestamp: TIME,
    deletionGracePeriodSeconds: INT64,
    selfLink: STRING,
    managedFields: { type: "array", items: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
  },
};
