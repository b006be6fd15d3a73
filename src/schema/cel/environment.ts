// What a rule may use, and what it gives, depends on the release of Kubernetes.
import { isAtLeast, type KubernetesVersion, NEWEST_KUBERNETES } from "../kubernetes-version.js";
import { Unevaluable } from "./errors.js";

export interface Environment {
  readonly kubernetes: KubernetesVersion;
  /** So that it can be rolled back, a server takes a new rule only if the release before it could run that too. */
  readonly isNewRule?: boolean;
}

// Compiling and evaluating are synchronous, so one setting serves all.
let current: Environment = { kubernetes: NEWEST_KUBERNETES };

export function setEnvironment(environment: Environment): void {
  current = environment;
}

/** Whether the server is of this release or a later one. */
export function isFrom(release: KubernetesVersion): boolean {
  return isAtLeast(current.kubernetes, release);
}

/** Throws unless a rule may call a function that came with this release. */
export function requireRelease(name: string, since: KubernetesVersion): void {
  if (isFrom(since) && !(current.isNewRule && current.kubernetes === since)) return;
  const next = since.replace(/\d+$/, (minor) => String(Number(minor) + 1));
  throw new Unevaluable(
    `undeclared reference to '${name}', which a new rule may use from Kubernetes ${next}`,
  );
}
