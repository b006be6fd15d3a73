"use client";
// kgen/react: hooks that keep a component up to date with a cluster.
export {
  type ListResult,
  type ObjectResult,
  useList,
  type UseListOptions,
  useObject,
  type UseObjectOptions,
} from "./hooks.js";
export type { LiveStatus } from "./live-list.js";
export { KubernetesProvider, type KubernetesProviderProps } from "./provider.js";
