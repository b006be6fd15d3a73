import { isNoMatch } from "../dynamic/rest-mapper.js";
import type { StoredUnstructured } from "../dynamic/unstructured.js";
import { isNotFound } from "../rest/errors.js";
import type { Crd } from "./crd-wait.js";
import { isCrd, isNamespace, type NamedManifest } from "./documents.js";
import { versionKindOf } from "./object-name.js";

export type Apply = (manifest: NamedManifest, namespace: string) => Promise<StoredUnstructured>;

/**
 * A dry run stores no CRD or namespace, so the server cannot try an object that needs a new one. The returned
 * function answers for such an object with its manifest. `applied` are the run's CRDs and namespaces.
 */
export function assumingStored(applied: readonly StoredUnstructured[], apply: Apply): Apply {
  const namespaces = new Set(applied.filter(isNamespace).map(({ metadata }) => metadata.name));
  const scopes = new Map<string, string>();
  for (const { spec } of applied.filter(isCrd) as Crd[]) {
    for (const { name } of spec.versions.filter(({ served }) => served))
      scopes.set(versionKindOf({ apiVersion: `${spec.group}/${name}`, kind: spec.names.kind }), spec.scope);
  }
  // Each miss costs a discovery.
  const newKinds = new Set<string>();

  return async (manifest, namespace) => {
    const kind = versionKindOf(manifest);
    try {
      if (!newKinds.has(kind)) return await apply(manifest, namespace);
    } catch (error) {
      const lacksNamespace = isNotFound(error) && error.status.details?.kind === "namespaces";
      if (isNoMatch(error) && scopes.has(kind)) newKinds.add(kind);
      else if (!(lacksNamespace && namespaces.has(namespace))) throw error;
    }
    const metadata = {
      ...manifest.metadata,
      namespace: scopes.get(kind) === "Cluster" ? undefined : namespace,
    };
    return { ...manifest, metadata } as StoredUnstructured;
  };
}
