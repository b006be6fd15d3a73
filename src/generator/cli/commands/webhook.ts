import { webhookKeys } from "../../config/schema.js";
import { build } from "../build.js";
import { defineCommand } from "../command.js";
import { OUTPUT, runFlags, setting, styleFlags, targetFlags } from "../flags.js";

export const webhook = defineCommand({
  summary: "Generate webhook configurations from +kubebuilder:webhook markers",
  positionals: { name: "sources", description: webhookKeys.inputs.description ?? "" },
  flags: {
    output: targetFlags.output,
    service: setting("string", OUTPUT, webhookKeys.service),
    configurationName: setting("string", OUTPUT, webhookKeys.configurationName),
    injectCaFrom: setting("string", OUTPUT, webhookKeys.injectCaFrom),
    kustomization: setting("boolean", OUTPUT, webhookKeys.kustomization),
    ...styleFlags,
    ...runFlags,
  },
  examples: [
    ["kgen webhook src -o config/webhook --service farm-system/webhook", "From every source file below src/"],
    ["kgen webhook src -o config/webhook --inject-ca-from farm-system/webhook", "With cert-manager's CA"],
  ],
  run: (sources, flags) => build("webhook", sources, flags),
});
