import { clientsetKeys } from "../../config/schema.js";
import { build } from "../build.js";
import { defineCommand } from "../command.js";
import { clientsetFlags, runFlags } from "../flags.js";

export const clientset = defineCommand({
  summary: "Generate types, clients, listers and informers",
  positionals: { name: "inputs", description: clientsetKeys.inputs.description ?? "" },
  flags: { ...clientsetFlags, ...runFlags },
  examples: [
    ["kgen clientset crds/ -o src/gen", "From a folder of CRDs"],
    ["kubectl get crd -o yaml | kgen clientset - -o src/gen", "From standard input"],
    [
      "kgen clientset ./api/... --builtin core/v1,apps/v1 -o src/gen",
      "From Go or TypeScript packages, with built-in kinds",
    ],
    ["kgen clientset charts/farm -o src/gen", "From a Helm chart, or likewise a kustomization"],
    ["kgen clientset 'git+https://example.com/farm.git//config/crd?ref=v1.2.0' -o src/gen", "From a Git tag"],
    ["kgen clientset --from-cluster --include '*.example.com' -o src/gen", "From what a cluster serves"],
    ["kgen clientset crds/ -o sdk --package @acme/farm-client", "As an npm package"],
    ["kgen clientset --check", "Fail if a target of kgen.config.ts is out of date"],
  ],
  run: (inputs, flags) => build("clientset", inputs, flags),
});
