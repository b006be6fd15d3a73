import { resolve } from "node:path";
import { defineCommand, UsageError } from "../command.js";
import { clientsetFlags } from "../flags.js";
import { createFlags, existingGroupFlag, requireName, runCreate } from "../scaffolding.js";

export const createController = defineCommand({
  summary: "Add a controller for a built-in kind, or for another project's, to an operator project",
  flags: {
    ...createFlags,
    group: existingGroupFlag,
    from: {
      type: "string",
      readsStdin: true,
      description: "Where the kind is defined: any input of `kgen clientset`",
    },
    fromCluster: { type: "boolean", description: "Copy the kind's CRD from a live cluster" },
    kubeconfig: { type: "string", description: clientsetFlags.kubeconfig.description },
    context: { type: "string", description: clientsetFlags.context.description },
  },
  examples: [
    ["kgen create controller --group apps --version v1 --kind Deployment", "A built-in kind"],
    [
      "kgen create controller --group farm.example.com --version v1 --kind Manor --from https://example.com/crds.yaml",
      "Another project's",
    ],
  ],
  async run(_, { generate = true, from, fromCluster, kubeconfig, context, group, version, kind }) {
    if (from !== undefined && fromCluster)
      throw new UsageError("--from and --from-cluster exclude each other");
    if (!fromCluster && (kubeconfig ?? context) !== undefined)
      throw new UsageError("a kubeconfig or context is used only to read a cluster", "add --from-cluster");
    const options = {
      group: requireName("group", group === "" ? "core" : group),
      // These are looked up, and one that is not found gets a suggestion.
      version: version ?? requireName("version", version),
      kind: kind ?? requireName("kind", kind),
      from,
      cluster: fromCluster ? { kubeconfig: kubeconfig && resolve(kubeconfig), context } : undefined,
      cwd: process.cwd(),
      generate,
    };
    const scaffold = await import("../../scaffold/create-controller.js");
    return runCreate(generate, (project, diagnostics) =>
      scaffold.createController(project, options, diagnostics),
    );
  },
});
