import type { NamedType, Schema, TypeId } from "../model.js";
import { builtinType, type KubernetesVersion } from "../../../schema/index.js";

/**
 * OpenAPI names only structs: `PullPolicy` and `ResourceList` are written out wherever they are used. Where
 * the snapshot knows the field, this puts the name back, so that imports work whichever source is read.
 */
export function restoreNames(types: Map<TypeId, NamedType>, kubernetes: KubernetesVersion): void {
  const restore = (schema: Schema, known: Schema | undefined): Schema => {
    if (known === undefined || schema.$ref !== undefined) return schema;
    if (known.$ref !== undefined) return nameAs(schema, known.$ref);
    const { properties, items, additionalProperties: values } = schema;
    const restored = { ...schema };
    if (properties !== undefined) {
      restored.properties = Object.fromEntries(
        Object.entries(properties).map(([name, field]) => [name, restore(field, known.properties?.[name])]),
      );
    }
    if (items !== undefined) restored.items = restore(items, known.items);
    if (typeof values === "object" && typeof known.additionalProperties === "object") {
      restored.additionalProperties = restore(values, known.additionalProperties);
    }
    return restored;
  };

  const nameAs = (schema: Schema, id: TypeId): Schema => {
    const known = builtinType(id, kubernetes);
    if (known?.schema.$ref !== undefined) {
      const aliased = nameAs(schema, known.schema.$ref);
      if (aliased === schema) return schema;
      types.set(id, known);
      return { ...aliased, $ref: id };
    }
    if (known === undefined || known.schema.type !== schema.type || known.schema.properties) return schema;
    const { type, format, enum: values, items, additionalProperties, ...beside } = schema;
    if (!types.has(id)) {
      const own = Object.entries({
        type,
        format,
        enum: values ?? known.schema.enum,
        items,
        additionalProperties,
      });
      const shape: Schema = Object.fromEntries(own.filter(([, value]) => value !== undefined));
      types.set(id, { ...known, schema: restore(shape, known.schema) });
    }
    return { $ref: id, ...beside };
  };

  for (const [id, type] of Array.from(types)) {
    if (type.builtin === true)
      types.set(id, { ...type, schema: restore(type.schema, builtinType(id, kubernetes)?.schema) });
  }
}
