import { type ConfigSchema, clientsetKeys, crdKeys, rbacKeys } from "../config/schema.js";
import { type Flag, type Flags, UsageError } from "./command.js";
import { type KubernetesVersion, parseKubernetesVersion } from "../../schema/index.js";

const INPUT = "Input:";
export const OUTPUT = "Output:";
const RUN = "Run:";

/** A flag that sets the config key of the same name. */
export function setting<Type extends Flag["type"]>(
  type: Type,
  group: string,
  schema: ConfigSchema,
): Flag & { type: Type } {
  return { type, group, description: schema.description ?? "", choices: schema.enum ?? schema.items?.enum };
}

/** The value of `--kubernetes`, which may have a patch number. */
export function kubernetesFlag(text: string | undefined): KubernetesVersion | undefined {
  try {
    return text === undefined ? undefined : parseKubernetesVersion(text);
  } catch (error) {
    throw new UsageError(`--kubernetes: ${(error as Error).message}`);
  }
}

export const runFlags = {
  config: {
    type: "string",
    short: "c",
    group: RUN,
    description: "The config file (default: the nearest kgen.config.*)",
  },
  target: {
    type: "list",
    short: "t",
    group: RUN,
    description: "Build only the config's targets of these names",
  },
  check: {
    type: "boolean",
    group: RUN,
    description: "Write nothing; name stale, missing and extra files, and exit 1",
  },
  dryRun: { type: "boolean", group: RUN, description: "Write nothing; list what would change" },
  watch: { type: "boolean", short: "w", group: RUN, description: "Generate again whenever an input changes" },
  quiet: { type: "boolean", short: "q", group: RUN, description: "Print only errors" },
  json: { type: "boolean", group: RUN, description: "Print the report as one line of JSON" },
} as const satisfies Flags;

export const styleFlags = {
  headerFile: setting("string", OUTPUT, clientsetKeys.headerFile),
  format: {
    type: "boolean",
    group: OUTPUT,
    description: "Always run prettier, or never with --no-format (default: where the project uses it)",
  },
} as const satisfies Flags;

export const targetFlags = {
  include: setting("list", INPUT, clientsetKeys.include),
  exclude: setting("list", INPUT, clientsetKeys.exclude),
  allowUnresolved: setting("boolean", INPUT, clientsetKeys.allowUnresolved),
  allowIgnoredMarkers: setting("boolean", INPUT, clientsetKeys.allowIgnoredMarkers),
  kubernetes: setting("string", INPUT, clientsetKeys.kubernetes),
  output: { ...setting("string", OUTPUT, clientsetKeys.output), short: "o" },
  ...styleFlags,
} as const satisfies Flags;

export const rbacFlags = {
  output: targetFlags.output,
  roleName: setting("string", OUTPUT, rbacKeys.roleName),
  serviceAccount: setting("string", OUTPUT, rbacKeys.serviceAccount),
  ...styleFlags,
} as const satisfies Flags;

export const crdFlags = {
  ...targetFlags,
  embeddedObjectMeta: setting("boolean", OUTPUT, crdKeys.embeddedObjectMeta),
  maxDescriptionLength: setting("integer", OUTPUT, crdKeys.maxDescriptionLength),
} as const satisfies Flags;

export const clientsetFlags = {
  builtin: setting("list", INPUT, clientsetKeys.builtin),
  fromCluster: setting("boolean", INPUT, clientsetKeys.fromCluster),
  kubeconfig: setting("string", INPUT, clientsetKeys.kubeconfig),
  context: setting("string", INPUT, clientsetKeys.context),
  ...targetFlags,
  importExtension: setting("string", OUTPUT, clientsetKeys.importExtension),
  typesOnly: setting("boolean", OUTPUT, clientsetKeys.typesOnly),
  standalone: setting("boolean", OUTPUT, clientsetKeys.standalone),
  runtime: setting("string", OUTPUT, clientsetKeys.runtime),
  package: setting("string", OUTPUT, clientsetKeys.package),
  packageVersion: setting("string", OUTPUT, clientsetKeys.packageVersion),
  packageExports: setting("list", OUTPUT, clientsetKeys.packageExports),
  plugin: setting("list", OUTPUT, clientsetKeys.plugins),
} as const satisfies Flags;
