import yargsParser from "yargs-parser";
import { closest } from "../common/suggest.js";
import { type Command, type Flag, type FlagValues, type Flags, UsageError, flagName } from "./command.js";

export interface Arguments {
  positionals: string[];
  flags: FlagValues<Flags>;
}

/** Values stay as they were typed: `007` is a folder's name. */
const CONFIGURATION: Partial<yargsParser.Configuration> = {
  "camel-case-expansion": false,
  "dot-notation": false,
  "parse-numbers": false,
  "parse-positional-numbers": false,
  "strip-aliased": true,
};

type FlagValue = string | boolean | number | string[];
type NamedFlag = Flag & { key: string; name: string };

export function parseArguments(args: string[], command: Command): Arguments {
  const table = Object.entries(command.flags).map(([key, flag]) => ({ ...flag, key, name: flagName(key) }));
  const switches = table.filter(({ type }) => type === "boolean").map(({ name }) => name);
  const { argv, error } = yargsParser.detailed(
    args.map((word) => withoutTruthValue(word, switches)),
    {
      alias: Object.fromEntries(table.flatMap(({ name, short }) => (short ? [[name, short]] : []))),
      string: table.filter(({ type }) => type !== "boolean").map(({ name }) => name),
      boolean: switches,
      // Or `--check true` would swallow a folder named "true", and `--old -` would miss its value.
      narg: Object.fromEntries(table.map(({ name, type }) => [name, type === "boolean" ? 0 : 1])),
      configuration: CONFIGURATION,
    },
  );
  if (error !== null) {
    const name = error.message.split(": ").at(-1)!;
    const isSwitch = table.some((flag) => flag.type === "boolean" && [flag.name, flag.short].includes(name));
    throw new UsageError(`${spelt(name)} ${isSwitch ? "takes no value" : "needs a value"}`);
  }

  const { _: words, ...given } = argv;
  const flags: Record<string, FlagValue> = {};
  for (const [name, value] of Object.entries<unknown>(given)) {
    const flag = table.find((known) => known.name === name);
    const values = [value].flat();
    // The parser gives false for any flag that starts with `--no-`.
    if (flag === undefined || (values.includes(false) && flag.type !== "boolean"))
      throw unknownFlag(values.includes(false) ? `no-${name}` : name, table);
    flags[flag.key] = valueOf(values, flag);
  }
  const positionals = words.map(String);
  const most = command.positionals === undefined ? 0 : command.positionals.choices ? 1 : Infinity;
  if (positionals.length > most) throw new UsageError(`unexpected argument "${positionals[most]}"`);
  if (positionals.includes("")) throw new UsageError("an argument is empty");
  return { positionals, flags };
}

/** kubectl's users write `--check=false`. */
function withoutTruthValue(word: string, switches: readonly string[]): string {
  const [, name = "", value] = /^--(.+)=(true|false)$/.exec(word) ?? [];
  return switches.includes(name) ? `--${value === "true" ? "" : "no-"}${name}` : word;
}

function valueOf(given: unknown[], { type, name, readsStdin, mayBeEmpty }: NamedFlag): FlagValue {
  if (type === "boolean") return given.at(-1) === true;
  const texts = given.map(String);
  if ((texts.includes("") && !mayBeEmpty) || (texts.includes("-") && !readsStdin))
    throw new UsageError(`--${name} needs a value`);
  if (type === "list") return texts.flatMap((text) => text.split(",").map((item) => item.trim()));
  if (texts.length > 1) throw new UsageError(`--${name} was given twice`);
  const text = texts[0]!;
  if (type === "string") return text;
  if (!/^-?\d+$/.test(text)) throw new UsageError(`--${name} needs a whole number, but got "${text}"`);
  return Number(text);
}

function unknownFlag(name: string, flags: readonly NamedFlag[]): UsageError {
  const known = name.startsWith("no-")
    ? flags.filter(({ type }) => type === "boolean").map((flag) => `no-${flag.name}`)
    : [...flags.map((flag) => flag.name), "help"];
  const guess = closest(name, known);
  return new UsageError(`unknown flag ${spelt(name)}`, guess && `did you mean --${guess}?`);
}

function spelt(name: string): string {
  return name.length === 1 ? `-${name}` : `--${name}`;
}
