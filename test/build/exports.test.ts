import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import ts from "typescript-5";
import { expect, test } from "vitest";
import { GENERATOR, LIBRARIES } from "../../rolldown.config.js";
import { root } from "../support/generate.js";

const ENTRY_POINTS = { index: GENERATOR["index"]!, ...LIBRARIES };

const read = (path: string) => readFileSync(join(root, path), "utf8");
const wordsIn = (texts: string[]) => new Set(texts.join(" ").match(/\w+/g));

/** Only code blocks and spans count, since a word such as Table may start a sentence. */
function namesInManual() {
  const pages = readdirSync(join(root, "docs")).filter((name) => name !== "architecture.md");
  const texts = ["README.md", ...pages.map((name) => `docs/${name}`)].map(read);
  return wordsIn(texts.flatMap((text) => text.match(/```[^]*?```|`[^`]+`/g) ?? []));
}

/** The mark is a comment that starts "For generated code". It holds until the next empty line. */
function markedNames(module: string) {
  const paragraphs = read(`src/${module}.ts`).split("\n\n");
  return wordsIn(paragraphs.filter((text) => /^\/(?:\/|\*\*) For generated code/.test(text)));
}

test("each export is in the manual, is a type that such an export needs, or is marked as for generated code", () => {
  const declarationsOf = (entry: string) => join(root, `dist/${entry}.d.cts`);
  const options = { module: ts.ModuleKind.NodeNext, noLib: true, types: [] };
  const program = ts.createProgram(Object.keys(ENTRY_POINTS).map(declarationsOf), options);
  const checker = program.getTypeChecker();
  const resolve = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  const manual = namesInManual();
  const exports = Object.entries(ENTRY_POINTS).flatMap(([entry, module]) => {
    const values = createRequire(import.meta.url)(join(root, `dist/${entry}.cjs`));
    const marked = markedNames(module);
    const file = checker.getSymbolAtLocation(program.getSourceFile(declarationsOf(entry))!)!;
    return checker.getExportsOfModule(file).map((symbol) => ({
      label: `${entry}: ${symbol.name}`,
      symbol: resolve(symbol),
      isType: !(symbol.name in values),
      isDocumented: manual.has(symbol.name),
      isMarked: marked.has(symbol.name),
    }));
  });
  expect(exports.map(({ label }) => label)).toContain("runtime: connect");

  const needed = new Set(exports.filter(({ isDocumented }) => isDocumented).map(({ symbol }) => symbol));
  const visit = (node: ts.Node): void => {
    const symbol = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    if (symbol !== undefined) needed.add(resolve(symbol));
    ts.forEachChild(node, visit);
  };
  for (const symbol of needed) symbol.declarations?.filter((each) => !ts.isSourceFile(each)).forEach(visit);

  const unexplained = exports.filter(
    ({ symbol, isType, isDocumented, isMarked }) =>
      !isDocumented && !isMarked && !(isType && needed.has(symbol)),
  );
  expect(unexplained.map(({ label }) => label)).toEqual([]);
});
