// Written by hack/update-builtin.ts. Do not edit.

/** The releases of Kubernetes that kgen knows, oldest first. */
export const KUBERNETES_VERSIONS = ["1.34", "1.35", "1.36", "1.37", "1.38"] as const;
