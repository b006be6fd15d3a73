import {
  type Clock,
  isNotFound,
  messageOf,
  onAbort,
  type SharedInformerFactory,
} from "../../runtime/index.js";

/** Waits through refusals, because a CRD or a role binding may be applied a moment after the operator. */
export async function syncCaches(
  informers: SharedInformerFactory,
  clock: Clock,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  const waiting = new AbortController();
  const cancel = clock.after(timeoutMs, () => waiting.abort(timeoutError(informers, timeoutMs)));
  const unfollow = onAbort(signal, () => waiting.abort(signal.reason));
  try {
    await informers.start({ wait: true, signal: waiting.signal });
  } finally {
    unfollow();
    cancel();
  }
}

/** The way out, if a list failed for want of a CRD. */
export function hintFor(informer: string, error: unknown): string | undefined {
  if (!isNotFound(error) || informer.endsWith(" if installed")) return undefined;
  return "install its CRD, or pass { optional: true } to run without it";
}

function timeoutError(informers: SharedInformerFactory, timeoutMs: number): Error {
  const late = informers.informers().filter((informer) => !informer.hasSynced());
  const errors = late.map((informer) => informer.stats().lastError);
  const causes = late.map(({ name }, index) => {
    const hint = hintFor(name, errors[index]);
    return `${name}: ${messageOf(errors[index] ?? "no answer")}${hint ? `; ${hint}` : ""}`;
  });
  return new Error(`caches did not sync within ${timeoutMs} ms: ${causes.join("; ")}`, { cause: errors[0] });
}
