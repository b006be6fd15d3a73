import yargsParser from "yargs-parser";
import { closest } from "../model/suggest.js";
import { type Command, type Flag, type FlagValues, type Flags, UsageError, flagName } from "./command.js";

export interface Arguments {
  positionals: string[];
  flags: FlagValues<Flags>;
}

type FlagValue = string | boolean | number | string[];

/** Values stay as they were typed: `007` is a folder's name. */
const CONFIGURATION: Partial<yargsParser.Configuration> = {
  "camel-case-expansion": false,
  "dot-notation": false,
  "parse-numbers": false,
  "parse-positional-numbers": false,
};

export function parseArguments(args: string[], command: Command): Arguments {
  const table = new Map(Object.entries(command.flags).map(([key, flag]) => [flagName(key), { key, flag }]));
  const named = [...table].map(([name, { flag }]) => ({ name, ...flag }));
  const switches = named.filter(({ type }) => type === "boolean").map(({ name }) => name);
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const words = args.slice(0, end).flatMap((word) => checked(word, named));
  attachDashes(words, named);
  const parsed = yargsParser([...words, ...args.slice(end)], {
    alias: Object.fromEntries(named.flatMap(({ name, short }) => (short ? [[name, short]] : []))),
    string: [...table.keys()].filter((name) => !switches.includes(name)),
    boolean: switches,
    // Or `--check true` would swallow a folder named "true".
    narg: Object.fromEntries(switches.map((name) => [name, 0])),
    configuration: CONFIGURATION,
  });

  const flags: Record<string, FlagValue> = {};
  for (const [name, { key, flag }] of table) {
    if (!Object.hasOwn(parsed, name)) continue;
    const typed = flag.short && words.includes(`-${flag.short}`) ? `-${flag.short}` : `--${name}`;
    const given: unknown[] = [parsed[name]].flat();
    if (given.includes("")) throw new UsageError(`${typed} needs a value`);
    flags[key] = valueOf(given, flag, name, typed);
  }
  const positionals = parsed._.map(String);
  const most = command.positionals === undefined ? 0 : command.positionals.choices ? 1 : Infinity;
  if (positionals.length > most) throw new UsageError(`unexpected argument "${positionals[most]}"`);
  if (positionals.includes("")) throw new UsageError("an argument is empty");
  return { positionals, flags };
}

type NamedFlag = Flag & { name: string };

/**
 * yargs' parser takes any flag, reads `-ogen` as four of them and `--check=yes` as false. This refuses what the
 * table does not have, and respells the two forms that kubectl's users write: `-ogen` and `--check=false`.
 */
function checked(word: string, flags: readonly NamedFlag[]): string[] {
  if (!word.startsWith("-") || word === "-") return [word];
  if (!word.startsWith("--")) {
    const [letter, rest] = [word[1]!, word.slice(2)];
    const flag = flags.find(({ short }) => short === letter);
    if (flag === undefined) throw unknownFlag(`-${letter}`, flags);
    if (rest === "") return [word];
    if (flag.type === "boolean") return [`-${letter}`, ...checked(`-${rest}`, flags)];
    return withValue(`-${letter}`, flag, rest.replace(/^=/, ""));
  }
  const [, typed = word, value = "true"] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
  const flag = flags.find((known) => spellingsOf(known).includes(typed.slice(2)));
  if (flag === undefined) throw unknownFlag(typed, flags);
  if (flag.type !== "boolean") return typed === word ? [word] : withValue(typed, flag, value);
  if (value !== "true" && value !== "false")
    throw new UsageError(`${typed} takes no value, but got "${value}"`);
  return [(typed === `--${flag.name}`) === (value === "true") ? `--${flag.name}` : `--no-${flag.name}`];
}

/** As two words where it can, since the parser strips quotes from what follows an equals sign. */
function withValue(typed: string, { name }: NamedFlag, value: string): string[] {
  return value.startsWith("-") ? [`--${name}=${value}`] : [typed, value];
}

/** The parser takes a lone `-` for the value of a short flag, and never of a long one. */
function attachDashes(words: string[], flags: readonly NamedFlag[]): void {
  for (let index = words.indexOf("-"); index >= 0; index = words.indexOf("-", index + 1)) {
    const typed = words[index - 1];
    const flag = flags.find(({ name, short }) => typed === `--${name}` || typed === `-${short}`);
    if (flag === undefined || flag.type === "boolean") continue;
    if (!flag.readsStdin) throw new UsageError(`${typed} needs a value`);
    words.splice(--index, 2, `--${flag.name}=-`);
  }
}

function spellingsOf({ name, type }: NamedFlag): string[] {
  return type === "boolean" ? [name, `no-${name}`] : [name];
}

function valueOf(given: unknown[], { type }: Flag, name: string, typed: string): FlagValue {
  if (type === "boolean") return given.at(-1) === true;
  const texts = given.map(String);
  if (type === "list") return texts.flatMap((text) => text.split(",").map((item) => item.trim()));
  if (texts.length > 1) throw new UsageError(`--${name} was given twice`);
  const text = texts[0]!;
  if (type === "string") return text;
  if (!/^-?\d+$/.test(text)) throw new UsageError(`${typed} needs a whole number, but got "${text}"`);
  return Number(text);
}

function unknownFlag(typed: string, flags: readonly NamedFlag[]): UsageError {
  const name = typed.replace(/^--?/, "");
  const negated = name.startsWith("no-");
  const known = [...flags.flatMap(spellingsOf), "help"];
  const guess = closest(
    name,
    known.filter((spelling) => spelling.startsWith("no-") === negated),
  );
  return new UsageError(`unknown flag ${typed}`, guess && `did you mean --${guess}?`);
}
