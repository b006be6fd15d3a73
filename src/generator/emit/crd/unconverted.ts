// Versions that the server accepts in one CRD, and that would then lose users' data.
import type { Diagnostics } from "../../common/diagnostics.js";
import type { Kind, Schema } from "../../sources/model.js";
import { lossesBetween } from "./pruning.js";

export interface Version {
  kind: Kind;
  schema: Schema;
}

const MOST_NAMED = 20;

/** With no converter the server only relabels an object, and prunes it to each version that it passes through. */
export function checkUnconvertedVersions(versions: readonly Version[], diagnostics: Diagnostics): void {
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
    diagnostics.error({
      location: kind.location,
      message: `${kind.kind} ${ours} differs from the stored ${theirs}, and nothing converts between them: ${clauses.join("; ")}`,
      fix: "give both the same fields, or write a converter (kgen create webhook --conversion) and name its Service with --conversion-service (conversionService in a config); if a patch adds the webhook later, pass --allow-unconverted (allowUnconverted)",
    });
  }
}

function clause(start: string, fields: readonly string[]): string[] {
  return fields.length === 0 ? [] : [`${start} ${listOf(fields)}`];
}

function listOf(fields: readonly string[]): string {
  const more = fields.length - MOST_NAMED;
  return fields.toSorted().slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
