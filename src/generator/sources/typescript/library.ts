// The types that kgen itself exports. They are recognised by where they are imported from, so they work
// before kgen is installed in the project and before any output exists.
import { closest } from "../../common/suggest.js";
import { OBJECT_META, type Schema, type TypeId } from "../model.js";
import { builtinPackageOf, builtinPackages, builtinTypeNames, splitTypeId } from "../../../schema/index.js";
import type { TypeExpression, Unresolved } from "../markers/declarations.js";
import { META } from "../markers/well-known.js";

const scalar = (name: string, schema: Schema): [string, TypeExpression] => [
  name,
  { kind: "schema", name, schema },
];
const named = (id: string): [string, TypeExpression] => [splitTypeId(id).name, referenceToId(id)];

/** What `kgen/api` exports. */
const BASICS = new Map<string, TypeExpression>([
  scalar("Integer", { type: "integer" }),
  scalar("Int32", { type: "integer", format: "int32" }),
  scalar("Int64", { type: "integer", format: "int64" }),
  scalar("Bytes", { type: "string", format: "byte" }),
  named(OBJECT_META),
  named(`${META}.Time`),
  named(`${META}.MicroTime`),
  named(`${META}.Duration`),
  named("k8s.io/apimachinery/pkg/api/resource.Quantity"),
  named("k8s.io/apimachinery/pkg/util/intstr.IntOrString"),
  named("k8s.io/apimachinery/pkg/runtime.RawExtension"),
]);

const BUILT_IN = { optional: false, location: { file: "kgen/runtime" }, doc: [], detached: [] };
const STRING: TypeExpression = { kind: "schema", schema: { type: "string" } };
const KUBERNETES_OBJECT: TypeExpression = {
  kind: "struct",
  fields: [
    { ...BUILT_IN, name: "apiVersion", type: STRING },
    { ...BUILT_IN, name: "kind", type: STRING },
    { ...BUILT_IN, name: "metadata", type: referenceToId(OBJECT_META) },
  ],
};

const RUNTIME = new Map<string, TypeExpression>([
  ["KubernetesObject", KUBERNETES_OBJECT],
  named(OBJECT_META),
  ...["OwnerReference", "ManagedFieldsEntry", "ListMeta", "Status", "StatusCause", "StatusDetails"].map(
    (name) => named(`${META}.${name}`),
  ),
]);

export function referenceToId(id: TypeId): TypeExpression {
  return { kind: "named", ...splitTypeId(id) };
}

/** The folder of a built-in package under `kgen/api`, as Go spells it: `networking/v1`. */
export function libraryFolderOf(importPath: string): string {
  return importPath.split("/").slice(-2).join("/");
}

export function isMeta(importPath: string): boolean {
  return importPath === META;
}

export function isLibrary(specifier: string): boolean {
  return /^kgen\/(?:runtime$|api(?:\/|$))/.test(specifier);
}

export function libraryType(specifier: string, name: string): TypeExpression | Unresolved {
  if (specifier === "kgen/runtime" || specifier === "kgen/api") {
    const types = specifier === "kgen/api" ? BASICS : RUNTIME;
    return types.get(name) ?? notExported(specifier, name, [...types.keys()]);
  }
  const modules = new Map(
    builtinPackages().map(({ importPath }) => [`kgen/api/${libraryFolderOf(importPath)}`, importPath]),
  );
  const importPath = modules.get(specifier);
  if (importPath !== undefined) return packageType(importPath, name, specifier);
  const near = closest(specifier.replace(/\.[^/]*/, ""), modules.keys()) ?? "kgen/api/core/v1";
  return { problem: `kgen has no module ${specifier}`, fix: `did you mean ${near}?` };
}

/** A built-in type that is imported from generated output, such as `../gen/core/v1/index.js`. */
export function outputType(specifier: string, name: string): TypeExpression | undefined {
  const [, folder, version] = /(?:^|\/)([^/]+)\/(v\d[^/]*)(?:\/[^/]*)?$/.exec(specifier) ?? [];
  if (folder === undefined || version === undefined) return undefined;
  const found = builtinPackageOf({ group: folder === "core" ? "" : folder, version });
  if (found === undefined || !builtinTypeNames(found.importPath).includes(name)) return undefined;
  return { kind: "named", package: found.importPath, name };
}

function packageType(importPath: string, name: string, specifier: string): TypeExpression | Unresolved {
  const names = [...builtinTypeNames(importPath), ...(isMeta(importPath) ? META_BASICS : [])];
  return names.includes(name)
    ? { kind: "named", package: importPath, name }
    : notExported(specifier, name, names);
}

/** Go programmers look for these in meta/v1. */
export const META_BASICS: readonly string[] = ["ObjectMeta", "Time", "MicroTime", "Duration"];

function notExported(specifier: string, name: string, names: readonly string[]): Unresolved {
  const near = closest(name, names);
  const guess = near === undefined ? "declare the type yourself" : `did you mean ${near}?`;
  const home = [META, "k8s.io/api/core/v1"].find((importPath) => builtinTypeNames(importPath).includes(name));
  const module = BASICS.has(name) ? "kgen/api" : home && `kgen/api/${libraryFolderOf(home)}`;
  return {
    problem: `${specifier} has no type ${name} that an API can use`,
    fix: module === undefined ? guess : `import ${name} from "${module}"`,
  };
}
