// Turns declarations into lines that each state one thing, so that adding to an API only adds lines.
import ts from "typescript-5";

const printer = ts.createPrinter({ removeComments: true });

function print(node: ts.Node): string {
  return printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replaceAll(/\s+/g, " ")
    .replace(/^(?:export )?(?:declare )?/, "")
    .replace(/;$/, "");
}

/** An interface or a class gives a line for each member, and a union one for each alternative. */
export function factsOf(declaration: ts.Declaration): string[] {
  if (ts.isVariableDeclaration(declaration)) return [`const ${print(declaration)}`];
  if (ts.isInterfaceDeclaration(declaration) || ts.isClassDeclaration(declaration)) {
    const name = `${ts.isClassDeclaration(declaration) ? "class" : "interface"} ${declaration.name?.text}`;
    const parents = (declaration.heritageClauses ?? []).flatMap(({ token, types }) =>
      types.map((type) => `${name} ${ts.tokenToString(token)} ${print(type)}`),
    );
    const members = [...declaration.members].filter(isPublic).map((member) => `${name} { ${print(member)} }`);
    return [name + parametersOf(declaration), ...parents, ...members];
  }
  if (ts.isTypeAliasDeclaration(declaration) && ts.isUnionTypeNode(declaration.type)) {
    const name = `type ${declaration.name.text}${parametersOf(declaration)}`;
    return declaration.type.types.map((alternative) => `${name} | ${print(alternative)}`);
  }
  return [print(declaration)];
}

function parametersOf(declaration: ts.DeclarationWithTypeParameterChildren): string {
  return declaration.typeParameters ? `<${declaration.typeParameters.map(print).join(", ")}>` : "";
}

function isPublic(member: ts.ClassElement | ts.TypeElement): boolean {
  const isPrivate = ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Private;
  return !isPrivate && !(member.name && ts.isPrivateIdentifier(member.name));
}
