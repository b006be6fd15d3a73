import { closest } from "../common/suggest.js";
import type { Diagnostic } from "../common/diagnostics.js";
import { causeOf, errorCode } from "../common/file-errors.js";
import { COMPLETION_FLAG, EXIT, UsageError } from "./command.js";
import { COMMANDS, GROUPS, commandIn } from "./commands.js";
import { parseArguments } from "./parse.js";
import { printDiagnostics, printJson } from "./report.js";

/** Returns the exit code, and never throws. */
export async function runCli(args: string[]): Promise<number> {
  // `kgen ... | head` closes the pipe early, which is no fault.
  process.stdout.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") throw error;
  });
  const name = commandIn(args);
  try {
    return await dispatch(args, name);
  } catch (error) {
    const diagnostic = describe(error, name);
    if (args.includes("--json"))
      printJson({ failed: true, upToDate: false, targets: [], diagnostics: [diagnostic] });
    else printDiagnostics([diagnostic]);
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}

async function dispatch(args: string[], name: string | undefined): Promise<number> {
  const [first = "help"] = args;
  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (first === COMPLETION_FLAG) {
    // bash and zsh pass the command's own name too, and fish does not.
    await (
      await import("./complete.js")
    ).printCompletions(args.slice(process.env["SHELL"]?.includes("fish") ? 1 : 2));
  } else if (first === "help" || flags.includes("--help") || flags.includes("-h")) {
    await printHelp(first === "help" ? args.slice(1) : args);
  } else if (["version", "-v", "--version"].includes(first)) {
    process.stdout.write(`${(await import("../common/installation.js")).ownManifest().version}\n`);
  } else {
    if (name === undefined) throw unknownCommand(first);
    const command = await COMMANDS[name]!();
    const parsed = parseArguments(args.slice(name.split(" ").length), command);
    return command.run(parsed.positionals, parsed.flags);
  }
  return EXIT.ok;
}

async function printHelp(words: readonly string[]): Promise<void> {
  const subject =
    commandIn(words)?.split(" ") ?? words.slice(0, 1).filter((word) => Object.hasOwn(GROUPS, word));
  const parser = await (await import("./yargs.js")).describeCommands(subject);
  process.stdout.write(`${await parser.getHelp()}\n`);
}

function unknownCommand(word: string): UsageError {
  const names = Object.keys(COMMANDS);
  const known = `the commands are ${names.join(", ")}`;
  if (word.startsWith("-")) return new UsageError(`the command must come before ${word}`, known);
  const guess = names.find((name) => name.startsWith(`${word} `)) ?? closest(word, names);
  return new UsageError(
    `unknown command "${word}"`,
    guess === undefined ? known : `did you mean \`kgen ${guess}\`?`,
  );
}

function describe(error: unknown, name: string | undefined): Diagnostic {
  if (error instanceof UsageError) {
    const fix = error.fix ?? `see \`kgen ${name === undefined ? "" : `${name} `}--help\``;
    return { severity: "error", message: error.message, fix };
  }
  if (process.env["KGEN_DEBUG"] && error instanceof Error)
    return { severity: "error", message: String(error.stack) };
  return {
    severity: "error",
    message: `kgen failed unexpectedly: ${causeOf(error)}`,
    fix: "this is a fault in kgen; run again with KGEN_DEBUG=1 for a stack trace to report",
  };
}
