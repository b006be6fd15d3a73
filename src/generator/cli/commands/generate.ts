import { build } from "../build.js";
import { defineCommand } from "../command.js";
import { runFlags, styleFlags, targetFlags } from "../flags.js";

export const generate = defineCommand({
  summary: "Build every target of the config, CRDs first",
  flags: { kubernetes: targetFlags.kubernetes, ...styleFlags, ...runFlags },
  examples: [
    ["kgen generate", "Everything in the nearest kgen.config.ts"],
    ["kgen generate --check", "Fail if any of it is out of date"],
    ["kgen generate --target operator --watch", "Keep the targets named operator up to date"],
  ],
  run: (_, flags) => build(undefined, [], flags),
});
