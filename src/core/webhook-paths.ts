// controller-runtime's paths, which kubebuilder's markers spell out.

interface GroupVersionKind {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

export const CONVERT_PATH = "/convert";

export function mutatePath(kind: GroupVersionKind): string {
  return `/mutate-${suffixOf(kind)}`;
}

export function validatePath(kind: GroupVersionKind): string {
  return `/validate-${suffixOf(kind)}`;
}

function suffixOf({ group, version, kind }: GroupVersionKind): string {
  return `${group.replaceAll(".", "-")}-${version}-${kind.toLowerCase()}`;
}
