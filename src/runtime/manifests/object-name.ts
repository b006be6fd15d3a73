import { parseApiVersion } from "../../core/index.js";
import type { StoredUnstructured } from "../dynamic/unstructured.js";

/** Names an object, and holds none of its content, so it is safe to print. */
export interface ObjectName {
  readonly apiVersion: string;
  readonly kind: string;
  /** Undefined for a cluster-scoped object. */
  readonly namespace: string | undefined;
  readonly name: string;
}

export function nameOf({ apiVersion, kind, metadata: { namespace, name } }: StoredUnstructured): ObjectName {
  return { apiVersion, kind, namespace, name };
}

/** As an ApplySet spells it: `Deployment.apps`, or `Service`. */
export function groupKindOf({ apiVersion, kind }: Pick<ObjectName, "apiVersion" | "kind">): string {
  const { group } = parseApiVersion(apiVersion);
  return group ? `${kind}.${group}` : kind;
}

export function versionKindOf({ apiVersion, kind }: Pick<ObjectName, "apiVersion" | "kind">): string {
  return `${apiVersion} ${kind}`;
}

/** Such as `Deployment.apps "web" in namespace "prod"`. It is the same in every version of the kind. */
export function describeName(object: ObjectName): string {
  const place = object.namespace ? ` in namespace ${JSON.stringify(object.namespace)}` : "";
  return `${groupKindOf(object)} ${JSON.stringify(object.name)}${place}`;
}
