// A kind's names and scope, which all its versions share.
import type { Diagnostics } from "../../common/diagnostics.js";
import type { Kind } from "../model.js";
import { reportIgnored } from "./ignored.js";
import { type Marker, type Markers, placeOf, reportContradiction } from "./markers.js";
import { clientGenPlural, controllerGenPlural } from "./plural.js";

export type Names = Pick<Kind, "plural" | "singular" | "scope" | "shortNames" | "categories" | "crdMetadata">;

/** True for a kind that controller-gen's own markers describe. */
export function hasKubebuilderMarkers({ list }: Markers): boolean {
  return list.some(
    ({ name, value }) => value !== false && /^kubebuilder:(?!validation|title|externalDocs)/.test(name),
  );
}

interface Claim<T> {
  value: T | undefined;
  marker: Marker;
}

/** `versions` are the markers of each version, the stored one first. */
export function namesOf(kind: string, versions: readonly Markers[], diagnostics: Diagnostics): Names {
  const agreed = <T>(claims: readonly Claim<T>[]): T | undefined => {
    const [first, ...others] = claims.filter(({ value }) => value !== undefined && value !== "");
    for (const other of others) {
      if (first !== undefined && other.value !== first.value)
        reportContradiction(other.marker, first.marker, diagnostics);
    }
    return first?.value;
  };
  const resources = versions.flatMap((markers) => markers.all("kubebuilder:resource"));
  const lastResources = versions.flatMap((markers) => lastResource(markers, diagnostics));
  const claims = <K extends "path" | "singular" | "scope">(
    markers: typeof resources,
    key: K,
  ): Claim<(typeof resources)[number]["value"][K]>[] =>
    markers.map((marker) => ({
      value: marker.value[key],
      marker: { ...marker, label: `${marker.label}:${key}=${marker.value[key]}` },
    }));

  const resourceNames = versions.flatMap((markers) => markers.all("resourceName"));
  const clusterScoped = versions.flatMap((markers) => markers.all("genclient:nonNamespaced"));
  const clientGenOnly = versions.every(
    (markers) => markers.has("genclient") && !hasKubebuilderMarkers(markers),
  );
  return {
    plural:
      agreed([
        ...claims(resources, "path"),
        ...resourceNames.map((marker) => ({ value: marker.value, marker })),
      ]) ?? (clientGenOnly ? clientGenPlural(kind) : controllerGenPlural(kind)),
    singular: agreed(claims(resources, "singular")) ?? kind.toLowerCase(),
    scope:
      agreed([
        ...claims(lastResources, "scope"),
        ...clusterScoped.map((marker) => ({ value: "Cluster" as const, marker })),
      ]) ?? "Namespaced",
    shortNames: lastResources.find(({ value }) => value.shortName?.length)?.value.shortName ?? [],
    categories: lastResources.find(({ value }) => value.categories?.length)?.value.categories ?? [],
    crdMetadata: crdMetadataOf(
      versions.toReversed().flatMap((markers) => markers.all("kubebuilder:metadata")),
      diagnostics,
    ),
  };
}

/** controller-gen forgets parts of the earlier ones, and the CRD that it installed decides. */
function lastResource(markers: Markers, diagnostics: Diagnostics): Marker<"kubebuilder:resource">[] {
  const all = markers.all("kubebuilder:resource");
  const last = all.at(-1);
  if (last === undefined) return [];
  for (const { label, value, location } of all) {
    const lost = (["shortName", "categories", "scope"] as const).filter(
      (key) => value[key] !== undefined && String(value[key]) !== String(last.value[key] ?? "Namespaced"),
    );
    if (lost.length === 0) continue;
    reportIgnored(diagnostics, {
      message: `${label} ${placeOf(last, location)} resets the ${lost.join(" and ")} given here`,
      location,
      fix: "join the two into one marker",
    });
  }
  return [last];
}

function crdMetadataOf(
  markers: readonly Marker<"kubebuilder:metadata">[],
  diagnostics: Diagnostics,
): Names["crdMetadata"] {
  const metadata: NonNullable<Names["crdMetadata"]> = {};
  for (const { label, value, location } of markers) {
    for (const part of ["labels", "annotations"] as const) {
      for (const pair of value[part] ?? []) {
        const equals = pair.indexOf("=");
        if (equals > 0)
          metadata[part] = { ...metadata[part], [pair.slice(0, equals)]: pair.slice(equals + 1) };
        else diagnostics.error({ message: `${label}: "${pair}" is not of the form key=value`, location });
      }
    }
  }
  return markers.length === 0 ? undefined : metadata;
}
