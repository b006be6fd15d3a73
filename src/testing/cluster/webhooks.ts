import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { CONVERT_PATH } from "../../core/index.js";
import { messageOf, type Transport } from "../../runtime/index.js";
import type { CertificatePair } from "./certificates.js";
import type { ControlPlane } from "./control-plane.js";
import type { Crd } from "./crds.js";
import { type Manifest, readManifests, upsert } from "./manifests.js";
import type { TestClusterOptions, WebhookConfigurationSource } from "./options.js";
import { poll } from "./poll.js";
import { LOOPBACK } from "./ports.js";

interface Configuration extends Manifest {
  webhooks?: { clientConfig?: { service?: { path?: string } } }[];
}

/** Validating first: once a mutating webhook applies, it may hide the other kind's canary. */
const KINDS = ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"];
const API_VERSION = "admissionregistration.k8s.io/v1";
const CANARY = "canary.kgen.test";

export function readConfigurations(
  sources: WebhookConfigurationSource | readonly WebhookConfigurationSource[],
): Promise<Configuration[]> {
  return readManifests(sources, KINDS, "webhooks");
}

/** A loopback address for a test's webhook server, and what it takes for the API server to call it. */
export class LocalWebhooks {
  readonly address: string;
  readonly certDir: string;
  readonly #plane: ControlPlane;
  readonly #options: TestClusterOptions;

  constructor(plane: ControlPlane, port: number, options: TestClusterOptions) {
    this.address = `${LOOPBACK}:${port}`;
    this.certDir = join(plane.workspace.folder, "serving-certs");
    this.#plane = plane;
    this.#options = options;
    mkdirSync(this.certDir);
    this.issueCertificate();
  }

  issueCertificate(): CertificatePair {
    const { authority, workspace } = this.#plane;
    const pair = authority.issueServer("webhooks", ["localhost", LOOPBACK]);
    const files = { "tls.key": pair.key, "tls.crt": pair.cert, "ca.crt": authority.cert };
    for (const [name, text] of Object.entries(files)) {
      renameSync(workspace.write(`next-${name}`, text), join(this.certDir, name));
    }
    return pair;
  }

  rewireCrd(crd: Crd): Crd {
    const { webhooks, convertedKinds = [] } = this.#options;
    const { group, names, conversion } = crd.spec ?? {};
    const isListed = convertedKinds.some((one) => one.group === group && one.kind === names?.kind);
    if (!isListed && !(webhooks && conversion?.strategy === "Webhook")) return crd;
    const clientConfig = this.#clientConfig(conversion?.webhook?.clientConfig?.service?.path ?? CONVERT_PATH);
    const webhook = { conversionReviewVersions: ["v1"], ...conversion?.webhook, clientConfig };
    return { ...crd, spec: { ...crd.spec, conversion: { strategy: "Webhook", webhook } } };
  }

  async install(transport: Transport, configurations: readonly Configuration[]): Promise<void> {
    for (const kind of KINDS) {
      const ofKind = configurations.filter((configuration) => configuration.kind === kind);
      for (const configuration of ofKind) {
        await upsert(transport, pathOf(kind), this.#rewire(configuration), "webhooks");
      }
      if (ofKind.length > 0) await waitUntilApplied(transport, kind, this.#plane.timeoutMs);
    }
  }

  /** A webhook that has a URL already is served by something else, and stays as it is. */
  #rewire(configuration: Configuration): Configuration {
    const webhooks = (configuration.webhooks ?? []).map((webhook) => {
      const service = webhook.clientConfig?.service;
      return service ? { ...webhook, clientConfig: this.#clientConfig(service.path ?? "/") } : webhook;
    });
    return { ...configuration, webhooks };
  }

  #clientConfig(path: string): object {
    const url = `https://${this.address}${path.startsWith("/") ? "" : "/"}${path}`;
    return { url, caBundle: btoa(this.#plane.authority.cert) };
  }
}

function pathOf(kind: string): string {
  return `/apis/${API_VERSION}/${kind.toLowerCase()}s`;
}

/**
 * The server reads configurations through a cache of its own, and has no status that says when. It reads them in
 * order, so this writes one more, which refuses only a marked object, and waits for that refusal.
 */
async function waitUntilApplied(transport: Transport, kind: string, timeoutMs: number): Promise<void> {
  const labels = { [CANARY]: crypto.randomUUID() };
  const webhook = {
    name: CANARY,
    clientConfig: { service: { namespace: "default", name: "kgen-canary" } },
    rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["limitranges"], operations: ["CREATE"] }],
    objectSelector: { matchLabels: labels },
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  };
  const metadata = { name: `kgen-canary-${labels[CANARY]}`, labels };
  const body = { apiVersion: API_VERSION, kind, metadata, webhooks: [webhook] };
  const path = "/api/v1/namespaces/default/limitranges";
  const isRefused = (): Promise<boolean> =>
    transport.request({ method: "POST", path, query: { dryRun: "All" }, body: { metadata } }).then(
      () => false,
      (error: unknown) => (/\bwebhook\b/.test(messageOf(error)) ? true : Promise.reject(error)),
    );
  await transport.request({ method: "POST", path: pathOf(kind), body });
  const isApplied = await poll(timeoutMs, isRefused);
  await transport.request({ method: "DELETE", path: `${pathOf(kind)}/${metadata.name}` });
  if (!isApplied) throw new Error(`The server had not read its ${kind}s after ${timeoutMs} ms`);
}
