// Unions, intersections and TypeScript's utility types, over operands that are already translated.
import type { ts } from "ts-morph";
import type { Schema } from "../model.js";
import type { CommentLine, FieldDeclaration, TypeExpression } from "../markers/declarations.js";
import { locationOf } from "./comments.js";
import { referenceToId } from "./library.js";
import { enumOf, type Literal } from "./literals.js";
import { refuse } from "./refusals.js";
import type { Structure } from "./structure.js";

export const ANY_OBJECT: TypeExpression = {
  kind: "schema",
  schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
};

const INT_OR_STRING = referenceToId("k8s.io/apimachinery/pkg/util/intstr.IntOrString");

const REQUIREDNESS = /^\s*\+(?:k8s:|kubebuilder:validation:)?(?:optional|required)\s*$/i;

/** The operators at one place in the source. */
export class Operators {
  readonly #node: ts.Node;
  readonly #structure: Structure;

  constructor(node: ts.Node, structure: Structure) {
    this.#node = node;
    this.#structure = structure;
  }

  /** `members` has neither `null` nor `undefined`. */
  union(members: readonly TypeExpression[]): TypeExpression {
    const [only, second] = members;
    if (only === undefined)
      return refuse(this.#node, "only null or undefined", "give it a type, or remove it");
    if (second === undefined) return only;
    const decisive = members.find(isFault) ?? members.find(({ kind }) => kind === "any");
    if (decisive !== undefined) return decisive;

    const scalars = members.map((member) => this.#scalarOf(member));
    if (scalars.every((scalar) => scalar?.enum !== undefined)) {
      return enumOf(
        scalars.flatMap((scalar) => scalar?.enum as Literal[]),
        this.#node,
      );
    }
    const types = [...new Set(scalars.map((scalar) => scalar?.type ?? "other"))].sort().join();
    if (types === "integer,string" || types === "number,string") return INT_OR_STRING;
    if (types === "integer,number") return { kind: "schema", schema: { type: "number" } };
    if (types === "string" || types === "integer" || types === "number" || types === "boolean") {
      return { kind: "schema", schema: { type: types } };
    }
    if (types === "other") return { kind: "union", members, location: locationOf(this.#node) };
    return refuse(
      this.#node,
      "a union of different shapes, which a CRD's schema cannot hold",
      "use one interface with an optional field for each case and +kubebuilder:validation:ExactlyOneOf, or unknown",
    );
  }

  intersection(members: readonly TypeExpression[]): TypeExpression {
    // A brand, as in `string & { __brand: "Name" }`, exists only for the compiler.
    const scalar = members.find((member) => this.#scalarOf(member) !== undefined);
    if (scalar !== undefined) return scalar;
    // `Common & (A | B)` is `(Common & A) | (Common & B)`.
    for (const [index, member] of members.entries()) {
      const union = this.#structure.expand(member, locationOf(this.#node));
      if (union.kind === "union")
        return this.union(union.members.map((each) => this.intersection(members.with(index, each))));
    }
    return this.#editFields(
      { kind: "struct", fields: members.map((type) => this.embed(type)) },
      (all) => all,
    );
  }

  embed(type: TypeExpression): FieldDeclaration {
    return { ...this.#field(type.kind === "named" ? type.name : this.#node.getText(), type), embedded: true };
  }

  /**
   * A CRD merges an embedded type's schema with its own, but in TypeScript a field replaces the one that it
   * inherits. So a type with such a field, or with a kind's inherited header, is flattened here.
   */
  withOverrides(type: TypeExpression): TypeExpression {
    if (type.kind !== "struct") return type;
    const bases = type.fields.filter(({ embedded }) => embedded === true);
    const own = type.fields.filter(({ embedded }) => embedded !== true).map(({ name }) => name);
    const inherited = bases.flatMap((base) => this.#structure.fieldsOf(base.type, base.location) ?? []);
    const replaces = inherited.some(({ name }) => name === "metadata" || own.includes(name));
    return replaces ? this.#editFields(type, (all) => all) : type;
  }

  record(key: TypeExpression, value: TypeExpression): TypeExpression {
    if (isFault(key)) return key;
    const scalar = this.#scalarOf(key);
    if (scalar?.enum !== undefined) {
      return { kind: "struct", fields: scalar.enum.map((name) => this.#field(String(name), value)) };
    }
    if (scalar === undefined)
      return refuse(this.#node, "a map whose keys are not strings", "use string keys");
    return value.kind === "any" ? ANY_OBJECT : { kind: "map", value };
  }

  /** Undefined if `name` is no utility type that kgen evaluates. */
  utility(name: string, [first, second]: readonly TypeExpression[]): TypeExpression | undefined {
    if (first === undefined) return undefined;
    if (name === "Array" || name === "ReadonlyArray") return { kind: "list", element: first };
    if (name === "Readonly") return first;
    if (name === "NonNullable") return this.#nonNullable(first);
    if (name === "Partial" || name === "Required") return this.#setOptional(first, name === "Partial");
    if (second === undefined) return undefined;
    if (name === "Record") return this.record(first, second);
    if (name === "Pick" || name === "Omit") {
      return this.#withValues(second, (keys) =>
        this.#editFields(first, (fields) =>
          fields.filter((field) => keys.includes(field.name) === (name === "Pick")),
        ),
      );
    }
    if (name !== "Extract" && name !== "Exclude") return undefined;
    return this.#withValues(first, (values) =>
      this.#withValues(second, (others) =>
        enumOf(
          values.filter((value) => others.includes(value) === (name === "Extract")),
          this.#node,
        ),
      ),
    );
  }

  /** `Spec["ports"]` and `Ports[number]`. */
  indexed(object: TypeExpression, index: TypeExpression): TypeExpression {
    const expanded = this.#structure.expand(object, locationOf(this.#node));
    if (isFault(expanded)) return expanded;
    if (expanded.kind === "list") return expanded.element;
    if (expanded.kind === "map") return expanded.value;
    const items = expanded.kind === "schema" ? expanded.schema.items : undefined;
    if (items !== undefined) return { kind: "schema", schema: items };
    return this.#withValues(index, (keys) =>
      this.#withFields(object, (fields) =>
        this.union(fields.filter(({ name }) => keys.includes(name)).map(({ type }) => type)),
      ),
    );
  }

  keysOf(object: TypeExpression): TypeExpression {
    return this.#withFields(object, (fields) =>
      enumOf(
        fields.map(({ name }) => name),
        this.#node,
      ),
    );
  }

  #nonNullable(type: TypeExpression): TypeExpression {
    const expanded = this.#structure.expand(type, locationOf(this.#node));
    return expanded.kind === "nullable" ? expanded.type : type;
  }

  #setOptional(type: TypeExpression, optional: boolean): TypeExpression {
    if (type.kind === "map" || type === ANY_OBJECT) return type;
    const rest = (lines: readonly CommentLine[]): CommentLine[] =>
      lines.filter(({ text }) => !REQUIREDNESS.test(text));
    return this.#editFields(type, (fields) =>
      fields.map((field) => ({ ...field, optional, doc: rest(field.doc), detached: rest(field.detached) })),
    );
  }

  #editFields(
    type: TypeExpression,
    edit: (fields: FieldDeclaration[]) => FieldDeclaration[],
  ): TypeExpression {
    return this.#withFields(type, (fields) => ({ kind: "struct", fields: edit(fields) }));
  }

  #withFields(type: TypeExpression, use: (fields: FieldDeclaration[]) => TypeExpression): TypeExpression {
    const fields = this.#structure.fieldsOf(type, locationOf(this.#node));
    if (fields !== undefined) return use(fields);
    const parts = type.kind === "struct" ? type.fields.map((field) => field.type) : [type];
    const what = "computed from something other than an interface, such as a type parameter";
    return parts.find(isFault) ?? refuse(this.#node, what, "write the resulting type out as an interface");
  }

  #withValues(type: TypeExpression, use: (values: Literal[]) => TypeExpression): TypeExpression {
    const values = this.#scalarOf(type)?.enum;
    if (values !== undefined) return use(values as Literal[]);
    return isFault(type)
      ? type
      : refuse(this.#node, "computed from keys that are not literals", "list the keys");
  }

  #scalarOf(type: TypeExpression): Schema | undefined {
    return this.#structure.scalarOf(type, locationOf(this.#node));
  }

  #field(name: string, type: TypeExpression): FieldDeclaration {
    return { name, type, optional: false, location: locationOf(this.#node), doc: [], detached: [] };
  }
}

function isFault({ kind }: TypeExpression): boolean {
  return kind === "unsupported" || kind === "unresolved";
}
