// kubectl's preferences may limit which exec plugins a kubeconfig can run.
import { findProgram, foldersOf } from "../../host/find-program.js";
import { findOnWindows } from "../auth/windows-command.js";
import { ConfigError } from "../errors.js";
import { builtin } from "../node/builtins.js";
import type { Environment, ExecOptions } from "../options.js";
import { readConfigFile, type Section } from "./kubeconfig-file.js";
import { kubeFolder } from "./kubeconfig.js";

const API_VERSIONS = /^kubectl\.config\.k8s\.io\/v1(?:alpha1|beta1)?$/;
const POLICY = "credentialPluginPolicy";
const ALLOWLIST = "credentialPluginAllowlist";

/**
 * Throws unless the user's kuberc allows the plugin. Under an allowlist the result names the very file that was
 * allowed, so that a `PATH` in the plugin's own environment cannot choose another.
 */
export async function applyPluginPolicy(exec: ExecOptions, env: Environment): Promise<ExecOptions> {
  const preference = await readPreference(env);
  const allowed = preference && allowedCommands(preference);
  if (!preference || !allowed) return exec;
  const refusal = (reason: string): ConfigError =>
    new ConfigError(
      `${preference.file} does not allow the exec plugin ${JSON.stringify(exec.command)}: ${reason}`,
    );
  if (allowed.length === 0) throw refusal(`its ${POLICY} is DenyAll`);
  const command = locate(exec.command, env);
  if (command === undefined) {
    throw refusal(`it is not installed, or not on PATH\n\n${exec.installHint ?? ""}`.trim());
  }
  if (allowed.some((entry) => locate(entry, env) === command)) return { ...exec, command };
  throw refusal(`${command} is not in its ${ALLOWLIST}`);
}

/** kubectl goes on with a warning if it cannot read the default file, which would turn a slip into AllowAll. */
async function readPreference(env: Environment): Promise<Section | undefined> {
  if (env.KUBERC === "off") return undefined;
  const file = env.KUBERC || builtin("node:path").join(kubeFolder(env), "kuberc");
  if (!env.KUBERC && !builtin("node:fs").existsSync(file)) return undefined;
  const documents = await readConfigFile(file, "kuberc");
  const preference = documents.find(
    (document) =>
      document.raw("kind") === "Preference" && API_VERSIONS.test(document.text("apiVersion") ?? ""),
  );
  if (preference || documents.length === 0) return preference;
  throw new ConfigError(`${file}: the kuberc holds no Preference of kubectl.config.k8s.io/v1 or v1beta1`);
}

/** Undefined if every command is. */
function allowedCommands(preference: Section): string[] | undefined {
  const policy = preference.text(POLICY) ?? "AllowAll";
  if (policy === "Allowlist") {
    const commands = preference.sections(ALLOWLIST).map(commandOf);
    if (commands.length > 0) return commands;
    throw preference.error(ALLOWLIST, "is missing or empty; to allow no plugin, use the policy DenyAll");
  }
  if (policy !== "AllowAll" && policy !== "DenyAll") {
    throw preference.error(POLICY, "must be AllowAll, DenyAll or Allowlist");
  }
  if (preference.raw(ALLOWLIST) !== undefined)
    throw preference.error(ALLOWLIST, `needs ${POLICY}: Allowlist`);
  return policy === "DenyAll" ? [] : undefined;
}

/** kubectl 1.35 calls it `name`. */
function commandOf(entry: Section): string {
  const name = entry.text("name");
  const command = entry.text("command") ?? name;
  if (command === undefined) throw entry.error("command", "is missing");
  if (name !== undefined && name !== command) throw entry.error("name", "differs from command; keep command");
  return command;
}

/** The program's absolute path. Nothing is found by way of the working folder. */
function locate(command: string, env: Environment): string | undefined {
  const path = builtin("node:path");
  const isName = path.basename(command) === command;
  if (!isName && !path.isAbsolute(command)) return undefined;
  if (process.platform === "win32") return findOnWindows(command, env);
  const folders = isName
    ? foldersOf(env.PATH).filter((folder) => path.isAbsolute(folder))
    : [path.dirname(command)];
  return findProgram(path.basename(command), folders);
}
