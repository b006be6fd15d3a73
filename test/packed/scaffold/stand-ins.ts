// A test cluster has no cert-manager, kubelet or kube-proxy. These do their parts, going only by the applied objects,
// so a name in one manifest that does not match another's makes the check fail.
import { join } from "node:path";
import { expect } from "vitest";
import { fieldAt } from "../../../src/core/json-values.js";
import { CertificateAuthority } from "../../../src/testing/cluster/certificates.js";
import type { TestCluster } from "../../../src/testing/index.js";
import { Folder } from "../../support/folder.js";
import { kubectl } from "../../support/operator.js";

interface Pod {
  metadata: { labels: Record<string, string> };
  spec: {
    containers: [
      {
        command?: string[];
        args: string[];
        ports: { name: string; containerPort: number }[];
        volumeMounts: { name: string; mountPath: string }[];
      },
    ];
    volumes: { name: string; secret: { secretName: string } }[];
  };
}

interface ClientConfig {
  caBundle?: string;
  service: { namespace: string; name: string; port: number };
}

interface Injectable {
  metadata: { annotations?: Record<string, string> };
  webhooks?: { clientConfig: ClientConfig }[];
  spec?: { conversion: { webhook: { clientConfig: ClientConfig } } };
}

export const CERT_MANAGER_CRDS = ["Issuer", "Certificate"].map((kind) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${kind.toLowerCase()}s.cert-manager.io` },
  spec: {
    group: "cert-manager.io",
    names: { kind, plural: `${kind.toLowerCase()}s` },
    scope: "Namespaced",
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
}));

/** One operator's Deployment, run as a process on this machine. */
export class LocalDeployment {
  readonly #cluster: TestCluster;
  readonly #namespace: string;
  readonly #name: string;
  readonly #scratch: Folder;
  readonly #authority = new CertificateAuthority();

  constructor(cluster: TestCluster, namespace: string, name: string, scratch: string) {
    this.#cluster = cluster;
    this.#namespace = namespace;
    this.#name = name;
    this.#scratch = new Folder(join(scratch, "pod"));
  }

  /** Issues the Certificate, mounts its secret, and returns the container's arguments with that mount's path. */
  async mountCertificate(): Promise<string[]> {
    type Spec = { dnsNames: string[]; secretName: string; issuerRef: { kind: string; name: string } };
    const { dnsNames, secretName, issuerRef } = await this.#get<Spec>("certificate/webhook", "spec");
    await this.#get(`${issuerRef.kind}/${issuerRef.name}`);
    const { cert, key } = this.#authority.issueServer("webhook", dnsNames);
    this.#scratch.write({ "tls.crt": cert, "tls.key": key });

    const { containers, volumes } = (await this.#pod()).spec;
    const volume = volumes.find(({ secret }) => secret.secretName === secretName);
    const mount = containers[0].volumeMounts.find(({ name }) => name === volume?.name);
    if (!mount) throw new Error(`the pod does not mount the secret ${secretName}`);
    expect(containers[0].command, "it would replace the image's entry point").toBeUndefined();
    return containers[0].args.map((arg) => arg.replace(mount.mountPath, this.#scratch.path));
  }

  /** The port of the pod to which a Service's port leads. */
  async targetOf(service: string, port: number): Promise<number | undefined> {
    type Spec = { selector: Record<string, string>; ports: { port: number; targetPort: number | string }[] };
    const { selector, ports } = await this.#get<Spec>(`service/${service}`, "spec");
    const pod = await this.#pod();
    expect({ ...pod.metadata.labels, ...selector }).toEqual(pod.metadata.labels);
    const target = ports.find((one) => one.port === port)?.targetPort;
    return pod.spec.containers[0].ports.find(({ name, containerPort }) =>
      [name, containerPort].includes(target ?? 0),
    )?.containerPort;
  }

  /** Injects the CA where the annotation asks for it, and leads the Service to a port on loopback. */
  async routeWebhooksTo(localPort: number): Promise<void> {
    const kinds = "mutatingwebhookconfigurations,validatingwebhookconfigurations,customresourcedefinitions";
    const asking = (await this.#get<Injectable[]>(kinds, "items")).filter(
      ({ metadata }) =>
        metadata.annotations?.["cert-manager.io/inject-ca-from"] === `${this.#namespace}/webhook`,
    );
    const configs = asking.flatMap(({ webhooks, spec }) => webhooks ?? spec?.conversion.webhook ?? []);
    for (const { clientConfig } of configs) {
      expect(await this.targetOf(clientConfig.service.name, clientConfig.service.port)).toBe(9443);
      clientConfig.caBundle = btoa(this.#authority.cert);
      clientConfig.service.port = localPort;
    }
    // The API server still checks the certificate against the Service's own name.
    const alias = {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name: "webhook", namespace: this.#namespace },
      spec: { type: "ExternalName", externalName: "127.0.0.1" },
    };
    this.#scratch.write({ "routed.json": { apiVersion: "v1", kind: "List", items: [alias, ...asking] } });
    await kubectl(this.#cluster, "replace", "-f", join(this.#scratch.path, "routed.json"));
  }

  #pod(): Promise<Pod> {
    return this.#get(`deployment/${this.#name}`, "spec", "template");
  }

  async #get<T>(what: string, ...path: string[]): Promise<T> {
    const text = await kubectl(this.#cluster, "get", what, "-n", this.#namespace, "-o", "json");
    return fieldAt(JSON.parse(text), path) as T;
  }
}
