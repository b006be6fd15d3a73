import { rbacKeys } from "../../config/schema.js";
import { build } from "../build.js";
import { defineCommand } from "../command.js";
import { rbacFlags, runFlags } from "../flags.js";

export const rbac = defineCommand({
  summary: "Generate roles from +kubebuilder:rbac markers",
  positionals: { name: "sources", description: rbacKeys.inputs.description ?? "" },
  flags: { ...rbacFlags, ...runFlags },
  examples: [
    ["kgen rbac src -o config/rbac --role-name farm-operator", "From every source file below src/"],
    ["kgen rbac src -o config/rbac --service-account farm-system/operator", "With the bindings too"],
  ],
  run: (sources, flags) => build("rbac", sources, flags),
});
