// TypeScript's type syntax → the declaration form that the marker layer reads.
import { ts } from "ts-morph";
import type { Schema } from "../model.js";
import type { FieldDeclaration, TypeExpression, TypeReference } from "../markers/declarations.js";
import { instantiate } from "../markers/resolver.js";
import { commentsOf } from "./comments.js";
import { referenceToId } from "./library.js";
import { constantEntriesOf, enumMembersOf, enumOf, keyOf, literalOf } from "./literals.js";
import { type Binding, isTypeStatement, type Meaning, type Names, type TypeStatement } from "./names.js";
import { ANY_OBJECT, Operators } from "./operators.js";
import { refuse, refuseGlobal, refuseSyntax } from "./refusals.js";
import type { Structure } from "./structure.js";

const scalar = (type: NonNullable<Schema["type"]>): TypeExpression => ({
  kind: "schema",
  name: type,
  schema: { type },
});

const KEYWORDS = new Map<ts.SyntaxKind, TypeExpression>([
  [ts.SyntaxKind.StringKeyword, scalar("string")],
  [ts.SyntaxKind.TemplateLiteralType, scalar("string")],
  [ts.SyntaxKind.NumberKeyword, scalar("number")],
  [ts.SyntaxKind.BooleanKeyword, scalar("boolean")],
  [ts.SyntaxKind.ObjectKeyword, ANY_OBJECT],
  [ts.SyntaxKind.UnknownKeyword, { kind: "any" }],
  [ts.SyntaxKind.AnyKeyword, { kind: "any" }],
]);

const RAW_EXTENSION = referenceToId("k8s.io/apimachinery/pkg/runtime.RawExtension");

const INTEGER_FORMAT = /^\s*\+kubebuilder:validation:(?:items:)?Format:?="?int(?:32|64)\b/;

export class Translator {
  readonly #names: Names;
  readonly #structure: Structure;
  readonly #referenceTo: (declaration: TypeStatement) => TypeReference;

  constructor(
    names: Names,
    structure: Structure,
    referenceTo: (declaration: TypeStatement) => TypeReference,
  ) {
    this.#names = names;
    this.#structure = structure;
    this.#referenceTo = referenceTo;
  }

  declared(statement: TypeStatement): TypeExpression {
    if (ts.isTypeAliasDeclaration(statement)) return this.#type(statement.type);
    if (ts.isEnumDeclaration(statement)) return enumOf([...enumMembersOf(statement).values()], statement);
    if (!ts.isInterfaceDeclaration(statement)) return refuseSyntax(statement);
    const bases = (statement.heritageClauses ?? []).flatMap(({ types }) => types);
    const embedded = bases.map((base) => this.#at(base).embed(this.#reference(base, base.expression)));
    return this.#at(statement).withOverrides(this.#object(statement.members, embedded));
  }

  #at(node: ts.Node): Operators {
    return new Operators(node, this.#structure);
  }

  #type(node: ts.TypeNode): TypeExpression {
    if (node.kind === ts.SyntaxKind.NumberKeyword && hasIntegerFormat(node)) return scalar("integer");
    const keyword = KEYWORDS.get(node.kind);
    if (keyword !== undefined) return keyword;
    if (ts.isTypeReferenceNode(node)) return this.#reference(node, node.typeName);
    if (ts.isImportTypeNode(node) && node.qualifier !== undefined)
      return this.#reference(node, node.qualifier);
    if (ts.isParenthesizedTypeNode(node)) return this.#type(node.type);
    if (ts.isArrayTypeNode(node)) return { kind: "list", element: this.#type(node.elementType) };
    if (ts.isTypeLiteralNode(node)) return this.#object(node.members, []);
    if (ts.isUnionTypeNode(node) || isNull(node)) return this.#union(node);
    if (ts.isLiteralTypeNode(node)) return enumOf([literalOf(node.literal)], node);
    if (ts.isIntersectionTypeNode(node))
      return this.#at(node).intersection(node.types.map((each) => this.#type(each)));
    if (ts.isIndexedAccessTypeNode(node)) return this.#indexed(node);
    if (ts.isTypeOperatorNode(node)) return this.#operator(node);
    if (ts.isMappedTypeNode(node)) return this.#mapped(node);
    return refuseSyntax(node);
  }

  #object(members: readonly ts.TypeElement[], bases: readonly FieldDeclaration[]): TypeExpression {
    const own = members.filter((member) => !ts.isIndexSignatureDeclaration(member) && !isRuledOut(member));
    const fields = [...bases, ...own.map((member) => this.#field(member))];
    const index = members.find(ts.isIndexSignatureDeclaration);
    if (index === undefined || index.type.kind === ts.SyntaxKind.NeverKeyword)
      return { kind: "struct", fields };
    const values = this.#type(index.type);
    if (fields.length === 0) return this.#at(index).record(scalar("string"), values);
    if (values.kind === "any")
      return { kind: "struct", fields: [...fields, this.#at(index).embed(RAW_EXTENSION)] };
    return refuse(
      index,
      "an object with both fields and a typed index signature",
      "move the map to a field of its own, or make its values unknown",
    );
  }

  #field(member: ts.TypeElement): FieldDeclaration {
    const { location, doc, detached } = commentsOf(member);
    const key = member.name && keyOf(member.name);
    const declared = ts.isPropertySignature(member) ? member.type : undefined;
    const optional =
      member.questionToken !== undefined || (declared !== undefined && membersOf(declared).some(isUndefined));
    const field = { name: key ?? member.name?.getText() ?? "()", key, optional, location, doc, detached };
    if (!ts.isPropertySignature(member)) return { ...field, type: refuseSyntax(member) };
    if (key === undefined)
      return { ...field, type: refuse(member, "a field with a computed name", "write the name out") };
    if (declared === undefined)
      return { ...field, type: refuse(member, "a field with no type", "give it one, or unknown") };
    return { ...field, type: this.#type(declared) };
  }

  #union(node: ts.TypeNode): TypeExpression {
    const members = membersOf(node);
    const values = members.filter((member) => !isNull(member) && !isUndefined(member));
    const type = this.#at(node).union(values.map((member) => this.#type(member)));
    return members.some(isNull) ? { kind: "nullable", type } : type;
  }

  #mapped(node: ts.MappedTypeNode): TypeExpression {
    const { typeParameter, type, nameType, questionToken } = node;
    const keys = typeParameter.constraint;
    if (keys === undefined || type === undefined || nameType !== undefined) return refuseSyntax(node);
    if (mentions(type, typeParameter.name.text)) return refuseSyntax(node);
    const record = this.#at(node).record(this.#type(keys), this.#type(type));
    const optional = questionToken !== undefined && questionToken.kind !== ts.SyntaxKind.MinusToken;
    return (optional ? this.#at(node).utility("Partial", [record]) : undefined) ?? record;
  }

  #operator(node: ts.TypeOperatorNode): TypeExpression {
    if (node.operator === ts.SyntaxKind.ReadonlyKeyword) return this.#type(node.type);
    if (node.operator !== ts.SyntaxKind.KeyOfKeyword) return refuseSyntax(node);
    const entries = this.#constant(node.type);
    return entries === undefined
      ? this.#at(node).keysOf(this.#type(node.type))
      : enumOf([...entries.keys()], node);
  }

  #indexed(node: ts.IndexedAccessTypeNode): TypeExpression {
    const entries = this.#constant(node.objectType);
    if (entries === undefined)
      return this.#at(node).indexed(this.#type(node.objectType), this.#type(node.indexType));
    const wantsAll =
      node.indexType.kind === ts.SyntaxKind.NumberKeyword || ts.isTypeOperatorNode(node.indexType);
    return wantsAll ? enumOf([...entries.values()], node) : refuseSyntax(node);
  }

  /** The entries of `X` in `typeof X`, where it is a constant list or object. */
  #constant(node: ts.TypeNode): ReturnType<typeof constantEntriesOf> {
    if (ts.isParenthesizedTypeNode(node)) return this.#constant(node.type);
    const binding = ts.isTypeQueryNode(node)
      ? this.#bind(node, node.exprName.getText().split("."), "value")
      : undefined;
    const declaration = binding !== undefined && "declaration" in binding ? binding.declaration : undefined;
    return declaration && ts.isVariableDeclaration(declaration) ? constantEntriesOf(declaration) : undefined;
  }

  #reference(node: ts.NodeWithTypeArguments, nameNode: ts.Node): TypeExpression {
    const name = nameNode.getText();
    if (isParameter(name, node)) return { kind: "parameter", name };
    const values = (node.typeArguments ?? []).map((argument) => this.#type(argument));
    const path = name.split(".").map((part) => part.trim());
    const binding = this.#bind(node, path, "type");
    if (binding === undefined) {
      return this.#enumMember(node, path) ?? this.#at(node).utility(name, values) ?? refuseGlobal(node, name);
    }
    if ("problem" in binding) return { kind: "unresolved", ...binding };
    if ("library" in binding) return binding.library;
    if ("module" in binding || !isTypeStatement(binding.declaration)) return refuseSyntax(node);
    return this.#instance(node, binding.declaration, values);
  }

  #bind(node: ts.Node, [first = "", ...rest]: readonly string[], meaning: Meaning): Binding | undefined {
    const specifier =
      ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)
        ? literalOf(node.argument.literal)
        : undefined;
    let binding =
      typeof specifier === "string"
        ? this.#names.inModule(first, specifier, node, meaning)
        : this.#names.inFile(first, node.getSourceFile(), meaning);
    for (const name of rest) {
      if (binding === undefined || "problem" in binding) return binding;
      binding =
        "module" in binding ? this.#names.inModule(name, binding.module, binding.from, meaning) : undefined;
    }
    return binding;
  }

  #enumMember(node: ts.Node, path: readonly string[]): TypeExpression | undefined {
    const owner = path.length > 1 ? this.#bind(node, path.slice(0, -1), "type") : undefined;
    if (owner === undefined || !("declaration" in owner) || !ts.isEnumDeclaration(owner.declaration))
      return undefined;
    return enumOf([enumMembersOf(owner.declaration).get(path.at(-1) ?? "")], node);
  }

  #instance(node: ts.Node, declaration: TypeStatement, given: readonly TypeExpression[]): TypeExpression {
    const reference = this.#referenceTo(declaration);
    const values = new Map<string, TypeExpression>();
    for (const [index, parameter] of parametersOf(declaration).entries()) {
      const value = given[index] ?? this.#defaultOf(parameter, values);
      if (value === undefined) {
        return refuse(node, `${reference.name} without its type argument ${parameter.name.text}`, "pass one");
      }
      values.set(parameter.name.text, value);
    }
    return values.size === 0 ? reference : { ...reference, arguments: [...values.values()] };
  }

  /** A parameter's default may use the parameters before it. */
  #defaultOf(
    parameter: ts.TypeParameterDeclaration,
    earlier: ReadonlyMap<string, TypeExpression>,
  ): TypeExpression | undefined {
    if (parameter.default === undefined) return undefined;
    const generic = {
      name: parameter.name.text,
      parameters: [...earlier.keys()],
      type: this.#type(parameter.default),
    };
    return instantiate({ ...commentsOf(parameter), ...generic }, [...earlier.values()]);
  }
}

export function parametersOf(statement: TypeStatement): readonly ts.TypeParameterDeclaration[] {
  return ts.isEnumDeclaration(statement) ? [] : (statement.typeParameters ?? []);
}

function isParameter(name: string, node: ts.Node): boolean {
  const owner = ts.findAncestor(node, isTypeStatement);
  return owner !== undefined && parametersOf(owner).some((parameter) => parameter.name.text === name);
}

function mentions(node: ts.Node, name: string): boolean {
  return ts.isIdentifier(node)
    ? node.text === name
    : node.forEachChild((child) => mentions(child, name)) === true;
}

function membersOf(node: ts.TypeNode): ts.TypeNode[] {
  if (ts.isParenthesizedTypeNode(node)) return membersOf(node.type);
  return ts.isUnionTypeNode(node) ? node.types.flatMap(membersOf) : [node];
}

function isNull(node: ts.TypeNode): boolean {
  return ts.isLiteralTypeNode(node) && node.literal.kind === ts.SyntaxKind.NullKeyword;
}

function isUndefined(node: ts.TypeNode): boolean {
  return node.kind === ts.SyntaxKind.UndefinedKeyword;
}

/** `field?: never` is how one member of a union says that it lacks another's field. */
function isRuledOut(member: ts.TypeElement): boolean {
  if (!ts.isPropertySignature(member) || !member.questionToken || member.type === undefined) return false;
  return membersOf(member.type).every(
    (type) => isUndefined(type) || type.kind === ts.SyntaxKind.NeverKeyword,
  );
}

function hasIntegerFormat(node: ts.Node): boolean {
  const owner = ts.findAncestor(
    node,
    (each) => ts.isPropertySignature(each) || ts.isTypeAliasDeclaration(each),
  );
  const { doc = [], detached = [] } = owner === undefined ? {} : commentsOf(owner);
  return [...detached, ...doc].some(({ text }) => INTEGER_FORMAT.test(text));
}
