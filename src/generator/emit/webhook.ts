// Webhooks → their two configurations, named and laid out as controller-gen's.
import { compareText } from "../../core/index.js";
import { caInjection, type ConfigurationNames, type Webhook } from "../sources/webhook/webhook.js";
import { toYaml } from "./crd/yaml.js";
import type { GeneratedFile } from "./options.js";

export interface WebhookOptions {
  header: string;
  names: ConfigurationNames;
  /** `namespace/name` of a cert-manager Certificate. */
  injectCaFrom?: string | undefined;
}

const CONFIGURATIONS = [
  { phase: "mutating", kind: "MutatingWebhookConfiguration" },
  { phase: "validating", kind: "ValidatingWebhookConfiguration" },
] as const;

export function emitWebhooks(webhooks: readonly Webhook[], options: WebhookOptions): GeneratedFile[] {
  if (webhooks.length === 0) return [];
  const { header, names, injectCaFrom } = options;
  // The server calls mutating webhooks in this order, so it must not depend on where a marker stands.
  const sorted = webhooks.toSorted((a, b) => compareText(a.name, b.name));
  const documents = CONFIGURATIONS.flatMap(({ phase, kind }) => {
    const members = sorted.filter(({ mutating }) => mutating === (phase === "mutating"));
    if (members.length === 0) return [];
    return `---\n${toYaml({
      apiVersion: "admissionregistration.k8s.io/v1",
      kind,
      metadata: {
        name: names[phase] ?? `${phase}-webhook-configuration`,
        annotations: injectCaFrom === undefined ? undefined : caInjection(injectCaFrom),
      },
      webhooks: members.map(({ entry }) => entry),
    })}`;
  });
  return [{ path: "manifests.yaml", text: header + documents.join("") }];
}
