// Standard Schema and Standard JSON Schema, version 1: how forms, routers and other tools take any validator.
import { type Fault, isObject } from "../core/index.js";
import { jsonSchemaOf } from "./json-schema.js";
import type { KindSchema } from "./kind-schema.js";
import { locate } from "./paths.js";

interface Issue {
  readonly message: string;
  readonly path: readonly (string | number)[];
}

type ToJsonSchema = (options: { readonly target: string }) => Record<string, unknown>;

export interface StandardProperties<Value> {
  readonly version: 1;
  readonly vendor: string;
  readonly validate: (
    value: unknown,
  ) => { readonly value: Value; readonly issues?: undefined } | { readonly issues: readonly Issue[] };
  /** The target is `draft-2020-12` or `draft-07`. Any other throws. */
  readonly jsonSchema: { readonly input: ToJsonSchema; readonly output: ToJsonSchema };
  /** Carries the types and never has a value. */
  readonly types?: { readonly input: Value; readonly output: Value } | undefined;
}

export function standardProperties<Value>(
  schema: KindSchema,
  validate: (value: unknown) => { readonly faults: readonly Fault[]; readonly value?: Value | undefined },
): StandardProperties<Value> {
  return {
    version: 1,
    vendor: "kgen",
    validate(input) {
      const { faults, value } = validate(input);
      if (value !== undefined) return { value };
      return { issues: faults.map(({ message, path }) => ({ message, path: keysOf(path, input) })) };
    },
    jsonSchema: {
      input: ({ target }) => jsonSchemaOf(schema, target, "input"),
      output: ({ target }) => jsonSchemaOf(schema, target, "output"),
    },
  };
}

/** A form shows a missing field's issue at that field, so the path goes on past what the input holds. */
function keysOf(path: string, input: unknown): (string | number)[] {
  const { segments, unmatched } = isObject(input) ? locate(path, input) : { segments: [], unmatched: 0 };
  const rest = `.${path}`.slice(path.length + 1 - unmatched).match(/\[[^\]]*\]|[^.[]+/g) ?? [];
  return [
    ...segments,
    ...rest.map((step) =>
      /^\[\d+\]$/.test(step) ? Number(step.slice(1, -1)) : step.replace(/^\[|\]$/g, ""),
    ),
  ];
}
