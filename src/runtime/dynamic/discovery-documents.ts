import { apiVersionOf } from "../../core/index.js";
import type { ApiResource } from "./resources.js";

type GroupVersion = Pick<ApiResource, "group" | "version">;

interface Names {
  verbs?: string[] | null;
  shortNames?: string[] | null;
  categories?: string[] | null;
}

export interface AggregatedVersion {
  version: string;
  freshness?: string;
  resources?: (Names & {
    resource: string;
    singularResource?: string;
    responseKind?: { kind?: string } | null;
    scope: string;
    subresources?: { subresource: string }[];
  })[];
}

/** The aggregated form of `/api` and `/apis`. */
export interface GroupDiscoveryList {
  items?: { metadata?: { name?: string }; versions?: AggregatedVersion[] }[] | null;
}

/** The legacy forms of `/api` and `/apis`. */
export interface LegacyRoot {
  versions?: string[];
  groups?: { name: string; versions?: { version: string }[]; preferredVersion?: { version: string } }[];
}

/** The legacy document of one group version. It lists a subresource as `pods/log`. */
export interface ResourceList {
  resources?: (Names & { name: string; singularName?: string; kind: string; namespaced: boolean })[] | null;
}

export function fromAggregated(group: string, { version, resources }: AggregatedVersion): ApiResource[] {
  return (resources ?? []).flatMap((entry) => {
    // An entry without a kind only holds subresources.
    const kind = entry.responseKind?.kind;
    if (!kind) return [];
    return {
      ...describe({ group, version }, kind, entry.singularResource, entry),
      resource: entry.resource,
      namespaced: entry.scope === "Namespaced",
      subresources: (entry.subresources ?? []).map(({ subresource }) => subresource),
    };
  });
}

export function fromResourceList(groupVersion: GroupVersion, list: ResourceList): ApiResource[] {
  const entries = list.resources ?? [];
  return entries
    .filter(({ name }) => !name.includes("/"))
    .map((entry) => ({
      ...describe(groupVersion, entry.kind, entry.singularName, entry),
      resource: entry.name,
      namespaced: entry.namespaced,
      subresources: entries
        .filter(({ name }) => name.startsWith(`${entry.name}/`))
        .map(({ name }) => name.slice(entry.name.length + 1)),
    }));
}

/** Each group's preferred version comes first. */
export function legacyGroupVersions({ versions = [], groups = [] }: LegacyRoot): GroupVersion[] {
  const named = groups.flatMap((group) => {
    const ordered = [group.preferredVersion, ...(group.versions ?? [])].flatMap(
      (entry) => entry?.version || [],
    );
    return [...new Set(ordered)].map((version) => ({ group: group.name, version }));
  });
  return [...versions.map((version) => ({ group: "", version })), ...named];
}

function describe(
  { group, version }: GroupVersion,
  kind: string,
  singular: string | undefined,
  names: Names,
): Omit<ApiResource, "resource" | "namespaced" | "subresources"> {
  return {
    group,
    version,
    apiVersion: apiVersionOf({ group, version }),
    kind,
    // Servers before 1.27 leave it empty for built-in kinds.
    singular: singular || kind.toLowerCase(),
    verbs: names.verbs ?? [],
    shortNames: names.shortNames ?? [],
    categories: names.categories ?? [],
  };
}
