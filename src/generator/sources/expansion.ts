// Named types that each use the next one twice are small to read, and endless to write out.
import { MAX_DEPTH } from "../../runtime/index.js";
import type { Diagnostics } from "../common/diagnostics.js";
import type { Model, Schema } from "./model.js";
import { keepsItsName } from "./named-types.js";
import { childrenOf } from "../../schema/index.js";

/** How many fields the repeats of named types and `$ref`s may add to one run. */
const MAX_REPEATS = 500_000;
/** This much description costs as much to write as one more field. */
const CHARACTERS_PER_FIELD = 200;

interface Measure {
  size: number;
  depth: number;
}

/** A CRD writes out every use of a named type. A client writes out only those that change it. */
export function checkExpansion(model: Model, purpose: "clients" | "crds", diagnostics: Diagnostics): void {
  const measured = new Map<Schema, Measure>();
  let repeats = 0;
  const measure = (schema: Schema, writesAll: boolean): Measure => {
    const known = measured.get(schema);
    if (known !== undefined) {
      repeats += known.size;
      return known;
    }
    const total = { size: 1 + (schema.description?.length ?? 0) / CHARACTERS_PER_FIELD, depth: 1 };
    if (!writesAll && keepsItsName(schema, model.types)) return total;
    // Where a type recurs, writing stops.
    measured.set(schema, { ...total });
    for (const child of childrenOf(schema)) {
      const { size, depth } = measure(child, writesAll);
      total.size += size;
      total.depth = Math.max(total.depth, depth + 1);
    }
    measured.set(schema, total);
    return total;
  };

  const kinds = model.kinds.filter(({ crd }) => crd === undefined || crd.hasReferences);
  const types = purpose === "clients" ? [...model.types.values()] : [];
  const roots = [
    ...kinds.map(({ kind, schema, location, crd }) => ({
      name: kind,
      schema,
      location,
      isCrd: crd !== undefined,
    })),
    ...types.map(({ name, schema }) => ({ name, schema, location: kinds[0]?.location, isCrd: false })),
  ];
  for (const { name, schema, location, isCrd } of roots) {
    const { depth } = measure(schema, isCrd || purpose === "crds");
    if (depth <= MAX_DEPTH && repeats <= MAX_REPEATS) continue;
    const fault =
      depth > MAX_DEPTH
        ? `nest more than ${MAX_DEPTH} levels deep`
        : `expand to more than ${MAX_REPEATS.toLocaleString("en-US")} fields in this run`;
    return diagnostics.error({
      location,
      message: `written out in full, the ${isCrd ? "$refs" : "types"} of ${name} ${fault}`,
      fix: "nest fewer levels of what is used more than once, or generate fewer kinds in one run",
    });
  }
}
