import { connect, type Transport } from "../../runtime/index.js";
import { findClusterBinaries, type ClusterBinaries } from "./binaries.js";
import type { CertificatePair } from "./certificates.js";
import type { ControlPlane } from "./control-plane.js";
import { installCrds, readCrds } from "./crds.js";
import {
  ADMIN,
  type CrdSource,
  type TestClusterOptions,
  type TestUser,
  type WebhookConfigurationSource,
} from "./options.js";
import { LocalWebhooks, readConfigurations } from "./webhooks.js";

/** A real etcd and kube-apiserver on loopback. */
export interface TestCluster {
  /** Signed in as the administrator, and closed by `stop()`. */
  readonly transport: Transport;
  /** The path of the administrator's kubeconfig. */
  readonly kubeconfig: string;
  /** `https://127.0.0.1:<port>`. The certificate also names `localhost` and `kubernetes.default.svc`. */
  readonly url: string;
  /** The certificate authority, as PEM. */
  readonly ca: string;
  /** The administrator's bearer token. */
  readonly token: string;
  readonly binaries: ClusterBinaries;
  /** Where the server calls webhooks, and a certificate that it trusts. Give it to a manager as `webhooks`. */
  readonly webhooks: { readonly address: string; readonly certDir: string };
  /** Creates or replaces webhook configurations, points them at `webhooks`, and resolves once they apply. */
  installWebhooks(sources: WebhookConfigurationSource | readonly WebhookConfigurationSource[]): Promise<void>;
  /** Replaces the certificate in `webhooks.certDir` with a new one, and returns that. */
  rotateWebhookCertificate(): CertificatePair;
  /** Creates or replaces CRDs, and resolves once they are served. */
  installCrds(crds: CrdSource | readonly CrdSource[]): Promise<void>;
  /** Signs a client certificate that the server accepts. */
  issueCertificate(user: TestUser): CertificatePair;
  /** Writes a kubeconfig that signs in as this user by certificate, and returns its path. */
  kubeconfigFor(user: TestUser): string;
  /** Kills kube-apiserver without warning. etcd keeps the data. */
  killApiServer(): Promise<void>;
  /** Starts kube-apiserver again on the same port, and resolves once it is ready. */
  startApiServer(): Promise<void>;
  /** `killApiServer()`, then `startApiServer()`. */
  restartApiServer(): Promise<void>;
  /**
   * Discards etcd's history, so that every resourceVersion so far answers 410. The watch cache keeps a
   * history of its own: start without it, or restart the server afterwards.
   */
  compact(): Promise<void>;
  /** All that a program has logged so far. Default: `kube-apiserver`. */
  log(program?: "kube-apiserver" | "etcd" | "kube-controller-manager"): string;
  /** Ends the processes and removes their data. That also happens when this process ends, however it does. */
  stop(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Starts an empty cluster with no nodes, and resolves once it serves `options.crds`. */
export async function startTestCluster(options: TestClusterOptions = {}): Promise<TestCluster> {
  const crds = await readCrds(options.crds ?? []);
  const { webhooks = false } = options;
  const configurations = await readConfigurations(typeof webhooks === "boolean" ? [] : webhooks);
  const binaries = await findClusterBinaries({
    kubernetes: options.kubernetes,
    controllerManager: Boolean(options.controllerManager),
  });
  // Lazily, so that a test of the fake server loads no certificate library.
  const { ControlPlane } = await import("./control-plane.js");
  const plane = new ControlPlane(binaries, options);
  let cluster: TestCluster | undefined;
  try {
    await plane.start();
    cluster = await attach(plane, binaries, options);
    await cluster.installCrds(crds);
    await cluster.installWebhooks(configurations);
    // Last, because the garbage collector looks for new kinds only every 30 seconds.
    if (options.controllerManager) await plane.startControllerManager(cluster.kubeconfig);
    return cluster;
  } catch (error) {
    await (cluster ?? plane).stop();
    throw error;
  }
}

async function attach(
  plane: ControlPlane,
  binaries: ClusterBinaries,
  options: TestClusterOptions,
): Promise<TestCluster> {
  let kubeconfigs = 0;
  const writeKubeconfig = (credentials: object): string =>
    plane.workspace.write(`kubeconfig-${++kubeconfigs}.json`, kubeconfigText(plane, credentials));
  const issueCertificate = ({ name, groups = [] }: TestUser): CertificatePair =>
    plane.authority.issueClient(name, groups);
  const kubeconfigFor = (user: TestUser): string => {
    const { cert, key } = issueCertificate(user);
    return writeKubeconfig({ "client-certificate-data": btoa(cert), "client-key-data": btoa(key) });
  };
  const kubeconfig =
    options.auth === "certificate" ? kubeconfigFor(ADMIN) : writeKubeconfig({ token: plane.token });
  const webhooks = new LocalWebhooks(plane, await plane.reservePort(), options);
  const transport = await connect({ kubeconfig, fieldManager: options.fieldManager ?? "kgen-test" });
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopped ??= transport.close().finally(() => plane.stop()));
  return {
    transport,
    kubeconfig,
    url: plane.url,
    ca: plane.authority.cert,
    token: plane.token,
    binaries,
    webhooks: { address: webhooks.address, certDir: webhooks.certDir },
    installWebhooks: async (sources) => webhooks.install(transport, await readConfigurations(sources)),
    rotateWebhookCertificate: () => webhooks.issueCertificate(),
    installCrds: async (sources) => {
      const crds = (await readCrds(sources)).map((crd) => webhooks.rewireCrd(crd));
      await installCrds(transport, crds, plane.timeoutMs);
    },
    issueCertificate,
    kubeconfigFor,
    killApiServer: () => plane.killApiServer(),
    startApiServer: () => plane.startApiServer(),
    restartApiServer: () => plane.killApiServer().then(() => plane.startApiServer()),
    compact: () => plane.compact(),
    log: (program = "kube-apiserver") => plane.workspace.log(program),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}

function kubeconfigText({ url, authority }: ControlPlane, user: object): string {
  const name = "kgen-test";
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [{ name, cluster: { server: url, "certificate-authority-data": btoa(authority.cert) } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
  return `${JSON.stringify(config, undefined, 2)}\n`;
}
