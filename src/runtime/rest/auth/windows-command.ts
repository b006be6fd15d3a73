import { ConfigError } from "../errors.js";
import { builtin } from "../node/builtins.js";
import type { Environment } from "../options.js";

export interface Launch {
  file: string;
  args: readonly string[];
  /** The arguments are quoted already. */
  verbatim?: boolean;
}

/**
 * Go finds `gcloud` as `gcloud.cmd` and runs it. Node finds only programs, and refuses a batch file unless cmd.exe is
 * named, so such a plugin goes through cmd.exe with each word quoted.
 */
export function launchOnWindows(
  command: string,
  args: readonly string[],
  env: Environment,
  exists: (path: string) => boolean = builtin("node:fs").existsSync,
): Launch {
  const { win32: path } = builtin("node:path");
  const file = findOnWindows(command, env, exists) ?? command;
  if (!/\.(?:cmd|bat)$/i.test(file)) return { file, args };
  const words = [path.normalize(file), ...args];
  // No quoting keeps cmd.exe from acting on these.
  if (/["%\r\n]/.test(words.join(""))) {
    throw new ConfigError(`the batch file ${file} cannot be given a quote, a % or a line break`);
  }
  const line = words.map((word) => (/^[\w.:/@+-]+$/.test(word) ? word : `"${word.replace(/\\+$/, "$&$&")}"`));
  return {
    file: variable(env, "COMSPEC") || "cmd.exe",
    args: ["/d", "/v:off", "/s", "/c", `"${line.join(" ")}"`],
    verbatim: true,
  };
}

export function findOnWindows(
  command: string,
  env: Environment,
  exists: (path: string) => boolean = builtin("node:fs").existsSync,
): string | undefined {
  const { win32: path } = builtin("node:path");
  const extensions = (variable(env, "PATHEXT") || ".COM;.EXE;.BAT;.CMD").split(";").filter(Boolean);
  // As in Go, the working folder is not searched.
  const folders = (variable(env, "PATH") ?? "").replaceAll('"', "").split(";");
  const stems = /[\\/]/.test(command)
    ? [command]
    : folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, command));
  const suffixes = path.extname(command) ? ["", ...extensions] : extensions;
  return stems.flatMap((stem) => suffixes.map((suffix) => stem + suffix)).find(exists);
}

/** Names differ in case, and the plugin's own come last. */
function variable(env: Environment, name: string): string | undefined {
  return Object.entries(env)
    .reverse()
    .find(([key]) => key.toUpperCase() === name)?.[1];
}
