// Describes the commands to yargs, for help and completion. A run needs only its parser, which loads faster.
import yargs, { type Argv } from "yargs";
import { type Command, flagName } from "./command.js";
import { COMMANDS, GROUPS } from "./commands.js";

const YARGS_TYPES = { string: "string", boolean: "boolean", integer: "number", list: "array" } as const;

const EXAMPLES: Command["examples"] = [
  ["kgen clientset crds/ -o src/gen", "Generate a typed client from CRD files"],
  ["kgen crd ./api/... -o config/crd", "Generate CRDs from annotated types"],
  ["kgen generate --check", "Fail if anything in kgen.config.ts is out of date"],
];

type Named = readonly [name: string, command: Command];

export async function describeCommands(args: readonly string[]): Promise<Argv> {
  const commands = await Promise.all(
    Object.entries(COMMANDS).map(async ([name, load]): Promise<Named> => [name, await load()]),
  );
  const parser = yargs(args)
    .scriptName("kgen")
    .locale("en")
    .usage("kgen <command>\n\nTyped Kubernetes clients, listers and informers for TypeScript")
    .wrap(Math.min(process.stdout.columns || 110, 110))
    .alias("help", "h");
  return withExamples(addCommands(parser, commands), EXAMPLES);
}

/** yargs knows a command by one word, so `create api` is `api` within `create`. */
function addCommands(parser: Argv, commands: readonly Named[]): Argv {
  for (const word of new Set(commands.map(([name]) => name.split(" ")[0]!))) {
    const command = commands.find(([name]) => name === word)?.[1];
    if (command === undefined) {
      const members = commands
        .filter(([name]) => name.startsWith(`${word} `))
        .map(([name, member]): Named => [name.slice(word.length + 1), member]);
      parser.command(word, GROUPS[word] ?? "", (inner) => addCommands(inner.version(false), members));
      continue;
    }
    const { positionals, summary } = command;
    const usage = positionals ? `${word} [${positionals.name}${positionals.choices ? "" : ".."}]` : word;
    parser.command(usage, summary, (inner) => describeCommand(inner, command));
  }
  return parser;
}

function describeCommand(parser: Argv, { positionals, flags, examples }: Command): Argv {
  // First, since a command may have a --version of its own.
  parser.version(false);
  if (positionals !== undefined) {
    const { name, description, choices } = positionals;
    // Without a type, yargs would call the list's default `[]`.
    parser.positional(name, { type: "string", description, choices, default: undefined });
  }
  for (const [key, { type, description, short, group, choices }] of Object.entries(flags))
    parser.option(flagName(key), { type: YARGS_TYPES[type], description, alias: short, group, choices });
  return withExamples(parser, examples);
}

/** One under the other: yargs' own two columns would break a long command line in the middle. */
function withExamples(parser: Argv, examples: Command["examples"]): Argv {
  const blocks = examples.map(([line, effect]) => `  # ${effect}\n  ${line}`);
  return parser.epilogue(`Examples:\n${blocks.join("\n\n")}`);
}
