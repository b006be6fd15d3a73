// Random structural schemas, edits of them, and values that are likely to be valid. Few names and values are
// used, so that edits and values meet often.
import type { Random } from "../support/random.js";
import type { Schema } from "../../src/core/schema.js";

const NAMES = ["a", "b", "c", "aB", "ab"];
const TEXTS = ["", "a", "b", "ab", "abc", "1", "2030-01-02", "30s", "1m", "60s"];
const NUMBERS = [-1, 0, 1, 2, 3, 4, 6];
const ANYTHING = [true, 1, 1.5, "a", [], [1], {}, { a: 1 }, { a: { b: "a" } }, { a: null }];
const OPEN = "x-kubernetes-preserve-unknown-fields";

export function randomSchema(
  random: Random,
  depth: number,
  forms = ["string", "integer", "number", "boolean", "either", "any", "array", "map", "object", "object"],
): Schema {
  const form = random.pick(depth > 0 ? forms : forms.slice(0, 6));
  const child = () => randomSchema(random, depth - 1);
  const schema: Schema =
    form === "either"
      ? { "x-kubernetes-int-or-string": true }
      : form === "any"
        ? { [OPEN]: true }
        : form === "array"
          ? { type: "array", items: child() }
          : form === "map"
            ? { type: "object", additionalProperties: child() }
            : form === "object"
              ? {
                  type: "object",
                  properties: Object.fromEntries(random.some(NAMES, 0.55).map((name) => [name, child()])),
                }
              : { type: form as "string" };
  for (let count = random.below(3); count > 0; count--) random.pick(editsOf(random, schema, false))();
  return schema;
}

/** A copy with one to three edits, most of them to one place. */
export function edited(random: Random, root: Schema): Schema {
  const copy = structuredClone(root);
  const places = (schema: Schema): Schema[] => [
    schema,
    ...[...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties].flatMap(
      (child) => (typeof child === "object" ? places(child) : []),
    ),
  ];
  let place = random.pick(places(copy));
  for (let count = random.pick([1, 1, 1, 2, 3]); count > 0; count--) {
    if (random.chance(0.3)) place = random.pick(places(copy));
    random.pick(editsOf(random, place, place !== copy))();
  }
  return copy;
}

function editsOf(random: Random, schema: Schema, mayRetype: boolean): (() => unknown)[] {
  const fields = Object.keys(schema.properties ?? {});
  const set =
    <Key extends keyof Schema>(key: Key, value: () => Schema[Key]) =>
    () =>
      key in schema && random.chance(0.5) ? delete schema[key] : (schema[key] = value());
  const size = () => random.below(4);
  const branches = () => random.some(fields, 0.7).map((name) => ({ required: [name] }));
  const common = [
    set("description", () => random.pick(TEXTS)),
    set("nullable", () => true),
    set("default", () => randomValue(random, schema)),
    () =>
      delete schema[
        random.pick(
          Object.keys(schema).filter((key) => !/^(type|items|prop|addit)|int-or|preserve/.test(key)),
        ) as keyof Schema
      ],
  ];
  const retype = () => {
    if (/integer|number/.test(schema.type ?? "") && random.chance(0.5))
      return (schema.type = schema.type === "number" ? "integer" : "number");
    for (const key of Object.keys(schema)) delete schema[key as keyof Schema];
    return Object.assign(schema, randomSchema(random, 1));
  };
  const numeric = [
    set("minimum", () => random.pick(NUMBERS)),
    set("maximum", () => random.pick(NUMBERS)),
    set("exclusiveMinimum", () => true),
    set("exclusiveMaximum", () => true),
    set("multipleOf", () => 1 + size()),
    set("enum", () => [1, ...random.some([2, 3])]),
    set(random.pick(["minimum", "maximum"] as const), () => random.pick([-0.5, 2.5, 2 ** 31, 1e20])),
    set("format", () => random.pick(["int32", "int64"])),
    set("x-kubernetes-validations", () => [
      { rule: random.pick(["self / self == self", "string(self).size() < 2"]) },
    ]),
    () => (schema.type = schema.type === "number" ? "integer" : "number"),
    set("allOf", () => [{ maximum: random.pick(NUMBERS) }]),
  ];
  const ofAnyObject = [
    set("minProperties", size),
    set("maxProperties", size),
    set("allOf", () => [{ properties: { [random.pick(NAMES)]: { maximum: 0, maxLength: size() } } }]),
  ];
  const addField = () => (schema.properties![random.pick(NAMES)] ??= randomSchema(random, 1));
  const byType = {
    boolean: [],
    integer: numeric,
    number: numeric,
    string: [
      set("minLength", size),
      set("maxLength", size),
      set("pattern", () => random.pick(["^a", "b$"])),
      set("format", () => random.pick(["date", "password", "duration", "byte"])),
      set("x-kubernetes-validations", () => [{ rule: "string(self).size() != 2" }]),
      set("enum", () => ["a", ...random.some(TEXTS.slice(2))]),
      () => schema.enum?.push("new"),
      set("anyOf", () => [{ pattern: "a" }, ...random.some([{ pattern: "b" }, { maxLength: 1 }])]),
    ],
    array: [
      set("minItems", size),
      set("maxItems", size),
      set("x-kubernetes-list-type", () => random.pick(["set", "atomic"] as const)),
    ],
    object:
      schema.properties === undefined
        ? ofAnyObject
        : [
            ...ofAnyObject,
            addField,
            addField,
            () => delete schema.properties![random.pick(NAMES)],
            set("required", () => random.some(fields)),
            set("required", () => random.some(fields)),
            set(OPEN, () => true),
            set("oneOf", branches),
            set("anyOf", branches),
            set("not", () => ({ required: random.some(NAMES, 0.3).concat("a") })),
            () => {
              const name = NAMES.find((other) => !fields.includes(other)) ?? "z";
              schema.properties![name] = { type: "string" };
              (schema.oneOf ?? schema.anyOf)?.push({ required: [name] });
              if (random.chance(0.5)) addRule(random, schema, name);
            },
            () => addRule(random, schema, random.pick(fields)),
            () => {
              for (const old of fields.length > 0 ? (schema["x-kubernetes-validations"] ?? []) : [])
                old.rule += ` ${random.pick(["||", "&&"])} has(self.${random.pick(fields)})`;
            },
          ],
  };
  return [...common, ...(mayRetype ? [retype] : []), ...(schema.type ? byType[schema.type] : [])];
}

function addRule(random: Random, schema: Schema, name: string | undefined): void {
  if (name === undefined) return;
  const [x, y] = [name, random.pick(Object.keys(schema.properties!))].map((field) => `has(self.${field})`);
  const rule = random.pick([
    `!${x} || ${y}`,
    `${x} || ${y}`,
    `!(${x} && ${y})`,
    `${x} ? ${y} : true`,
    `${x} != ${y}`,
    `!${x} == ${y}`,
    `!${x} || !${y} || dyn(${x!.slice(4, -1)}) ${random.pick(["==", "!=", "<="])} dyn(${y!.slice(4, -1)})`,
    "self == oldSelf",
  ]);
  (schema["x-kubernetes-validations"] ??= []).push({ rule });
}

/** Of the right type, with no field that the schema would drop. */
export function randomValue(random: Random, schema: Schema): unknown {
  if (schema.nullable && random.chance(0.2)) return null;
  if (schema.enum) return random.pick(schema.enum);
  if (schema["x-kubernetes-int-or-string"]) return random.pick([1, "a"]);
  const { properties, additionalProperties: values } = schema;
  switch (schema.type) {
    case undefined:
      return structuredClone(random.pick(ANYTHING));
    case "boolean":
      return random.chance(0.5);
    case "string":
      return random.pick(TEXTS);
    case "integer":
    case "number":
      return random.pick(NUMBERS) + (schema.type === "number" && random.chance(0.4) ? 0.5 : 0);
    case "array":
      return Array.from({ length: random.below(4) }, () => randomValue(random, schema.items!));
    case "object": {
      const free = schema[OPEN] || values ? NAMES : [];
      const names = [
        ...(schema.required ?? []),
        ...random.some([...new Set([...Object.keys(properties ?? {}), ...free])]),
      ];
      const schemaOf = (name: string) => properties?.[name] ?? (typeof values === "object" ? values : {});
      return Object.fromEntries(names.map((name) => [name, randomValue(random, schemaOf(name))]));
    }
  }
}
