import type { Schema } from "../sources/model.js";
import { compareText } from "../../core/index.js";

/** Field → whether it must be present or absent. Fields that it does not name are free. */
export type Variant = ReadonlyMap<string, boolean>;

/** Any one of the variants. None is "never"; one that names no field is "always". */
type Choice = readonly Variant[];

/** Whether a field is always or never there when the server validates; undefined if that is up to the writer. */
export type KnownPresence = (field: string) => boolean | undefined;

const ALWAYS: Choice = [new Map()];
/** A longer union would slow the compiler and be unreadable, so the rule is left to the server. */
const MAX_VARIANTS = 64;

/**
 * What `oneOf`, `anyOf`, `allOf` and `not` say about which fields are present together.
 * Whatever else they say is ignored, in a way that only ever admits more.
 */
export function presenceVariants(schema: Schema, known: KnownPresence): Variant[] {
  const { required: _required, ...junctors } = schema;
  const choice = mayHold(junctors, known);
  if (choice.some((variant) => variant.size === 0)) return [];
  return choice.map((variant) => new Map([...variant].sort(([a], [b]) => compareText(a, b))));
}

function mayHold(schema: Schema, known: KnownPresence): Choice {
  const { required = [], allOf = [], anyOf, oneOf, not } = schema;
  const parts = [
    ...required.map((field) => literal(field, true, known)),
    ...allOf.map((part) => mayHold(part, known)),
  ];
  if (anyOf?.length) parts.push(either(anyOf.map((branch) => mayHold(branch, known))));
  if (oneOf?.length && oneOf.length <= MAX_VARIANTS) {
    const failures = oneOf.map((branch) => mayFail(branch, known));
    parts.push(either(oneOf.map((branch, index) => all(failures.with(index, mayHold(branch, known))))));
  }
  if (not !== undefined) parts.push(mayFail(not, known));
  return all(parts);
}

function mayFail(schema: Schema, known: KnownPresence): Choice {
  const {
    required = [],
    allOf = [],
    anyOf,
    not,
    properties = {},
    type: _type,
    description: _text,
    ...other
  } = schema;
  // A branch that also constrains values can fail whichever fields are present.
  if (
    Object.keys(other).length > 0 ||
    Object.values(properties).some((part) => Object.keys(part).length > 0)
  ) {
    return ALWAYS;
  }
  const ways = [
    ...required.map((field) => literal(field, false, known)),
    ...allOf.map((part) => mayFail(part, known)),
  ];
  if (anyOf?.length) ways.push(all(anyOf.map((branch) => mayFail(branch, known))));
  if (not !== undefined) ways.push(mayHold(not, known));
  return either(ways);
}

function literal(field: string, present: boolean, known: KnownPresence): Choice {
  const fact = known(field);
  if (fact === undefined) return [new Map([[field, present]])];
  return fact === present ? ALWAYS : [];
}

function either(choices: readonly Choice[]): Choice {
  const variants = simplify(choices.flat());
  return variants.length > MAX_VARIANTS ? ALWAYS : variants;
}

function all(choices: readonly Choice[]): Choice {
  return choices.reduce((soFar, next) => {
    const product = soFar.flatMap((a) =>
      next.flatMap((b) => (contradict(a, b) ? [] : [new Map([...a, ...b])])),
    );
    return product.length > MAX_VARIANTS ? soFar : simplify(product);
  }, ALWAYS);
}

function contradict(a: Variant, b: Variant): boolean {
  return [...a].some(([field, present]) => b.get(field) === !present);
}

/** Drops each variant that another already admits. */
function simplify(variants: Choice): Choice {
  const admits = (wide: Variant, narrow: Variant): boolean =>
    [...wide].every(([field, present]) => narrow.get(field) === present);
  return variants.filter(
    (variant, index) =>
      !variants.some(
        (other, at) => at !== index && admits(other, variant) && (other.size < variant.size || at < index),
      ),
  );
}
