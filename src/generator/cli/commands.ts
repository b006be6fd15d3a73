import type { Command } from "./command.js";

/** Each is imported only when it runs. A name may have several words. */
export const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  clientset: async () => (await import("./commands/clientset.js")).clientset,
  runtime: async () => (await import("./commands/runtime.js")).runtime,
  crd: async () => (await import("./commands/crd.js")).crd,
  docs: async () => (await import("./commands/docs.js")).docs,
  jsonschema: async () => (await import("./commands/jsonschema.js")).jsonschema,
  rbac: async () => (await import("./commands/rbac.js")).rbac,
  webhook: async () => (await import("./commands/webhook.js")).webhook,
  generate: async () => (await import("./commands/generate.js")).generate,
  update: async () => (await import("./commands/update.js")).update,
  diff: async () => (await import("./commands/diff.js")).diff,
  validate: async () => (await import("./commands/validate.js")).validate,
  init: async () => (await import("./commands/init.js")).init,
  "create api": async () => (await import("./commands/create-api.js")).createApi,
  "create controller": async () => (await import("./commands/create-controller.js")).createController,
  "create webhook": async () => (await import("./commands/create-webhook.js")).createWebhook,
  completion: async () => (await import("./commands/completion.js")).completion,
};

/** What the commands that share a first word do. */
export const GROUPS: Readonly<Record<string, string>> = {
  create:
    "Add a kind (create api), a controller (create controller) or webhooks (create webhook) to an operator project",
};

export function commandIn(args: readonly string[]): string | undefined {
  return Object.keys(COMMANDS).find((name) => name.split(" ").every((word, index) => args[index] === word));
}
