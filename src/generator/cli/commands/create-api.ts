import { Diagnostics } from "../../common/diagnostics.js";
import { defineCommand, EXIT } from "../command.js";
import { createFlags, generateProject, printCreated, requireKind, requireName } from "../scaffolding.js";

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
    const cwd = process.cwd();
    const options = {
      ...flags,
      ...requireKind(flags),
      cwd,
      plural: flags.plural && requireName("plural", flags.plural),
    };
    const { findProject } = await import("../../scaffold/project.js");
    const scaffold = await import("../../scaffold/create-api.js");
    const diagnostics = new Diagnostics();
    const project = findProject(cwd, diagnostics);
    const created = project && scaffold.createApi(project, options, diagnostics);
    if (!printCreated(created?.files ?? [], diagnostics) || project === undefined) return EXIT.failed;
    if (created?.copyOf !== undefined) {
      process.stdout.write(
        `${options.version} is a copy of ${created.copyOf}, which is still the stored version. Before their fields differ, run:\n` +
          `  kgen create webhook --group ${options.group} --version ${created.copyOf} --kind ${options.kind} --conversion\n`,
      );
    }
    return generate ? generateProject(cwd) : EXIT.ok;
  },
});
