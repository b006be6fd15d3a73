// The one place that gives `$ref` a meaning. Sources resolve with it, and so do schemas that were stored as JSON.
import { type Schema, setField } from "../core/index.js";
import { combine } from "./combine.js";
import { OBJECT_META, objectMetaSchema } from "./object-meta-schema.js";

/** The schema that a `$ref` names. It may hold further references. */
export type FindSchema = (id: string) => Schema | undefined;

/** Turns schemas with references into schemas without. What was shared stays shared, and recursion becomes a cycle. */
export class SchemaResolver {
  readonly #find: FindSchema;
  readonly #targets = new Map<string, Schema>();
  readonly #resolved = new Map<object, object>();

  constructor(find: FindSchema) {
    this.#find = find;
  }

  named(id: string): Schema {
    return this.resolve(this.#target(id));
  }

  resolve(schema: Schema): Schema {
    const { $ref, ...own } = schema;
    if ($ref !== undefined && Object.keys(own).length === 0) return this.named($ref);
    return this.#once<Schema>(schema, {}, (node) => {
      Object.assign(node, $ref === undefined ? own : combine(this.#target($ref), own));
      this.#resolveChildren(node);
    });
  }

  #resolveChildren(node: Schema): void {
    const { properties } = node;
    if (properties !== undefined) {
      node.properties = this.#once<Record<string, Schema>>(properties, {}, (fields) => {
        for (const [name, field] of Object.entries(properties)) setField(fields, name, this.resolve(field));
      });
    }
    for (const keyword of ["items", "additionalProperties", "not"] as const) {
      const child = node[keyword];
      if (typeof child === "object") node[keyword] = this.resolve(child);
    }
    for (const keyword of ["allOf", "anyOf", "oneOf"] as const) {
      const branches = node[keyword];
      if (branches === undefined) continue;
      node[keyword] = this.#once<Schema[]>(branches, [], (list) => {
        for (const branch of branches) list.push(this.resolve(branch));
      });
    }
  }

  /** The result is known before it is filled, so that a part can lead back to it. */
  #once<T extends object>(source: T, result: T, fill: (result: T) => void): T {
    const known = this.#resolved.get(source);
    if (known !== undefined) return known as T;
    this.#resolved.set(source, result);
    fill(result);
    return result;
  }

  #target(id: string): Schema {
    let target = this.#targets.get(id);
    if (target === undefined) {
      target = dereference({ $ref: id }, (next) => {
        const found = next === OBJECT_META ? objectMetaSchema() : this.#find(next);
        if (found === undefined)
          throw new Error(`A schema refers to ${JSON.stringify(next)}, which is not defined`);
        return found;
      });
      this.#targets.set(id, target);
    }
    return target;
  }
}

/** A schema's own level, combined with all that it refers to. Its fields and items stay as they are. */
export function dereference(schema: Schema, find: FindSchema): Schema {
  if (schema.$ref === undefined) return schema;
  const layers: Schema[] = [];
  const followed = new Set<string>();
  for (let next: Schema | undefined = schema; next !== undefined;) {
    const { $ref, ...own }: Schema = next;
    layers.unshift(own);
    if ($ref === undefined || followed.has($ref)) break;
    followed.add($ref);
    next = find($ref);
  }
  return layers.reduce(combine);
}
