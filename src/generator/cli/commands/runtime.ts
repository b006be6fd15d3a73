import { build } from "../build.js";
import { defineCommand } from "../command.js";
import { clientsetFlags, runFlags, styleFlags } from "../flags.js";

const { output, package: name, packageVersion, packageExports } = clientsetFlags;

export const runtime = defineCommand({
  summary: "Write the runtime as a package that several SDKs share",
  flags: { output, package: name, packageVersion, packageExports, ...styleFlags, ...runFlags },
  examples: [
    ["kgen runtime -o packages/kube --package @acme/kube", "For kgen clientset --runtime @acme/kube"],
    ["kgen runtime --check", "Fail if a runtime target of kgen.config.ts is out of date"],
  ],
  run: (_, flags) => build("runtime", [], flags),
});
