import { type Crd, isEstablished } from "../../../schema/index.js";
import type { ApiObject } from "../objects.js";

/** The collection of CustomResourceDefinitions. The name of each is also its own kind's collection. */
export const CRDS = "customresourcedefinitions.apiextensions.k8s.io";
export const CLEANUP_FINALIZER = "customresourcecleanup.apiextensions.k8s.io";

/** All that decides how the CRD's kind is served. Undefined while it is not. */
export function servedPartOf(crd: ApiObject | undefined): unknown {
  return crd && isEstablished(crd) ? [crd["spec"], (crd as Crd).status.acceptedNames] : undefined;
}
