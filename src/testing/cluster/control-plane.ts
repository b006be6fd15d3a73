import { randomUUID } from "node:crypto";
import { request as httpRequest } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import { text } from "node:stream/consumers";
import type { ClusterBinaries } from "./binaries.js";
import { CertificateAuthority, newSigningKey } from "./certificates.js";
import { ADMIN, type TestClusterOptions, type TokenUser } from "./options.js";
import { poll } from "./poll.js";
import { LOOPBACK, reservePort, type ReservedPort } from "./ports.js";
import { Workspace, type Program } from "./workspace.js";

const DEFAULT_CONTROLLERS = ["garbage-collector-controller", "namespace-controller"];
const PROBE_TIMEOUT_MS = 20_000;

/** The processes of one test cluster. */
export class ControlPlane {
  readonly authority = new CertificateAuthority();
  readonly token = randomUUID();
  readonly workspace = new Workspace();
  readonly timeoutMs: number;
  url = "";
  readonly #binaries: ClusterBinaries;
  readonly #options: TestClusterOptions;
  readonly #ports: ReservedPort[] = [];
  #etcdUrl = "";
  #apiServerFlags: string[] = [];
  #apiServer: Program | undefined;

  constructor(binaries: ClusterBinaries, options: TestClusterOptions) {
    this.#binaries = binaries;
    this.#options = options;
    this.timeoutMs = options.startTimeoutMs ?? 180_000;
  }

  async start(): Promise<void> {
    this.#etcdUrl = `http://${LOOPBACK}:${await this.reservePort()}`;
    const port = await this.reservePort();
    this.url = `https://${LOOPBACK}:${port}`;
    this.#apiServerFlags = this.#configureApiServer(port);
    await this.#startEtcd();
    await this.startApiServer();
  }

  async startApiServer(): Promise<void> {
    if (this.#apiServer !== undefined && this.#apiServer.outcome === undefined) return;
    this.#apiServer = this.workspace.run(this.#binaries.kubeApiserver, this.#apiServerFlags);
    const options = { ca: this.authority.cert, headers: { authorization: `Bearer ${this.token}` } };
    // The default namespace appears a moment after the server calls itself ready.
    for (const path of ["/readyz", "/api/v1/namespaces/default"]) {
      await this.#waitFor(this.#apiServer, () => succeeds(send(this.url + path, options)));
    }
  }

  async killApiServer(): Promise<void> {
    await this.#apiServer?.kill();
  }

  async startControllerManager(kubeconfig: string): Promise<void> {
    const { controllerManager } = this.#options;
    const controllers = typeof controllerManager === "object" ? controllerManager : DEFAULT_CONTROLLERS;
    const port = await this.reservePort();
    const program = this.workspace.run(this.#binaries.kubeControllerManager!, [
      `--kubeconfig=${kubeconfig}`,
      `--controllers=${controllers.join(",")}`,
      "--leader-elect=false",
      `--bind-address=${LOOPBACK}`,
      `--secure-port=${port}`,
      "--tls-cert-file=server.crt",
      "--tls-private-key-file=server.key",
      "--service-account-private-key-file=service-account.key",
      "--root-ca-file=ca.crt",
    ]);
    const health = `https://${LOOPBACK}:${port}/healthz`;
    await this.#waitFor(program, () => succeeds(send(health, { ca: this.authority.cert })));
  }

  async compact(): Promise<void> {
    // A write of its own moves the revision on, so that even the newest resourceVersion falls behind.
    const key = Buffer.from("/kgen/compaction").toString("base64");
    await this.#etcd("put", { key });
    const { header } = JSON.parse(await this.#etcd("put", { key })) as { header: { revision: string } };
    await this.#etcd("compaction", { revision: header.revision, physical: true });
  }

  async stop(): Promise<void> {
    await this.workspace.remove();
    for (const port of this.#ports.splice(0)) port.release();
  }

  /** A free port, which no other test cluster takes until this one stops. */
  async reservePort(): Promise<number> {
    const reserved = await reservePort();
    this.#ports.push(reserved);
    return reserved.port;
  }

  async #startEtcd(): Promise<void> {
    const program = this.workspace.run(this.#binaries.etcd, [
      "--data-dir=etcd",
      `--listen-client-urls=${this.#etcdUrl}`,
      `--advertise-client-urls=${this.#etcdUrl}`,
      `--listen-peer-urls=http://${LOOPBACK}:0`,
      "--unsafe-no-fsync",
      // A lone member still waits out one election before it serves.
      "--heartbeat-interval=20",
      "--election-timeout=100",
    ]);
    await this.#waitFor(program, () => succeeds(send(`${this.#etcdUrl}/health`, {})));
  }

  #etcd(method: string, body: object): Promise<string> {
    return send(`${this.#etcdUrl}/v3/kv/${method}`, { method: "POST" }, JSON.stringify(body));
  }

  #configureApiServer(port: number): string[] {
    const { workspace, authority } = this;
    const server = authority.issueServer();
    const users = [{ ...ADMIN, token: this.token }, ...(this.#options.users ?? [])];
    const signingKey = workspace.write("service-account.key", newSigningKey());
    return [
      `--etcd-servers=${this.#etcdUrl}`,
      `--bind-address=${LOOPBACK}`,
      `--advertise-address=${LOOPBACK}`,
      `--secure-port=${port}`,
      `--tls-cert-file=${workspace.write("server.crt", server.cert)}`,
      `--tls-private-key-file=${workspace.write("server.key", server.key)}`,
      `--client-ca-file=${workspace.write("ca.crt", authority.cert)}`,
      `--token-auth-file=${workspace.write("tokens.csv", users.map(tokenLine).join(""))}`,
      "--authorization-mode=RBAC",
      `--service-account-key-file=${signingKey}`,
      `--service-account-signing-key-file=${signingKey}`,
      "--service-account-issuer=https://kubernetes.default.svc",
      "--service-cluster-ip-range=10.0.0.0/16",
      "--endpoint-reconciler-type=none",
      "--allow-privileged=true",
      // Nothing creates the default service account, without which that plugin refuses every pod.
      "--disable-admission-plugins=ServiceAccount",
      `--watch-cache=${this.#options.watchCache ?? true}`,
      ...(this.#options.apiServerFlags ?? []),
    ];
  }

  async #waitFor(program: Program, isReady: () => Promise<boolean>): Promise<void> {
    const inTime = await poll(this.timeoutMs, () => program.outcome !== undefined || isReady());
    if (inTime && program.outcome === undefined) return;
    const outcome = program.outcome ?? `was not ready after ${this.timeoutMs} ms`;
    throw new Error(`${program.name} ${outcome}. Its log ends:\n${this.workspace.logTail(program.name)}`);
  }
}

function tokenLine({ token, name, groups = [] }: TokenUser): string {
  const fields = [token, name, name, ...(groups.length > 0 ? [groups.join(",")] : [])];
  return `${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(",")}\n`;
}

function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}

/** One request with no retries, proxies or pooling, which a readiness probe must not have. */
function send(url: string, options: RequestOptions, body?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const request = url.startsWith("https:") ? httpsRequest : httpRequest;
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    request(url, { ...options, agent: false, signal }, (response) => {
      text(response).then((reply) => {
        if (response.statusCode === 200) resolve(reply);
        else reject(new Error(`${url} answered ${response.statusCode}: ${reply}`));
      }, reject);
    })
      .on("error", reject)
      .end(body);
  });
}
