// Several schemas for one value → the structural schema that holds them all, and what each adds to it.
import type { Schema } from "../model.js";
import { childPath, fieldOf, isEmpty, isEqual, setField } from "../../../core/index.js";
import type { SchemaBuilder } from "./schema-builder.js";

/** The message completes "it is …". */
export class UnionError extends Error {
  readonly fix: string;

  constructor(what: string, fix: string) {
    super(what);
    this.fix = fix;
  }
}

export interface United {
  shared: Schema;
  /** One for each schema, with only the keywords that may stand inside a `oneOf`. */
  narrowings: Schema[];
}

/** The keywords that check a value. Any other gives it structure, and so cannot differ between members. */
const CHECKS = new Set(
  `enum format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
  minItems maxItems minProperties maxProperties oneOf allOf`.split(/\s+/),
);
const DOCUMENTATION = new Set(["title", "example", "externalDocs"]);
const APART = new Set(["description", "properties", "required", "items"]);
const RENAME = "give the field a different name in each member";
const MAX_DEPTH = 32;
const MAX_DIFFERENCES = 5000;

export class Uniter {
  readonly #builder: SchemaBuilder;
  #differences = 0;

  constructor(builder: SchemaBuilder) {
    this.#builder = builder;
  }

  /** With what it refers to and what it extends written out, one level deep. */
  resolve(schema: Schema): Schema {
    const { allOf = [], ...own } = this.#builder.expand(schema);
    const parts = allOf.map((part) => this.resolve(part));
    // A part without a type is a bound that a type and its field both state.
    const bounds = parts.filter(({ type }) => type === undefined);
    const parents = parts.filter(({ type }) => type !== undefined);
    return parents.reduceRight(inherit, bounds.length === 0 ? own : { ...own, allOf: bounds });
  }

  /** `labels` name the schemas in descriptions. Throws `UnionError`. */
  unite(schemas: readonly Schema[], labels: readonly string[], path = "", depth = 0): United {
    const description = describe(schemas, labels);
    const described = description === undefined ? {} : { description };
    if (areEqual(schemas.map((schema) => ({ ...schema, description: undefined })))) {
      return { shared: { ...schemas[0], ...described }, narrowings: schemas.map(() => ({})) };
    }
    if (depth > MAX_DEPTH || schemas.some(({ $ref }) => this.#builder.isBeingRead($ref))) {
      throw new UnionError(
        `a union whose members give ${path.split(".")[0]} different recursive types`,
        RENAME,
      );
    }
    if (++this.#differences > MAX_DIFFERENCES) {
      throw new UnionError(`a union whose members differ in more than ${MAX_DIFFERENCES} places`, RENAME);
    }
    const resolved = schemas.map((schema) => this.resolve(schema));
    const united = uniteKeywords(resolved, path);
    if (resolved.every(({ items }) => items !== undefined)) {
      const items = resolved.map((schema) => schema.items ?? {});
      const { shared, narrowings } = this.unite(items, labels, `${path}[]`, depth + 1);
      united.shared.items = shared;
      for (const [index, narrowing] of united.narrowings.entries()) {
        if (!isEmpty(narrowings[index])) narrowing.items = narrowings[index] ?? {};
      }
    }
    for (const name of new Set(resolved.flatMap(({ properties = {} }) => Object.keys(properties)))) {
      this.#uniteField(united, name, { objects: resolved, labels, path: childPath(path, name), depth });
    }
    return { ...united, shared: { ...united.shared, ...described } };
  }

  #uniteField(
    { shared, narrowings }: United,
    name: string,
    { objects, labels, path, depth }: FieldContext,
  ): void {
    const fields = objects.map(({ properties }) => fieldOf(properties, name) as Schema | undefined);
    const having = fields.filter((field) => field !== undefined);
    if (having.length < fields.length && having.some((field) => field.default !== undefined)) {
      throw new UnionError(
        `a union with a default for ${path}, which the server would also put into the members that lack that field`,
        "set it in a defaulting webhook, or move the field into an object of its own",
      );
    }
    const owners = labels.filter((_, index) => fields[index] !== undefined);
    const field = this.unite(having, owners, path, depth + 1);
    setField((shared.properties ??= {}), name, field.shared);
    const isAlwaysRequired = objects.every(({ required }) => required?.includes(name));
    if (isAlwaysRequired) (shared.required ??= []).push(name);
    for (const [index, narrowing] of narrowings.entries()) {
      if (fields[index] === undefined) {
        ((narrowing.not ??= {}).anyOf ??= []).push({ required: [name] });
        continue;
      }
      const checks = field.narrowings.shift();
      if (!isEmpty(checks)) setField((narrowing.properties ??= {}), name, checks);
      if (!isAlwaysRequired && objects[index]?.required?.includes(name))
        (narrowing.required ??= []).push(name);
    }
  }
}

interface FieldContext {
  objects: readonly Schema[];
  labels: readonly string[];
  path: string;
  depth: number;
}

function uniteKeywords(schemas: readonly Schema[], path: string): United {
  const shared: Record<string, unknown> = {};
  const narrowings = schemas.map((): Record<string, unknown> => ({}));
  const keywords = new Set(["type", ...schemas.flatMap((schema) => Object.keys(schema))]);
  for (const keyword of [...keywords].filter((candidate) => !APART.has(candidate))) {
    const values = schemas.map((schema) => fieldOf(schema, keyword));
    // A bound and its `exclusive` flag hold only together.
    const bound = /^(?:exclusiveM|m)(inimum|aximum)$/.exec(keyword)?.[1];
    const pairs = schemas.map((schema) => [
      fieldOf(schema, `m${bound}`),
      fieldOf(schema, `exclusiveM${bound}`),
    ]);
    if (areEqual(bound === undefined ? values : pairs)) {
      if (values[0] !== undefined) shared[keyword] = values[0];
    } else if (CHECKS.has(keyword)) {
      for (const [index, narrowing] of narrowings.entries()) {
        if (values[index] !== undefined) narrowing[keyword] = values[index];
      }
      if (keyword === "enum" && !values.includes(undefined)) shared[keyword] = [...new Set(values.flat())];
    } else if (!DOCUMENTATION.has(keyword)) {
      const types = [...new Set(values)].map((type) => (type as string | undefined) ?? "any").join(" and ");
      const difference = keyword === "type" ? `the types ${types}` : `a different ${keyword}`;
      throw new UnionError(
        `a union whose members give ${path || "the object"} ${difference}, and a CRD's schema holds only one`,
        path === "" ? "make the members agree" : RENAME,
      );
    }
  }
  return { shared, narrowings };
}

function inherit(child: Schema, parent: Schema): Schema {
  const { description: _, ...inherited } = parent;
  const rules = [parent, child].flatMap((schema) => schema["x-kubernetes-validations"] ?? []);
  return {
    ...inherited,
    ...child,
    properties: { ...parent.properties, ...child.properties },
    required: [...(parent.required ?? []), ...(child.required ?? [])],
    ...(rules.length > 0 && { "x-kubernetes-validations": rules }),
  };
}

function describe(schemas: readonly Schema[], labels: readonly string[]): string | undefined {
  const texts = new Set(schemas.flatMap(({ description }) => description ?? []));
  if (texts.size <= 1) return [...texts][0];
  const lines = schemas.flatMap(({ description }, index) =>
    description ? `For ${labels[index]}: ${description}` : [],
  );
  return lines.join("\n");
}

function areEqual(values: readonly unknown[]): boolean {
  return values.every((value) => isEqual(value, values[0]));
}
