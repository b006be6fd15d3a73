import { compareText } from "../../../src/core/text-order.js";
import { isEmpty, isObject } from "../../../src/core/json-values.js";
import type { Verdict } from "./ask.js";
import { OPTIONAL_EVERYWHERE, OPTIONAL_IN_PLACES } from "../../../src/schema/optional-on-write-table.js";

type Table = Record<string, Record<string, unknown>>;

/** The text of optional-on-write-table.ts. */
export function tableModule(verdicts: readonly Verdict[]): string {
  const required = new Set(
    verdicts.filter(({ isRequired }) => isRequired).map(({ type, field }) => `${type}.${field}`),
  );
  const [everywhere, inPlaces]: [Table, Table] = [{}, {}];
  const optional = verdicts.filter(({ isRequired }) => !isRequired);
  for (const verdict of optional.toSorted((a, b) => compareText(a.field, b.field))) {
    const { kind, place, type, field } = verdict;
    const fields = required.has(`${type}.${field}`)
      ? (inPlaces[`${kind} ${place}`] ??= {})
      : (everywhere[type] ??= {});
    // Where places differ, the server has computed the value, and the zero stands for it.
    if (!(field in fields) || isEmpty(verdict.filled)) fields[field] = fillOf(verdict);
  }
  const print = (table: Table): string =>
    `{\n${Object.keys(table)
      .sort()
      .map((key) => `${JSON.stringify(key)}: ${JSON.stringify(table[key])}`)
      .join(",\n")}}`;
  return `// Written by hack/update-builtin.ts from real servers' answers. Do not edit.

/** What the server puts in the place of each field. Null if it puts nothing. */
export type Fills = Readonly<Record<string, unknown>>;

/** By Go type. */
export const OPTIONAL_EVERYWHERE: Readonly<Record<string, Fills>> = ${print(everywhere)};

/** By kind and path, for the types that the server checks in some places only. */
export const OPTIONAL_IN_PLACES: Readonly<Record<string, Fills>> = ${print(inPlaces)};
`;
}

/** The verdicts that the present table does not give. A field is optional in a place if any version of the kind says so. */
export function contradictions(verdicts: readonly Verdict[]): Verdict[] {
  const keyOf = ({ kind, place, field }: Verdict): string => `${kind} ${place} ${field}`;
  const optional = new Set(verdicts.filter(({ isRequired }) => !isRequired).map(keyOf));
  return verdicts.filter((verdict) => {
    const { kind, place, type, field } = verdict;
    return (
      optional.has(keyOf(verdict)) !==
      field in { ...OPTIONAL_EVERYWHERE[type], ...OPTIONAL_IN_PLACES[`${kind} ${place}`] }
    );
  });
}

/** A struct starts empty, and its own fields are then filled in turn. Go's nil list is an empty one. */
function fillOf({ filled, isList }: Verdict): unknown {
  if (isList) return [];
  return isObject(filled) ? {} : (filled ?? null);
}
