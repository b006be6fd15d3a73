import type { Schema, TypeId } from "../sources/model.js";

/**
 * Fields that are optional from 1.38, and that every CRD made from an earlier release requires. Their types go on
 * requiring them, or no built-in pod template or job would fit such a CRD. Validators follow the release.
 */
const REQUIRED_BY_CRDS: Readonly<Record<TypeId, string>> = {
  "k8s.io/api/core/v1.ScaleIOVolumeSource": "secretRef",
  "k8s.io/api/batch/v1.PodFailurePolicy": "rules",
};

/** A named type's schema, narrowed where it must be for its values to go into the CRDs that spell it out. */
export function fittingCrds(id: TypeId, schema: Schema): Schema {
  const field = REQUIRED_BY_CRDS[id];
  return field === undefined ? schema : { ...schema, required: [...(schema.required ?? []), field] };
}
