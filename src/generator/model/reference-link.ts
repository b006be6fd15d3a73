import type { KubernetesVersion } from "../../schema/index.js";
import type { TypeId } from "../sources/model.js";
import type { KubernetesType } from "./kubernetes-types.js";

const REFERENCE = "https://kubernetes.io/docs/reference/generated/kubernetes-api";

/** Whether the type comes from a package that the reference covers. Those of metrics servers, say, do not. */
export function isInReference(id: TypeId | undefined): boolean {
  return /^k8s\.io\/(?:api|(?:apimachinery|apiextensions-apiserver|kube-aggregator)\/pkg\/apis)\//.test(
    id ?? "",
  );
}

/** Where Kubernetes' API reference describes one of its object types. */
export function referenceLink(
  { name, group, version }: KubernetesType,
  kubernetes: KubernetesVersion,
): string {
  const section = group === "meta.k8s.io" ? "meta" : group.replaceAll(".", "-") || "core";
  return `${REFERENCE}/v${kubernetes}/#${name.toLowerCase()}-${version}-${section}`;
}
