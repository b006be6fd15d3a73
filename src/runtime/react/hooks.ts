import { useMemo, useSyncExternalStore } from "react";
import { checkOptions, type KindDescriptor, type KindTypes } from "../../core/index.js";
import { type Filter, filterFor, identityOf } from "../cache/filter.js";
import type { Cached } from "../cache/types.js";
import type { SelectorOptions } from "../client/options.js";
import { resourcePath } from "../client/paths.js";
import { type LiveState, type LiveStatus, LOADING } from "./live-list.js";
import { useSharedLists } from "./provider.js";

export interface UseListOptions<T extends KindTypes = KindTypes> extends SelectorOptions<T["fields"]> {
  /** Default: all namespaces. */
  namespace?: (T["scope"] extends "Cluster" ? never : string) | undefined;
}

export type UseObjectOptions<T extends KindTypes = KindTypes> = { name: string } & {
  Namespaced: { namespace: string };
  Cluster: { namespace?: undefined };
}[T["scope"]];

export interface ListResult<T extends KindTypes = KindTypes> extends LiveStatus {
  /** By namespace and name. Empty until the first list is whole, and the last known ones after a failure. */
  readonly items: readonly Cached<T>[];
}

export interface ObjectResult<T extends KindTypes = KindTypes> extends LiveStatus {
  /** If this is undefined with neither `loading` nor `error`, the object does not exist. */
  readonly object: Cached<T> | undefined;
}

/** A kind in generic code, where its scope is not known. */
type MaybeNamespaced<T extends KindTypes> = KindDescriptor<T> & { readonly "~scope"?: "Namespaced" };

/** The objects of a kind that match, kept up to date. */
export function useList<T extends KindTypes>(
  kind: MaybeNamespaced<T>,
  options: SelectorOptions<NoInfer<T>["fields"]> & { namespace: string | undefined },
): ListResult<T>;
export function useList<T extends KindTypes>(
  kind: KindDescriptor<T>,
  options?: UseListOptions<NoInfer<T>>,
): ListResult<T>;
export function useList(kind: KindDescriptor, options: UseListOptions = {}): ListResult {
  return useLive("useList", () => {
    checkOptions("useList", options, ["namespace", "labelSelector", "fieldSelector"]);
    return checkedFilter(kind, options);
  });
}

/** One object, which need not exist, kept up to date. */
export function useObject<T extends KindTypes>(
  kind: MaybeNamespaced<T>,
  options: { namespace: string; name: string },
): ObjectResult<T>;
export function useObject<T extends KindTypes>(
  kind: KindDescriptor<T>,
  options: UseObjectOptions<NoInfer<T>>,
): ObjectResult<T>;
export function useObject(kind: KindDescriptor, options: UseObjectOptions): ObjectResult {
  const state = useLive("useObject", () => {
    checkOptions("useObject", options, ["namespace", "name"]);
    const { namespace } = options;
    const name = options.name ?? "";
    if (kind.scope === "Namespaced" && !namespace)
      throw new Error(`useObject: ${kind.kind} needs a namespace`);
    return checkedFilter(kind, { namespace, fieldSelector: { "metadata.name": name } }, name);
  });
  const name = options?.name;
  return useMemo(() => {
    const { items, ...status } = state;
    // An aggregated server may ignore the field selector.
    return { object: items.find(({ metadata }) => metadata.name === name), ...status };
  }, [state, name]);
}

/** Refuses what a client would. */
function checkedFilter(kind: KindDescriptor, options: UseListOptions, name?: string): Filter {
  if (kind.scope === "Cluster" && options.namespace) {
    throw new Error(`${kind.kind} is cluster-scoped, so it takes no namespace`);
  }
  resourcePath(kind, options.namespace, name);
  return filterFor(kind, false, options, {});
}

/** Arguments may come from a text field or the URL, so a bad one is a value too. */
function useLive(hook: string, makeFilter: () => Filter): LiveState {
  const lists = useSharedLists(hook);
  let filter: Filter | undefined;
  let identity: string;
  let initial = LOADING;
  try {
    filter = makeFilter();
    identity = identityOf(filter);
  } catch (error) {
    initial = { ...LOADING, loading: false, error: error as Error };
    identity = String(error);
  }
  const store = useMemo<Parameters<typeof useSyncExternalStore<LiveState>>>(
    () => [
      (listener) => (filter ? lists.subscribe(identity, filter, listener) : () => {}),
      () => (filter ? lists.stateOf(identity) : initial),
      () => initial,
    ],
    [lists, identity],
  );
  return useSyncExternalStore(...store);
}
