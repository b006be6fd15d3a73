import type { Clock, InformerFactoryOptions, Shard } from "../../runtime/index.js";
import type { Logger } from "../logger.js";
import type { LeaderElectionOptions } from "./leader-election.js";

export interface ManagerOptions {
  /** Names the Lease, the source of events and the field managers, so keep it from one release to the next. */
  name: string;
  /** Lets several replicas run, of which one reconciles. Default: false, or true with `shard`. */
  leaderElection?: boolean | LeaderElectionOptions | undefined;
  /** Reconciles only this part of the namespaces. Shard 0 also has the cluster-scoped objects. Default: all. */
  shard?: Pick<Shard, "index" | "count"> | undefined;
  /** Where to serve `/healthz` and `/readyz`: `:8081`, or `127.0.0.1:8081`. Default: nowhere. */
  healthAddress?: string | undefined;
  /** Where to serve `/metrics`: `:8443`, or `127.0.0.1:8080`. Default: nowhere. */
  metricsAddress?: string | undefined;
  /**
   * Serves `/metrics` over TLS, to callers whom the API server allows to get that path. False serves plain HTTP to
   * anyone. Default: true, unless the address is a loopback one.
   */
  secureMetrics?: boolean | SecureMetricsOptions | undefined;
  /** Where to serve the handlers given to `webhook` and `conversion`, if there are any. Default: nowhere. */
  webhooks?: WebhookServerOptions | undefined;
  /** For every cache: namespaces, selectors, transforms and the like. */
  informers?: Omit<InformerFactoryOptions, "shard"> | undefined;
  /** How long the caches may take to sync before the manager fails. Default: 120,000. */
  cacheSyncTimeoutMs?: number | undefined;
  /** How long a stop waits for reconcilers and tasks to return. Default: 30,000. */
  shutdownTimeoutMs?: number | undefined;
  /** Default: `jsonLogger()`. */
  logger?: Logger | undefined;
  /** Default: the system's. */
  clock?: Clock | undefined;
}

/** A certificate and its key, as PEM. They are read again whenever they change. */
export interface CertificateFiles {
  certDir?: string | undefined;
  /** Default: `tls.crt`. */
  certName?: string | undefined;
  /** Default: `tls.key`. */
  keyName?: string | undefined;
}

export interface WebhookServerOptions extends CertificateFiles {
  /** Default: `:9443`. */
  address?: string | undefined;
  /** Default: `k8s-webhook-server/serving-certs` in the system's temporary folder, as in controller-runtime. */
  certDir?: string | undefined;
  /** A file in `certDir`. Callers must then show a certificate that this authority signed. Default: none. */
  clientCaName?: string | undefined;
}

export interface SecureMetricsOptions extends CertificateFiles {
  /** Default: none, and the manager signs a certificate itself. */
  certDir?: string | undefined;
  /** Checks each caller with a TokenReview and a SubjectAccessReview. Default: true. */
  authorize?: boolean | undefined;
}

export interface RunOptions {
  /** Stops the manager, as SIGTERM does. */
  signal?: AbortSignal | undefined;
  /** The process signals that stop it. A second one ends the process at once. Default: SIGTERM and SIGINT. */
  stopOn?: readonly string[] | undefined;
}

export interface IdleOptions {
  /** In real time, whatever the manager's clock. Default: 30,000. */
  timeoutMs?: number | undefined;
}

/** Runs until the signal aborts. If it throws before then, the manager fails. */
export type Task = (signal: AbortSignal) => unknown;

export interface TaskOptions {
  /** False runs the task on every replica, and true on the leader, of which each shard has one. Default: true. */
  leaderOnly?: boolean | undefined;
}
