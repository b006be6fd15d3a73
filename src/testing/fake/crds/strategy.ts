import { type Fault, forbidden, invalid, required, unsupported } from "../../../runtime/validation/faults.js";
import { checkUnchanged } from "../builtin/checks.js";
import { conditionOf, setCondition } from "../conditions.js";
import type { ApiObject } from "../objects.js";
import type { Strategy } from "../strategy.js";
import { CLEANUP_FINALIZER, type Crd, type CrdVersion, isEstablished } from "./crd.js";
import { checkSchemas } from "./schema-checks.js";

const SCOPES = ["Cluster", "Namespaced"];
const APPROVAL = "api-approved.kubernetes.io";
const ONE_STORAGE_VERSION = "must have exactly one version marked as storage version";

export const CUSTOM_RESOURCE_DEFINITION: Strategy = {
  desiredState: ({ spec }) => spec,
  unconditionalUpdate: false,
  propagation: "none",
  prepare(object) {
    const { spec, status } = object as Crd;
    const storage = spec.versions?.find((version) => version.storage)?.name;
    if (storage !== undefined)
      status.storedVersions = [...new Set([...(status.storedVersions ?? []), storage])];
  },
  beginDeletion(crd) {
    if (conditionOf(crd, "Terminating")) return;
    const { metadata } = crd;
    metadata.finalizers = [...new Set([...(metadata.finalizers ?? []), CLEANUP_FINALIZER])];
    const message = "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon";
    const condition = {
      type: "Terminating",
      status: "True",
      reason: "InstanceDeletionPending",
      message,
    } as const;
    setCondition(crd, condition, metadata.deletionTimestamp!);
  },
  check: (crd, old) => [
    ...checkNames(crd as Crd, old),
    ...checkVersions(crd as Crd),
    ...checkConversion(crd as Crd),
    ...checkSchemas(crd as Crd, old as Crd | undefined),
  ],
};

function checkNames(crd: Crd, old: ApiObject | undefined): Fault[] {
  const { metadata, spec } = crd;
  const { group, scope, names } = spec;
  const faults = old && isEstablished(old) ? checkUnchanged(crd, old, ["spec.scope", "spec.names.kind"]) : [];
  if (metadata.name !== `${names.plural}.${group}`)
    faults.push(invalid("metadata.name", metadata.name, 'must be spec.names.plural+"."+spec.group'));
  if (group && !group.includes("."))
    faults.push(invalid("spec.group", group, "should be a domain with at least one dot"));
  if (scope && !SCOPES.includes(scope)) faults.push(unsupported("spec.scope", scope, SCOPES));
  if (names.kind && names.kind === names.listKind)
    faults.push(invalid("spec.names.listKind", names.listKind, "kind and listKind may not be the same"));
  if (/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(group) && !metadata.annotations?.[APPROVAL])
    faults.push(
      required(
        `metadata.annotations[${APPROVAL}]`,
        `protected groups must have approval annotation "${APPROVAL}"`,
      ),
    );
  return faults;
}

function checkVersions({ spec, status }: Crd): Fault[] {
  const versions: CrdVersion[] = spec.versions ?? [];
  const names = versions.map(({ name }) => name);
  const stored = status.storedVersions ?? [];
  const faults = stored.flatMap((name, index) =>
    names.includes(name)
      ? []
      : [invalid(`status.storedVersions[${index}]`, name, "missing from spec.versions")],
  );
  if (new Set(names).size < names.length)
    faults.push(invalid("spec.versions", names, "must contain unique version names"));
  const storage = versions.filter((version) => version.storage);
  if (storage.length !== 1) faults.push(invalid("spec.versions", names, ONE_STORAGE_VERSION));
  if (stored.length === 0)
    return [...faults, invalid("status.storedVersions", null, "must have at least one stored version")];
  for (const { name } of storage.filter((version) => !stored.includes(version.name)))
    faults.push(invalid("status.storedVersions", stored, `must have the storage version ${name}`));
  return faults;
}

function checkConversion({ spec: { conversion, preserveUnknownFields } }: Crd): Fault[] {
  const { strategy, webhook } = conversion;
  const path = "spec.conversion.webhookClientConfig";
  const faults: Fault[] = [];
  if (strategy === "Webhook" && !webhook)
    faults.push(required(path, "required when strategy is set to Webhook"));
  if (strategy !== "Webhook" && webhook)
    faults.push(forbidden(path, "should not be set when strategy is not set to Webhook"));
  if (preserveUnknownFields) faults.push(invalid("spec.preserveUnknownFields", true, "cannot set to true"));
  return faults;
}
