import type { FallbackCompletionFunction } from "yargs";
import { COMPLETION_FLAG } from "./command.js";
import { describeCommands } from "./yargs.js";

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
