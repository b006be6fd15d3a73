// Follows a name through imports and re-exports to what declares it.
import { ts } from "ts-morph";
import { OBJECT_META } from "../model.js";
import type { TypeExpression, Unresolved } from "../markers/declarations.js";
import { isGenerated } from "./discover.js";
import type { Files } from "./files.js";
import { isLibrary, libraryType, outputType, referenceToId } from "./library.js";

export type TypeStatement =
  ts.InterfaceDeclaration | ts.TypeAliasDeclaration | ts.EnumDeclaration | ts.ClassDeclaration;

export type Binding =
  | { declaration: TypeStatement | ts.VariableDeclaration }
  | { library: TypeExpression }
  /** `import * as core`. */
  | { module: string; from: ts.Node }
  | Unresolved;

/** `typeof X` names a value; everything else names a type. */
export type Meaning = "type" | "value";

export function isTypeStatement(node: ts.Node): node is TypeStatement {
  return (
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    ts.isEnumDeclaration(node) ||
    ts.isClassDeclaration(node)
  );
}

export class Names {
  readonly #files: Files;
  /** The exports being looked for, since modules may re-export each other. */
  readonly #pending = new Set<string>();

  constructor(files: Files) {
    this.#files = files;
  }

  /** Undefined if the file neither declares nor imports the name. */
  inFile(name: string, file: ts.SourceFile, meaning: Meaning): Binding | undefined {
    const declaration = declarationsOf(file, meaning).find((each) => each.name?.getText() === name);
    if (declaration !== undefined) return { declaration };
    for (const statement of file.statements.filter(ts.isImportDeclaration)) {
      const { name: defaultName, namedBindings } = statement.importClause ?? {};
      const specifier = textOf(statement.moduleSpecifier);
      if (defaultName?.text === name) return this.inModule("default", specifier, file, meaning);
      if (namedBindings === undefined) continue;
      if (ts.isNamespaceImport(namedBindings)) {
        if (namedBindings.name.text === name) return { module: specifier, from: file };
        continue;
      }
      const element = namedBindings.elements.find((each) => each.name.text === name);
      if (element !== undefined) {
        return this.inModule((element.propertyName ?? element.name).text, specifier, file, meaning);
      }
    }
    return undefined;
  }

  inModule(name: string, specifier: string, from: ts.Node, meaning: Meaning): Binding {
    if (isLibrary(specifier)) {
      const type = libraryType(specifier, name);
      return "kind" in type ? { library: type } : type;
    }
    const file = this.#files.resolveImport(specifier, from);
    if (file === undefined || isGenerated(file.syntax.text)) {
      const library = outputType(specifier, name);
      if (library !== undefined) return { library };
      // An SDK's copy of the runtime declares the same ObjectMeta as kgen/runtime.
      if (file !== undefined && name === "ObjectMeta") return { library: referenceToId(OBJECT_META) };
    }
    if (file === undefined) {
      const fix = specifier.startsWith(".")
        ? "correct the path, or generate that module first"
        : "install the package that provides it";
      return { problem: `cannot find the module "${specifier}", from which ${name} is imported`, fix };
    }
    const problem = `"${specifier}" does not export ${name}`;
    return this.#exported(name, file.syntax, meaning) ?? { problem, fix: "export it, or correct the import" };
  }

  #exported(name: string, file: ts.SourceFile, meaning: Meaning): Binding | undefined {
    const key = `${file.fileName} ${name}`;
    if (this.#pending.has(key)) return undefined;
    this.#pending.add(key);
    try {
      return this.#exportedByName(name, file, meaning) ?? this.#exportedByStar(name, file, meaning);
    } finally {
      this.#pending.delete(key);
    }
  }

  #exportedByName(name: string, file: ts.SourceFile, meaning: Meaning): Binding | undefined {
    const declaration = declarationsOf(file, meaning).find((each) => exportedNameOf(each) === name);
    if (declaration !== undefined) return { declaration };
    for (const statement of file.statements) {
      if (ts.isExportAssignment(statement) && name === "default") {
        return this.inFile(statement.expression.getText(), file, meaning);
      }
      if (!ts.isExportDeclaration(statement) || statement.exportClause === undefined) continue;
      const { exportClause, moduleSpecifier } = statement;
      const specifier = moduleSpecifier && textOf(moduleSpecifier);
      if (ts.isNamespaceExport(exportClause)) {
        if (exportClause.name.text === name && specifier !== undefined)
          return { module: specifier, from: file };
        continue;
      }
      const element = exportClause.elements.find((each) => each.name.text === name);
      if (element === undefined) continue;
      const original = (element.propertyName ?? element.name).text;
      return specifier === undefined
        ? this.inFile(original, file, meaning)
        : this.inModule(original, specifier, file, meaning);
    }
    return undefined;
  }

  #exportedByStar(name: string, file: ts.SourceFile, meaning: Meaning): Binding | undefined {
    for (const { exportClause, moduleSpecifier } of file.statements.filter(ts.isExportDeclaration)) {
      if (exportClause !== undefined || moduleSpecifier === undefined) continue;
      const binding = this.inModule(name, textOf(moduleSpecifier), file, meaning);
      if (!("problem" in binding)) return binding;
    }
    return undefined;
  }
}

function declarationsOf(file: ts.SourceFile, meaning: Meaning): (TypeStatement | ts.VariableDeclaration)[] {
  if (meaning === "type") return file.statements.filter(isTypeStatement);
  return file.statements
    .filter(ts.isVariableStatement)
    .flatMap(({ declarationList }) => declarationList.declarations);
}

function exportedNameOf(declaration: TypeStatement | ts.VariableDeclaration): string | undefined {
  const flags = ts.getCombinedModifierFlags(declaration);
  if ((flags & ts.ModifierFlags.Default) !== 0) return "default";
  return (flags & ts.ModifierFlags.Export) === 0 ? undefined : declaration.name?.getText();
}

function textOf(specifier: ts.Expression): string {
  return ts.isStringLiteralLike(specifier) ? specifier.text : specifier.getText();
}
