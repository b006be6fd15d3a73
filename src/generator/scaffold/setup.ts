// How a project is set up, as far as its webhooks go.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Config } from "../config/config.js";
import { findConfig, loadConfig } from "../config/load.js";
import { Diagnostics } from "../common/diagnostics.js";
import type { Kind } from "../sources/model.js";
import { filterModel } from "../sources/filter.js";
import { nameFrom } from "./names.js";
import type { Operator, Project } from "./project.js";

export interface Setup {
  operator: Operator;
  config: Config;
  configName: string;
  hasWebhooks: boolean;
}

export async function readSetup(
  { root }: Project,
  cwd: string,
  diagnostics: Diagnostics,
): Promise<Setup | undefined> {
  const path = findConfig(root, diagnostics);
  const config = path === undefined ? undefined : await loadConfig(path, cwd, diagnostics);
  if (path === undefined || config === undefined) return undefined;
  const account = config.rbac?.find(({ serviceAccount }) => serviceAccount)?.serviceAccount?.split("/") ?? [];
  const [, name = nameFrom(basename(root))] = account;
  const [namespace = `${name}-system`] = account;
  const folder = join(root, "src/webhooks");
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  const hasWebhooks = files.some((file) => file.endsWith(".webhook.ts"));
  return { operator: { name, namespace }, config, configName: basename(path), hasWebhooks };
}

/** What the config lacks for a kind's webhooks. `create webhook` edits no file, so it tells the user instead. */
export function configSteps({ config, configName }: Setup, kind: Kind, conversion: boolean): string[] {
  const add = (where: string, entry: string): string =>
    `In ${configName}, add "${entry}" to ${where}, then run \`npm run generate\`.`;
  const converted = config.crd?.find(({ conversionKinds }) => conversionKinds)?.conversionKinds;
  const builtin = (config.clientset ?? []).flatMap((target) => target.builtin ?? []);
  const steps: string[] = [];
  if (conversion && converted !== undefined && !isChosen(kind, converted))
    steps.push(add("conversionKinds", `${kind.group}/${kind.kind}`));
  if (kind.builtin && !builtin.includes("all") && !isChosen(kind, builtin))
    steps.push(add("the clientset's builtin", `${kind.group || "core"}/${kind.version}`));
  return steps;
}

export function isChosen(kind: Kind, include: readonly string[]): boolean {
  const model = { kinds: [kind], types: new Map() };
  return include.length > 0 && filterModel(model, { include }, new Diagnostics()).kinds.length > 0;
}
