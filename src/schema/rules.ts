import {
  canonicalJson,
  distinct,
  duplicate,
  type Fault,
  fieldOf,
  invalid,
  isObject,
  type JsonObject,
  type KindDescriptor,
  type ObjectMeta,
} from "../core/index.js";
import { checkGoValue } from "./go-types.js";
import { checkKeywords } from "./keywords.js";
import type { KubernetesVersion } from "./kubernetes-version.js";
import { checkEmbeddedResource, checkMetadata } from "./metadata.js";
import { nameRuleOf } from "./names.js";
import { type LinkedSchema, walkContainers } from "./linked-schema.js";
import { OBJECT_META } from "./object-meta-schema.js";

const MAX_INT32 = 2 ** 31 - 1;

/** Every fault of a whole object that has been decoded and defaulted. */
export function checkObject(
  object: JsonObject,
  descriptor: KindDescriptor,
  shape: LinkedSchema,
  kubernetes: KubernetesVersion,
): Fault[] {
  const { specReplicasPath, statusReplicasPath } = descriptor.subresources.scale ?? {};
  return distinct([
    ...checkMetadata(
      (object["metadata"] ?? {}) as ObjectMeta,
      nameRuleOf(descriptor, kubernetes),
      kubernetes,
    ),
    ...checkValue(object, shape, "", descriptor, kubernetes),
    ...checkScale(object, [specReplicasPath, statusReplicasPath]),
  ]);
}

/** The faults of one part of an object: OpenAPI's keywords, and Kubernetes' extensions to them. */
export function checkValue(
  value: unknown,
  shape: LinkedSchema,
  at: string,
  { builtin, kind }: KindDescriptor,
  kubernetes: KubernetesVersion,
): Fault[] {
  // Built-in kinds declare list keys for merging, but many allow duplicates, such as two `env` of one name.
  if (builtin) return checkGoValue(value, shape, at, kind);
  const { listKeys, embedded } = checkExtensions(value, shape, at, kubernetes);
  return [...checkKeywords(value, shape, at, kubernetes), ...embedded, ...listKeys];
}

/** The faults of sets and list maps, and those of embedded resources. An update treats the two differently. */
export function checkExtensions(
  value: unknown,
  shape: LinkedSchema,
  at: string,
  kubernetes: KubernetesVersion,
): { listKeys: Fault[]; embedded: Fault[] } {
  const listKeys: Fault[] = [];
  const embedded: Fault[] = [];
  const metadataLists = new Set<unknown>();
  const visit = (inner: unknown, innerShape: LinkedSchema, path: string): void => {
    if (Array.isArray(inner) && !metadataLists.has(inner))
      for (const fault of checkListKeys(inner, innerShape, path)) listKeys.push(fault);
    if (!isObject(inner)) return;
    if (innerShape.id === OBJECT_META) for (const field of Object.values(inner)) metadataLists.add(field);
    if (innerShape["x-kubernetes-embedded-resource"] && path !== "")
      embedded.push(...checkEmbeddedResource(inner, path, kubernetes));
  };
  walkContainers(value, shape, visit, at);
  return { listKeys, embedded };
}

function checkListKeys(items: readonly unknown[], shape: LinkedSchema, path: string): Fault[] {
  const type = shape["x-kubernetes-list-type"];
  if (type !== "set" && type !== "map") return [];
  const stray = type === "map" ? items.findIndex((item) => item !== null && !isObject(item)) : -1;
  if (stray >= 0)
    return [invalid(`${path}[${stray}]`, items[stray], "must be an object for an array of list-type map")];
  const keyOf = (item: unknown): JsonObject => {
    const entries = (shape["x-kubernetes-list-map-keys"] ?? []).map(
      (key) => [key, fieldOf(item, key)] as const,
    );
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  };
  const counts = new Map<string, number>();
  return items.flatMap((item, index) => {
    const identity = type === "set" ? item : keyOf(item);
    const text = canonicalJson(identity);
    counts.set(text, (counts.get(text) ?? 0) + 1);
    return counts.get(text) === 2 ? [duplicate(`${path}[${index}]`, identity)] : [];
  });
}

export function splitJsonPath(jsonPath: string): string[] {
  return jsonPath.replace(/^\./, "").split(".");
}

export function checkScale(object: JsonObject, replicasPaths: readonly (string | undefined)[]): Fault[] {
  return replicasPaths.flatMap((jsonPath) => {
    if (jsonPath === undefined) return [];
    const path = splitJsonPath(jsonPath);
    // Whatever is in the way of the count, and is no object, is judged in its place.
    const replicas = path.reduce<unknown>(
      (value, key) => (isObject(value) ? fieldOf(value, key) : (value ?? undefined)),
      object,
    );
    if (replicas === undefined) return [];
    const fits =
      typeof replicas === "number" && Number.isInteger(replicas) && replicas >= 0 && replicas <= MAX_INT32;
    return fits ? [] : [invalid(path.join("."), replicas, `should be an integer from 0 to ${MAX_INT32}`)];
  });
}
