// What the page and its server agree on.

/** The one namespace that the page shows. */
export const NAMESPACE = "default";

/** Where the page's own origin offers the Kubernetes API. */
export const API_PREFIX = "/k8s";
