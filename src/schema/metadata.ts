import {
  childPath,
  type Fault,
  invalid,
  type JsonObject,
  type ObjectMeta,
  type OwnerReference,
  required,
  tooLong,
} from "../core/index.js";
import { byteLength } from "./addresses.js";
import { isAtLeast, type KubernetesVersion } from "./kubernetes-version.js";
import {
  labelRule,
  labelValueRule,
  letterLabelRule,
  type NameRule,
  pathSegmentRule,
  qualifiedNameRule,
} from "./names.js";

const ANNOTATION_BYTES = 256 * 1024;

export function checkName(path: string, name: string, rule: NameRule): Fault[] {
  const problem = rule(name);
  return problem === undefined ? [] : [invalid(path, name, problem)];
}

/** The rules that every object's metadata follows. Its fields must already have the right types. */
export function checkMetadata(
  metadata: ObjectMeta,
  nameRule: NameRule,
  kubernetes: KubernetesVersion,
  path = "metadata",
): Fault[] {
  const { name, generateName, namespace, generation = 0, labels = {}, annotations = {} } = metadata;
  // A prefix may end in a hyphen, because more follows.
  const prefixRule: NameRule = (prefix) => nameRule(prefix.replace(/.-$/, "a"));
  return [
    ...(generateName ? checkName(`${path}.generateName`, generateName, prefixRule) : []),
    ...(name
      ? checkName(`${path}.name`, name, nameRule)
      : [required(`${path}.name`, "name or generateName is required")]),
    ...(namespace ? checkName(`${path}.namespace`, namespace, labelRule) : []),
    ...(generation < 0
      ? [invalid(`${path}.generation`, generation, "must be greater than or equal to 0")]
      : []),
    ...checkLabels(`${path}.labels`, labels),
    ...checkAnnotations(`${path}.annotations`, annotations),
    ...checkOwners(`${path}.ownerReferences`, metadata.ownerReferences ?? [], kubernetes),
    ...checkFinalizers(`${path}.finalizers`, metadata.finalizers ?? []),
  ];
}

export function checkLabels(path: string, labels: Record<string, string>): Fault[] {
  return Object.entries(labels).flatMap(([key, value]) => [
    ...checkName(path, key, qualifiedNameRule),
    ...checkName(path, value, labelValueRule),
  ]);
}

export function checkAnnotations(path: string, annotations: Record<string, string>): Fault[] {
  const faults = Object.keys(annotations).flatMap((key) =>
    checkName(path, key, (name) => qualifiedNameRule(name.toLowerCase())),
  );
  const size = byteLength(Object.entries(annotations).flat().join(""));
  return size > ANNOTATION_BYTES ? [...faults, tooLong(path, ANNOTATION_BYTES)] : faults;
}

function checkOwners(
  path: string,
  owners: readonly Partial<OwnerReference>[],
  kubernetes: KubernetesVersion,
): Fault[] {
  const faults: Fault[] = [];
  const isIndexed = isAtLeast(kubernetes, "1.37");
  for (const [index, owner] of owners.entries()) {
    const { apiVersion, kind } = owner;
    const at = isIndexed ? `${path}[${index}]` : path;
    for (const field of ["apiVersion", "kind", "name", "uid"] as const) {
      if (!owner[field])
        faults.push(
          isIndexed ? required(`${at}.${field}`) : invalid(`${at}.${field}`, "", "must not be empty"),
        );
    }
    if (apiVersion && !/^(?:[^/]*\/)?[^/]+$/.test(apiVersion))
      faults.push(invalid(`${at}.apiVersion`, apiVersion, "must be <group>/<version> or <version>"));
    if (apiVersion === "v1" && kind === "Event")
      faults.push(invalid(at, owner, "an Event may not be an owner"));
  }
  const controllers = owners
    .filter(({ controller }) => controller)
    .map(({ kind, name }) => `${kind}/${name}`);
  if (controllers.length > 1) {
    faults.push(invalid(path, controllers, "Only one reference can have Controller set to true"));
  }
  return faults;
}

function checkFinalizers(path: string, finalizers: readonly string[]): Fault[] {
  const faults = finalizers.flatMap((finalizer) => checkName(path, finalizer, qualifiedNameRule));
  if (finalizers.includes("orphan") && finalizers.includes("foregroundDeletion")) {
    faults.push(invalid(path, finalizers, "finalizer orphan and foregroundDeletion cannot be both set"));
  }
  return faults;
}

/** For a field marked `x-kubernetes-embedded-resource`. Fields of the wrong type are reported elsewhere. */
export function checkEmbeddedResource(
  { apiVersion, kind, metadata }: JsonObject,
  path: string,
  kubernetes: KubernetesVersion,
): Fault[] {
  const faults: Fault[] = [];
  if (apiVersion === undefined) faults.push(required(childPath(path, "apiVersion")));
  else if (typeof apiVersion === "string" && !/^(?!$)[^/]*\/?[^/]*$/.test(apiVersion)) {
    faults.push(
      invalid(childPath(path, "apiVersion"), apiVersion, "must be a version, or a group and a version"),
    );
  }
  if (kind === undefined) faults.push(required(childPath(path, "kind")));
  else if (typeof kind === "string") {
    faults.push(...checkName(childPath(path, "kind"), kind, (name) => letterLabelRule(name.toLowerCase())));
  }
  const named = { name: "unnamed", ...(metadata as ObjectMeta | undefined) };
  return [...faults, ...checkMetadata(named, pathSegmentRule, kubernetes, childPath(path, "metadata"))];
}
