import {
  type Kind,
  type Model,
  OBJECT_META,
  RULE_FIELDS,
  type Schema,
  type TypeId,
} from "../sources/model.js";
import { namedTypeOf, ownKeywords } from "../sources/named-types.js";
import { canonicalJson, type CelRule } from "../../core/index.js";
import { builtinValidations, type KubernetesVersion } from "../../schema/index.js";

/** Keywords that change no verdict, no default and no merge. */
const PROSE = new Set(["description", "title", "example", "externalDocs"]);
const BRANCHES = new Set(["allOf", "anyOf", "oneOf"]);
/** A shorter schema costs less in place than as an entry and a reference. */
const SHORTEST_ENTRY = 120;
const POINTER = '{"$ref":';
const OBJECT_META_KEYWORDS = ["typeId", "type", "properties"];

/**
 * The entries of one GroupVersion's `SchemaTable`: schemas as JSON, without prose, and equal ones once. A `$ref`
 * in them only points at an entry, and has no keyword beside it.
 */
export class SchemaEntries {
  /** Whether an entry has a CEL rule. */
  hasRules = false;
  readonly #types: Model["types"];
  readonly #kubernetes: KubernetesVersion;
  readonly #jsonById = new Map<string, string>();
  readonly #idByJson = new Map<string, string>();
  readonly #idByType = new Map<TypeId, string>();
  readonly #uses = new Map<string, number>();
  /** A reader gives repeated text the same object, so most repeats cost one look-up. */
  readonly #printed = new Map<Schema, string>();
  /** The schemas that are being printed, each with the id that it took on proving to contain itself. */
  readonly #open = new Map<Schema, string | undefined>();
  /** A CRD holds the enums of built-in types as plain strings. */
  readonly #builtinEnums: Set<unknown>;
  #isBuiltin = false;

  constructor(types: Model["types"], kubernetes: KubernetesVersion) {
    this.#kubernetes = kubernetes;
    this.#types = types;
    this.#builtinEnums = new Set([...types.values()].map(({ builtin, schema }) => builtin && schema.enum));
  }

  get entries(): [id: string, json: string][] {
    return [...this.#jsonById];
  }

  /** Returns the id of the kind's entry. */
  addKind({ kind, schema, typeId, builtin }: Kind): string {
    this.#isBuiltin = builtin === true;
    if (builtin && typeId !== undefined && this.#types.has(typeId)) return this.#addType(typeId);
    return this.#addEntry(kind, this.#print(schema, kind));
  }

  #addType(typeId: TypeId): string {
    const type = this.#types.get(typeId);
    if (typeId === OBJECT_META || type === undefined) return typeId;
    let id = this.#idByType.get(typeId);
    if (id === undefined) {
      // The fake server knows Kubernetes' own types by their full names.
      id = type.builtin && this.#isBuiltin ? typeId : this.#claim(type.name);
      this.#idByType.set(typeId, id);
      this.#jsonById.set(id, this.#print(type.schema, type.name, typeId));
    }
    return id;
  }

  #addEntry(name: string, json: string): string {
    let id = this.#idByJson.get(json);
    if (id === undefined) {
      this.#idByJson.set(json, (id = this.#claim(name)));
      this.#jsonById.set(id, json);
    }
    return id;
  }

  /** Ids are only labels: the name of the first field that had the shape, and a number if that is taken. */
  #claim(name: string): string {
    const stem = name.replace(/[^A-Za-z0-9]/g, "").slice(0, 40) || "field";
    const count = (this.#uses.get(stem) ?? 0) + 1;
    this.#uses.set(stem, count);
    return count === 1 ? stem : `${stem}-${count}`;
  }

  #printNested(schema: Schema, name: string): string {
    let json = this.#printed.get(schema);
    if (json !== undefined) return json;
    if (schema.typeId === undefined || this.#addsNothing(schema)) json = this.#print(schema, name);
    else json = this.#printVariant(schema, name);
    if (json.length >= SHORTEST_ENTRY && !json.startsWith(POINTER))
      json = pointerTo(this.#addEntry(name, json));
    this.#printed.set(schema, json);
    return json;
  }

  /** A named type to which a field has added something. It may contain that same field. */
  #printVariant(schema: Schema, name: string): string {
    if (this.#open.has(schema)) {
      const id = this.#open.get(schema) ?? this.#claim(name);
      this.#open.set(schema, id);
      return pointerTo(id);
    }
    this.#open.set(schema, undefined);
    const json = this.#print(schema, name);
    const id = this.#open.get(schema);
    this.#open.delete(schema);
    if (id === undefined) return json;
    this.#jsonById.set(id, json);
    return pointerTo(id);
  }

  /** Whether the schema judges values just as its named type does. */
  #addsNothing(schema: Schema): boolean {
    const implied = schema.typeId === OBJECT_META ? OBJECT_META_KEYWORDS : [];
    return Object.keys(ownKeywords(schema, this.#types)).every(
      (key) => PROSE.has(key) || implied.includes(key),
    );
  }

  #print(schema: Schema, name: string, ownId: TypeId | undefined = schema.typeId): string {
    const { typeId } = schema;
    if (typeId !== undefined && this.#addsNothing(schema)) return pointerTo(this.#addType(typeId));
    const isKnownByName =
      typeId === OBJECT_META || (this.#isBuiltin && namedTypeOf(schema, this.#types)?.builtin);
    const nested = (child: Schema, childName = name): string => this.#printNested(child, childName);
    const declared = this.#isBuiltin && ownId !== undefined && builtinValidations(ownId, this.#kubernetes);
    const members = declared ? [`"declared":${JSON.stringify(declared)}`] : [];
    const keywords = Object.keys(schema).filter((keyword) => !PROSE.has(keyword));
    for (const keyword of keywords.length > 1 ? keywords.sort() : keywords) {
      const value: unknown = schema[keyword as keyof Schema];
      if (value == null || (keyword === "typeId" && !isKnownByName)) continue;
      if (keyword === "enum" && !this.#isBuiltin && this.#builtinEnums.has(value)) continue;
      members.push(`${JSON.stringify(keyword)}:${this.#printKeyword(keyword, value, nested)}`);
    }
    return `{${members.join(",")}}`;
  }

  #printKeyword(keyword: string, value: unknown, nested: (child: Schema, name?: string) => string): string {
    if (typeof value !== "object") return canonicalJson(value);
    if (keyword === "properties") {
      const fields = value as Record<string, Schema>;
      const names = Object.keys(fields).sort();
      return `{${names.map((field) => `${JSON.stringify(field)}:${nested(fields[field]!, field)}`).join(",")}}`;
    }
    if (keyword === "items" || keyword === "additionalProperties" || keyword === "not")
      return nested(value as Schema);
    if (BRANCHES.has(keyword)) return `[${(value as Schema[]).map((branch) => nested(branch)).join(",")}]`;
    if (keyword !== "x-kubernetes-validations") return canonicalJson(value);
    this.hasRules ||= (value as CelRule[]).length > 0;
    return JSON.stringify(value, RULE_FIELDS);
  }
}

function pointerTo(id: string): string {
  return `${POINTER}${JSON.stringify(id)}}`;
}
