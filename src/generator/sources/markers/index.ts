// Declarations and their markers → the model. Go and TypeScript packages both come through here.
import type { Diagnostics } from "../../common/diagnostics.js";
import { type GroupVersion, type Kind, type Model, type TypeId, typesUsedBy } from "../model.js";
import { compareText } from "../../../core/index.js";
import { reachableTypes } from "../../../schema/index.js";
import type { FindType, PackageDeclaration } from "./declarations.js";
import { buildKind, type Candidate, candidatesOf } from "./kinds.js";
import { reportContradiction } from "./markers.js";
import { namesOf } from "./names.js";
import type { MarkedPackage } from "./packages.js";
import { referenceTo, Resolver } from "./resolver.js";
import { TypeBuilder } from "./types.js";

export interface BuildRequest {
  /** The packages whose kinds are wanted. */
  roots: readonly PackageDeclaration[];
  find: FindType;
  /** With `crds`, schemas follow controller-gen rather than the wire. Default: `clients`. */
  purpose?: "clients" | "crds" | undefined;
  allowUnresolved?: boolean | undefined;
  /** Adds the roots' exported types that no kind reaches. */
  allTypes?: boolean | undefined;
}

type Version = Candidate & { home: GroupVersion };

export function buildModel(request: BuildRequest, diagnostics: Diagnostics): Model {
  const { find, purpose = "clients", allowUnresolved = false } = request;
  const roots = request.roots.toSorted((a, b) => compareText(a.path, b.path));
  const resolver = new Resolver(roots, find, diagnostics);
  const builder = new TypeBuilder(resolver, { purpose, allowUnresolved }, diagnostics);

  const byKind = new Map<string, Version[]>();
  for (const version of resolver.roots.flatMap((root) => versionsIn(root, builder, diagnostics))) {
    const key = `${version.home.group}/${version.declaration.name}`;
    byKind.set(key, [...(byKind.get(key) ?? []), version]);
  }
  const kinds = [...byKind.values()].flatMap((versions) => buildVersions(versions, builder));
  if (kinds.length === 0) for (const root of resolver.roots) reportNoVersion(root, builder, diagnostics);
  const others =
    request.allTypes === true ? resolver.roots.flatMap((root) => exportedTypes(root, builder)) : [];
  const types = reachableTypes([...kinds.flatMap(typesUsedBy), ...others], (id) => builder.types.get(id));
  return { kinds, types: new Map([...types].sort(([a], [b]) => compareText(a, b))) };
}

function versionsIn(root: MarkedPackage, builder: TypeBuilder, diagnostics: Diagnostics): Version[] {
  const { home, declaration, statedGroup } = root;
  if (home === undefined) return [];
  const candidates = candidatesOf(root, builder);
  if (candidates.length > 0 && statedGroup === undefined) {
    // Only Kubernetes' own groups have no dot, so a folder such as `api` cannot be the group's name.
    const isPlausible = root.builtin || home.group.includes(".");
    diagnostics[isPlausible ? "warn" : "error"]({
      message: `package ${declaration.name} states no group, ${isPlausible ? "so it takes" : "and a server would not know it by"} its parent folder's name, "${home.group}"`,
      location: declaration.location,
      fix: `add "// +groupName=<group>" to doc.${declaration.language === "go" ? "go" : "ts"}`,
    });
  }
  return candidates.map((candidate) => ({ ...candidate, home }));
}

/** Internal packages have no version, and are passed over. When nothing else was found, say why. */
function reportNoVersion(root: MarkedPackage, builder: TypeBuilder, diagnostics: Diagnostics): void {
  if (root.version !== undefined || candidatesOf(root, builder).length === 0) return;
  diagnostics.error({
    message: `package ${root.declaration.name} declares kinds, but no version`,
    location: root.declaration.location,
    fix: 'name a versioned package, such as api/v1, or add "// +versionName=v1" to this one',
  });
}

function buildVersions(versions: readonly Version[], builder: TypeBuilder): Kind[] {
  const stored = versions.filter(({ markers }) => markers.has("kubebuilder:storageversion"));
  const [first, second] = stored.flatMap(({ markers }) => markers.last("kubebuilder:storageversion") ?? []);
  const byDefault = stored.length === 0 ? defaultStorageOf(versions) : undefined;
  const all = [...new Set([...(byDefault ? [byDefault] : stored), ...versions])].map(
    ({ markers }) => markers,
  );
  return versions.map((version) => {
    const { diagnostics } = version.package;
    if (first !== undefined && second !== undefined) reportContradiction(second, first, diagnostics);
    const kind = buildKind(
      version,
      version.home,
      namesOf(version.declaration.name, all, diagnostics),
      builder,
    );
    return versions.length === 1 || version === byDefault ? { ...kind, storage: true } : kind;
  });
}

/** Lets a new version leave storage where it is, with no change to the older version's file. */
function defaultStorageOf(versions: readonly Version[]): Version | undefined {
  const [first, ...others] = versions.flatMap(({ markers, package: { diagnostics } }) =>
    markers.all("kgen:defaultstorageversion").map((marker) => ({ marker, diagnostics })),
  );
  for (const { marker, diagnostics } of others) {
    if (first && marker.value !== first.marker.value) reportContradiction(marker, first.marker, diagnostics);
  }
  return versions.find(({ home }) => home.version === first?.marker.value);
}

function exportedTypes(root: MarkedPackage, builder: TypeBuilder): TypeId[] {
  return [...root.declaration.types.values()].flatMap((declaration) => {
    const { name, location, parameters = [], type } = declaration;
    if (!/^[A-Z]/.test(name) || parameters.length > 0 || ["any", "unsupported"].includes(type.kind))
      return [];
    const place = { package: root, label: `type ${name}`, location, lenient: true };
    return builder.schemaOf(referenceTo({ package: root, declaration }), place).$ref ?? [];
  });
}
