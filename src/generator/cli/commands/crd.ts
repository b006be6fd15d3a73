import { crdKeys } from "../../config/schema.js";
import { build } from "../build.js";
import { defineCommand } from "../command.js";
import { crdFlags, OUTPUT, runFlags, setting } from "../flags.js";

export const crd = defineCommand({
  summary: "Generate CustomResourceDefinitions from annotated types",
  positionals: { name: "packages", description: crdKeys.inputs.description ?? "" },
  flags: {
    ...crdFlags,
    conversionService: setting("string", OUTPUT, crdKeys.conversionService),
    conversionKinds: setting("list", OUTPUT, crdKeys.conversionKinds),
    allowUnconverted: setting("boolean", OUTPUT, crdKeys.allowUnconverted),
    injectCaFrom: setting("string", OUTPUT, crdKeys.injectCaFrom),
    kustomization: setting("boolean", OUTPUT, crdKeys.kustomization),
    ...runFlags,
  },
  examples: [
    ["kgen crd ./api/... -o config/crd", "From every package below api/"],
    [
      "kgen crd ./api/... -o config/crd --conversion-service farm-system/webhook",
      "With a conversion webhook",
    ],
    ["kgen crd --check", "Fail if a target of kgen.config.ts is out of date"],
  ],
  run: (packages, flags) => build("crd", packages, flags),
});
