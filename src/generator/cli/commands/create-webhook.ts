import { defineCommand, UsageError } from "../command.js";
import { createFlags, existingGroupFlag, requireKind, runCreate } from "../scaffolding.js";

export const createWebhook = defineCommand({
  summary: "Add a kind's webhooks and their tests to an operator project",
  flags: {
    ...createFlags,
    group: existingGroupFlag,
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
    const name = requireKind(flags.group === "" ? { ...flags, group: "core" } : flags);
    const options = { ...flags, ...name, cwd: process.cwd() };
    if (!flags.defaulting && !flags.validation && !flags.conversion) {
      throw new UsageError("no webhook was chosen", "add --defaulting, --validation or --conversion");
    }
    const scaffold = await import("../../scaffold/create-webhook.js");
    return runCreate(generate, (project, diagnostics) =>
      scaffold.createWebhook(project, options, diagnostics),
    );
  },
});
