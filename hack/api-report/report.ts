// The public API of a built checkout, as text: the libraries, a generated sample, and the command line.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import ts from "typescript-5";
import { flagName } from "../../src/generator/cli/command.js";
import { COMMANDS } from "../../src/generator/cli/commands.js";
import { compareText } from "../../src/core/text-order.js";
import { factsOf } from "./facts.js";

const SAMPLE = "generated-samples/crd/gen";
const SAMPLE_MODULES = ["index", "schemas", "farm.example.com/v1/index", "farm.example.com/v1/schemas"];
const OPTIONS: ts.CompilerOptions = { module: ts.ModuleKind.NodeNext, strict: true, types: [] };

interface Entry {
  name: string;
  /** Its declarations. */
  file: string;
}

export async function reportOf(root: string): Promise<string> {
  const scratch = join(root, ".tmp/api-report");
  const entries = [...librariesOf(root), ...declareSample(root, scratch)];
  const program = ts.createProgram(
    entries.map(({ file }) => file),
    OPTIONS,
  );
  const checker = program.getTypeChecker();
  const exported = entries.map(({ name, file }) => ({ name, symbols: exportsOf(program, file) }));
  const targets = exported.flatMap(({ symbols }) => symbols.map((symbol) => resolved(checker, symbol)));
  const declarations = reachableFrom(checker, targets, root)
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap((symbol) => symbol.declarations ?? []);
  const isGenerated = (declaration: ts.Node): boolean =>
    declaration.getSourceFile().fileName.includes("/.tmp/");
  const sections = {
    ...Object.fromEntries(
      exported.map(({ name, symbols }) => [
        `Exports of ${name}`,
        symbols.flatMap((symbol) => meaningsOf(checker, symbol).map((as) => `${name}: ${as} ${symbol.name}`)),
      ]),
    ),
    "Declarations of kgen, exported or reached through an export": declarations
      .filter((declaration) => !isGenerated(declaration))
      .flatMap(factsOf),
    "Declarations of the generated sample": declarations
      .filter(isGenerated)
      .flatMap(factsOf)
      .map((fact) => `gen: ${fact}`),
    "The command line": await commandLineOf(),
  };
  rmSync(scratch, { recursive: true });
  return Object.entries(sections)
    .map(([title, lines]) => `\n# ${title}\n${[...new Set(lines)].join("\n")}\n`)
    .join("");
}

function librariesOf(root: string): Entry[] {
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8")) as {
    exports: Record<string, string | { import: string | { types: string } }>;
  };
  return Object.entries(exports).flatMap(([subpath, target]) => {
    // JSON files have no declarations, and those of kgen/api/* are the snapshot, which has its own check.
    if (typeof target === "string" || subpath.includes("*")) return [];
    const types =
      typeof target.import === "string" ? target.import.replace(/\.js$/, ".d.ts") : target.import.types;
    return [{ name: `kgen${subpath.slice(1)}`, file: join(root, types) }];
  });
}

function declareSample(root: string, outDir: string): Entry[] {
  const rootDir = join(root, SAMPLE);
  const sources = SAMPLE_MODULES.map((module) => join(rootDir, `${module}.ts`));
  ts.createProgram(sources, {
    ...OPTIONS,
    rootDir,
    outDir,
    declaration: true,
    emitDeclarationOnly: true,
  }).emit();
  return SAMPLE_MODULES.map((module) => ({ name: `gen/${module}`, file: join(outDir, `${module}.d.ts`) }));
}

function exportsOf(program: ts.Program, file: string): ts.Symbol[] {
  if (!existsSync(file)) throw new Error(`${file} is missing: run npm run build`);
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(file)!)!;
  return checker.getExportsOfModule(module).sort((a, b) => compareText(a.name, b.name));
}

function resolved(checker: ts.TypeChecker, symbol: ts.Symbol): ts.Symbol {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** A class is both, unless some `export type` on the way keeps its value back. */
function meaningsOf(checker: ts.TypeChecker, symbol: ts.Symbol): string[] {
  let link: ts.Symbol | undefined = symbol;
  let typeOnly = false;
  for (; link && link.flags & ts.SymbolFlags.Alias; link = checker.getImmediateAliasedSymbol(link))
    typeOnly ||= link.declarations?.some(ts.isTypeOnlyImportOrExportDeclaration) === true;
  const { flags } = resolved(checker, symbol);
  return [
    ...(flags & ts.SymbolFlags.Value && !typeOnly ? ["value"] : []),
    ...(flags & ts.SymbolFlags.Type ? ["type"] : []),
  ];
}

/** Users cannot name all of these, but depend on their members through the exports that do. */
function reachableFrom(checker: ts.TypeChecker, exported: readonly ts.Symbol[], root: string): ts.Symbol[] {
  const all = new Set(exported);
  const visit = (node: ts.Node): void => {
    const found = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    const symbol = found && resolved(checker, found);
    const home = symbol?.declarations?.[0]?.parent;
    if (symbol && home && ts.isSourceFile(home) && !relative(root, home.fileName).includes("node_modules"))
      all.add(symbol);
    ts.forEachChild(node, visit);
  };
  for (const symbol of all) symbol.declarations?.filter((each) => !ts.isSourceFile(each)).forEach(visit);
  return [...all].filter((symbol) => !symbol.declarations?.some(ts.isSourceFile));
}

async function commandLineOf(): Promise<string[]> {
  const lines: string[] = [];
  for (const [name, load] of Object.entries(COMMANDS)) {
    const { flags, positionals } = await load();
    lines.push(`kgen ${name}`, ...(positionals ? [`kgen ${name} <arguments>`] : []));
    for (const [key, { type, short }] of Object.entries(flags))
      lines.push(
        `kgen ${name} --${flagName(key)}: ${type}`,
        ...(short ? [`kgen ${name} -${short}: ${key}`] : []),
      );
  }
  return lines;
}
