// The caches that may have no objects to show: those of optional kinds, and those of other clusters.
import { onAbort, type SharedInformer, systemClock } from "../../runtime/index.js";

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
