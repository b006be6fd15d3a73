// What Go's JSON encoding does to each built-in type, which no schema records.
import type { Schema } from "../../src/generator/sources/model.js";
import type { GoEncoding } from "../../src/schema/builtin/encoding.js";
import { splitTypeId } from "../../src/schema/type-graph.js";
import type { Field } from "./go-structs.js";
import { historyOf, printJson } from "./history.js";
import type { Release } from "./release.js";

/** The text of data/go-encoding.json. */
export function goEncodingFile(releases: readonly Release[]): string {
  const history = historyOf(
    releases.map((release) => [release.name, encodingsOf(release)]),
    2,
  );
  return printJson(history, (path) => path.length === 0);
}

function encodingsOf(release: Release): Record<string, GoEncoding> {
  const served = new Set(release.kinds.map(({ typeId = "" }) => splitTypeId(typeId).package));
  const entries = [...release.types].flatMap(([id, type]) => {
    const isUsed = served.has(type.package) || type.package.endsWith("/meta/v1");
    const fields = isUsed ? release.fieldsOf(type) : undefined;
    const { properties } = type.schema;
    return fields && properties ? [[id, encodingOf(fields, properties, release)] as const] : [];
  });
  return Object.fromEntries(entries.toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

function resolve(schema: Schema | undefined, release: Release): Schema | undefined {
  return schema?.$ref === undefined ? schema : resolve(release.types.get(schema.$ref)?.schema, release);
}

/** What is written for a field that nothing set. Undefined if it is left out. */
function zeroOf({ type, omitsEmpty, omitsZero }: Field, schema: Schema, release: Release): unknown {
  if (omitsZero) return undefined;
  const resolved = resolve(schema, release);
  const isNilable =
    /^(?:\*|\[\]|map\[)/.test(type) || resolved?.type === "array" || resolved?.additionalProperties;
  if (isNilable) return omitsEmpty ? undefined : null;
  // omitempty has no effect on a struct, and these are structs too.
  if (/(?:Time|RawExtension)$/.test(type)) return null;
  if (type.endsWith("Quantity")) return "0";
  if (type.endsWith("IntOrString")) return 0;
  if (schema.$ref !== undefined && (resolved?.type ?? "object") === "object") return {};
  if (omitsEmpty) return undefined;
  return resolved?.type === "string" ? "" : resolved?.type === "boolean" ? false : 0;
}

function encodingOf(
  fields: readonly Field[],
  properties: Record<string, Schema>,
  release: Release,
): GoEncoding {
  const known = fields.filter(({ json }) => Object.hasOwn(properties, json));
  const zeros = known.map((field) => [field.json, zeroOf(field, properties[field.json]!, release)] as const);
  const always = zeros.filter(([, zero]) => zero !== undefined);
  const pointers = known.filter(({ type }) => type.startsWith("*")).map(({ json }) => json);
  const microTimes = known.filter(({ type }) => type.endsWith("MicroTime")).map(({ json }) => json);
  return {
    ...(always.length > 0 && { always: Object.fromEntries(always) }),
    ...(pointers.length > 0 && { pointers }),
    ...(microTimes.length > 0 && { microTimes }),
  };
}
