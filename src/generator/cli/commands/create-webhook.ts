import { Diagnostics } from "../../common/diagnostics.js";
import { defineCommand, EXIT, UsageError } from "../command.js";
import { createFlags, generateProject, printCreated, requireKind } from "../scaffolding.js";
import { printable } from "../terminal.js";

export const createWebhook = defineCommand({
  summary: "Add a kind's webhooks and their tests to an operator project",
  flags: {
    ...createFlags,
    defaulting: { type: "boolean", description: "Write a mutating webhook" },
    validation: { type: "boolean", description: "Write a validating webhook" },
    conversion: { type: "boolean", description: "Write converters between this version and the others" },
  },
  examples: [
    ["kgen create webhook --group farm --version v1 --kind Manor --defaulting --validation", "Admission"],
    ["kgen create webhook --group farm --version v1 --kind Manor --conversion", "With v1 as the hub"],
    ["kgen create webhook --group core --version v1 --kind Pod --defaulting", "For a built-in kind"],
  ],
  async run(_, { generate = true, ...flags }) {
    const cwd = process.cwd();
    const options = { ...flags, ...requireKind(flags), cwd };
    if (!flags.defaulting && !flags.validation && !flags.conversion) {
      throw new UsageError("no webhook was chosen", "add --defaulting, --validation or --conversion");
    }
    const { findProject } = await import("../../scaffold/project.js");
    const scaffold = await import("../../scaffold/create-webhook.js");
    const diagnostics = new Diagnostics();
    const project = findProject(cwd, diagnostics);
    const created = project && (await scaffold.createWebhook(project, options, diagnostics));
    if (!printCreated(created?.files ?? [], diagnostics) || created === undefined) return EXIT.failed;
    const code = generate ? await generateProject(cwd) : EXIT.ok;
    printSteps(created.steps);
    return code;
  },
});

function printSteps(steps: readonly string[]): void {
  if (steps.length === 0) return;
  const items = steps.map((step, index) => `${index + 1}. ${printable(step)}`);
  process.stdout.write(`\nkgen changes no file of yours, so this is left for you:\n\n${items.join("\n")}\n`);
}
