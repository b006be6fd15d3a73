import { defineCommand } from "../command.js";
import { createFlags, requireKind, requireName, runCreate } from "../scaffolding.js";

export const createApi = defineCommand({
  summary: "Add a kind and its controller to an operator project",
  flags: {
    ...createFlags,
    plural: { type: "string", description: "The resource's name in URLs (default: the English plural)" },
    namespaced: { type: "boolean", description: "--no-namespaced makes the kind cluster-scoped" },
    controller: { type: "boolean", description: "--no-controller writes only the type and a sample" },
  },
  examples: [
    ["kgen create api --group farm --version v1 --kind Manor", "A namespaced kind"],
    ["kgen create api --group farm --version v1 --kind Barn --no-namespaced", "A cluster-scoped one"],
  ],
  async run(_, { generate = true, ...flags }) {
    const options = {
      ...flags,
      ...requireKind(flags),
      cwd: process.cwd(),
      plural: flags.plural && requireName("plural", flags.plural),
    };
    const scaffold = await import("../../scaffold/create-api.js");
    return runCreate(generate, (project, diagnostics) => scaffold.createApi(project, options, diagnostics));
  },
});
