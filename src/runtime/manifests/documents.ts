import { typeName } from "../dynamic/nested.js";
import type { Unstructured } from "../dynamic/unstructured.js";

export type NamedManifest = Unstructured & { metadata: { name: string } };

/** Opens `List`s and drops empty documents. Throws one error that names every manifest unfit to apply. */
export function checkedManifests(documents: Iterable<unknown>): NamedManifest[] {
  const manifests: NamedManifest[] = [];
  const faults: string[] = [];
  const visit = (document: unknown, place: string): void => {
    if (document === null || document === undefined) return;
    const { kind, items } = document as Partial<Unstructured>;
    if (typeof kind === "string" && kind.endsWith("List") && Array.isArray(items)) {
      items.forEach((item, index) => visit(item, `${place}.items[${index}]`));
      return;
    }
    const fault = faultOf(document);
    if (fault) faults.push(`${place} ${fault}`);
    else manifests.push(document as NamedManifest);
  };
  if (typeof documents === "string" || typeof documents?.[Symbol.iterator] !== "function") {
    throw new TypeError("applyAll takes a list of objects; read YAML with parseManifests first");
  }
  [...documents].forEach((document, index) => visit(document, `manifests[${index}]`));
  if (faults.length > 0) throw new TypeError(`nothing was applied: ${faults.join("; ")}`);
  return manifests;
}

function faultOf(document: unknown): string | undefined {
  if (typeName(document) !== "object") return "is not an object";
  const { apiVersion, kind, metadata } = document as Partial<Unstructured>;
  const missing = Object.entries({ apiVersion, kind, "metadata.name": metadata?.name })
    .filter(([, value]) => typeof value !== "string" || value === "")
    .map(([field]) => field);
  return missing.length > 0 ? `needs ${missing.join(" and ")}` : undefined;
}

export function isCrd({ apiVersion, kind }: Unstructured): boolean {
  return kind === "CustomResourceDefinition" && apiVersion.startsWith("apiextensions.k8s.io/");
}

export function isNamespace({ apiVersion, kind }: Unstructured): boolean {
  return kind === "Namespace" && apiVersion === "v1";
}

/** Other objects may need these to exist. */
export function goesFirst(manifest: Unstructured): boolean {
  return isCrd(manifest) || isNamespace(manifest);
}
