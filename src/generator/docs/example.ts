// The smallest object that a kind's validator accepts. Rules can ask for anything, so this is a search.
import { objectOf, STRINGS, valueOf } from "../common/sample-values.js";
import { type Fault, isObject, type JsonObject, type Schema } from "../../core/index.js";
import type { PluginKind } from "../plugin/index.js";

export interface Example {
  object: JsonObject;
  /** Empty unless the search gave up. */
  faults: readonly Fault[];
}

const MOST_ATTEMPTS = 1500;

export function smallestExample({ apiVersion, kind, schema, validate }: PluginKind): Example {
  const root = schema as Schema;
  const name = root.properties?.["metadata"]?.properties?.["name"] ?? {};
  const shape: Schema = {
    ...root,
    required: [...(root.required ?? []), "metadata"],
    properties: {
      ...root.properties,
      apiVersion: { enum: [apiVersion] },
      kind: { enum: [kind] },
      metadata: { type: "object", required: ["name"], properties: { name: { ...name, type: "string" } } },
    },
  };
  const judge = (object: JsonObject): Example & { cost: number } => {
    const { faults, celEvaluated } = validate(object);
    // Rules run only once the rest holds, so their faults are progress however many they are.
    return { object, faults, cost: faults.length && faults.length + (celEvaluated ? 0 : 1000) };
  };

  let best = judge({ apiVersion, kind, ...objectOf(shape, undefined) });
  const queue = [best];
  const seen = new Set<string>();
  let attempts = 0;
  for (let from; best.cost > 0 && (from = queue.shift());) {
    for (const object of changesTo(from.object, shape, "", from.faults[0]!.path)) {
      if (best.cost === 0 || attempts++ > MOST_ATTEMPTS) break;
      const next = judge(object as JsonObject);
      if (next.cost < best.cost) best = next;
      const signature = next.faults.map(({ path, message }) => path + message).join();
      if (!seen.has(signature)) queue.push(next);
      seen.add(signature);
    }
    queue.sort((a, b) => a.cost - b.cost);
  }
  if (best.cost > 0) return best;
  return { object: withoutNeedless(best.object, (object) => validate(object).valid), faults: [] };
}

function withoutNeedless(object: JsonObject, isValid: (object: unknown) => boolean): JsonObject {
  let smallest = object;
  let removals = [...removalsFrom(smallest)];
  for (let index = 0; index < removals.length;) {
    if (isValid(removals[index])) removals = [...removalsFrom((smallest = removals[index] as JsonObject))];
    else index++;
  }
  // A field may have been needed only by one that has gone since.
  return smallest === object ? object : withoutNeedless(smallest, isValid);
}

/** Copies of a value with one change each, at, above or below the path of a fault. */
function* changesTo(value: unknown, schema: Schema, path: string, fault: string): Generator {
  const place = fault.replace(/^<nil>$/, "");
  if (!place.startsWith(path) && !path.startsWith(place)) return;
  const { properties = {}, additionalProperties, items = {} } = schema;
  const values = isObject(additionalProperties) ? (additionalProperties as Schema) : undefined;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      for (const other of changesTo(item, items, `${path}[${index}]`, fault)) yield value.with(index, other);
    yield [...value, valueOf(items, undefined)];
  } else if (isObject(value)) {
    const absent = Object.entries(properties).filter(([name]) => !Object.hasOwn(value, name));
    if (values) absent.push([`key${Object.keys(value).length + 1}`, values]);
    for (const [name, field] of absent.sort(([a], [b]) => (a < b ? -1 : 1))) {
      const first = valueOf(field, undefined);
      yield { ...value, [name]: first };
      if (field.type === "boolean") yield { ...value, [name]: true };
      else if (field.enum) yield* field.enum.map((member) => ({ ...value, [name]: member }));
      else if (field.type === "array") yield { ...value, [name]: valueOf(field, [undefined]) };
    }
    for (const [name, field] of Object.entries(value)) {
      const inner = Object.hasOwn(properties, name) ? properties[name]! : (values ?? {});
      for (const other of changesTo(field, inner, path === "" ? name : `${path}.${name}`, fault))
        yield { ...value, [name]: other };
    }
  } else yield* alternativesTo(value, schema).filter((other) => other !== value);
}

function alternativesTo(value: unknown, schema: Schema): readonly unknown[] {
  if (schema.enum) return schema.enum;
  if (typeof value === "boolean") return [!value];
  const numbers = typeof value === "number" ? [value + 1, value - 1, 10, 100, 1000] : [];
  return schema.type === "integer" || schema.type === "number" ? numbers : [...numbers, ...STRINGS];
}

function* removalsFrom(value: unknown): Generator {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      yield value.toSpliced(index, 1);
      for (const other of removalsFrom(item)) yield value.with(index, other);
    }
  } else if (isObject(value)) {
    for (const name of Object.keys(value)) {
      const { [name]: field, ...rest } = value;
      yield rest;
      for (const other of removalsFrom(field)) yield { ...value, [name]: other };
    }
  }
}
