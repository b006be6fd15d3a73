import { apiVersionOf, compareText, isEmpty } from "../../core/index.js";
import { enumValues, pushDownAllOf } from "./constraints.js";
import { DocumentationTable } from "./documentation.js";
import { type Kind, type Model, OBJECT_META, type Schema, type TypeId } from "../sources/model.js";
import { keepsItsName, namedTypeOf } from "../sources/named-types.js";
import { type KubernetesType, kubernetesTypeOf } from "./kubernetes-types.js";
import type { OverrideNode } from "./overrides.js";
import { presenceVariants } from "./presence.js";
import { type Field, type Primitive, type TypeShape, ShapeTable, type Slot } from "./shape.js";
import { casesOf } from "./tagged-union.js";

interface Context {
  /** CRDs inline the enums of built-in kinds as plain strings, and must stay assignable to them. */
  openEnums: boolean;
  overrides: OverrideNode | undefined;
  /** What the object here, or in this list or map, is recognised as. */
  kubernetesType?: KubernetesType | undefined;
}

const PRIMITIVES = { string: "string", integer: "number", number: "number", boolean: "boolean" } as const;

/** Turns schemas into shapes. */
export class ShapeBuilder {
  /** The named types that shapes have referred to, since the caller last emptied the list. */
  readonly references: TypeId[] = [];
  readonly #types: Model["types"];
  readonly #documentation: DocumentationTable;
  /** Sources hand over one object for repeated text, so most schemas have been seen before. */
  readonly #seen = new Map<Schema, { slot: Slot; kubernetesType: KubernetesType | undefined }>();
  readonly #table = new ShapeTable();
  readonly #inlining = new Set<TypeId>();

  constructor(types: Model["types"]) {
    this.#types = types;
    this.#documentation = new DocumentationTable(types);
  }

  kind(kind: Kind, overrides: OverrideNode | undefined): Slot {
    const schema = kind.schema.allOf ? pushDownAllOf(kind.schema) : kind.schema;
    const fixed = (name: string, shape: TypeShape): Field => ({
      name,
      presence: "required",
      shape,
      documentation: undefined,
    });
    const header = [
      fixed("apiVersion", this.#table.intern({ form: "constant", value: apiVersionOf(kind) })),
      fixed("kind", this.#table.intern({ form: "constant", value: kind.kind })),
      fixed("metadata", this.#metadata(schema.properties?.metadata)),
    ];
    const shape = this.#object(schema, { openEnums: kind.builtin === true, overrides }, header);
    return { shape, documentation: this.#documentation.of(schema) };
  }

  slot(schema: Schema, context: Context): Slot {
    const plain = !context.openEnums && context.overrides === undefined;
    const seen = plain ? this.#seen.get(schema) : undefined;
    if (seen !== undefined && seen.kubernetesType === context.kubernetesType) return seen.slot;
    const referencesBefore = this.references.length;
    const slot = { shape: this.#shape(schema, context), documentation: this.#documentation.of(schema) };
    if (plain && this.references.length === referencesBefore)
      this.#seen.set(schema, { slot, kubernetesType: context.kubernetesType });
    return slot;
  }

  #shape(schema: Schema, context: Context): TypeShape {
    const replacement = context.overrides?.replacement;
    if (replacement !== undefined) return this.#orNull(schema, this.#table.intern(replacement));
    return schema.typeId === undefined
      ? this.#unnamed(schema, context)
      : this.#named(schema, schema.typeId, context);
  }

  #unnamed(schema: Schema, context: Context): TypeShape {
    const flat = schema.allOf ? pushDownAllOf(schema) : schema;
    const values = enumValues(flat);
    if (values === undefined) return this.#orNull(flat, this.#unlisted(flat, context));
    const open = context.openEnums && flat.type === "string";
    return values.length === 0
      ? this.#primitive("never")
      : this.#table.intern({ form: "enum", values, open });
  }

  #unlisted(schema: Schema, context: Context): TypeShape {
    const { type } = schema;
    if (schema["x-kubernetes-int-or-string"]) return this.#primitive("number", "string");
    if (type === "array") return this.#array(schema, context);
    if (type === "object") return this.#objectOrMap(schema, context);
    if (type !== undefined) return this.#primitive(PRIMITIVES[type]);
    if (schema.properties !== undefined) {
      const main = this.#objectOrMap(schema, context);
      return this.#table.intern({
        form: "union",
        main,
        others: ["string", "number", "boolean", "unknown[]"],
      });
    }
    const types = (schema.anyOf ?? schema.oneOf ?? []).map((branch) =>
      branch.type === undefined || branch.type === "object" || branch.type === "array"
        ? "unknown"
        : PRIMITIVES[branch.type],
    );
    return types.length === 0 || types.includes("unknown")
      ? this.#primitive("unknown")
      : this.#primitive(...new Set(types.sort()));
  }

  #primitive(...types: Primitive[]): TypeShape {
    return this.#table.intern({ form: "primitive", types });
  }

  #orNull(schema: Schema, main: TypeShape): TypeShape {
    if (!schema.nullable || main === this.#primitive("unknown")) return main;
    return this.#table.intern({ form: "union", main, others: ["null"] });
  }

  #named(schema: Schema, id: TypeId, context: Context): TypeShape {
    if (id === OBJECT_META) return this.#orNull(schema, this.#metadata(schema));
    if (keepsItsName(schema, this.#types) || this.#inlining.has(id)) {
      this.references.push(id);
      const name = this.#table.intern({ form: "ref", target: id });
      const addsNull =
        schema.nullable && !namedTypeOf(schema, this.#types)?.schema.nullable && !enumValues(schema);
      return addsNull ? this.#orNull(schema, name) : name;
    }
    this.#inlining.add(id);
    const shape = this.#unnamed(schema, context);
    this.#inlining.delete(id);
    return shape;
  }

  #metadata(schema: Schema | undefined): TypeShape {
    const name = schema?.properties?.name;
    return this.#table.intern({ form: "metadata", names: name && enumValues(name) });
  }

  #array(schema: Schema, context: Context): TypeShape {
    let items = schema.items ?? {};
    // The server stops pruning at the first object below the flag.
    if (
      schema["x-kubernetes-preserve-unknown-fields"] &&
      (items.type === "object" || items.type === "array")
    ) {
      items = { ...items, "x-kubernetes-preserve-unknown-fields": true };
    }
    return this.#table.intern({ form: "array", element: this.slot(items, below(context, "[]")) });
  }

  #objectOrMap(schema: Schema, context: Context): TypeShape {
    if (schema["x-kubernetes-embedded-resource"]) return this.#embedded(schema, context);
    const values = schema.additionalProperties;
    const isMap = typeof values === "object" && isEmpty(schema.properties) && !schema.required?.length;
    return isMap
      ? this.#table.intern({ form: "map", element: this.slot(values, below(context, "{}")) })
      : this.#object(schema, context, []);
  }

  #embedded(schema: Schema, context: Context): TypeShape {
    const { metadata, ...declared } = schema.properties ?? {};
    const properties: Record<string, Schema> = {
      apiVersion: { type: "string" },
      kind: { type: "string" },
      ...declared,
      metadata: { ...metadata, typeId: OBJECT_META },
    };
    const required = ["apiVersion", "kind", ...(schema.required ?? [])];
    return this.#object({ ...schema, properties, required }, context, []);
  }

  #markedIfBare(metadata: TypeShape): TypeShape {
    return metadata.form === "object" && metadata.fields.length === 0 && metadata.rest === undefined
      ? this.#table.intern({
          form: "object",
          fields: [],
          rest: undefined,
          variants: [],
          isBareMetadata: true,
        })
      : metadata;
  }

  /** `header` comes first, and replaces the schema's fields of the same names. */
  #object(schema: Schema, context: Context, header: readonly Field[]): TypeShape {
    const { properties = {}, required = [], additionalProperties } = schema;
    const fields = [...header];
    for (const name of Object.keys(properties).sort()) {
      if (header.some((field) => field.name === name)) continue;
      const child = properties[name] ?? {};
      const { shape, documentation } = this.slot(child, inField(context, name, child));
      const presence =
        child.default != null ? "defaulted" : required.includes(name) ? "required" : "optional";
      const isMetadata = name === "metadata" && context.kubernetesType !== undefined;
      fields.push({ name, presence, shape: isMetadata ? this.#markedIfBare(shape) : shape, documentation });
    }

    let rest: TypeShape | undefined;
    if (typeof additionalProperties === "object" && fields.length === 0) {
      rest = this.#shape(additionalProperties, below(context, "{}"));
    } else if (additionalProperties || schema["x-kubernetes-preserve-unknown-fields"]) {
      rest = this.#primitive("unknown");
    }
    if (rest !== undefined) fields.push(...undeclaredFields(required, fields, rest));

    const cases = schema.oneOf && casesOf(schema);
    if (cases !== undefined) return this.#table.intern({ form: "object", fields, rest, variants: [], cases });
    const kubernetesType = schema.properties && context.kubernetesType;
    const hasRules = schema.oneOf ?? schema.anyOf ?? schema.allOf ?? schema.not;
    const variants = hasRules ? presenceVariants(schema, (name) => knownPresence(name, fields, rest)) : [];
    return this.#table.intern({ form: "object", fields, rest, variants, kubernetesType });
  }
}

function below(context: Context, step: string): Context {
  return context.overrides === undefined
    ? context
    : { ...context, overrides: context.overrides.children.get(step) };
}

function inField(context: Context, name: string, schema: Schema): Context {
  let element = schema;
  while (element.typeId === undefined && element.properties === undefined) {
    const inner = element.items ?? element.additionalProperties;
    if (typeof inner !== "object") break;
    element = inner;
  }
  // A type that its source names needs no recognising.
  const kubernetesType =
    element.typeId === undefined ? kubernetesTypeOf(element, name, context.kubernetesType) : undefined;
  const inner = context.overrides ? below(context, `.${name}`) : context;
  return kubernetesType === inner.kubernetesType ? inner : { ...inner, kubernetesType };
}

function undeclaredFields(
  required: readonly string[],
  declared: readonly Field[],
  shape: TypeShape,
): Field[] {
  return [...new Set(required)]
    .filter((name) => !declared.some((field) => field.name === name))
    .sort(compareText)
    .map((name) => ({ name, presence: "required", shape, documentation: undefined }));
}

function knownPresence(
  name: string,
  fields: readonly Field[],
  rest: TypeShape | undefined,
): boolean | undefined {
  const field = fields.find((candidate) => candidate.name === name);
  if (field === undefined) return rest === undefined ? false : undefined;
  return field.presence === "optional" ? undefined : true;
}
