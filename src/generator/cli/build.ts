import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { ClientsetTarget, GeneratorName } from "../config/config.js";
import { clientsetKeys, crdKeys, rbacKeys, webhookKeys } from "../config/schema.js";
import type { Selection } from "../config/jobs.js";
import { run } from "../generate/run.js";
import type { Run } from "../generate/run-jobs.js";
import { EXIT, type FlagValues, UsageError, flagName } from "./command.js";
import { type clientsetFlags, kubernetesFlag, type rbacFlags, type runFlags } from "./flags.js";
import { withProgress } from "./progress.js";
import { type Mode, printReport, succeeded } from "./report.js";

type Settings = FlagValues<typeof clientsetFlags & typeof rbacFlags>;
type BuildFlags = FlagValues<typeof runFlags> & Settings;

/** What every generating command does. Without a `command`, it builds the targets of all. */
export async function build(
  command: GeneratorName | undefined,
  inputs: string[],
  flags: BuildFlags,
): Promise<number> {
  const { config, target, check, dryRun, watch, quiet = false, json = false, ...settings } = flags;
  if (check && dryRun) throw new UsageError("--check and --dry-run exclude each other");
  if (watch && inputs.includes("-"))
    throw new UsageError("--watch cannot read standard input more than once");
  const mode: Mode = check ? "check" : dryRun ? "dry-run" : "write";
  const selection = select(command, inputs, await checkSettings(settings), { config, targets: target });

  const runOnce = async (): Promise<Run> => {
    const result = await withProgress(!quiet && !json, (onProgress) =>
      run({ ...selection, write: mode === "write", onProgress }),
    );
    printReport(result, { mode, quiet, json, remedy: remedy() });
    return result;
  };
  if (watch) return (await import("./watch.js")).watchAndRun(runOnce, { announce: !quiet && !json });
  return succeeded(await runOnce(), mode) ? EXIT.ok : EXIT.failed;
}

/** Holds flags to the rules of the config keys that they set. */
async function checkSettings(given: Settings): Promise<Partial<ClientsetTarget>> {
  // Any folder's name will do, so a plain run need not load the checker.
  if (given.output && Object.keys(given).length === 1) return { output: given.output };
  const { validate } = await import("../config/validate.js");
  const { plugin, ...others } = given;
  const plugins = plugin?.map((name) => (name.startsWith(".") || isFile(name) ? resolve(name) : name));
  const settings = { ...others, ...(plugins && { plugins }) };
  if (given.importExtension === "js" || given.importExtension === "ts")
    settings.importExtension = `.${given.importExtension}`;
  if (given.kubernetes !== undefined) settings.kubernetes = kubernetesFlag(given.kubernetes)!;
  const [violation] = validate(settings, {
    type: "object",
    properties: { ...webhookKeys, ...rbacKeys, ...crdKeys, ...clientsetKeys },
  });
  if (violation !== undefined) {
    throw new UsageError(`--${flagName(String(violation.path[0]))} ${violation.message}`, violation.fix);
  }
  for (const key of ["headerFile", "kubeconfig"] as const) {
    if (settings[key] !== undefined) settings[key] = resolve(settings[key]);
  }
  return settings as Partial<ClientsetTarget>;
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

/** Flags that name a source or an output make up a target of their own. Otherwise the config has the targets. */
function select(
  command: GeneratorName | undefined,
  inputs: string[],
  flags: Partial<ClientsetTarget>,
  fromConfig: Pick<Selection, "config" | "targets">,
): Selection {
  const cwd = process.cwd();
  const { output, builtin, fromCluster } = flags;
  const hasSource = inputs.length > 0 || builtin !== undefined || fromCluster === true;
  if (command === undefined || (!hasSource && output === undefined && flags.package === undefined)) {
    return { cwd, command, flags, ...fromConfig };
  }
  if ((fromConfig.config ?? fromConfig.targets) !== undefined) {
    throw new UsageError(
      "--config and --target take the inputs and the output from the config",
      "leave them out, or leave out the inputs, --output and --package",
    );
  }
  if (command === "runtime" && flags.package === undefined)
    throw new UsageError("the package has no name", "add --package <name>");
  if (!hasSource && command !== "runtime")
    throw new UsageError(
      "no inputs were given",
      `name some: kgen ${command} <inputs> -o ${output ?? "<folder>"}`,
    );
  if (output === undefined) throw new UsageError("no output folder was given", "add -o <folder>");
  return { cwd, command, config: { [command]: [{ ...flags, inputs, output }] } };
}

function remedy(): string {
  const words = process.argv.slice(2).filter((word) => !/^--check(?:=|$)/.test(word));
  return ["kgen", ...words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `"${word}"`))].join(" ");
}
