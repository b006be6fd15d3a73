import { ts } from "ts-morph";
import type { TypeExpression } from "../markers/declarations.js";
import { refuse } from "./refusals.js";

export type Literal = string | number | bigint | boolean;

export function literalOf(node: ts.Node): Literal | undefined {
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isNumericLiteral(node)) return numberOf(node, "");
  if (node.kind === ts.SyntaxKind.TrueKeyword) return true;
  if (node.kind === ts.SyntaxKind.FalseKeyword) return false;
  const negated = ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.MinusToken;
  return negated && ts.isNumericLiteral(node.operand) ? numberOf(node.operand, "-") : undefined;
}

/** From the source, since the compiler's own text of a number is rounded. */
function numberOf(node: ts.NumericLiteral, sign: string): number | bigint {
  const digits = node.getText().replaceAll("_", "");
  const isLarge = !Number.isSafeInteger(Number(digits)) && /^(?:\d+|0[xob]\w+)$/i.test(digits);
  const value = isLarge ? BigInt(digits) : Number(node.text);
  return sign === "-" ? -value : value;
}

/** The type of exactly these values. */
export function enumOf(values: readonly (Literal | undefined)[], node: ts.Node): TypeExpression {
  const distinct = [...new Set(values)];
  const types = new Set(distinct.map((value) => (typeof value === "bigint" ? "number" : typeof value)));
  if (types.size === 0 || types.has("undefined")) {
    return refuse(
      node,
      "a set of values that are not all literals",
      "write each value as a string or a number",
    );
  }
  const whole = distinct.every(
    (value) => ["string", "bigint"].includes(typeof value) || Number.isInteger(value),
  );
  if (types.size > 1) {
    if (whole) return { kind: "schema", schema: { "x-kubernetes-int-or-string": true, enum: distinct } };
    return refuse(node, "a union of literals of different types", "use values of one type");
  }
  if (types.has("boolean")) {
    return { kind: "schema", schema: { type: "boolean", ...(distinct.length === 1 && { enum: distinct }) } };
  }
  const type = types.has("string") ? "string" : whole ? "integer" : "number";
  return { kind: "schema", schema: { type, enum: distinct } };
}

/** By member name. A member without a value counts on from the one before. */
export function enumMembersOf({ members }: ts.EnumDeclaration): Map<string, Literal | undefined> {
  const values = new Map<string, Literal | undefined>();
  let next: number | undefined = 0;
  for (const { name, initializer } of members) {
    const value: Literal | undefined = initializer === undefined ? next : literalOf(initializer);
    values.set(keyOf(name) ?? name.getText(), value);
    next = typeof value === "number" && value < Number.MAX_SAFE_INTEGER ? value + 1 : undefined;
  }
  return values;
}

/** The elements or property values of a `const` list or object; undefined for any other value. */
export function constantEntriesOf({
  initializer,
}: ts.VariableDeclaration): Map<string | undefined, Literal | undefined> | undefined {
  let value = initializer;
  while (value !== undefined && (ts.isAsExpression(value) || ts.isSatisfiesExpression(value)))
    value = value.expression;
  if (value === undefined) return undefined;
  if (ts.isArrayLiteralExpression(value)) {
    return new Map(value.elements.map((element, index) => [String(index), literalOf(element)]));
  }
  if (!ts.isObjectLiteralExpression(value)) return undefined;
  return new Map(
    value.properties.map((property) =>
      ts.isPropertyAssignment(property)
        ? [keyOf(property.name), literalOf(property.initializer)]
        : [undefined, undefined],
    ),
  );
}

/** Undefined for a computed name. */
export function keyOf(name: ts.PropertyName): string | undefined {
  if (!ts.isComputedPropertyName(name)) return name.text;
  return ts.isStringLiteralLike(name.expression) ? name.expression.text : undefined;
}
