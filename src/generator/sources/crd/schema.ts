import type { Schema } from "../model.js";
import { isObject } from "../../../core/index.js";
import { withExactValues, withoutWrapper } from "../../../schema/index.js";
import type { ValuePath } from "../documents/parse.js";
import { type Checker, describePath, type Fields, fieldTable } from "./checker.js";

const KEYWORDS = fieldTable({
  $ref: "string",
  $schema: "string",
  $defs: "map",
  definitions: "map",
  id: "string",
  type: ["object", "array", "string", "integer", "number", "boolean", ""],
  format: "string",
  title: "string",
  description: "string",
  externalDocs: "map",
  example: "any",
  default: "any",
  nullable: "boolean",
  enum: "list",
  properties: "map",
  additionalProperties: "any",
  required: "strings",
  minProperties: "number",
  maxProperties: "number",
  items: "any",
  minItems: "number",
  maxItems: "number",
  uniqueItems: "boolean",
  minimum: "number",
  maximum: "number",
  exclusiveMinimum: "boolean",
  exclusiveMaximum: "boolean",
  multipleOf: "number",
  minLength: "number",
  maxLength: "number",
  pattern: "string",
  allOf: "list",
  anyOf: "list",
  oneOf: "list",
  not: "map",
  "x-kubernetes-int-or-string": "boolean",
  "x-kubernetes-preserve-unknown-fields": "boolean",
  "x-kubernetes-embedded-resource": "boolean",
  "x-kubernetes-list-type": ["atomic", "set", "map"],
  "x-kubernetes-list-map-keys": "strings",
  "x-kubernetes-map-type": ["atomic", "granular"],
  "x-kubernetes-patch-strategy": "string",
  "x-kubernetes-patch-merge-key": "string",
  "x-kubernetes-validations": "list",
});

const CEL_RULE = fieldTable({
  rule: "string",
  message: "string",
  messageExpression: "string",
  reason: "string",
  fieldPath: "string",
  optionalOldSelf: "boolean",
});

const JUNCTORS = ["allOf", "anyOf", "oneOf"] as const;

/** What a v1beta1 CRD that does not prune keeps: `all` if it says so, else what it leaves undescribed. */
export type Preserved = "none" | "undescribed" | "all";

/** Gives the id of what the `$ref` of the schema at `path` points at. */
type Follow = (ref: string, path: ValuePath) => string | undefined;

/** Checks schemas. One that needs no tidying is returned as it is, since large CRDs are not worth copying. */
export class SchemaReader {
  /** Whether any schema read so far has a `$ref`. */
  hasRefs = false;
  readonly #checker: Checker;
  readonly #preserved: Preserved;
  readonly #follow: Follow | undefined;
  readonly #path: (string | number)[] = [];

  constructor(checker: Checker, preserved: Preserved, follow?: Follow) {
    this.#follow = follow;
    this.#checker = checker;
    this.#preserved = preserved;
  }

  read(value: unknown, path: ValuePath): Schema {
    this.#path.splice(0, Infinity, ...path);
    return this.#node(value, true);
  }

  /** `structural` is false inside allOf, anyOf, oneOf and not, which only constrain what is declared outside. */
  #node(value: unknown, structural: boolean): Schema {
    if (!isObject(value)) {
      if (value !== null) this.#checker.mismatch(this.#path, value, "map");
      else if (structural) return this.#untyped({});
      return {};
    }
    const { soundSchemas } = this.#checker;
    const memorable = structural && this.#preserved === "none";
    if (memorable && soundSchemas.has(value)) return value;

    let schema = this.#checker.fields(withExactValues(value) as Fields, this.#path, KEYWORDS);
    for (const keyword in schema) {
      const checked = this.#keyword(keyword, schema[keyword], structural);
      if (checked === schema[keyword]) continue;
      schema = { ...schema, [keyword]: checked };
      if (checked === undefined) delete schema[keyword];
    }
    if (this.hasRefs) schema = withoutWrapper(schema) as Fields;
    const settled = structural ? this.#settleType(schema, (value.type ?? value.$ref) !== undefined) : schema;
    if (memorable && settled === value && !this.hasRefs) soundSchemas.add(value);
    return settled;
  }

  #keyword(keyword: string, value: unknown, structural: boolean): unknown {
    switch (keyword) {
      case "type":
        return value === "" ? undefined : value;
      case "properties":
        return this.#each(keyword, value as Fields, (child) => this.#node(child, structural));
      case "items":
        // v1beta1 allowed a schema for each position, which no type here expresses.
        return Array.isArray(value) && this.#preserved !== "none"
          ? {}
          : this.#child(keyword, value, structural);
      case "additionalProperties":
        return typeof value === "boolean" ? value : this.#child(keyword, value, structural);
      case "not":
        return this.#child(keyword, value, false);
      case "allOf":
      case "anyOf":
      case "oneOf":
        return this.#each(keyword, value as Fields, (branch) => this.#node(branch, false));
      case "x-kubernetes-validations":
        return this.#each(keyword, value as Fields, (rule) =>
          this.#checker.section(rule, this.#path, CEL_RULE, ["rule"]),
        );
      case "$ref":
        this.hasRefs = true;
        return this.#follow === undefined ? value : this.#follow(value as string, [...this.#path]);
      case "$defs":
      case "definitions":
        return undefined;
      default:
        return value;
    }
  }

  #child(keyword: string, value: unknown, structural: boolean): Schema {
    this.#path.push(keyword);
    const schema = this.#node(value, structural);
    this.#path.pop();
    return schema;
  }

  /** Checks each member of a map or a list, and copies it only if one of them changes. */
  #each(keyword: string, members: Fields, check: (member: unknown) => unknown): Fields {
    const isList = Array.isArray(members);
    let result = members;
    for (const key in members) {
      this.#path.push(keyword, isList ? Number(key) : key);
      const checked = check(members[key]);
      this.#path.pop();
      this.#path.pop();
      if (checked === members[key]) continue;
      if (result === members) result = isList ? Object.assign([], members) : { ...members };
      result[key] = checked;
    }
    return result;
  }

  #settleType(schema: Schema, hadType: boolean): Schema {
    // With preserve-unknown-fields, having no type is a choice: scalars are admitted too.
    if (
      schema.type === undefined &&
      schema.$ref === undefined &&
      !schema["x-kubernetes-preserve-unknown-fields"]
    ) {
      if (schema.properties ?? schema.additionalProperties)
        return this.#settleType({ ...schema, type: "object" }, true);
      if (schema.items !== undefined) return { ...schema, type: "array" };
      if (!hadType && !saysWhatItHolds(schema)) return this.#untyped(schema);
    }
    if (this.#preserved === "none" || schema.type !== "object" || schema.additionalProperties !== undefined)
      return schema;
    const keepsUnknown = this.#preserved === "all" || schema.properties === undefined;
    return keepsUnknown ? { ...schema, "x-kubernetes-preserve-unknown-fields": true } : schema;
  }

  /** Its type admits anything, so validators and the fake must prune nothing from it. */
  #untyped(schema: Schema): Schema {
    const open = { ...schema, "x-kubernetes-preserve-unknown-fields": true };
    if (this.#preserved !== "none") return open;
    this.#checker.warnUntyped(
      this.#path,
      `${describePath(this.#path)} has no type, so it is typed as unknown`,
      "add a type, or x-kubernetes-preserve-unknown-fields: true; the server refuses the CRD without one",
    );
    return open;
  }
}

function saysWhatItHolds(schema: Schema): boolean {
  return Boolean(
    schema["x-kubernetes-int-or-string"] ||
    schema["x-kubernetes-preserve-unknown-fields"] ||
    JUNCTORS.some((junctor) => schema[junctor]),
  );
}
