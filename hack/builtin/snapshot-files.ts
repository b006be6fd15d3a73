import { apiVersionOf } from "../../src/core/api-version.js";
import type { Kind, Method, Model, NamedType, Schema } from "../../src/generator/sources/model.js";
import { compareText } from "../../src/core/text-order.js";
import type { PackageEntry, SnapshotKind } from "../../src/schema/builtin/snapshot-format.js";
import { clientVerbs, subresourceMethod } from "../../src/generator/sources/builtin/methods.js";
import { mapDeep, splitTypeId } from "../../src/schema/type-graph.js";
import { FACTS, PRERELEASE_KINDS, UNMARKED_KINDS } from "./server-facts.js";

/** The text of each file of data/builtin, by name. */
export function snapshotFiles({ kinds, types }: Model, version: string): Map<string, string> {
  const files = new Map<string, string>();
  const entries: [string, PackageEntry][] = [];
  const importPaths = new Set([...types.values()].map((type) => type.package));
  for (const importPath of [...importPaths].toSorted()) {
    const own = [...types.values()].filter((type) => type.package === importPath);
    const served = kinds.filter(
      (kind) => splitTypeId(kind.typeId ?? "").package === importPath && isServed(kind),
    );
    const file = fileNameOf(importPath);
    files.set(file, packageText([...served.map(snapshotKind), ...(UNMARKED_KINDS[importPath] ?? [])], own));
    entries.push([importPath, { file, ...own[0]?.home, ...(served.length > 0 && { served: true }) }]);
  }
  const packages = block("{}", entries.map(member), 1);
  files.set("index.json", `${block("{}", [member(["version", version]), `"packages":${packages}`], 0)}\n`);
  return files;
}

function fileNameOf(importPath: string): string {
  return `${importPath.replace(/^k8s\.io\/(api\/|[^/]+\/pkg\/apis\/)?/, "").replaceAll("/", ".")}.json`;
}

function isServed(kind: Kind): boolean {
  if (kind.verbs?.length === 0) return false;
  return /^v\d+$/.test(kind.version) || (PRERELEASE_KINDS[apiVersionOf(kind)]?.includes(kind.kind) ?? false);
}

function snapshotKind({ group, kind, plural, scope, subresources, verbs, methods = [] }: Kind): SnapshotKind {
  const { verbs: servedVerbs, methods: expansions = [], ...names } = FACTS[`${group}/${kind}`] ?? {};
  const all = [...methods.flatMap(withPatch), ...expansions].toSorted((a, b) => compareText(a.name, b.name));
  const served = servedVerbs ?? verbs?.map((verb) => verb.toLowerCase());
  // client-gen takes any Status field for a subresource, but a review's status is just its answer.
  const status = subresources.status === true && (served?.includes("update") ?? true);
  const real = { ...(status && { status }), ...(subresources.scale !== undefined && { scale: {} }) };
  return {
    kind,
    plural,
    scope,
    subresources: real,
    ...names,
    verbs: served && clientVerbs(served, real),
    methods: all.length === 0 ? undefined : all,
  };
}

/** The server takes a patch wherever `+genclient:method` declares an update. */
function withPatch(method: Method): Method[] {
  const { verb, subresource } = method;
  if (verb !== "update" || subresource === undefined) return [method];
  return [subresourceMethod("update", subresource), subresourceMethod("patch", subresource)];
}

/** A line for each kind and each field, so that the diff between two releases can be read. */
function packageText(kinds: readonly SnapshotKind[], types: readonly NamedType[]): string {
  const kindLines = kinds.toSorted((a, b) => compareText(a.kind, b.kind)).map((kind) => JSON.stringify(kind));
  const typeLines = types.toSorted((a, b) => compareText(a.name, b.name)).map(typeText);
  return `${block("{}", [`"kinds":${block("[]", kindLines, 1)}`, `"types":${block("{}", typeLines, 1)}`], 0)}\n`;
}

function typeText({ name, package: importPath, schema }: NamedType): string {
  const { properties, ...rest } = mapDeep(schema, (part) => compact(part, importPath));
  const members = Object.entries(rest).map(member);
  if (properties !== undefined)
    members.push(`"properties":${block("{}", Object.entries(properties).map(member), 2)}`);
  return `${JSON.stringify(name)}:{${members.join(",")}}`;
}

function compact(described: Schema, importPath: string): Schema {
  const schema = { ...described };
  delete schema.description;
  const target = splitTypeId(schema.$ref ?? "");
  return target.package === importPath ? { ...schema, $ref: target.name } : schema;
}

function member([key, value]: [string, unknown]): string {
  return `${JSON.stringify(key)}:${JSON.stringify(value)}`;
}

function block(brackets: "{}" | "[]", lines: readonly string[], depth: number): string {
  if (lines.length === 0) return brackets;
  const indent = "\t".repeat(depth);
  return `${brackets[0]}\n${lines.map((line) => `${indent}\t${line}`).join(",\n")}\n${indent}${brackets[1]}`;
}
