import { KUBERNETES_VERSIONS } from "./known-versions.js";

export { KUBERNETES_VERSIONS };

/** A release of Kubernetes that kgen knows, such as `1.36`. */
export type KubernetesVersion = (typeof KUBERNETES_VERSIONS)[number];

export const NEWEST_KUBERNETES: KubernetesVersion = /* @__PURE__ */ KUBERNETES_VERSIONS.at(-1)!;

/** The minor number of `1.36`, `1.36.2` or `v1.36.2-eks-1`. NaN for any other text. */
function minorOf(version: string): number {
  return Number(/^v?1\.(\d+)(?:\.\d+(?:[-+].*)?)?$/.exec(version)?.[1]);
}

export function isAtLeast(version: KubernetesVersion, least: KubernetesVersion): boolean {
  return KUBERNETES_VERSIONS.indexOf(version) >= KUBERNETES_VERSIONS.indexOf(least);
}

/** The newest of some releases, or that kgen knows if there are none. */
export function newestOf(versions: readonly KubernetesVersion[]): KubernetesVersion {
  return KUBERNETES_VERSIONS.findLast((version) => versions.includes(version)) ?? NEWEST_KUBERNETES;
}

/** The release that a user named, with or without its patch number. Throws if kgen does not know it. */
export function parseKubernetesVersion(text: string): KubernetesVersion {
  const known = KUBERNETES_VERSIONS.find((version) => minorOf(version) === minorOf(text));
  if (known !== undefined) return known;
  throw new RangeError(
    `kgen does not know Kubernetes ${JSON.stringify(text)}; it knows ${KUBERNETES_VERSIONS.join(", ")}`,
  );
}

/** The known release that is most like a server, which may be older or newer than any. */
export function nearestKubernetesVersion(gitVersion: string): KubernetesVersion {
  return KUBERNETES_VERSIONS.find((version) => minorOf(version) >= minorOf(gitVersion)) ?? NEWEST_KUBERNETES;
}
