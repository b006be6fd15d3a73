import type { Model, NamedType, Schema, TypeId } from "./model.js";
import { SchemaResolver } from "../../schema/index.js";

/** The last step of every source: no `$ref` is left, and each use of a named type has that type's `typeId`. */
export function resolveModel(model: Model): Model {
  // A CRD's reader has resolved its schemas, and large ones are not worth another walk.
  if (model.kinds.every(({ crdVersions }) => crdVersions !== undefined)) return model;
  const resolver = new SchemaResolver((typeId): Schema | undefined => {
    const type = model.types.get(typeId);
    return type && { ...type.schema, typeId };
  });
  const types = [...model.types].map(([id, type]): [TypeId, NamedType] => [
    id,
    { ...type, schema: resolveType(id, type.schema.$ref, resolver) },
  ]);
  return {
    kinds: model.kinds.map((kind) => ({ ...kind, schema: resolver.resolve(kind.schema) })),
    types: new Map(types),
  };
}

/** The schema of a named type. Its `typeId` is not its own, but that of the type that it is declared as. */
export function resolveType(id: TypeId, declaredAs: TypeId | undefined, resolver: SchemaResolver): Schema {
  const { typeId: _, ...schema } = resolver.named(id);
  return declaredAs === undefined ? schema : { ...schema, typeId: declaredAs };
}
