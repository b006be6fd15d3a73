import type { Clock } from "../clock.js";
import type { HttpMethod, Operation } from "./transport.js";

/** One attempt at a request, as the hooks see it. It holds no credential and no body. */
export interface RequestEvent {
  readonly method: HttpMethod;
  readonly url: string;
  readonly operation: Operation | undefined;
  /** 1 at first, and one more at each retry. */
  readonly attempt: number;
  /** Adds a header, such as `traceparent`, to this attempt. Call it before `onRequest` returns. */
  setHeader(name: string, value: string): void;
}

/** How an attempt ended. For a stream, that is when its headers came. */
export interface ResponseEvent {
  /** The same object that `onRequest` was given. */
  readonly request: RequestEvent;
  /** Undefined if no answer came. */
  readonly status: number | undefined;
  /** Undefined if the attempt succeeded. */
  readonly error: unknown;
  readonly durationMs: number;
  /** Finds the request in the server's audit log. */
  readonly auditId: string | undefined;
}

/** Whom to act as. The authenticated user needs the `impersonate` verb. */
export interface Impersonation {
  user: string;
  uid?: string | undefined;
  groups?: readonly string[] | undefined;
  extra?: Readonly<Record<string, readonly string[]>> | undefined;
}

/** What every transport takes. */
export interface TransportOptions {
  /** Default: that of the kubeconfig context or the pod, else `default`. */
  namespace?: string | undefined;
  /** The field manager of writes that name none. */
  fieldManager?: string | undefined;
  /** Default: `kgen`, or the browser's own. */
  userAgent?: string | undefined;
  /** Added to every request. */
  headers?: Readonly<Record<string, string>> | undefined;
  impersonate?: Impersonation | undefined;
  /**
   * How long one attempt may take; for a stream, how long its headers may. 0 is no limit. The wait for
   * `rateLimit` or `maxConcurrentRequests` does not count.
   * Default: 90,000, which is past the 60 s at which a server gives up by default.
   */
  timeoutMs?: number | undefined;
  /** How often a request is repeated after `Retry-After`, or a GET after a lost connection. Default: 10. */
  maxRetries?: number | undefined;
  /** Requests a second, and how many may go at once after a pause (default: twice `qps`). Default: no limit. */
  rateLimit?: { qps: number; burst?: number | undefined } | undefined;
  /** Receives the server's warnings. Default: each distinct warning goes to `console.warn` once. */
  onWarning?: ((message: string, request: RequestEvent) => void) | undefined;
  /** Called before each attempt. */
  onRequest?: ((request: RequestEvent) => void) | undefined;
  /** Called once after each attempt, however it ended. */
  onResponse?: ((response: ResponseEvent) => void) | undefined;
  /** Default: the system's. */
  clock?: Clock | undefined;
}

export const TRANSPORT_OPTIONS = [
  "namespace",
  "fieldManager",
  "userAgent",
  "headers",
  "impersonate",
  "timeoutMs",
  "maxRetries",
  "rateLimit",
  "onWarning",
  "onRequest",
  "onResponse",
  "clock",
] as const satisfies (keyof TransportOptions)[];

/** A bearer token, or a function that is asked for one before each attempt. */
export type TokenSource = string | (() => string | undefined | Promise<string | undefined>);

/** A command that prints an `ExecCredential`, as in a kubeconfig. */
export interface ExecOptions {
  /** `client.authentication.k8s.io/v1` or `client.authentication.k8s.io/v1beta1`. */
  apiVersion: string;
  command: string;
  args?: readonly string[] | undefined;
  env?: readonly { name: string; value: string }[] | undefined;
  /** Whether the command gets the terminal's input. Required in v1; in v1beta1 the default is `IfAvailable`. */
  interactiveMode?: "Never" | "IfAvailable" | "Always" | undefined;
  /** Describes the cluster in `KUBERNETES_EXEC_INFO`. Default: false. */
  provideClusterInfo?: boolean | undefined;
  /** Passed as that description's `config`. */
  clusterConfig?: unknown;
  /** Shown if the command is not installed. */
  installHint?: string | undefined;
}

/** Where the server is, and how to trust it. */
export interface ClusterOptions {
  /** The server's URL, which may have a path. Without `kubeconfig` or `context`, no kubeconfig is read. */
  server?: string | undefined;
  /** PEM certificates to trust instead of the default roots. */
  ca?: string | undefined;
  /** The same from a file, reread every 5 minutes. */
  caFile?: string | undefined;
  /** Accepts any server certificate. Default: false. */
  insecureSkipTlsVerify?: boolean | undefined;
  /** The name to ask for, and to expect in the server's certificate. Default: the host of `server`. */
  tlsServerName?: string | undefined;
  /** An http, https or socks5 proxy. Default: from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
  proxyUrl?: string | undefined;
  /** Does not ask for gzip. Default: false. */
  disableCompression?: boolean | undefined;
}

/** Who the client is. Giving any of these replaces all the credentials of the kubeconfig. */
export interface CredentialOptions {
  token?: TokenSource | undefined;
  /** Reread every 50 s, and at once after a 401. Wins over `token`. */
  tokenFile?: string | undefined;
  username?: string | undefined;
  password?: string | undefined;
  /** A PEM client certificate. */
  cert?: string | undefined;
  /** Its PEM private key. */
  key?: string | undefined;
  /** Reread every 5 minutes, and at once after a 401. */
  certFile?: string | undefined;
  keyFile?: string | undefined;
  /** Runs only if there is no other credential. */
  exec?: ExecOptions | undefined;
}

/** The part of @kubernetes/client-node's `KubeConfig` that `connect` uses. */
export interface KubeConfigLike {
  getCurrentContext(): string;
  getContextObject(name: string): { cluster: string; user: string; namespace?: string | undefined } | null;
  getCluster(name: string): object | null;
  getUser(name: string): object | null;
  applyToHTTPSOptions?(options: object): Promise<void>;
}

export interface ConnectOptions extends TransportOptions, ClusterOptions, CredentialOptions {
  /**
   * A file, or a `KubeConfig` of @kubernetes/client-node.
   * Default: the files in `KUBECONFIG`, else `~/.kube/config`, else the pod's service account.
   */
  kubeconfig?: string | KubeConfigLike | undefined;
  /** Default: the kubeconfig's `current-context`. */
  context?: string | undefined;
  /** True uses the pod's service account and reads no kubeconfig; false takes nothing from the pod. */
  inCluster?: boolean | undefined;
  /** Default: `/var/run/secrets/kubernetes.io/serviceaccount`. */
  serviceAccountDir?: string | undefined;
  /** Read for `KUBECONFIG`, `KUBERC`, proxies and the like, and inherited by exec plugins. Default: `process.env`. */
  env?: Environment | undefined;
  /** How many requests may be under way at once; others wait. Streams and urgent ones do not count. Default: 64. */
  maxConcurrentRequests?: number | undefined;
}

export type Environment = Readonly<Record<string, string | undefined>>;

export function withoutUndefined<T extends object>(options: T): T {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as T;
}
