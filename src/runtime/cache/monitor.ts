import type { StoredObject } from "../../core/index.js";
import { objectKey } from "./objects.js";
import type { InformerErrorContext, InformerErrorListener } from "./options.js";

/** One informer's counters, and the way its failures reach the user. */
export class Monitor {
  readonly name: string;
  readonly counters = {
    lists: 0,
    watches: 0,
    events: 0,
    errors: 0,
    lastError: undefined as unknown,
    lastSyncTime: undefined as number | undefined,
    lastContactTime: undefined as number | undefined,
  };
  readonly #listeners = new Set<{ listener: InformerErrorListener }>();

  constructor(name: string, listener: InformerErrorListener | undefined) {
    this.name = name;
    if (listener !== undefined) this.listen(listener);
  }

  listen(listener: InformerErrorListener): () => void {
    const entry = { listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  report(error: unknown, source: InformerErrorContext["source"], object?: StoredObject): void {
    const context = this.record(error, source, object);
    if (this.#listeners.size === 0) log(error, context);
  }

  /** Like `report`, but never logs: for an error that a rejected promise also carries. */
  record(
    error: unknown,
    source: InformerErrorContext["source"],
    object?: StoredObject,
  ): InformerErrorContext {
    this.counters.errors += 1;
    this.counters.lastError = error;
    const context = { informer: this.name, source, ...(object && { key: objectKey(object) }) };
    for (const { listener } of this.#listeners) void notify(listener, error, context);
    return context;
  }
}

async function notify(
  listener: InformerErrorListener,
  error: unknown,
  context: InformerErrorContext,
): Promise<void> {
  try {
    await listener(error, context);
  } catch (failure) {
    console.error("kgen: %s: an error listener failed:", context.informer, failure);
  }
}

function log(error: unknown, { informer, source, key }: InformerErrorContext): void {
  // A stack helps with the user's own code. For a request it would only show ours.
  if (key !== undefined) console.error("kgen: %s: %s failed on %s:", informer, source, key, error);
  else
    console.error("kgen: %s: %s failed, retrying: %s", informer, source, (error as Error)?.message ?? error);
}
