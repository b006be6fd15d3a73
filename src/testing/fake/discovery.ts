import { apiVersionOf, compareText, type KindDescriptor, parseApiVersion } from "../../core/index.js";
import type { KubernetesVersion } from "../../schema/index.js";
import type { WholeReply } from "./call.js";
import type { Catalog } from "./catalog.js";

const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
const VERBS = ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"];
const SUBRESOURCE_VERBS = ["get", "patch", "update"];
const SCALE = { group: "autoscaling", version: "v1", kind: "Scale" };

/** Answers a GET of a path above the resources, if it is one that the fake serves. */
export function discover(catalog: Catalog, path: string, accept: string): WholeReply | undefined {
  const [root, ...rest] = path.split("/").filter(Boolean);
  if (root === "version") return { body: serverVersion(catalog.kubernetes) };
  if (root === "healthz" || root === "livez" || root === "readyz")
    return { body: "ok", contentType: "text/plain" };
  if (root !== "api" && root !== "apis") return undefined;
  const groups = [...versionsByGroup(catalog)].filter(([group]) => (group === "") === (root === "api"));
  if (rest.length === 0 && accept.replaceAll(" ", "").split(",").includes(AGGREGATED)) {
    const items = groups.map(([group, versions]) => aggregatedGroup(catalog, group, versions));
    const body = { kind: "APIGroupDiscoveryList", apiVersion: "apidiscovery.k8s.io/v2", metadata: {}, items };
    return { body, contentType: AGGREGATED };
  }
  if (rest.length === 0) {
    if (root === "api") return { body: { kind: "APIVersions", versions: ["v1"] } };
    return { body: { kind: "APIGroupList", apiVersion: "v1", groups: groups.map(legacyGroup) } };
  }
  const group = root === "apis" && rest.length === 1 ? groups.find(([name]) => name === rest[0]) : undefined;
  if (group) return { body: { kind: "APIGroup", apiVersion: "v1", ...legacyGroup(group) } };
  const groupVersion = rest.join("/");
  const resources = catalog
    .resourcesOf(groupVersion)
    .flatMap(({ descriptor }) => legacyResources(descriptor));
  if (resources.length === 0) return undefined;
  return { body: { kind: "APIResourceList", apiVersion: "v1", groupVersion, resources } };
}

function serverVersion(kubernetes: KubernetesVersion): object {
  const [major, minor] = kubernetes.split(".");
  return { major, minor, gitVersion: `v${kubernetes}.0+kgen-fake` };
}

/** Each group's versions, the preferred one first. */
function versionsByGroup(catalog: Catalog): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const apiVersion of catalog.apiVersions()) {
    const { group, version } = parseApiVersion(apiVersion);
    groups.set(group, [...(groups.get(group) ?? []), version].sort(byPriority));
  }
  return groups;
}

/** Stable before beta before alpha, each with higher numbers first; then any other name. */
function byPriority(a: string, b: string): number {
  const rank = (version: string): number[] => {
    const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
    return major === undefined
      ? [0, 0, 0]
      : [stage === undefined ? 3 : stage === "beta" ? 2 : 1, +major, +minor];
  };
  const ranks = rank(a);
  return (
    rank(b)
      .map((part, index) => part - ranks[index]!)
      .find(Boolean) ?? compareText(a, b)
  );
}

function legacyGroup([name, names]: [string, string[]]): object {
  const versions = names.map((version) => ({ groupVersion: `${name}/${version}`, version }));
  return { name, versions, preferredVersion: versions[0] };
}

function common({ verbs, shortNames, categories }: KindDescriptor): object {
  return {
    verbs: VERBS.filter((verb) => verbs?.some((own) => own.toLowerCase() === verb) ?? true),
    ...(shortNames.length > 0 && { shortNames }),
    ...(categories.length > 0 && { categories }),
  };
}

function subresourcesOf({ subresources }: KindDescriptor): ("scale" | "status")[] {
  return (["scale", "status"] as const).filter((name) => subresources[name]);
}

function legacyResources(descriptor: KindDescriptor): object[] {
  const { plural, singular, kind } = descriptor;
  const namespaced = descriptor.scope === "Namespaced";
  const subresources = subresourcesOf(descriptor).map((name) => ({
    name: `${plural}/${name}`,
    singularName: "",
    namespaced,
    ...(name === "scale" ? SCALE : { kind }),
    verbs: SUBRESOURCE_VERBS,
  }));
  return [{ name: plural, singularName: singular, namespaced, kind, ...common(descriptor) }, ...subresources];
}

function aggregatedGroup(catalog: Catalog, group: string, versions: string[]): object {
  return {
    metadata: group === "" ? {} : { name: group },
    versions: versions.map((version) => ({
      version,
      resources: catalog
        .resourcesOf(apiVersionOf({ group, version }))
        .map(({ descriptor }) => aggregatedResource(descriptor)),
      freshness: "Current",
    })),
  };
}

function aggregatedResource(descriptor: KindDescriptor): object {
  const { group, version, kind, plural, singular, scope } = descriptor;
  const responseKind = { group, version, kind };
  const subresources = subresourcesOf(descriptor).map((subresource) => ({
    subresource,
    responseKind: subresource === "scale" ? SCALE : responseKind,
    verbs: SUBRESOURCE_VERBS,
  }));
  return {
    resource: plural,
    responseKind,
    scope,
    singularResource: singular,
    ...common(descriptor),
    ...(subresources.length > 0 && { subresources }),
  };
}
