// Recognises the `oneOf` that a TypeScript package's tagged union becomes, so that clients get the union back.
import { canonicalJson, fieldOf } from "../../core/index.js";
import type { Schema } from "../sources/model.js";

/** What one member of a union says about a value, beyond what all members say. */
export type Narrowing =
  { form: "enum"; values: readonly unknown[] } | { form: "array"; element: Narrowing } | ObjectNarrowing;

export interface ObjectNarrowing {
  form: "object";
  required: readonly string[];
  absent: readonly string[];
  fields: readonly (readonly [name: string, narrowing: Narrowing])[];
}

/**
 * One entry for each member, or undefined for any other schema. The form is strict, with the tag required both
 * around and inside each branch, so that the types of hand-written CRDs stay as loose as programs expect.
 */
export function casesOf({ oneOf = [], required = [] }: Schema): ObjectNarrowing[] | undefined {
  const tag = oneOf[0]?.required?.[0];
  if (oneOf.length < 2 || tag === undefined || !required.includes(tag)) return undefined;
  const lists = oneOf.map(({ properties, required: [first] = [] }) =>
    first === tag ? (fieldOf(properties, tag) as Schema | undefined)?.enum : undefined,
  );
  if (lists.some((list) => !list?.length)) return undefined;
  const values = lists.flat().map(canonicalJson);
  return new Set(values).size === values.length ? oneOf.map(objectNarrowingOf) : undefined;
}

function objectNarrowingOf({ required = [], not, properties = {} }: Schema): ObjectNarrowing {
  const forbidden = not !== undefined && Object.keys(not).length === 1 ? (not.anyOf ?? []) : [];
  return {
    form: "object",
    required,
    absent: forbidden.flatMap((part) =>
      Object.keys(part).length === 1 && part.required?.length === 1 ? part.required : [],
    ),
    fields: Object.entries(properties).flatMap(([name, field]) => {
      const narrowing = narrowingOf(field);
      return narrowing === undefined ? [] : [[name, narrowing] as const];
    }),
  };
}

/** Undefined if the schema says nothing that a type can. */
function narrowingOf(schema: Schema): Narrowing | undefined {
  if (schema.typeId !== undefined) return undefined;
  if (schema.enum?.length) return { form: "enum", values: schema.enum };
  const element = schema.items && narrowingOf(schema.items);
  if (element !== undefined) return { form: "array", element };
  const object = objectNarrowingOf(schema);
  return object.required.length + object.absent.length + object.fields.length > 0 ? object : undefined;
}
