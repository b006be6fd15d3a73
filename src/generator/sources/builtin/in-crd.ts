import type { Schema, TypeId } from "../model.js";

/** Upstream writes these as `+default=ref(Constant)`, which servers apply and controller-gen passes over. */
const DEFAULTS_BY_REFERENCE: Readonly<Record<TypeId, readonly string[]>> = {
  "k8s.io/api/core/v1.AzureDiskVolumeSource": ["cachingMode", "kind"],
};

/** A type of the snapshot, as controller-gen would have read it from source. */
export function asInCrd(id: TypeId, schema: Schema): Schema {
  // Kubernetes' own enums grow with each release, so a CRD does not pin them.
  const { enum: _enum, ...open } = schema;
  for (const name of DEFAULTS_BY_REFERENCE[id] ?? []) {
    const { default: _default, ...field } = open.properties?.[name] ?? {};
    open.properties = { ...open.properties, [name]: field };
  }
  return open;
}
