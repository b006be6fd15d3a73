const followers = /* @__PURE__ */ new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls back when the signal aborts, unless the returned function is called first. All callers share one
 * listener, because one signal often serves many calls, and Node warns of a leak at the eleventh.
 */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (!signal) return () => {};
  const callbacks = followers.get(signal) ?? new Set();
  followers.set(signal, callbacks.add(callback));
  signal.addEventListener("abort", tellFollowers);
  return () => {
    callbacks.delete(callback);
    if (callbacks.size === 0) signal.removeEventListener("abort", tellFollowers);
  };
}

function tellFollowers(this: AbortSignal): void {
  for (const callback of followers.get(this)!) callback();
}
