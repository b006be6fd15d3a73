// The syntax tree of a type declaration → the declaration form.
import type { Schema } from "../model.js";
import type {
  Commented,
  FieldDeclaration,
  TypeDeclaration,
  TypeExpression,
} from "../markers/declarations.js";
import type { Comments } from "./comments.js";
import { childrenOf, type Node } from "./parser.js";
import type { Chunk } from "./scan.js";
import { readTag } from "./tags.js";

export interface TypeScope {
  chunk: Chunk;
  comments: Comments;
  /** What a name means, with its qualifier if it has one. */
  resolve(qualifier: string | undefined, name: string): TypeExpression;
  parameters?: readonly string[];
}

const INTEGER: Schema = { type: "integer" };
const INT32: Schema = { type: "integer", format: "int32" };
const INT64: Schema = { type: "integer", format: "int64" };

const SCALARS: ReadonlyMap<string, Schema> = new Map<string, Schema>([
  ["string", { type: "string" }],
  ["bool", { type: "boolean" }],
  ...["int", "int8", "int16", "uint", "uint8", "uint16", "uintptr", "byte"].map(
    (name) => [name, INTEGER] as const,
  ),
  ...["int32", "uint32", "rune"].map((name) => [name, INT32] as const),
  ...["int64", "uint64"].map((name) => [name, INT64] as const),
  ...["float32", "float64"].map((name) => [name, { type: "number" }] as const),
]);

/** The types that one `type` keyword declares. `outer` holds the comments above that keyword. */
export function declarationsOf(root: Node, outer: Commented, scope: TypeScope): TypeDeclaration[] {
  const declaration = childrenOf(root).find((node) => node.type === "type_declaration");
  const grouped = declaration?.children.some((node) => node.type === "(") === true;
  let from = 0;
  return childrenOf(declaration).flatMap((spec) => {
    const commented = grouped ? commentsOf(spec, from, scope) : outer;
    from = spec.endIndex;
    const name = spec.childForFieldName("name")?.text;
    if (name === undefined) return [];
    const parameters = childrenOf(spec.childForFieldName("type_parameters")).flatMap((parameter) =>
      parameter.childrenForFieldName("name").map((node) => node.text),
    );
    const type = typeOf(spec.childForFieldName("type"), { ...scope, parameters });
    return [{ ...commented, name, parameters, alias: spec.type === "type_alias", type }];
  });
}

function commentsOf(node: Node, from: number, { chunk, comments }: TypeScope): Commented {
  const line = chunk.line + node.startPosition.row;
  const { location, doc, detached } = comments.before(
    chunk.start + from,
    chunk.start + node.startIndex,
    line,
  );
  return { location, doc, detached };
}

function typeOf(node: Node | null | undefined, scope: TypeScope): TypeExpression {
  const part = (name: string): TypeExpression => typeOf(node?.childForFieldName(name), scope);
  switch (node?.type) {
    case "type_identifier":
      return identifierType(node.text, scope);
    case "qualified_type":
      return scope.resolve(
        node.childForFieldName("package")?.text,
        node.childForFieldName("name")?.text ?? "",
      );
    case "pointer_type":
    case "parenthesized_type":
    case "type_elem":
      return typeOf(childrenOf(node)[0], scope);
    case "generic_type": {
      const generic = part("type");
      const given = childrenOf(node.childForFieldName("type_arguments")).map((child) => typeOf(child, scope));
      return generic.kind === "named" ? { ...generic, arguments: given } : generic;
    }
    case "slice_type":
      return /^(?:byte|uint8)$/.test(node.childForFieldName("element")?.text ?? "")
        ? { kind: "schema", name: "bytes", schema: { type: "string", format: "byte" } }
        : { kind: "list", element: part("element"), slice: true };
    case "array_type":
      return { kind: "list", element: part("element") };
    case "map_type":
      return { kind: "map", key: part("key"), value: part("value") };
    case "struct_type":
      return structOf(childrenOf(node)[0], scope);
    case "interface_type":
      return { kind: "any" };
    case "function_type":
      return { kind: "unsupported", what: "a function" };
    case "channel_type":
      return { kind: "unsupported", what: "a channel" };
    default:
      return { kind: "unsupported", what: "not valid Go", fix: "correct its syntax" };
  }
}

function identifierType(name: string, scope: TypeScope): TypeExpression {
  if (scope.parameters?.includes(name) === true) return { kind: "parameter", name };
  const schema = SCALARS.get(name);
  if (schema !== undefined) return { kind: "schema", name, schema };
  if (name === "any" || name === "error") return { kind: "any" };
  if (/^complex\d+$/.test(name)) return { kind: "unsupported", what: "a complex number" };
  return scope.resolve(undefined, name);
}

function structOf(list: Node | undefined, scope: TypeScope): TypeExpression {
  const untagged = childrenOf(list).some(
    (field) => field.childForFieldName("tag")?.text.includes("json:") !== true,
  );
  return { kind: "struct", fields: fieldsOf(list, scope), untagged };
}

function fieldsOf(list: Node | undefined, scope: TypeScope): FieldDeclaration[] {
  let from = list?.startIndex ?? 0;
  return childrenOf(list).flatMap((node) => {
    const commented = commentsOf(node, from, scope);
    from = node.endIndex;
    const tag = readTag(node.childForFieldName("tag")?.text);
    if (tag === undefined) return [];
    const typeNode = node.childForFieldName("type");
    const field = { ...commented, ...tag, type: typeOf(typeNode, scope) };
    const names = node.childrenForFieldName("name").map((name) => name.text);
    if (names.length > 0)
      return names.filter((name) => /^\p{Lu}/u.test(name)).map((name) => ({ ...field, name }));
    const name = (typeNode?.text ?? "").replace(/\[[^]*/, "").replace(/.*\./, "");
    return [{ ...field, name, embedded: true }];
  });
}

/** The first node that is not Go. */
export function syntaxErrorIn(node: Node): Node | undefined {
  if (!node.hasError) return undefined;
  const inner = node.children.find((child) => child.hasError || child.isMissing);
  return node.isError || inner === undefined ? node : (syntaxErrorIn(inner) ?? inner);
}
