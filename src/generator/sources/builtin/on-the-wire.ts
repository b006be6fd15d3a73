import type { Kind, Model, Schema, TypeId } from "../model.js";
import { isEmpty } from "../../../core/index.js";
import { isBuiltinPackage } from "../markers/well-known.js";
import { mapDeep, splitTypeId } from "../../../schema/index.js";

/**
 * Fields that Go writes as `null` when they are unset, and that stay unset in everyday objects. Neither the
 * markers nor OpenAPI say so. By the package's folder and the type's name, for every version.
 */
const WRITTEN_AS_NULL: Readonly<Record<string, readonly string[]>> = {
  "apiextensions.CustomResourceDefinitionStatus": ["conditions"],
  "authentication.TokenRequestSpec": ["boundObjectRef"],
  "autoscaling.HorizontalPodAutoscalerStatus": ["currentMetrics"],
  "batch.JobCondition": ["lastProbeTime"],
  "core.ContainerImage": ["names"],
  "core.ContainerStateTerminated": ["startedAt", "finishedAt"],
  "core.Event": ["eventTime", "firstTimestamp", "lastTimestamp"],
  "core.PersistentVolumeClaimCondition": ["lastProbeTime"],
  "core.PodCondition": ["lastProbeTime"],
  "discovery.EndpointSlice": ["endpoints", "ports"],
  "events.Event": ["eventTime", "deprecatedFirstTimestamp", "deprecatedLastTimestamp"],
  "rbac.ClusterRole": ["rules"],
  "rbac.Role": ["rules"],
  "resource.ResourceSliceSpec": ["devices"],
  "storage.CSINodeDriver": ["topologyKeys"],
  "storage.CSINodeSpec": ["drivers"],
};

/** Marked both optional and required upstream. Servers leave them out. */
const LEFT_OUT: Readonly<Record<string, readonly string[]>> = {
  "core.PortStatus": ["error"],
  "networking.IngressPortStatus": ["error"],
};

/** Corrects Kubernetes' own types, whichever source gave them, to what a server really sends. */
export function asOnTheWire({ kinds, types }: Model): Model {
  return {
    kinds: kinds.map(correctKind),
    types: new Map(
      [...types].map(([id, type]) => [
        id,
        type.builtin ? { ...type, schema: correct(id, type.schema) } : type,
      ]),
    ),
  };
}

/** Servers publish Go's zero values as defaults, even of fields that are left out when they are zero. */
export function withoutZeroDefault(schema: Schema): Schema {
  const { default: value, ...rest } = schema;
  return value != null && isEmpty(value) ? rest : schema;
}

function correct(id: TypeId, schema: Schema): Schema {
  const { package: importPath, name } = splitTypeId(id);
  const key = `${importPath.split("/").at(-2)}.${name}`;
  const corrected = amend(mapDeep(schema, withoutZeroDefault), WRITTEN_AS_NULL[key] ?? [], {
    nullable: true,
  });
  const optional = LEFT_OUT[key];
  if (optional === undefined) return corrected;
  return { ...corrected, required: (schema.required ?? []).filter((field) => !optional.includes(field)) };
}

/** Go never leaves out a struct, so a built-in kind's spec and status are there on every read. */
function correctKind(kind: Kind): Kind {
  const { typeId, schema } = kind;
  if (typeId === undefined || !isBuiltinPackage(typeId)) return kind;
  const optional = ["spec", "status"].filter((name) => !schema.required?.includes(name));
  return { ...kind, schema: amend(correct(typeId, schema), optional, { default: {} }) };
}

function amend(schema: Schema, fields: readonly string[], keywords: Schema): Schema {
  const amended = Object.entries(schema.properties ?? {})
    .filter(([name]) => fields.includes(name))
    .map(([name, field]) => [name, { ...field, ...keywords }]);
  return amended.length === 0
    ? schema
    : { ...schema, properties: { ...schema.properties, ...Object.fromEntries(amended) } };
}
