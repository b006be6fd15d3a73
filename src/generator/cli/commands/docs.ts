import { clientsetKeys } from "../../config/schema.js";
import { build } from "../build.js";
import { defineCommand } from "../command.js";
import { runFlags, targetFlags } from "../flags.js";

export const docs = defineCommand({
  summary: "Generate a Markdown reference",
  positionals: { name: "inputs", description: clientsetKeys.inputs.description ?? "" },
  flags: { ...targetFlags, ...runFlags },
  examples: [
    ["kgen docs crds/ -o site/api", "An index, and a page for each version of each kind"],
    ["kgen docs ./api/... -o site/api", "From Go or TypeScript packages"],
    ["kgen docs --check", "Fail if a target of kgen.config.ts is out of date"],
  ],
  run: (inputs, flags) => build("docs", inputs, flags),
});
