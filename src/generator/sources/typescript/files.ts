import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Project, ts } from "ts-morph";
import { Diagnostics } from "../../common/diagnostics.js";
import { displayPath } from "../../common/paths.js";
import { readTextFile } from "../../common/text-file.js";
import { readSourceFile } from "../code/source-file.js";
import { locationOf, setDisplayName } from "./comments.js";

export interface ParsedFile {
  /** Absolute. */
  path: string;
  syntax: ts.SourceFile;
}

/** Parses files as they are needed. Nothing is type-checked, so the rest of the project need not compile. */
export class Files {
  readonly #project = new Project({
    useInMemoryFileSystem: true,
    skipLoadingLibFiles: true,
    compilerOptions: { noLib: true, noResolve: true },
  });
  readonly #byPath = new Map<string, ParsedFile>();
  readonly #bySyntax = new Map<ts.SourceFile, ParsedFile>();
  readonly #optionsByConfig = new Map<string, ts.CompilerOptions>();
  readonly #unreadable = new Diagnostics();
  readonly #cwd: string;

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  /** Every file whose change would change what was read. */
  get paths(): string[] {
    return [...this.#byPath.keys(), ...this.#optionsByConfig.keys()];
  }

  parse(path: string): ParsedFile {
    let file = this.#byPath.get(path);
    if (file === undefined) {
      const name = `${this.#byPath.size}${/(?:\.d)?\.\w+$/.exec(path)?.[0] ?? ".ts"}`;
      const shown = displayPath(this.#cwd, path);
      const text = readSourceFile(path, shown, this.#unreadable) ?? "";
      const syntax = this.#project.createSourceFile(name, text).compilerNode;
      setDisplayName(syntax, shown);
      file = { path, syntax };
      this.#byPath.set(path, file);
      this.#bySyntax.set(syntax, file);
    }
    return file;
  }

  pathOf(node: ts.Node): string {
    return this.#bySyntax.get(node.getSourceFile())?.path ?? node.getSourceFile().fileName;
  }

  /** Follows an import as a bundler would, through the nearest tsconfig.json's `paths`. */
  resolveImport(specifier: string, from: ts.Node): ParsedFile | undefined {
    const importer = this.pathOf(from);
    const options = this.#optionsFor(importer);
    const { resolvedModule } = ts.resolveModuleName(specifier, importer, options, ts.sys);
    if (resolvedModule === undefined || !/\.[cm]?tsx?$/.test(resolvedModule.extension)) return undefined;
    return this.parse(resolve(resolvedModule.resolvedFileName));
  }

  /** After an error the parser guesses, and a guess could drop a field. Later errors mostly echo the first. */
  reportSyntaxErrors(diagnostics: Diagnostics): void {
    for (const diagnostic of this.#unreadable.all) diagnostics.add(diagnostic);
    const program = this.#project.getProgram().compilerObject;
    for (const { syntax } of this.#byPath.values()) {
      const [first] = program.getSyntacticDiagnostics(syntax);
      if (first === undefined) continue;
      diagnostics.error({
        location: locationOf(syntax, first.start),
        message: `syntax error: ${ts.flattenDiagnosticMessageText(first.messageText, " ")}`,
        fix: "correct the file, so that it compiles",
      });
    }
  }

  #optionsFor(importer: string): ts.CompilerOptions {
    const resolution = { module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler };
    const config = ts.findConfigFile(dirname(importer), existsSync);
    if (config === undefined) return resolution;
    let options = this.#optionsByConfig.get(config);
    if (options === undefined) {
      const json: unknown = ts.parseConfigFileTextToJson(config, readTextFile(config)).config;
      const host = { ...ts.sys, readDirectory: (): string[] => [] };
      options = { ...ts.parseJsonConfigFileContent(json, host, dirname(config)).options, ...resolution };
      this.#optionsByConfig.set(config, options);
    }
    return options;
  }
}
