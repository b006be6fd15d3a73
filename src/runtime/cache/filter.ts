import {
  formatFieldSelector,
  formatLabelSelector,
  type KindDescriptor,
  labelMatcher,
  labelTerms,
  parseFieldSelector,
} from "../../core/index.js";
import type { InformerOptions } from "./options.js";
import { rangeOf, type ShardRange } from "./shard.js";

type FilterOptions = Omit<InformerOptions, "transform">;
type Kind = Pick<KindDescriptor, "group" | "version" | "plural" | "scope" | "apiVersion" | "kind">;

/** What one informer lists and watches. */
export interface Filter {
  readonly kind: Kind;
  readonly metadataOnly: boolean;
  readonly optional: boolean;
  /** Sorted and never empty. `""` stands alone, for all namespaces or the cluster scope. */
  readonly namespaces: readonly string[];
  readonly labelSelector: string | undefined;
  readonly fieldSelector: string | undefined;
  readonly shard: ShardRange | undefined;
}

/** Throws on a bad selector now, which is clearer than the server's 400 later. */
export function filterFor(
  kind: Kind,
  metadataOnly: boolean,
  options: FilterOptions,
  defaults: FilterOptions,
): Filter {
  const labelSelector = formatLabelSelector(options.labelSelector ?? defaults.labelSelector);
  const fieldSelector = formatFieldSelector(options.fieldSelector ?? defaults.fieldSelector);
  labelMatcher(labelSelector);
  parseFieldSelector(fieldSelector ?? "");
  const namespace = kind.scope === "Cluster" ? "" : (options.namespace ?? defaults.namespace ?? "");
  const namespaces = typeof namespace === "string" ? [namespace] : distinct(namespace);
  if (namespaces.length === 0) throw new Error('the list of namespaces is empty; to watch all, pass ""');
  if (namespaces.some((name) => typeof name !== "string"))
    throw new TypeError('the list of namespaces holds something that is not a name; to watch all, pass ""');
  const shard = rangeOf(options.shard ?? defaults.shard);
  return {
    kind,
    metadataOnly,
    optional: options.optional ?? false,
    namespaces: namespaces[0] === "" ? [""] : namespaces,
    labelSelector,
    fieldSelector,
    shard: shard?.by === "namespace" && kind.scope === "Cluster" ? undefined : shard,
  };
}

export function describeFilter(filter: Filter): string {
  const { kind, metadataOnly, namespaces, labelSelector, fieldSelector, shard } = filter;
  return (
    `${metadataOnly ? "metadata of " : ""}${kind.plural}${kind.group && `.${kind.group}`}/${kind.version}` +
    (namespaces[0] ? ` in ${namespaces.join(",")}` : "") +
    (labelSelector ? ` with labels ${labelSelector}` : "") +
    (fieldSelector ? ` with fields ${fieldSelector}` : "") +
    (shard ? ` in shard ${shard.index} of ${shard.count} by ${shard.by}` : "") +
    (filter.optional ? " if installed" : "")
  );
}

/** Equal for filters that differ only in how their selectors are ordered or spelt. */
export function identityOf(filter: Filter): string {
  const labels = labelTerms(filter.labelSelector ?? "").map(normalLabelTerm);
  const fields = parseFieldSelector(filter.fieldSelector ?? "").map((term) => JSON.stringify(term));
  return describeFilter({
    ...filter,
    labelSelector: distinct(labels).join(),
    fieldSelector: distinct(fields).join(),
  });
}

function normalLabelTerm(term: string): string {
  const [, key, word, values] = /^\s*(\S+)\s+(in|notin)\s*\((.*)\)\s*$/s.exec(term) ?? [];
  if (values === undefined) return term.replace(/\s/g, "").replace("==", "=");
  return `${key}${word === "in" ? "=" : "!="}${distinct(values.replace(/\s/g, "").split(",")).join("|")}`;
}

function distinct(texts: readonly string[]): string[] {
  return [...new Set(texts)].sort();
}
