import { readDataFile } from "./data-files.js";
import { copyJson, type Schema } from "../../core/index.js";
import { SchemaResolver } from "../resolver.js";
import {
  type GroupVersion,
  type NamedType,
  OBJECT_META,
  type TypeId,
  mapDeep,
  reachableTypes,
  splitTypeId,
} from "../type-graph.js";
import type { PackageEntry, PackageFile, SnapshotIndex, SnapshotKind } from "./snapshot-format.js";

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
  return entry === undefined ? { kinds: [], types: {} } : (read(entry.file) as PackageFile);
}

/** The Kubernetes release of the snapshot, such as `1.34`. */
export function builtinRelease(): string {
  return `1.${index().version.split(".")[1]}`;
}

export function hasBuiltinPackage(importPath: string): boolean {
  return entryOf(importPath) !== undefined;
}

export interface BuiltinPackage extends GroupVersion {
  importPath: string;
  /** True if a server can serve one of its kinds. */
  served: boolean;
}

/** The packages that are a GroupVersion. */
export function builtinPackages(): BuiltinPackage[] {
  return Object.entries(index().packages).flatMap(([importPath, { group, version, served = false }]) =>
    group === undefined || version === undefined ? [] : [{ importPath, group, version, served }],
  );
}

export function builtinPackageOf({ group, version }: GroupVersion): BuiltinPackage | undefined {
  return builtinPackages().find((candidate) => candidate.group === group && candidate.version === version);
}

export function builtinHome(importPath: string): GroupVersion | undefined {
  const { group, version } = entryOf(importPath) ?? {};
  return group === undefined || version === undefined ? undefined : { group, version };
}

export function builtinTypeNames(importPath: string): string[] {
  return Object.keys(contentOf(importPath).types);
}

/** One of Kubernetes' own types. Embedded fields are already promoted, and there are no descriptions. */
export function builtinType(id: TypeId): NamedType | undefined {
  const { package: importPath, name } = splitTypeId(id);
  const { types } = contentOf(importPath);
  const stored = Object.hasOwn(types, name) ? types[name] : undefined;
  if (stored === undefined) return undefined;
  const qualify = (schema: Schema): Schema =>
    schema.$ref === undefined || schema.$ref.includes("/")
      ? schema
      : { ...schema, $ref: `${importPath}.${schema.$ref}` };
  const schema = mapDeep(stored, qualify);
  return { name, package: importPath, home: builtinHome(importPath), schema, builtin: true };
}

const resolver = new SchemaResolver((typeId) => {
  const schema = builtinType(typeId)?.schema;
  return schema?.$ref === undefined ? schema && { ...schema, typeId } : schema;
});

/** The resolved schema of one of Kubernetes' own types. An alias has the name of the type that it stands for. */
export function builtinSchema(id: TypeId): Schema {
  return resolver.named(id);
}

/** Adds `ids` and all that they refer to. Entries that `types` already has are kept. */
export function addBuiltinTypes(types: Map<TypeId, NamedType>, ids: Iterable<TypeId>): void {
  const missing = (id: TypeId): NamedType | undefined =>
    id === OBJECT_META || types.has(id) ? undefined : builtinType(id);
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

export function builtinKinds({ importPath, group, version }: BuiltinPackage): BuiltinKind[] {
  return contentOf(importPath).kinds.map((stored) => {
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
