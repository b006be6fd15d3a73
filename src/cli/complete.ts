import { describeCommands } from "./yargs.js";

/** What yargs' scripts call the command with. */
const COMPLETION_FLAG = "--get-yargs-completions";

/** Lines that could complete the last word, in the format of `$SHELL`. None leaves the shell to offer files. */
export async function complete(words: readonly string[]): Promise<string[]> {
  const current = words.at(-1) ?? "";
  const parser = (await describeCommands([])).exitProcess(false);
  const lines = await parser.getCompletion(["kgen", ...words]);
  return lines.filter((line) => line.startsWith(current) && line.startsWith("-") === current.startsWith("-"));
}

export async function completionScript(shell: string): Promise<string> {
  process.env["SHELL"] = shell;
  let script = "";
  const parser = (await describeCommands([])).completion("script");
  parser.parseSync(["script"], {}, (_error, _argv, output) => {
    script = output;
  });
  return (
    script
      .replaceAll("kgen script", `kgen completion ${shell}`)
      // $SHELL is the login shell, which need not be the one that asks.
      .replace(`kgen ${COMPLETION_FLAG}`, `env SHELL=${shell} kgen ${COMPLETION_FLAG}`)
      // Most arguments are paths, and -f would keep fish from offering them.
      .replace("complete -f ", "complete ")
  );
}
