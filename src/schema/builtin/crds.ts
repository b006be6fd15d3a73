// What a server checks of a CustomResourceDefinition.
import { type Fault, forbidden, invalid, isEqual, required, unsupported } from "../../core/index.js";
import { letterLabelRule, type NameRule } from "../names.js";
import { checkNameIfSet, checkUnchanged, faultIf, type KindRules } from "./checks.js";
import { type Crd, type CrdVersion, isEstablished } from "./crd.js";
import { checkSchemas } from "./crd-schema.js";
import type { ApiObject } from "./objects.js";

const SCOPES = ["Cluster", "Namespaced"];
const COLUMN_TYPES = ["boolean", "date", "integer", "number", "string"];
const APPROVAL = "api-approved.kubernetes.io";
const ONE_STORAGE_VERSION = "must have exactly one version marked as storage version";

export const CUSTOM_RESOURCE_DEFINITION: KindRules = {
  prepare(object) {
    const { spec, status } = object as Crd;
    const storage = spec.versions?.find((version) => version.storage)?.name;
    if (storage !== undefined)
      status.storedVersions = [...new Set([...(status.storedVersions ?? []), storage])];
  },
  check: (crd, old, kubernetes) => [
    ...checkNames(crd as Crd, old),
    ...checkSpellings(crd as Crd),
    ...checkVersions(crd as Crd),
    ...checkColumns(crd as Crd),
    ...checkScales(crd as Crd),
    ...checkConversion(crd as Crd),
    ...checkSchemas(crd as Crd, old as Crd | undefined, kubernetes),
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

const kindRule: NameRule = (kind) => letterLabelRule(kind.toLowerCase());

function checkSpellings({ spec: { names, versions } }: Crd): Fault[] {
  const check = (path: string, name: unknown): Fault[] =>
    checkNameIfSet(`spec.${path}`, name, letterLabelRule);
  return [
    ...(["kind", "listKind"] as const).flatMap((key) =>
      checkNameIfSet(`spec.names.${key}`, names[key], kindRule),
    ),
    ...(["plural", "singular"] as const).flatMap((key) => check(`names.${key}`, names[key])),
    ...(["shortNames", "categories"] as const).flatMap((key) =>
      (names[key] ?? []).flatMap((name, index) => check(`names.${key}[${index}]`, name)),
    ),
    ...(versions ?? []).flatMap(({ name }, index) => check(`versions[${index}].name`, name)),
  ];
}

/** The server names a part that all versions share by its place in the older API. */
function partsOf<Key extends keyof CrdVersion>(
  { spec }: Crd,
  key: Key,
): [at: string, part: CrdVersion[Key]][] {
  const parts = (spec.versions ?? []).map((version) => version[key]);
  return parts.every((part) => isEqual(part, parts[0]))
    ? parts.slice(0, 1).map((part) => [`spec.${key}`, part])
    : parts.map((part, index) => [`spec.versions[${index}].${key}`, part]);
}

function checkColumns(crd: Crd): Fault[] {
  return partsOf(crd, "additionalPrinterColumns").flatMap(([at, columns = []]) =>
    columns.flatMap(({ type, jsonPath }, index) => [
      ...faultIf(
        type && !COLUMN_TYPES.includes(type),
        invalid(`${at}[${index}].type`, type, `must be one of ${COLUMN_TYPES.join(", ")}`),
      ),
      ...faultIf(
        jsonPath && !jsonPath.startsWith("."),
        invalid(`${at}[${index}].JSONPath`, jsonPath, "must be a simple json path starting with ."),
      ),
    ]),
  );
}

function checkScales(crd: Crd): Fault[] {
  return partsOf(crd, "subresources").flatMap(([at, { scale } = {}]) =>
    (["spec", "status"] as const).flatMap((part) => {
      const path = scale?.[`${part}ReplicasPath`];
      return faultIf(
        path && !path.startsWith(`.${part}.`),
        invalid(`${at}.scale.${part}ReplicasPath`, path, `should be a json path under .${part}`),
      );
    }),
  );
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
