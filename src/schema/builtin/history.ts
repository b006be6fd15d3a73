// How one JSON document holds every release. A key such as `name@1.35..1.36`, `name@1.36..` or `name@..1.35`
// counts only in those releases, and a plain key wherever its parent does.
import { isObject } from "../../core/index.js";
import { KUBERNETES_VERSIONS, type KubernetesVersion } from "../kubernetes-version.js";

/** A `T` of any release, whose keys may carry ranges at any depth. */
export type History<T> = Readonly<Record<string, T>>;

export function nameIn(key: string): string {
  return key.split("@")[0]!;
}

function countsIn(key: string, kubernetes: KubernetesVersion): boolean {
  const [first, last] = key.split("@")[1]?.split("..") ?? [];
  const order = (version: string | undefined): number =>
    (KUBERNETES_VERSIONS as readonly string[]).indexOf(version || kubernetes);
  return order(first) <= order(kubernetes) && order(kubernetes) <= order(last);
}

/** The members that one release has, by name. Their values are still histories. */
export function membersOf<T>(history: History<T>, kubernetes: KubernetesVersion): Map<string, T> {
  const entries = Object.entries(history).filter(([key]) => countsIn(key, kubernetes));
  return new Map(entries.map(([key, value]) => [nameIn(key), value]));
}

/** A value as one release has it. */
export function asOf<T>(value: T, kubernetes: KubernetesVersion): T {
  if (!isObject(value)) return value;
  const members = [...membersOf(value, kubernetes)].map(([name, member]) => [name, asOf(member, kubernetes)]);
  return Object.fromEntries(members) as T;
}
