import type { StoredObject } from "../../core/index.js";
import {
  acceptMetadata,
  isNotFound,
  objectKey,
  resourcePath,
  type SharedInformer,
} from "../../runtime/index.js";

/** Marks the lists of `manager.idle()`, which a fake neither records nor fails. */
export const IDLE_HEADER = "kgen-idle";

interface ListOptions {
  readonly signal: AbortSignal;
  /** Whether the lists carry `IDLE_HEADER`. */
  readonly isHidden: boolean;
}

/** Whether a cache has heard of every write so far, whoever made it. Only the server can say. */
export async function isCurrent(informer: SharedInformer, options: ListOptions): Promise<boolean> {
  const lister = informer.lister();
  try {
    const lists = informer.filter.namespaces.map((namespace) => listIn(informer, namespace, options));
    const stored = (await Promise.all(lists)).flat();
    const { watching, objects } = informer.stats();
    const isCached = (object: StoredObject): boolean =>
      lister.getByKey(objectKey(object))?.metadata.resourceVersion === object.metadata.resourceVersion;
    return watching && objects === stored.length && stored.every(isCached);
  } catch (error) {
    // The kind is not installed, which an optional cache must have found out too.
    if (isNotFound(error))
      return informer.filter.optional ? !informer.isInstalled() : informer.stats().objects === 0;
    throw error;
  }
}

async function listIn(
  { transport, filter }: SharedInformer,
  namespace: string,
  { signal, isHidden }: ListOptions,
): Promise<StoredObject[]> {
  const { kind, labelSelector, fieldSelector, shard } = filter;
  const { body } = await transport.request({
    method: "GET",
    path: resourcePath(kind, namespace),
    query: { labelSelector, fieldSelector },
    headers: { accept: acceptMetadata("list"), ...(isHidden && { [IDLE_HEADER]: "true" }) },
    operation: { verb: "list", group: kind.group, version: kind.version, resource: kind.plural },
    urgent: true,
    signal,
  });
  const { items } = body as { items: StoredObject[] | null };
  return (items ?? []).filter(({ metadata }) => shard?.has(metadata) ?? true);
}
