// The caches that may have no objects to show: those of optional kinds, and those of other clusters.
import {
  ApiError,
  isApiError,
  isNotFound,
  onAbort,
  type SharedInformer,
  systemClock,
} from "../../runtime/index.js";

/** In real time, since it waits for the network, and a test's clock may stand still. */
const FIRST_ANSWER_MS = 3000;

/** Gives a healthy cluster the time to sync, so that the first reconciles need not fail for want of its cache. */
export async function firstAnswerOf(informer: SharedInformer, signal: AbortSignal): Promise<void> {
  if (informer.hasSynced() || informer.stats().errors > 0 || signal.aborted) return;
  let cancels: (() => void)[] = [];
  await new Promise<void>((resolve) => {
    const done = (): void => resolve();
    cancels = [
      informer.onList(done),
      informer.onError(done),
      systemClock.after(FIRST_ANSWER_MS, done),
      onAbort(signal, done),
    ];
  });
  for (const cancel of cancels) cancel();
}

/** Tells of the cache's first sync, and of its kind's coming and going, none of which need cause an event. */
export function onKindChange(informer: SharedInformer, listener: () => void, signal: AbortSignal): void {
  const stateOf = (): boolean | undefined => (informer.hasSynced() ? informer.isInstalled() : undefined);
  let known = stateOf();
  const stopListening = informer.onList(() => {
    if (stateOf() === known) return;
    known = stateOf();
    listener();
  });
  onAbort(signal, stopListening);
}

const causedByRemoval = new WeakSet<object>();

/** The error to throw for an apply that failed, given the kind's optional informer if it has one. */
export function explainFailedApply(optional: SharedInformer | undefined, error: unknown): unknown {
  if (optional === undefined || !isApiError(error)) return error;
  // A missing namespace is a 404 too, but has a name.
  const isUnserved = isNotFound(error) && !error.status.details?.name;
  if (isUnserved && !optional.isInstalled()) {
    const message = `${optional.filter.kind.kind} is not installed; check isInstalled first`;
    return new ApiError({ ...error.status, message }, error.operation);
  }
  if (isUnserved || error.message.includes("custom resource definition is terminating"))
    causedByRemoval.add(error);
  return error;
}

/** Deleting a CRD wakes every owner before the cache can know why. Their failures are no news. */
export function isCausedByRemoval(error: unknown): boolean {
  return causedByRemoval.has(error as object);
}
