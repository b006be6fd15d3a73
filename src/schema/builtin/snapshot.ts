import { readDataFile } from "./data-files.js";
import { copyJson, type Schema } from "../../core/index.js";
import { OBJECT_META } from "../object-meta-schema.js";
import { SchemaResolver } from "../resolver.js";
import {
  type GroupVersion,
  type NamedType,
  type TypeId,
  mapDeep,
  reachableTypes,
  splitTypeId,
} from "../type-graph.js";
import type { PackageEntry, PackageFile, SnapshotIndex, SnapshotKind } from "./snapshot-format.js";
import { KUBERNETES_VERSIONS, type KubernetesVersion } from "../kubernetes-version.js";
import { asOf, membersOf, nameIn } from "./history.js";
import type { StructValidations } from "../validation-tags.js";

const files = new Map<string, unknown>();

function read(file: string): unknown {
  if (!files.has(file)) files.set(file, JSON.parse(readDataFile(`builtin/${file}`)));
  return files.get(file);
}

const index = (): SnapshotIndex => read("index.json") as SnapshotIndex;

function entryOf(importPath: string): PackageEntry | undefined {
  const { packages } = index();
  return Object.hasOwn(packages, importPath) ? packages[importPath] : undefined;
}

function contentOf(importPath: string): PackageFile {
  const entry = entryOf(importPath);
  return entry === undefined ? { kinds: {}, types: {}, validations: {} } : (read(entry.file) as PackageFile);
}

export function hasBuiltinPackage(importPath: string): boolean {
  return entryOf(importPath) !== undefined;
}

export interface BuiltinPackage extends GroupVersion {
  importPath: string;
  /** The releases whose servers can serve one of its kinds. */
  servedIn: readonly KubernetesVersion[];
}

/** The packages that are a GroupVersion in some release. */
export function builtinPackages(): BuiltinPackage[] {
  return Object.entries(index().packages).flatMap(([importPath, { group, version, servedIn = [] }]) =>
    group === undefined || version === undefined ? [] : [{ importPath, group, version, servedIn }],
  );
}

/** The GroupVersions that a server can serve, alpha and beta ones included. */
export function servedPackages(kubernetes: KubernetesVersion): BuiltinPackage[] {
  return builtinPackages().filter(({ servedIn }) => servedIn.includes(kubernetes));
}

/** A server switches on no alpha or beta version by default. */
export function stablePackages(kubernetes: KubernetesVersion): BuiltinPackage[] {
  return servedPackages(kubernetes).filter(({ version }) => /^v\d+$/.test(version));
}

export function builtinPackageOf({ group, version }: GroupVersion): BuiltinPackage | undefined {
  return builtinPackages().find((candidate) => candidate.group === group && candidate.version === version);
}

export function builtinHome(importPath: string): GroupVersion | undefined {
  const { group, version } = entryOf(importPath) ?? {};
  return group === undefined || version === undefined ? undefined : { group, version };
}

/** Those of every release. */
export function builtinTypeNames(importPath: string): string[] {
  return [...new Set(Object.keys(contentOf(importPath).types).map(nameIn))];
}

const selections = new Map<string, Map<string, unknown>>();

function memberOf<Part extends "types" | "validations">(
  part: Part,
  id: TypeId,
  kubernetes: KubernetesVersion,
): PackageFile[Part][string] | undefined {
  const { package: importPath, name } = splitTypeId(id);
  const key = `${importPath} ${part} ${kubernetes}`;
  if (!selections.has(key)) selections.set(key, membersOf<unknown>(contentOf(importPath)[part], kubernetes));
  return asOf(selections.get(key)!.get(name), kubernetes) as PackageFile[Part][string] | undefined;
}

/**
 * One of Kubernetes' own types. Embedded fields are already promoted, and there are no descriptions. An API package
 * may use a type that the release lacks, and gets it from the newest that has it.
 */
export function builtinType(id: TypeId, kubernetes: KubernetesVersion): NamedType | undefined {
  const { package: importPath, name } = splitTypeId(id);
  const stored = [kubernetes, ...KUBERNETES_VERSIONS.toReversed()].reduce<Schema | undefined>(
    (found, release) => found ?? memberOf("types", id, release),
    undefined,
  );
  if (stored === undefined) return undefined;
  const qualify = (schema: Schema): Schema =>
    schema.$ref === undefined || schema.$ref.includes("/")
      ? schema
      : { ...schema, $ref: `${importPath}.${schema.$ref}` };
  const schema = mapDeep(stored, qualify);
  return { name, package: importPath, home: builtinHome(importPath), schema, builtin: true };
}

/** What a release's `+k8s:` tags say about the fields of a struct. */
export function builtinValidations(id: TypeId, kubernetes: KubernetesVersion): StructValidations | undefined {
  return memberOf("validations", id, kubernetes);
}

const resolvers = new Map<KubernetesVersion, SchemaResolver>();

/** The resolved schema of one of Kubernetes' own types. An alias has the name of the type that it stands for. */
export function builtinSchema(id: TypeId, kubernetes: KubernetesVersion): Schema {
  const find = (typeId: TypeId): Schema | undefined => {
    const [schema, declared] = [
      builtinType(typeId, kubernetes)?.schema,
      builtinValidations(typeId, kubernetes),
    ];
    return schema?.$ref === undefined
      ? schema && { ...schema, typeId, ...(declared && { declared }) }
      : schema;
  };
  if (!resolvers.has(kubernetes)) resolvers.set(kubernetes, new SchemaResolver(find));
  return resolvers.get(kubernetes)!.named(id);
}

/** Adds `ids` and all that they refer to. Entries that `types` already has are kept. */
export function addBuiltinTypes(
  types: Map<TypeId, NamedType>,
  ids: Iterable<TypeId>,
  kubernetes: KubernetesVersion,
): void {
  const missing = (id: TypeId): NamedType | undefined =>
    id === OBJECT_META || types.has(id) ? undefined : builtinType(id, kubernetes);
  for (const [id, type] of reachableTypes(ids, missing)) types.set(id, type);
}

export interface BuiltinKind extends GroupVersion, SnapshotKind {
  listKind: string;
  singular: string;
  shortNames: string[];
  categories: string[];
  selectableFields: string[];
  printerColumns: [];
  builtin: true;
  typeId: TypeId;
}

export function builtinKinds(
  { importPath, group, version }: BuiltinPackage,
  kubernetes: KubernetesVersion,
): BuiltinKind[] {
  return Object.values(asOf(contentOf(importPath).kinds, kubernetes)).map((stored) => {
    const typeId = `${importPath}.${stored.kind}`;
    return {
      group,
      version,
      listKind: `${stored.kind}List`,
      singular: stored.kind.toLowerCase(),
      shortNames: [],
      categories: [],
      selectableFields: [],
      printerColumns: [],
      builtin: true,
      ...copyJson(stored),
      typeId,
    };
  });
}
