import { resolve } from "node:path";
import type { ClientsetTarget, Config } from "../config/config.js";
import { type ConfigSchema, clientsetSchema, configSchema } from "../config/schema.js";
import { type KeyPath, formatKeyPath, validate } from "../config/validate.js";
import { type GenerateResult, generateError } from "./result.js";

interface RunSettings {
  /** Relative paths start here. Default: the process's working directory. */
  cwd?: string | undefined;
  /** Write nothing; the result's `upToDate` says whether there was anything to write. Default: false. */
  check?: boolean | undefined;
  /** The same as `check`. The two differ on the command line, in the exit code. */
  dryRun?: boolean | undefined;
}

interface ConfigSelection {
  /** A config, or the path of its file. Default: the nearest `kgen.config.*` at or above `cwd`. */
  config?: Config | string | undefined;
  /** The names of the targets to build. Default: all. */
  targets?: readonly string[] | undefined;
}

/** Either one clientset, or the targets of a config. */
export type GenerateOptions = RunSettings & (ClientsetTarget | ConfigSelection);

const settingKeys: Record<keyof RunSettings, ConfigSchema> = {
  cwd: { type: "string" },
  check: { type: "boolean" },
  dryRun: { type: "boolean" },
};
const selectionKeys = { targets: { type: "array", items: { type: "string" } } } as const;

/**
 * Does what the command does, and prints nothing. Rejects with a `GenerateError` that lists every problem.
 *
 * @example
 * await generate({ inputs: ["crds"], output: "src/gen" });
 * const { upToDate } = await generate({ config: "kgen.config.ts", check: true });
 */
export async function generate(options: GenerateOptions = {}): Promise<GenerateResult> {
  const selection = selectionOf(options);
  const { run } = await import("./run.js");
  const write = !options.check && !options.dryRun;
  const { failed, upToDate, targets, diagnostics } = await run({
    ...selection,
    cwd: resolve(options.cwd ?? "."),
    write,
  });
  if (failed) throw generateError(diagnostics);
  return { upToDate, targets, diagnostics };
}

/** Callers in plain JavaScript get the checks that a config file gets. */
function selectionOf(options: GenerateOptions): ConfigSelection {
  const isTarget = Object.keys(options).some(
    (key) => !(key in settingKeys) && key !== "config" && key !== "targets",
  );
  if (isTarget && !("config" in options)) {
    check(options, { ...clientsetSchema, properties: { ...clientsetSchema.properties, ...settingKeys } }, []);
    return { config: { clientset: [options as ClientsetTarget] } };
  }
  const { config, ...rest } = options as ConfigSelection;
  check(
    rest,
    { type: "object", properties: { ...settingKeys, ...selectionKeys }, additionalProperties: false },
    [],
  );
  if (config !== undefined && typeof config !== "string") check(config, configSchema, ["config"]);
  return { config, targets: rest.targets };
}

function check(value: unknown, schema: ConfigSchema, start: KeyPath): void {
  const violations = validate(value, schema, ["options", ...start]);
  if (violations.length === 0) return;
  throw generateError(
    violations.map(({ path, message, fix }) => ({
      severity: "error",
      message: `${formatKeyPath(path)} ${message}`,
      fix,
    })),
  );
}
