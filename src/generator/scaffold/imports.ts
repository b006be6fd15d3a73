import { ts } from "ts-morph";

/** One name that a file imports. */
export interface Import {
  local: string;
  /** What the module exports it as: a name, `default`, or `*` for the whole module. */
  name: string;
  from: string;
  typeOnly: boolean;
}

/** By local name. */
export function importsOf(source: ts.SourceFile): Map<string, Import> {
  const imports = source.statements.filter(ts.isImportDeclaration).flatMap(namesImportedBy);
  return new Map(imports.map((imported) => [imported.local, imported]));
}

function namesImportedBy({ importClause: clause, moduleSpecifier }: ts.ImportDeclaration): Import[] {
  if (clause === undefined || !ts.isStringLiteral(moduleSpecifier)) return [];
  const common = { from: moduleSpecifier.text, typeOnly: clause.phaseModifier === ts.SyntaxKind.TypeKeyword };
  const imports = clause.name === undefined ? [] : [{ ...common, local: clause.name.text, name: "default" }];
  const bindings = clause.namedBindings;
  if (bindings === undefined) return imports;
  if (ts.isNamespaceImport(bindings))
    return [...imports, { ...common, local: bindings.name.text, name: "*" }];
  return [
    ...imports,
    ...bindings.elements.map(({ name, propertyName = name, isTypeOnly }) => ({
      from: common.from,
      typeOnly: common.typeOnly || isTypeOnly,
      local: name.text,
      name: propertyName.text,
    })),
  ];
}

export function printImports(imports: readonly Import[]): string {
  const statements = new Map<string, Import[]>();
  for (const imported of imports.toSorted((a, b) => (a.from < b.from ? -1 : Number(a.from > b.from)))) {
    const key = JSON.stringify([imported.from, imported.typeOnly, imported.name === "*"]);
    statements.set(key, [...(statements.get(key) ?? []), imported]);
  }
  const lines = [...statements.values()].map((members) => {
    const [{ from, typeOnly, name }] = members as [Import];
    const names = members
      .map(({ name, local }) => (name === local ? name : `${name} as ${local}`))
      .join(", ");
    return `import ${typeOnly ? "type " : ""}${name === "*" ? names : `{ ${names} }`} from ${JSON.stringify(from)};`;
  });
  return lines.join("\n");
}
