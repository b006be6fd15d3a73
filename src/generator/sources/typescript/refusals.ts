import { ts } from "ts-morph";
import type { TypeExpression } from "../markers/declarations.js";
import { locationOf } from "./comments.js";

/** A type that is an error if a kind reaches it. `what` completes "it is …". */
export function refuse(node: ts.Node, what: string, fix: string): TypeExpression {
  return { kind: "unsupported", what, fix, location: locationOf(node) };
}

type Refusal = readonly [what: string, fix: string];

const SPELL_OUT = "write the resulting type out as an interface";
const FUNCTION: Refusal = ["a function", "remove it; an API object holds only data"];
const BIG_INTEGER: Refusal = ["a bigint", 'use Int64 from "kgen/api"'];
const BINARY: Refusal = ["binary data", 'use Bytes from "kgen/api", which is a base64 string'];
const MAP: Refusal = ["a Map", "use Record<string, T>"];
const SET: Refusal = ["a Set", "use an array, with the marker +listType=set"];

const BY_SYNTAX = new Map<ts.SyntaxKind, Refusal>([
  [ts.SyntaxKind.BigIntKeyword, BIG_INTEGER],
  [ts.SyntaxKind.FunctionType, FUNCTION],
  [ts.SyntaxKind.ConstructorType, FUNCTION],
  [ts.SyntaxKind.MethodSignature, FUNCTION],
  [ts.SyntaxKind.CallSignature, FUNCTION],
  [ts.SyntaxKind.ConstructSignature, FUNCTION],
  [ts.SyntaxKind.GetAccessor, ["an accessor", "declare a property"]],
  [ts.SyntaxKind.SetAccessor, ["an accessor", "declare a property"]],
  [
    ts.SyntaxKind.ClassDeclaration,
    ["a class", 'declare an interface; Kubernetes\' own types are in "kgen/api/core/v1" and its siblings'],
  ],
  [
    ts.SyntaxKind.TupleType,
    [
      "a tuple, and a schema gives all elements one type",
      "use an array with MinItems and MaxItems, or an interface",
    ],
  ],
  [ts.SyntaxKind.ConditionalType, ["a conditional type", SPELL_OUT]],
  [
    ts.SyntaxKind.MappedType,
    ["a mapped type", "use Record, Partial, Pick or Omit, or write the interface out"],
  ],
]);

const BY_GLOBAL = new Map<string, Refusal>([
  ["Date", ["a Date", 'use Time from "kgen/api", which is an RFC 3339 string']],
  ["RegExp", ["a RegExp", "use string"]],
  ["URL", ["a URL", "use string, with the marker +kubebuilder:validation:Format=uri"]],
  ["BigInt", BIG_INTEGER],
  ["Function", FUNCTION],
  ["Map", MAP],
  ["ReadonlyMap", MAP],
  ["Set", SET],
  ["ReadonlySet", SET],
  ["Buffer", BINARY],
  ["Uint8Array", BINARY],
  ["ArrayBuffer", BINARY],
]);

export function refuseSyntax(node: ts.Node): TypeExpression {
  const text = node.getText().split(/\r?\n/)[0];
  const [what, fix] = BY_SYNTAX.get(node.kind) ?? [`\`${text}\`, which kgen does not evaluate`, SPELL_OUT];
  return refuse(node, what, fix);
}

/** For a name that the file neither declares nor imports. */
export function refuseGlobal(node: ts.Node, name: string): TypeExpression {
  const [what, fix] = BY_GLOBAL.get(name) ?? [
    `${name}, which this file neither declares nor imports`,
    `import it, or ${SPELL_OUT}`,
  ];
  return refuse(node, what, fix);
}
