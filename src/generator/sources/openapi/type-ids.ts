import type { TypeId } from "../model.js";

const COMPONENTS = "#/components/schemas/";

/** The name of the component that a `$ref` points to, if it points to one. */
export function componentNameOf($ref: string): string | undefined {
  if (!$ref.startsWith(COMPONENTS)) return undefined;
  return $ref.slice(COMPONENTS.length).replaceAll("~1", "/").replaceAll("~0", "~");
}

/** Undoes the servers' spelling of Go types: `io.k8s.api.core.v1.Pod` is `k8s.io/api/core/v1.Pod`. */
export function typeIdOf(componentName: string): TypeId {
  if (componentName.includes("/")) return componentName;
  const labels = componentName.split(".");
  const name = labels.pop() ?? componentName;
  const hostLength = componentName.startsWith("io.k8s.sigs.") ? 3 : 2;
  const importPath = [labels.slice(0, hostLength).reverse().join("."), ...labels.slice(hostLength)].join("/");
  return `${importPath}.${name}`;
}

/** The name under which a server publishes the schema of a CRD's version. */
export function customResourceName(group: string, version: string, kind: string): string {
  return [...group.split(".").reverse(), version, kind].join(".");
}
