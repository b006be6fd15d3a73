// Values that are aimed at a rule: they have the fields that it reads, and the constants that it mentions.
import { deepCopy } from "../../src/core/deep-copy.js";
import { isObject, type JsonObject } from "../../src/core/json-values.js";
import { unescapeName } from "../../src/schema/cel/field-names.js";
import { checkKeywords } from "../../src/schema/keywords.js";
import { type LinkedSchema, shapeOfField } from "../../src/schema/linked-schema.js";
import type { Random } from "../support/random.js";

/** The way from an object to a value. A null is any item of a list or a map. */
export type Route = readonly (string | null)[];

const TEXTS = [
  "a",
  "b",
  "",
  "A b",
  "*",
  "*.a.b",
  "a.b/c",
  "/",
  "/a",
  "1.2.3.4",
  "::1",
  "10.0.0.0/8",
  "https://a.b/c",
  "0s",
  "1ms",
  "1s",
  "1h",
  "1",
  "1Gi",
  "2Gi",
  "50%",
  "2030-01-02T03:04:05Z",
  "2030-01-02",
  "eA==",
];

const KEY: LinkedSchema = { type: "string" };

export class Aim {
  readonly #random: Random;
  readonly #fields: Set<string | undefined>;
  readonly #texts: string[];
  readonly #numbers: number[];
  readonly #choices = new Map<LinkedSchema, { mentioned: unknown[]; all: unknown[] }>();
  /** Whether the rule limits a size. */
  readonly #counts: boolean;
  /** How likely a field that the rule reads is to be there. */
  #density = 0.5;

  constructor(random: Random, rule: string) {
    this.#random = random;
    this.#counts = /size\(.*<=? *\d\d/.test(rule);
    this.#fields = new Set(rule.match(/\w+/g)?.map(unescapeName));
    this.#texts = [...rule.matchAll(/'([^']*)'|"([^"]*)"/g)].map(([, single, double]) => single ?? double!);
    this.#numbers = (rule.match(/\b\d+\b/g) ?? []).flatMap((digits) =>
      [-1, 0, 1].map((by) => Number(digits) + by),
    );
  }

  /** A copy of `base` in which the route leads to a new value, or to a changed one. */
  along(base: unknown, shape: LinkedSchema, route: Route): JsonObject {
    this.#density = this.#random.pick([0.2, 0.5, 0.8, 0.97]);
    return this.#descend(deepCopy(base), shape, route) as JsonObject;
  }

  #descend(value: unknown, shape: LinkedSchema, [step, ...rest]: Route): unknown {
    if (step === undefined) return this.#changed(value, shape);
    if (shape.items) {
      const items = Array.isArray(value) ? (value as unknown[]) : [];
      return [this.#descend(items[0], shape.items, rest), ...items.slice(1)];
    }
    const object = isObject(value) ? value : (this.#fresh(shape, false) as JsonObject);
    const key = step ?? Object.keys(object)[0] ?? "a";
    return { ...object, [key]: this.#descend(object[key], shapeOfField(shape, key)!, rest) };
  }

  #changed(value: unknown, shape: LinkedSchema): unknown {
    const random = this.#random;
    if (Array.isArray(value) && value.length > 0 && shape.items && random.chance(0.8)) {
      const items = value as unknown[];
      const item = this.#changed(deepCopy(random.pick(items)), shape.items);
      return items
        .with(random.below(items.length), item)
        .concat(random.chance(0.3) ? [deepCopy(items[0])] : []);
    }
    const read = [...(shape.properties?.keys() ?? [])].filter((key) => this.#fields.has(key));
    if (!isObject(value) || read.length === 0 || random.chance(0.25)) return this.#fresh(shape, true);
    const key = random.pick(read);
    const { [key]: old, ...others } = value;
    const isDropped = random.chance(0.25) && !shape.required?.includes(key);
    return isDropped ? others : { ...others, [key]: this.#changed(old, shape.properties!.get(key)!) };
  }

  /** If it is not aimed, it has only what the schema requires. */
  #fresh(shape: LinkedSchema, isAimed: boolean): unknown {
    const random = this.#random;
    const count = (least = 0, most = Infinity): number => {
      const wanted = random.chance(this.#counts ? 0.4 : 0.02)
        ? random.pick([4, ...this.#numbers])
        : random.pick([0, 1, 1, 2, 2, 3]);
      return Math.max(least, Math.min(isAimed ? wanted : 0, most, 300));
    };
    if (shape.type === "array") {
      const isFull = isAimed && this.#counts && random.chance(0.3);
      const length = isFull ? Math.min(shape.maxItems ?? 4, 300) : count(shape.minItems, shape.maxItems);
      // Long lists of long lists take too long to make.
      const items = Array.from({ length: Math.min(length, 4) }, () =>
        this.#fresh(shape.items ?? {}, isAimed),
      );
      return Array.from({ length }, (_, index) => items[index % 4]);
    }
    if (shape.type !== "object") return this.#scalar(shape, isAimed);
    const { properties, additionalProperties, required = [] } = shape;
    const keys =
      typeof additionalProperties === "object"
        ? Array.from({ length: count(shape.minProperties, 3) }, () => this.#scalar(KEY, true) as string)
        : [...(properties?.keys() ?? [])].filter(
            (key) =>
              required.includes(key) ||
              (isAimed && random.chance(this.#fields.has(key) ? this.#density : 0.03)),
          );
    const aims = (key: string): boolean =>
      isAimed && (!properties || this.#fields.has(key) || random.chance(0.3));
    return Object.fromEntries(keys.map((key) => [key, this.#fresh(shapeOfField(shape, key)!, aims(key))]));
  }

  #scalar(shape: LinkedSchema, isAimed: boolean): unknown {
    let choices = this.#choices.get(shape);
    if (choices === undefined) {
      const lengths = this.#numbers.filter((length) => length >= 0 && length < 5000);
      const derived = [
        ...this.#texts.flatMap((text) => [`${text}a`, `a${text}`, `/a${text}`, `/a${text}b`]),
        ...this.#numbers.map(String),
        ...lengths.map((length) => "a".repeat(length)),
      ];
      const limits = [shape.minimum ?? 0, shape.maximum ?? 1];
      const general = [
        ...(shape.enum ?? []),
        ...TEXTS,
        "a".repeat(shape.minLength ?? 1),
        ...limits,
        2,
        -1,
        1.5,
        true,
        false,
        {},
      ];
      // A pattern's fault does not stop rules, but one that is met makes a likelier object.
      const fitting = (values: unknown[], to: LinkedSchema): unknown[] =>
        values.filter((value) => checkKeywords(value, to, "").length === 0);
      const all = fitting([...general, ...derived], shape);
      const loose = { ...shape, pattern: "" };
      choices = {
        mentioned: fitting([...this.#texts, ...this.#numbers], loose),
        all: all.length > 0 ? all : fitting(general, loose),
      };
      if (shape.pattern && !shape.enum) choices.mentioned.push(...fitting(TEXTS.slice(0, 4), loose));
      this.#choices.set(shape, choices);
    }
    const { mentioned, all } = choices;
    if (!isAimed) return all[0];
    // A rule meets a value outside its enum only in an update that leaves the value alone.
    if (shape.enum && this.#random.chance(0.03)) return "stray";
    if (mentioned.length > 0 && this.#random.chance(0.5)) return this.#random.pick(mentioned);
    return this.#random.pick(this.#random.chance(0.4) ? all.slice(0, 2) : all);
  }
}
