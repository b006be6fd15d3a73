// A kind's schema as JSON Schema. What that cannot say is left out, in a way that only ever admits more.
import { compareText, deepCopy, isEmpty, type JsonObject } from "../core/index.js";
import { portablePattern } from "./json-schema-pattern.js";
import { checkKeywords } from "./keywords.js";
import type { KindSchema } from "./kind-schema.js";
import { type LinkedSchema, objectMetaShape } from "./linked-schema.js";
import { OBJECT_META } from "./object-meta-schema.js";
import { optionalFieldsOf } from "./optional-on-write.js";

const DIALECTS = {
  "draft-07": { uri: "http://json-schema.org/draft-07/schema#", definitions: "definitions" },
  "draft-2020-12": { uri: "https://json-schema.org/draft/2020-12/schema", definitions: "$defs" },
};

/** An input may leave out what has a default, or write null for absent. An output has defaults, and no such null. */
export type Side = "input" | "output";

const SAME_KEYWORDS = [
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "uniqueItems",
  "minProperties",
  "maxProperties",
  "multipleOf",
] as const;

/** JSON Schema lacks the others, or refuses values that a server takes. */
const SAME_FORMATS = ["date", "date-time", "ipv4", "ipv6"];

export function jsonSchemaOf(kind: KindSchema, target: string, side: Side): JsonObject {
  if (!Object.hasOwn(DIALECTS, target))
    throw new Error(`The target must be draft-2020-12 or draft-07, not ${JSON.stringify(target)}`);
  const { uri, definitions } = DIALECTS[target as keyof typeof DIALECTS];
  const converter = new Converter(kind, side, `#/${definitions}/`);
  const root = converter.root();
  const named = converter.definitions;
  return { $schema: uri, ...root, ...(named.size > 0 && { [definitions]: Object.fromEntries(named) }) };
}

class Converter {
  readonly definitions = new Map<string, JsonObject>();
  readonly #kind: KindSchema;
  readonly #side: Side;
  readonly #prefix: string;
  readonly #optional: (shape: LinkedSchema) => readonly string[];
  /** Undefined while a shape is being converted. */
  readonly #converted = new Map<LinkedSchema, JsonObject | undefined>();
  readonly #names = new Map<LinkedSchema, string>();
  readonly #preserving = new Map<LinkedSchema, LinkedSchema>();
  /** How many keywords have been left out, or are ones that a tool may ignore. */
  #losses = 0;

  constructor(kind: KindSchema, side: Side, prefix: string) {
    this.#kind = kind;
    this.#side = side;
    this.#prefix = prefix;
    const { builtin, kind: name } = kind.descriptor;
    this.#optional = builtin ? optionalFieldsOf(kind.shape(), name) : () => [];
  }

  root(): JsonObject {
    const { apiVersion, kind, builtin } = this.#kind.descriptor;
    const shape = this.#kind.shape();
    const root = this.#structure({ ...shape, type: "object", "x-kubernetes-embedded-resource": true });
    const fields = root["properties"] as Record<string, JsonObject>;
    for (const [name, value] of Object.entries({ apiVersion, kind }))
      fields[name] = { ...fields[name], type: "string", enum: [value] };
    // A review, which is built in, has no name.
    if (builtin) return root;
    const anyOf = [{ required: ["name"] }, { required: ["generateName"] }];
    fields["metadata"] = { ...fields["metadata"], type: "object", anyOf };
    return { ...root, required: [...new Set([...(root["required"] as string[]), "metadata"])] };
  }

  /** Named and recursive types become definitions. The rest stay in place, where more tools can follow them. */
  #nested(shape: LinkedSchema): JsonObject {
    if (shape.id === OBJECT_META) return this.#metadata(shape);
    if (this.#converted.has(shape)) return this.#converted.get(shape) ?? this.#reference(shape);
    this.#converted.set(shape, undefined);
    let schema = this.#structure(shape);
    if (this.#names.has(shape) || (shape.id !== undefined && shape.properties !== undefined)) {
      const reference = this.#reference(shape);
      this.definitions.set(this.#names.get(shape)!, schema);
      schema = reference;
    }
    this.#converted.set(shape, schema);
    return schema;
  }

  #reference(shape: LinkedSchema): JsonObject {
    if (!this.#names.has(shape)) {
      const stem = /\w+$/.exec(shape.id ?? "")?.[0] ?? "Type";
      let name = stem;
      for (let count = 2; this.definitions.has(name); count++) name = `${stem}-${count}`;
      this.#names.set(shape, name);
      this.definitions.set(name, {});
    }
    return { $ref: this.#prefix + this.#names.get(shape)! };
  }

  #structure(shape: LinkedSchema): JsonObject {
    const { items, additionalProperties, title, description } = shape;
    const preserves = shape["x-kubernetes-preserve-unknown-fields"] === true;
    const schema: JsonObject = { ...(title && { title }), ...(description && { description }) };
    Object.assign(schema, this.#keywords(shape, shape));
    if (shape.default != null && !hasBigInt(shape.default)) schema["default"] = deepCopy(shape.default);
    const required = new Set(schema["required"] as string[] | undefined);
    const member = (inner: LinkedSchema, mayBeAbsent: boolean): JsonObject =>
      mayBeAbsent && this.#dropsNull(inner) ? orNull(this.#nested(inner)) : this.#nested(inner);
    if (items) schema["items"] = member(preserves ? this.#preserved(items) : items, items.default != null);

    const fields = sorted(shape.properties).map(([name, field]) => [
      name,
      member(field, !required.has(name)),
    ]);
    let properties = Object.fromEntries(fields) as JsonObject;
    if (shape["x-kubernetes-embedded-resource"]) {
      const metadata = this.#metadata(shape.properties?.get("metadata"));
      properties = { apiVersion: { type: "string" }, kind: { type: "string" }, ...properties, metadata };
      schema["required"] = [...new Set(["apiVersion", "kind", ...required])];
    }
    if (Object.keys(properties).length > 0) schema["properties"] = properties;
    if (typeof additionalProperties === "object")
      schema["additionalProperties"] = member(additionalProperties, true);
    else if (shape.type === "object" || shape.properties)
      schema["additionalProperties"] = additionalProperties ?? preserves;
    return schema;
  }

  /** A server takes such a null for an absent field. Manifests are full of them: `resources:` and nothing more. */
  #dropsNull(field: LinkedSchema | undefined): boolean {
    return this.#side === "input" && field !== undefined && !field.nullable;
  }

  /** A list that keeps unknown fields keeps those of its items. */
  #preserved(items: LinkedSchema): LinkedSchema {
    if (!this.#preserving.has(items))
      this.#preserving.set(items, { ...items, "x-kubernetes-preserve-unknown-fields": true });
    return this.#preserving.get(items)!;
  }

  /** All of ObjectMeta, whatever is declared. */
  #metadata(declared: LinkedSchema | undefined): JsonObject {
    const fields = sorted(objectMetaShape().properties).map(([name, field]) => {
      const nullable = this.#side === "input" && name !== "name" && name !== "generateName";
      return [name, this.#structure({ ...field, ...declared?.properties?.get(name), nullable })];
    });
    return { type: "object", properties: Object.fromEntries(fields), additionalProperties: false };
  }

  /** A part of `allOf` or its like, which adds rules to the `structure` and prunes nothing. */
  #branch(shape: LinkedSchema, structure: LinkedSchema | undefined): JsonObject {
    const schema = this.#keywords(shape, structure);
    const required = new Set(schema["required"] as string[] | undefined);
    if (shape.items) schema["items"] = this.#branch(shape.items, structure?.items);
    const mentioned = new Map([...required].map((name): [string, LinkedSchema] => [name, {}]));
    const fields = sorted(new Map([...mentioned, ...(shape.properties ?? [])])).map(([name, field]) => {
      const declared = structure?.properties?.get(name);
      // A server judges the default in place of an absent field.
      if (declared?.default != null && checkKeywords(declared.default, field, "").length > 0)
        required.add(name);
      const rules = this.#branch(field, declared);
      if (!this.#dropsNull(declared)) return [name, rules];
      if (!required.has(name)) return [name, orNull(rules)];
      return [name, { ...(!isEmpty(rules) && { allOf: [rules] }), not: { type: "null" } }];
    });
    if (fields.length > 0) schema["properties"] = Object.fromEntries(fields);
    if (required.size > 0) schema["required"] = [...required];
    return schema;
  }

  /** What judges the value itself, and not its fields or items. */
  #keywords(shape: LinkedSchema, structure: LinkedSchema | undefined): JsonObject {
    const schema: JsonObject = {};
    const isEither = shape["x-kubernetes-int-or-string"] === true;
    const types: string[] = isEither ? ["integer", "string"] : shape.type ? [shape.type] : [];
    if (types.length > 0 && shape.nullable) types.push("null");
    if (types.length > 0) schema["type"] = types.length === 1 ? types[0] : types;
    for (const keyword of SAME_KEYWORDS) if (shape[keyword] !== undefined) schema[keyword] = shape[keyword];
    if (shape["x-kubernetes-list-type"] === "set") schema["uniqueItems"] = true;
    Object.assign(schema, boundsOf(shape));

    // A server finds null in no enum, even one that lists it.
    const members = shape.enum?.filter((member) => member !== null) ?? [];
    if (hasBigInt(members)) this.#losses++;
    else if (members.length > 0) schema["enum"] = deepCopy([...new Set(members)]);
    const pattern = shape.pattern ? portablePattern(shape.pattern) : undefined;
    if (pattern !== undefined) schema["pattern"] = pattern;
    else if (shape.pattern) this.#losses++;
    if (shape.format !== undefined) this.#losses++;
    if (SAME_FORMATS.includes(shape.format ?? "")) schema["format"] = shape.format;

    const optional = this.#optional(shape);
    const isDefaulted = (name: string): boolean =>
      this.#side === "input" && structure?.properties?.get(name)?.default != null;
    const required = new Set(
      shape.required?.filter((name) => !isDefaulted(name) && !optional.includes(name)),
    );
    if (required.size > 0) schema["required"] = [...required];

    // These two branches only repeat the type.
    const isRepeated =
      isEither &&
      shape.anyOf?.length === 2 &&
      shape.anyOf.every((branch) => Object.keys(branch).join() === "type");
    const junctors = this.#junctors(isRepeated ? { ...shape, anyOf: [] } : shape, structure);
    // A server holds null to no branch.
    const admitsNull = shape.nullable && !isEmpty(junctors);
    return { ...schema, ...(admitsNull ? { anyOf: [{ type: "null" }, junctors] } : junctors) };
  }

  /** Under `oneOf` and `not`, a branch that admits more would make the whole admit less. */
  #junctors({ allOf, anyOf, oneOf, not }: LinkedSchema, structure: LinkedSchema | undefined): JsonObject {
    const convert = (branches: LinkedSchema[] = []): [JsonObject[], isExact: boolean] => {
      const before = this.#losses;
      return [branches.map((branch) => this.#branch(branch, structure)), this.#losses === before];
    };
    const [[all], [any]] = [convert(allOf), convert(anyOf)];
    const [[one, isOneExact], [[none], isNoneExact]] = [convert(oneOf), convert(not && [not])];
    if (!isOneExact) all.push({ anyOf: one });
    return {
      ...(all.length > 0 && { allOf: all }),
      ...(any.length > 0 && { anyOf: any }),
      ...(one.length > 0 && isOneExact && { oneOf: one }),
      ...(none && isNoneExact && { not: none }),
    };
  }
}

function orNull(schema: JsonObject): JsonObject {
  const entries = Object.entries(schema);
  const judgesNull = ([keyword]: [string, unknown]): boolean =>
    /^(?:\$ref|allOf|anyOf|oneOf|not)$/.test(keyword);
  const junctors = entries.filter(judgesNull);
  const result = Object.fromEntries(entries.filter((entry) => !judgesNull(entry)));
  if ("type" in result) result["type"] = [result["type"], "null"].flat();
  if ("enum" in result) result["enum"] = [...(result["enum"] as unknown[]), null];
  if (junctors.length > 0) result["anyOf"] = [Object.fromEntries(junctors), { type: "null" }];
  return result;
}

function boundsOf(shape: LinkedSchema): JsonObject {
  const isInt32 = shape.type === "integer" && shape.format === "int32";
  const { minimum = isInt32 ? -(2 ** 31) : undefined, maximum = isInt32 ? 2 ** 31 - 1 : undefined } = shape;
  return {
    ...(minimum !== undefined && { [shape.exclusiveMinimum ? "exclusiveMinimum" : "minimum"]: minimum }),
    ...(maximum !== undefined && { [shape.exclusiveMaximum ? "exclusiveMaximum" : "maximum"]: maximum }),
  };
}

function sorted(fields: LinkedSchema["properties"]): [string, LinkedSchema][] {
  return [...(fields ?? [])].sort(([a], [b]) => compareText(a, b));
}

/** `JSON.stringify` throws on one, and a number would round it. */
function hasBigInt(value: unknown): boolean {
  return (
    typeof value === "bigint" || (typeof value === "object" && Object.values(value ?? {}).some(hasBigInt))
  );
}
