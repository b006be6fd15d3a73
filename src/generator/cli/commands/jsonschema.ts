import { clientsetKeys } from "../../config/schema.js";
import { build } from "../build.js";
import { defineCommand } from "../command.js";
import { runFlags, targetFlags } from "../flags.js";

export const jsonschema = defineCommand({
  summary: "Generate JSON Schemas, for editors and kubeconform",
  positionals: { name: "inputs", description: clientsetKeys.inputs.description ?? "" },
  flags: { ...targetFlags, ...runFlags },
  examples: [
    ["kgen jsonschema crds/ -o schemas", "One file for each version of each kind"],
    ["kgen jsonschema ./api/... -o schemas", "From Go or TypeScript packages"],
    ["kgen jsonschema --check", "Fail if a target of kgen.config.ts is out of date"],
  ],
  run: (inputs, flags) => build("jsonschema", inputs, flags),
});
