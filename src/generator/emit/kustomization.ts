import { toYaml } from "./crd/yaml.js";
import { type GeneratedFile, KUSTOMIZATION } from "./options.js";

export function emitKustomization(resources: readonly string[], header: string): GeneratedFile {
  const kustomization = {
    apiVersion: "kustomize.config.k8s.io/v1beta1",
    kind: "Kustomization",
    resources: resources.toSorted(),
  };
  return { path: KUSTOMIZATION, text: header + toYaml(kustomization) };
}
