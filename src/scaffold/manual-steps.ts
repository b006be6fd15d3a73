// What a project lacks in order to serve webhooks. kgen edits no file of the user's, so it tells them instead.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Config } from "../config/config.js";
import { findConfig, loadConfig } from "../config/load.js";
import { PACKAGE_ROOT } from "../installation.js";
import { Diagnostics } from "../model/diagnostics.js";
import type { Kind } from "../model/model.js";
import { realPath } from "../output/paths.js";
import { filterModel } from "../sources/filter.js";
import { readTextFile } from "../text-file.js";
import { nameFrom } from "./names.js";
import type { Operator, Project } from "./project.js";
import { webhookNameOf, webhookTargets } from "./templates/config.js";
import { CERT_PATH, CERT_SECRET } from "./templates/deployment.js";

export interface Setup {
  root: string;
  operator: Operator;
  config: Config;
  configName: string;
  hasWebhooks: boolean;
}

export interface Wanted {
  kind: Kind;
  admission: boolean;
  conversion: boolean;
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
  return { root, operator: { name, namespace }, config, configName: basename(path), hasWebhooks };
}

/** Empty for a project that this release's `kgen init` made, and a kind of its own. */
export function manualSteps(setup: Setup, wanted: Wanted): string[] {
  const lacks = (file: string, text: string): boolean => {
    const path = join(setup.root, file);
    return !existsSync(path) || !readTextFile(path).includes(text);
  };
  const isUnwired = lacks("src/main.ts", "addWebhooks(");
  const steps = [
    isUnwired && !runsOwnKgen(setup.root) && UPGRADE,
    isUnwired && MAIN,
    lacks("config/manager/manager.yaml", CERT_SECRET) && DEPLOYMENT,
    ...configSteps(setup, wanted),
    isUnwired && lacks("config/kustomization.yaml", "webhook") && APPLY,
  ];
  return steps.filter((step) => step !== false);
}

function runsOwnKgen(root: string): boolean {
  return realPath(join(root, "node_modules/kgen")) === realPath(fileURLToPath(PACKAGE_ROOT));
}

function configSteps(
  { config, configName, operator }: Setup,
  { kind, admission, conversion }: Wanted,
): string[] {
  const steps: string[] = [];
  const add = (where: string, lines: string): number =>
    steps.push(`In ${configName}, add ${where}, then run \`npm run generate\`:\n${lines}`);
  if (admission && !config.webhook?.length) add("beside the rbac targets", webhookTargets(operator));

  const name = `${kind.group}/${kind.kind}`;
  const converting = config.crd?.find(({ conversionService }) => conversionService !== undefined);
  if (conversion && converting === undefined) {
    const webhook = webhookNameOf(operator);
    add(
      "to the crd target",
      `  conversionKinds: ["${name}"],\n  conversionService: "${webhook}",\n  injectCaFrom: "${webhook}",`,
    );
  } else if (
    conversion &&
    converting?.conversionKinds !== undefined &&
    !isChosen(kind, converting.conversionKinds)
  ) {
    add("to conversionKinds", `  "${name}"`);
  }

  const groupVersion = `${kind.group || "core"}/${kind.version}`;
  const generated = (config.clientset ?? []).flatMap(({ builtin = [] }) => builtin);
  if (kind.builtin && !generated.includes("all") && !isChosen(kind, generated)) {
    add("to the clientset's builtin", `  "${groupVersion}"`);
  }
  return steps;
}

function isChosen(kind: Kind, include: readonly string[]): boolean {
  const model = { kinds: [kind], types: new Map() };
  return include.length > 0 && filterModel(model, { include }, new Diagnostics()).kinds.length > 0;
}

const UPGRADE = `If the kgen in vendor/ is older than this one, put a tarball of this one there and run:
  npm install ./vendor/<file>`;

const MAIN = `In src/main.ts, add the import, the Manager's option, and the call before \`manager.run()\`:
  import { addWebhooks } from "./webhooks/index.js";
  webhooks: process.env.WEBHOOK_CERT_PATH ? { certDir: process.env.WEBHOOK_CERT_PATH } : undefined,
  await addWebhooks(manager);`;

const DEPLOYMENT = `In config/manager/manager.yaml, add to the container:
  env: [{ name: WEBHOOK_CERT_PATH, value: ${CERT_PATH} }]
  volumeMounts: [{ name: ${CERT_SECRET}, mountPath: ${CERT_PATH}, readOnly: true }]
and beside the containers:
  volumes: [{ name: ${CERT_SECRET}, secret: { secretName: ${CERT_SECRET} } }]`;

const APPLY = `Deploy config/webhook too, to a cluster that has cert-manager:
  kubectl apply -f config/manager -f config/crd -f config/rbac -f config/webhook`;
