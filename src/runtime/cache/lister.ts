import { checkOptions, type KindDescriptor } from "../../core/index.js";
import type { Store } from "./store.js";
import type { Lister } from "./types.js";

/** Reads the scope at each call: a dynamic informer learns it from discovery, just before its first list. */
export function listerOver(store: Store, kind: Pick<KindDescriptor, "scope">): Lister {
  return {
    get(first: string, second?: string) {
      if (second !== undefined) return store.get(kind.scope === "Cluster" ? "" : first, second);
      if (kind.scope === "Cluster") return store.get("", first);
      throw new TypeError(`the kind is namespaced, so get("${first}") needs a namespace before the name`);
    },
    getByKey(key) {
      const slash = key.indexOf("/");
      return store.get(key.slice(0, Math.max(slash, 0)), key.slice(slash + 1));
    },
    list(options = {}) {
      checkOptions("lister.list", options, ["namespace", "labelSelector", "owner"]);
      return store.list(kind.scope === "Cluster" ? { ...options, namespace: undefined } : options);
    },
    byIndex: (index, value) => store.byIndex(index, value),
  };
}
