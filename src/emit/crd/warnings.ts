// CRDs that the server accepts, and that would then lose users' data.
import { Diagnostics } from "../../model/diagnostics.js";
import type { Kind, Model, Schema } from "../../model/model.js";
import { lossesBetween } from "./pruning.js";
import { structuralSchema } from "./structural.js";

export interface Version {
  kind: Kind;
  schema: Schema;
}

const MOST_NAMED = 20;

/** With no converter the server only relabels an object, and prunes it to each version that it passes through. */
export function warnOfUnconvertedVersions(versions: readonly Version[], diagnostics: Diagnostics): void {
  const stored = versions.find(({ kind }) => kind.storage);
  if (stored === undefined) return;
  for (const { kind, schema } of versions.filter((version) => version !== stored && version.kind.served)) {
    const [ours, theirs] = [kind.version, stored.kind.version];
    const [written, read] = [lossesBetween(schema, stored.schema), lossesBetween(stored.schema, schema)];
    const retyped = new Map([
      ...read.retyped.map(({ path, from, to }) => [path, `${to} in ${ours}, ${from} in ${theirs}`] as const),
      ...written.retyped.map(
        ({ path, from, to }) => [path, `${from} in ${ours}, ${to} in ${theirs}`] as const,
      ),
    ]);
    const clauses = [
      ...clause(`a write through ${ours} erases`, read.pruned),
      ...clause(`${theirs} cannot store`, written.pruned),
      ...clause(
        "the types differ at",
        [...retyped].map(([path, types]) => `${path} (${types})`),
      ),
    ];
    if (clauses.length === 0) continue;
    diagnostics.warn({
      location: kind.location,
      message: `${kind.kind} ${ours} differs from the stored ${theirs}, and nothing converts between them: ${clauses.join("; ")}`,
      fix: "give both the same fields, or write a converter (kgen create webhook --conversion) and name its Service with --conversion-service (conversionService in a config)",
    });
  }
}

/** For a schema that was written without `embeddedObjectMeta`. */
export function warnOfDroppedMetadata(
  { kind, schema }: Version,
  model: Model,
  diagnostics: Diagnostics,
): void {
  const options = { embeddedObjectMeta: true, maxDescriptionLength: 0 };
  const { pruned } = lossesBetween(structuralSchema(kind, model, options, new Diagnostics()), schema);
  const places = [...new Set(pruned.map((path) => path.slice(0, path.lastIndexOf("."))))];
  if (places.length === 0) return;
  diagnostics.warn({
    location: kind.location,
    message: `${kind.kind} ${kind.version}: the server will drop or refuse labels, annotations and all else in ${listOf(places)}, though the client's type offers them`,
    fix: "pass --embedded-object-meta (embeddedObjectMeta: true in a config)",
  });
}

function clause(start: string, fields: readonly string[]): string[] {
  return fields.length === 0 ? [] : [`${start} ${listOf(fields)}`];
}

function listOf(fields: readonly string[]): string {
  const more = fields.length - MOST_NAMED;
  return fields.toSorted().slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
