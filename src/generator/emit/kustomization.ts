import { toYaml } from "./crd/yaml.js";
import type { GeneratedFile } from "./options.js";

/** Of the three names that kustomize knows, the one that `kubectl apply -f folder` passes over. */
export const KUSTOMIZATION = "Kustomization";

export function emitKustomization(resources: readonly string[], header: string): GeneratedFile {
  const kustomization = {
    apiVersion: "kustomize.config.k8s.io/v1beta1",
    kind: "Kustomization",
    resources: resources.toSorted(),
  };
  return { path: KUSTOMIZATION, text: header + toYaml(kustomization) };
}
