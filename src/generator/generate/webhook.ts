import type { WebhookTarget } from "../config/config.js";
import { emitWebhooks } from "../emit/webhook.js";
import { serviceReferenceOf } from "../sources/webhook/webhook.js";
import { renderHeader } from "../output/header.js";
import { readWebhooks, WEBHOOK_EXAMPLE } from "../sources/webhook/index.js";
import type { Generator } from "./generator.js";
import { kustomizationOf } from "./kustomization.js";

/** controller-gen's, which a Kubebuilder project's kustomization renames. */
const DEFAULT_SERVICE = "system/webhook-service";

export const webhookGenerator: Generator<WebhookTarget> = {
  async produce({ inputs, service, configurationName, injectCaFrom, kustomization }, context) {
    const { base, cwd, licence, diagnostics } = context;
    const { webhooks, names, watchPaths } = await readWebhooks(
      { inputs, base, cwd, service: serviceReferenceOf(service ?? DEFAULT_SERVICE) },
      diagnostics,
    );
    // With a kustomization, the folder is part of a deployment whether or not there are webhooks yet.
    if (webhooks.length === 0 && !kustomization && !diagnostics.hasErrors) {
      diagnostics.error({
        message: `found no +kubebuilder:webhook marker in ${inputs.join(", ")}`,
        fix: `if there are no webhooks, remove this target and its output; otherwise add a comment such as // ${WEBHOOK_EXAMPLE}`,
      });
    }
    const files = emitWebhooks(webhooks, {
      header: renderHeader("yaml", { generator: "webhook", licence }),
      names: {
        mutating: names.mutating ?? configurationName,
        validating: names.validating ?? configurationName,
      },
      injectCaFrom,
    });
    if (kustomization) files.push(kustomizationOf(files, "webhook", context));
    return { files, watchPaths, kinds: [], skipped: new Map() };
  },
};
