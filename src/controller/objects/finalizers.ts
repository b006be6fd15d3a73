import {
  ignoreNotFound,
  isConflict,
  isInvalid,
  isNotFound,
  type RequestOptions,
  sleep,
  systemClock,
} from "../../runtime/index.js";
import type { DeepReadonly, StoredMeta } from "../../core/index.js";
import type { Dependent } from "./owners.js";

export interface Finalizable {
  readonly metadata: DeepReadonly<StoredMeta>;
}

/** Any kind's client, typed or dynamic, in the object's namespace. */
export interface FinalizerClient<Stored> {
  get(name: string, options?: RequestOptions): Promise<Stored>;
  patch(name: string, patch: never, options?: RequestOptions): Promise<unknown>;
}

const ATTEMPTS = 20;

export function hasFinalizer(object: Dependent, finalizer: string): boolean {
  return object.metadata.finalizers?.includes(finalizer) ?? false;
}

/**
 * Adds a finalizer and changes nothing else, however stale `object` is. Resolves to the object that has it,
 * or to undefined if it is too late: the object is gone, or is being deleted without it.
 */
export async function addFinalizer<Stored extends Finalizable>(
  client: FinalizerClient<Stored>,
  object: Finalizable,
  finalizer: string,
  options: RequestOptions = {},
): Promise<DeepReadonly<Stored> | undefined> {
  const edited = await editFinalizers(client, object, options, ({ finalizers = [], deletionTimestamp }) =>
    finalizers.includes(finalizer) || deletionTimestamp ? undefined : [...finalizers, finalizer],
  );
  return edited && hasFinalizer(edited, finalizer) ? (edited as DeepReadonly<Stored>) : undefined;
}

/** Removes a finalizer and changes nothing else, however stale `object` is. One that is gone is no error. */
export async function removeFinalizer(
  client: FinalizerClient<Finalizable>,
  object: Finalizable,
  finalizer: string,
  options: RequestOptions = {},
): Promise<void> {
  const { name, uid } = object.metadata;
  // A copy from before the finalizer was added does not show it, and leaving it on would block deletion for good.
  const current = hasFinalizer(object, finalizer) ? object : await read(client, name, options);
  if (current?.metadata.uid !== uid) return;
  await editFinalizers(client, current, options, ({ finalizers = [] }) =>
    finalizers.includes(finalizer) ? finalizers.filter((other) => other !== finalizer) : undefined,
  );
}

/** The patch is guarded by the list itself and not by the resourceVersion, so that spec edits never conflict. */
async function editFinalizers(
  client: FinalizerClient<Finalizable>,
  object: Finalizable,
  options: RequestOptions,
  edit: (metadata: Finalizable["metadata"]) => string[] | undefined,
): Promise<Finalizable | undefined> {
  const { name, uid } = object.metadata;
  for (let current = object, attempt = 1; ; attempt++) {
    const finalizers = edit(current.metadata);
    if (finalizers === undefined) return current;
    try {
      return (await client.patch(name, guardedPatch(current, finalizers) as never, options)) as Finalizable;
    } catch (error) {
      if (isNotFound(error)) return undefined;
      if (attempt === ATTEMPTS || !(isInvalid(error) || isConflict(error))) throw error;
      // The first failure only shows that the object was stale. More mean a rival, and then chance must part the two.
      if (attempt > 1)
        await sleep(systemClock, Math.random() * Math.min(20 * 2 ** attempt, 1000), options.signal);
      const fresh = await read(client, name, options);
      if (fresh?.metadata.uid !== uid) return undefined;
      // A failed test answers 422, and so does a bad name. Only the first leaves the object changed.
      if (isInvalid(error) && fresh.metadata.resourceVersion === current.metadata.resourceVersion)
        throw error;
      current = fresh;
    }
  }
}

/** A controller's options also name its field manager, which a read does not take. */
function read(
  client: FinalizerClient<Finalizable>,
  name: string,
  { signal, timeoutMs, urgent }: RequestOptions,
): Promise<Finalizable | undefined> {
  return client.get(name, { signal, timeoutMs, urgent }).catch(ignoreNotFound);
}

function guardedPatch({ metadata }: Finalizable, finalizers: readonly string[]): object {
  const json = [
    { op: "test", path: "/metadata/uid", value: metadata.uid },
    { op: "test", path: "/metadata/finalizers", value: metadata.finalizers ?? null },
    { op: "add", path: "/metadata/finalizers", value: finalizers },
  ];
  return { json };
}
