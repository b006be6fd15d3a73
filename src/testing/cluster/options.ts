/** Someone who signs in to a test cluster. */
export interface TestUser {
  name: string;
  /** `system:masters` may do anything; others need RBAC rules. Default: none. */
  groups?: readonly string[] | undefined;
}

export const ADMIN: TestUser = { name: "admin", groups: ["system:masters"] };

export interface TokenUser extends TestUser {
  token: string;
}

/** A YAML or JSON file, a folder or glob of them, or a CustomResourceDefinition. */
export type CrdSource = string | URL | object;

/** A YAML or JSON file, a folder or glob of them, or a mutating or validating webhook configuration. */
export type WebhookConfigurationSource = string | URL | object;

export interface TestClusterOptions {
  /** A version such as `1.37` or `1.34.3`. Default: `KGEN_KUBERNETES_VERSION`, else whichever is found. */
  kubernetes?: string | undefined;
  /** Installed, and served, by the time the cluster is returned. Other kinds in the files are skipped. */
  crds?: CrdSource | readonly CrdSource[] | undefined;
  /**
   * Webhook configurations to install. They and the conversion webhooks of all CRDs are pointed at
   * `cluster.webhooks`. True does that with no configuration. Default: false, which leaves CRDs as they are.
   */
  webhooks?: boolean | WebhookConfigurationSource | readonly WebhookConfigurationSource[] | undefined;
  /** Kinds whose CRDs get a conversion webhook although their files declare none. Default: none. */
  convertedKinds?: readonly { readonly group: string; readonly kind: string }[] | undefined;
  /** The field manager of the cluster's `transport`. Default: `kgen-test`. */
  fieldManager?: string | undefined;
  /** False serves every read from etcd, so `compact()` expires watches at once. Default: true. */
  watchCache?: boolean | undefined;
  /** Bearer-token users besides the administrator. */
  users?: readonly TokenUser[] | undefined;
  /** How `kubeconfig` and `transport` sign in. The server always accepts both. Default: `token`. */
  auth?: "token" | "certificate" | undefined;
  /** More kube-apiserver flags, such as `--feature-gates=…`. They come last, so they win. */
  apiServerFlags?: readonly string[] | undefined;
  /**
   * Also runs kube-controller-manager. True runs the garbage collector and the namespace controller; a list
   * names the controllers, with `*` for all. Default: false.
   */
  controllerManager?: boolean | readonly string[] | undefined;
  /** How long each program, and each batch of CRDs, may take to become ready. Default: 180,000. */
  startTimeoutMs?: number | undefined;
}
