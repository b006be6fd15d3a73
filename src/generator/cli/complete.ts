import type { FallbackCompletionFunction } from "yargs";
import { describeCommands } from "./yargs.js";

/** What yargs' scripts call the command with. */
const COMPLETION_FLAG = "--get-yargs-completions";

/** Prints what could complete the last word, in the format of `$SHELL`. Nothing leaves the shell to offer files. */
export async function printCompletions(words: readonly string[]): Promise<void> {
  const current = words.at(-1) ?? "";
  // yargs also offers a short flag with two dashes, and flags where a path is likelier.
  const fits = (line: string): boolean =>
    line.startsWith(current) &&
    !/^--\w(?![\w-])/.test(line) &&
    line.startsWith("-") === current.startsWith("-");
  const filter: FallbackCompletionFunction = (_current, _argv, findAll, done) =>
    findAll((_error, lines = []) => done(lines.filter(fits)));
  const parser = await describeCommands([COMPLETION_FLAG, "kgen", ...words]);
  await parser.exitProcess(false).completion("script", false, filter).parseAsync();
}

export async function completionScript(shell: string): Promise<string> {
  process.env["SHELL"] = shell;
  const parser = (await describeCommands([])).completion("script", false);
  const script = await new Promise<string>(
    (resolve) => void parser.parse(["script"], {}, (_error, _argv, output) => resolve(output)),
  );
  return (
    script
      .replaceAll("kgen script", `kgen completion ${shell}`)
      // $SHELL is the login shell, which need not be the one that asks.
      .replace(`kgen ${COMPLETION_FLAG}`, `env SHELL=${shell} kgen ${COMPLETION_FLAG}`)
      // Most arguments are paths, and -f would keep fish from offering them.
      .replace("complete -f ", "complete ")
  );
}
