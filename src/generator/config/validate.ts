// A JSON Schema library finds what is wrong with a config. This file puts its findings into words.
import { type OutputUnit, type Schema, validate as findErrors } from "@cfworker/json-schema";
import { valueAt } from "../common/value-at.js";
import { closest } from "../common/suggest.js";
import { isObject } from "../../core/index.js";
import type { ConfigSchema } from "./schema.js";

export type KeyPath = readonly (string | number)[];

export interface Violation {
  path: KeyPath;
  /** Follows the path in a sentence. */
  message: string;
  fix?: string | undefined;
}

const TYPE_NAMES = {
  string: "a string",
  boolean: "true or false",
  integer: "a whole number",
  array: "a list",
  object: "an object",
};

/** Every way in which a value departs from the schema. A key set to `undefined` counts as absent. */
export function validate(value: unknown, schema: ConfigSchema, start: KeyPath = []): Violation[] {
  const { errors } = findErrors(asJson(value), schema as Schema, "7", {}, false);
  const own = errors.filter(
    ({ keyword, keywordLocation }) =>
      keyword !== "false" && !/\/(?:oneOf|anyOf)\/\d+(?:\/|$)/.test(keywordLocation),
  );
  const mistyped = new Set(
    own.filter(({ keyword }) => keyword === "type").map((error) => error.instanceLocation),
  );
  const distinct = new Map(
    own
      .filter(({ keyword, instanceLocation }) => keyword === "type" || !mistyped.has(instanceLocation))
      .map((error) => [`${error.instanceLocation} ${error.keywordLocation}`, error]),
  );
  return [...distinct.values()]
    .flatMap((error) => {
      const steps = stepsOf(error.instanceLocation, value);
      const rules = valueAt(schema, stepsOf(error.keywordLocation, schema).slice(0, -1)) as ConfigSchema;
      return explain(error, valueAt(value, steps), rules, [...start, ...steps]);
    })
    .sort((a, b) => compareInOrderOf(value, a.path.slice(start.length), b.path.slice(start.length)));
}

export function formatKeyPath(path: KeyPath): string {
  const steps = path.map((step) =>
    typeof step === "string" && /^[\w$-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.join("").replace(/^\./, "");
}

/** The library throws on what JSON cannot hold, which a script may export. Null stands in: no key takes it. */
function asJson(value: unknown): unknown {
  if (Array.isArray(value)) return Array.from(value, asJson);
  if (!isObject(value)) return ["string", "number", "boolean"].includes(typeof value) ? value : null;
  // A plugin may hold anything, itself included.
  if (typeof value["generate"] === "function") return {};
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, asJson(item)]));
}

function stepsOf(pointer: string, root: unknown): KeyPath {
  const steps: (string | number)[] = [];
  for (const escaped of pointer.split("/").slice(1)) {
    const key = decodeURIComponent(escaped).replaceAll("~1", "/").replaceAll("~0", "~");
    steps.push(Array.isArray(valueAt(root, steps)) ? Number(key) : key);
  }
  return steps;
}

/** As the user wrote them, and what an object lacks after what it holds. */
function compareInOrderOf(value: unknown, [a, ...belowA]: KeyPath, [b, ...belowB]: KeyPath): number {
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  if (a === b) return compareInOrderOf(valueAt(value, [a]), belowA, belowB);
  const keys = Object.keys(Object(value) as object);
  return keys.indexOf(String(a)) - keys.indexOf(String(b));
}

/** Nothing for a keyword such as `properties`, which only says that something below it failed. */
function explain({ keyword }: OutputUnit, value: unknown, schema: ConfigSchema, path: KeyPath): Violation[] {
  const mustBe = (what: string | undefined, fix?: string): Violation[] => [
    { path, message: `must be ${what}, not ${describe(value)}`, fix },
  ];
  switch (keyword) {
    case "type": {
      const isItem = choicesOf(schema.items).some(({ type }) => type === typeOf(value));
      // YAML reads 1.36 as a number, and 1.40 as 1.4.
      if (schema.enum && typeof value === "number")
        return mustBe(`one of ${schema.enum.join(", ")} as a string`, "put it in quotes");
      return mustBe(TYPE_NAMES[schema.type!], isItem ? "put it in square brackets" : undefined);
    }
    case "minLength":
      return [{ path, message: "must not be empty" }];
    case "minimum":
      return [{ path, message: `must be at least ${schema.minimum}` }];
    case "enum": {
      const guess = closest(String(value), schema.enum!);
      return mustBe(`one of ${schema.enum!.join(", ")}`, guess && `did you mean "${guess}"?`);
    }
    case "pattern":
      return mustBe(schema.patternErrorMessage);
    case "additionalProperties":
      return unknownKeys(value, schema).map(({ key, guess }) => ({
        path: [...path, key],
        message: "is an unknown key",
        fix: adviceFor(key, guess, schema.properties ?? {}),
      }));
    case "required": {
      const misspelt = unknownKeys(value, schema).map(({ guess }) => guess);
      return schema
        .required!.filter((key) => valueAt(value, [key]) === undefined && !misspelt.includes(key))
        .map((key) => ({ path, message: `needs the key "${key}"` }));
    }
    case "anyOf": {
      const choices = choicesOf(schema);
      return validate(value, choices.find(({ type }) => type === typeOf(value)) ?? choices[0]!, path);
    }
    case "oneOf":
      return explainChoice(value, schema.oneOf!, path);
    default:
      return [];
  }
}

function choicesOf(schema: ConfigSchema | undefined): readonly ConfigSchema[] {
  return schema === undefined ? [] : ((schema as { anyOf?: ConfigSchema[] }).anyOf ?? [schema]);
}

function unknownKeys(
  value: unknown,
  { properties = {}, additionalProperties }: ConfigSchema,
): { key: string; guess: string | undefined }[] {
  if (additionalProperties !== false) return [];
  return Object.entries(value as object)
    .filter(([key, item]) => item !== undefined && !Object.hasOwn(properties, key))
    .map(([key]) => ({ key, guess: closest(key, Object.keys(properties)) }));
}

function adviceFor(
  key: string,
  guess: string | undefined,
  known: Readonly<Record<string, ConfigSchema>>,
): string {
  const homes = Object.keys(known).filter((name) => Object.hasOwn(known[name]?.items?.properties ?? {}, key));
  if (homes.length > 0) return `move it into an entry of ${homes.map((name) => `"${name}"`).join(" or ")}`;
  return guess === undefined
    ? `the keys here are ${Object.keys(known).join(", ")}`
    : `did you mean "${guess}"?`;
}

function explainChoice(value: unknown, choices: readonly ConfigSchema[], path: KeyPath): Violation[] {
  const [chosen, ...others] = choices.filter(({ required }) =>
    required?.some((key) => valueAt(value, [key]) !== undefined),
  );
  if (chosen !== undefined && others.length === 0) return validate(value, chosen, path);
  const forms = choices.map(({ required = [] }) => `{ ${required.join(", ")} }`);
  return [{ path, message: `must be either ${forms.join(" or ")}` }];
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  if (Number.isInteger(value)) return "integer";
  return Array.isArray(value) ? "array" : typeof value;
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "function") return "a function";
  if (typeof value === "object" && value !== null) return "an object";
  return typeof value === "string"
    ? JSON.stringify(value)
    : String(value as number | boolean | null | undefined);
}
