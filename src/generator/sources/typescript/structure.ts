// Looks through names to structure, for the types that are computed from others.
import type { Location } from "../../common/diagnostics.js";
import type { Schema } from "../model.js";
import {
  type FieldDeclaration,
  type FindType,
  type TypeExpression,
  typeIdOf,
} from "../markers/declarations.js";
import { instantiate } from "../markers/resolver.js";
import { wellKnownSchema } from "../markers/well-known.js";
import { referenceToId } from "./library.js";

/** Bounds `type A = B; type B = A`, and interfaces that extend each other. */
const MAX_DEPTH = 32;

export class Structure {
  readonly #find: FindType;

  constructor(find: FindType) {
    this.#find = find;
  }

  /** What a name stands for. `location` is given to the fields of built-in types, which have none. */
  expand(type: TypeExpression, location: Location, depth = 0): TypeExpression {
    if (type.kind !== "named" || depth > MAX_DEPTH) return type;
    const known = wellKnownSchema(typeIdOf(type.package, type.name));
    if (known !== undefined) return { kind: "schema", schema: known };
    const found = this.#find(type.package, type.name);
    if ("problem" in found) return { kind: "unresolved", ...found };
    if ("finished" in found)
      return this.expand(expressionOf(found.finished.schema, location), location, depth + 1);
    return this.expand(instantiate(found.declaration, type.arguments), location, depth + 1);
  }

  /** Every field of an object type, inherited ones included; undefined for any other type. */
  fieldsOf(type: TypeExpression, location: Location, depth = 0): FieldDeclaration[] | undefined {
    const expanded = this.expand(type, location);
    if (expanded.kind !== "struct" || depth > MAX_DEPTH) return undefined;
    const byName = new Map<string, FieldDeclaration>();
    for (const field of expanded.fields) {
      const fields = field.embedded === true ? this.fieldsOf(field.type, location, depth + 1) : [field];
      if (fields === undefined) return undefined;
      for (const each of fields) byName.set(each.name, each);
    }
    return [...byName.values()];
  }

  /** The schema of a scalar, or of an enum; undefined for any other type. */
  scalarOf(type: TypeExpression, location: Location): Schema | undefined {
    const expanded = this.expand(type, location);
    if (expanded.kind !== "schema") return undefined;
    return expanded.schema.type === "object" || expanded.schema.type === "array"
      ? undefined
      : expanded.schema;
  }
}

function expressionOf(schema: Schema, location: Location): TypeExpression {
  const { $ref, properties, required = [] } = schema;
  if (properties === undefined) {
    return $ref !== undefined && Object.keys(schema).length === 1
      ? referenceToId($ref)
      : { kind: "schema", schema };
  }
  const fields = Object.entries(properties).map(([name, field]) => ({
    name,
    type: expressionOf(field, location),
    optional: !required.includes(name),
    location,
    doc: [],
    detached: [],
  }));
  return { kind: "struct", fields };
}
