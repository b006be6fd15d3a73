// Upstream's declarative validation: the `+k8s:` tags of fields.
import type { NamedType } from "../../src/generator/sources/model.js";
import { NAME_FORMATS } from "../../src/schema/declared-validations.js";
import type { Field } from "./go-structs.js";
import type { Release } from "./release.js";
import type { FieldValidations, StructValidations } from "../../src/schema/validation-tags.js";

const STAGE = /^(alpha|beta)(?:\([^)]*\))?=\+k8s:/;
const LIMITS = [
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "maxBytes",
  "minItems",
  "maxItems",
  "maxProperties",
];
/** These check nothing, or are read beside another tag or into the schema. */
const SILENT =
  /^(?:optional|listType=atomic|listMapKey|customUnique|customValidation|conversion-gen|validation-gen|deprecated|openapi-gen)/;

export class ValidationTags {
  /** The names of the tags that were left out, such as those that depend on a feature gate. */
  readonly unread: Set<string> = new Set();
  readonly #settled = new Set<string>();

  constructor(releases: readonly Release[]) {
    for (const release of releases)
      for (const type of release.types.values())
        for (const field of release.fieldsOf(type) ?? [])
          for (const tag of field.tags.filter((each) => !each.startsWith("alpha")))
            this.#settled.add(keyOf(type, field, tag));
  }

  /** Undefined for a type that has none. */
  of(type: NamedType, release: Release): StructValidations | undefined {
    const fields = release.fieldsOf(type) ?? [];
    // A union counts only if all its members do, and no field chooses among them.
    const isPlainUnion = fields.every((field) =>
      field.tags.every(
        (tag) =>
          !/union(?:Member|Discriminator)/.test(tag) ||
          (withoutStage(tag) === "unionMember" && this.#isEnforced(type, field, tag)),
      ),
    );
    const entries = fields.flatMap((field) => {
      const tags = field.tags.filter((tag) => this.#isEnforced(type, field, tag)).map(withoutStage);
      const rules = this.#read(tags.filter((tag) => isPlainUnion || tag !== "unionMember"));
      if (Object.keys(rules).length === 0 || !Object.hasOwn(type.schema.properties ?? {}, field.json))
        return [];
      return [
        [field.json, { ...rules, ...(field.type.startsWith("*") && { pointer: true as const }) }] as const,
      ];
    });
    return entries.length === 0 ? undefined : Object.fromEntries(entries);
  }

  /**
   * A server only compares an alpha tag with its handwritten check, which decides. The two are known to agree if
   * another release has the same tag beyond alpha.
   */
  #isEnforced(type: NamedType, field: Field, tag: string): boolean {
    return tag.endsWith("opaqueType") || this.#settled.has(keyOf(type, field, tag));
  }

  #read(tags: readonly string[]): FieldValidations {
    const valuesOf = (name: string): string[] =>
      tags.flatMap((tag) =>
        tag.startsWith(`${name}=`) ? [tag.slice(name.length + 1).replace(/^\+k8s:/, "")] : [],
      );
    const rules: FieldValidations = {};
    for (const tag of tags) {
      const [, name = "", argument = "", value = ""] =
        /^([\w-]+)(?:\("?(.*?)"?\))?(?:="?(.*?)"?)?$/.exec(tag) ?? [];
      if (["required", "immutable", "unionMember", "opaqueType"].includes(tag))
        Object.assign(rules, { [tag]: true });
      else if (tag === "update=NoModify") rules.immutable = true;
      else if (LIMITS.includes(name)) Object.assign(rules, { [name]: Number(value) });
      else if (name === "format" && Object.hasOwn(NAME_FORMATS, value)) rules.format = value;
      else if (name === "dependentRequired" || name === "dependentForbidden")
        (rules[name] ??= []).push(argument);
      else if (name === "eachVal" || name === "eachKey") rules[name] = this.#read(valuesOf(name));
      else if (/^(?:listType|unique)=(?:set|map)$/.test(tag)) {
        if (!tags.includes("customUnique")) rules.uniqueBy = valuesOf("listMapKey");
      } else if (!SILENT.test(tag))
        this.unread.add(name === "format" || name === "update" ? `${name}=${value}` : name);
    }
    return rules;
  }
}

function withoutStage(tag: string): string {
  return tag.replace(STAGE, "");
}

function keyOf(type: NamedType, field: Field, tag: string): string {
  return `${type.package}.${type.name}.${field.json} ${withoutStage(tag)}`;
}
