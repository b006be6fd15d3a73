import { type Kind, type Model, type Schema, type TypeId, typesUsedBy } from "../model.js";
import { isEmpty } from "../../../core/index.js";
import { isBuiltinPackage } from "../markers/well-known.js";
import {
  builtinType,
  encodingOf,
  isOptionalOnWrite,
  KUBERNETES_VERSIONS,
  type KubernetesVersion,
  mapDeep,
  reachableTypes,
  splitTypeId,
} from "../../../schema/index.js";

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

/** Marked required upstream, and yet servers leave them out. */
const LEFT_OUT: Readonly<Record<string, readonly string[]>> = {
  "core.PortStatus": ["error"],
  // Only a create through this API needs them. Events from core/v1 are read here too.
  "events.Event": ["action", "reason", "reportingController", "reportingInstance", "type"],
  "networking.IngressPortStatus": ["error"],
};

/** Corrects Kubernetes' own types, whichever source gave them, to what a server really sends. */
export function asOnTheWire({ kinds, types }: Model, kubernetes: KubernetesVersion): Model {
  // What a custom resource holds is stored as it was sent, and never passes through Go's types.
  const inCustom = reachableTypes(kinds.filter(({ builtin }) => !builtin).flatMap(typesUsedBy), (id) =>
    types.get(id),
  );
  const correctType = (id: TypeId, schema: Schema): Schema =>
    inCustom.has(id) ? correct(id, schema) : withAlwaysWritten(id, correct(id, schema), kubernetes);
  return {
    kinds: kinds.map((kind) => correctKind(kind, kubernetes)),
    types: new Map(
      [...types].map(([id, type]) => [
        id,
        type.builtin ? { ...type, schema: correctType(id, type.schema) } : type,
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

/** Later releases call some fields optional that Go still always writes. They stay required in a status, or if a write may omit them. */
function withAlwaysWritten(id: TypeId, schema: Schema, kubernetes: KubernetesVersion): Schema {
  const { required = [] } = schema;
  const { required: once = [] } = builtinType(id, KUBERNETES_VERSIONS[0])?.schema ?? {};
  const kept = once.filter(
    (name) =>
      !required.includes(name) &&
      (isOptionalOnWrite(id, name) || id.endsWith("Status")) &&
      encodingOf(id, kubernetes)?.always?.[name] != null,
  );
  return kept.length === 0 ? schema : { ...schema, required: [...required, ...kept] };
}

/** Go never leaves out a struct, so a built-in kind's spec and status are there on every read. */
function correctKind(kind: Kind, kubernetes: KubernetesVersion): Kind {
  const { typeId, schema } = kind;
  if (typeId === undefined || !isBuiltinPackage(typeId)) return kind;
  const optional = ["spec", "status"].filter(
    (name) => !schema.required?.includes(name) && !encodingOf(typeId, kubernetes)?.pointers?.includes(name),
  );
  return {
    ...kind,
    schema: amend(correct(typeId, schema), optional, { default: {} }),
  };
}

function amend(schema: Schema, fields: readonly string[], keywords: Schema): Schema {
  const amended = Object.entries(schema.properties ?? {})
    .filter(([name]) => fields.includes(name))
    .map(([name, field]) => [name, { ...field, ...keywords }]);
  return amended.length === 0
    ? schema
    : { ...schema, properties: { ...schema.properties, ...Object.fromEntries(amended) } };
}
