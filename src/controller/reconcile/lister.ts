import { type KindDescriptor, labelMatcher } from "../../core/index.js";
import {
  type Cached,
  type IndexValue,
  type Lister,
  type ListerOptions,
  objectKey,
} from "../../runtime/index.js";
import { nameOf } from "./sources.js";
import { TerminalError } from "./types.js";
import { isOlder, type View } from "./view.js";

/** Reads all of a controller's caches of one kind as one. Each object is returned through `present`. */
export function listerOverViews(
  kind: KindDescriptor,
  views: readonly View[],
  present: (object: Cached) => Cached,
): Lister {
  const isCluster = kind.scope === "Cluster";
  const newest = (key: string): Cached | undefined =>
    views.map((view) => view.get(key)).reduce((best, other) => (isNewer(other, best) ? other : best));
  // An empty answer would say that the object does not exist.
  const refuseOtherShards = (namespace: string | undefined): void => {
    if (!namespace || views.some((view) => view.shardHas(namespace))) return;
    throw new TerminalError(
      `the ${kind.plural} of the namespace "${namespace}" are cached by another shard; ` +
        `name ${kind.kind} in watches, without sameNamespace, to cache them all`,
    );
  };
  const getByKey = (key: string): Cached | undefined => {
    refuseOtherShards(nameOf(key).namespace);
    const object = newest(key);
    return object && present(object);
  };
  const merge = (answers: Cached[][]): Cached[] => {
    let objects = answers[0]!;
    if (views.length > 1) {
      // A cache that lags may answer with a state that another knows to be over.
      const current = answers.flat().filter((object) => !isNewer(newest(objectKey(object)), object));
      objects = [...new Map(current.reverse().map((object) => [objectKey(object), object])).values()];
    }
    return objects.map((object) => present(object));
  };
  const list = (options: ListerOptions = {}): Cached[] => {
    refuseOtherShards(options.namespace);
    const matches = matcherOf(isCluster ? { ...options, namespace: undefined } : options);
    return merge(views.map((view) => view.correct(view.informer.lister().list(options), matches)));
  };
  const byIndex = (index: string, value: IndexValue): Cached[] => {
    if (index === "owner") return list({ owner: String(value) });
    if (index === "namespace") refuseOtherShards(String(value));
    const answers = views.map((view) =>
      view.correct(view.informer.lister().byIndex(index, value), (object) =>
        index === "namespace"
          ? (object.metadata.namespace ?? "") === value
          : view.informer.indexValuesOf(index, object as never).includes(value),
      ),
    );
    return merge(answers);
  };
  const get = (first: string, second?: string): Cached | undefined => {
    if (isCluster) return getByKey(second ?? first);
    if (second !== undefined) return getByKey(`${first}/${second}`);
    throw new TypeError(`the kind is namespaced, so get("${first}") needs a namespace before the name`);
  };
  return { get, getByKey, list, byIndex };
}

function isNewer(object: Cached | undefined, than: Cached | undefined): boolean {
  if (object === undefined || than === undefined) return object !== undefined;
  return isOlder(than.metadata.resourceVersion, object.metadata.resourceVersion);
}

function matcherOf({ namespace, labelSelector, owner }: ListerOptions): (object: Cached) => boolean {
  const matchesLabels = labelMatcher(labelSelector ?? "");
  const uid = typeof owner === "object" ? owner.metadata.uid : owner;
  return ({ metadata }) =>
    (!namespace || metadata.namespace === namespace) &&
    (uid === undefined || (metadata.ownerReferences ?? []).some((reference) => reference.uid === uid)) &&
    matchesLabels(metadata.labels);
}
