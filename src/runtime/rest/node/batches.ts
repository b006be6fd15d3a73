import type { Readable } from "node:stream";
import { builtin } from "./builtins.js";

/** Each batch passes through several async layers. This is two of an informer's pieces. */
export const BATCH_BYTES = 240 * 1024;
/** Past this, a reader that is behind holds the server back. */
const BUFFER_BYTES = 3 * BATCH_BYTES;

/**
 * Reads a body in batches. A busy watch comes as a TLS record for every event or two, and waking the reader
 * for each costs more than parsing it, so it is woken once the event loop has read all that is there.
 * What arrived before a failure is handed over before the failure.
 */
export async function* readBatches(body: Readable): AsyncGenerator<Uint8Array> {
  const { setImmediate } = builtin("node:timers");
  const waiting: Buffer[] = [];
  let waitingBytes = 0;
  let ending: { error: Error | null | undefined } | undefined;
  let sleeper: (() => void) | undefined;
  const wake = (): void => {
    if (sleeper !== undefined) setImmediate(sleeper);
    sleeper = undefined;
  };
  builtin("node:stream").finished(body, (error) => {
    ending = { error };
    wake();
  });
  body.on("data", (chunk: Buffer) => {
    waiting.push(chunk);
    waitingBytes += chunk.length;
    if (waitingBytes > BUFFER_BYTES) body.pause();
    wake();
  });

  for (;;) {
    while (waiting.length > 0) {
      const batch = takeBatch(waiting);
      waitingBytes -= batch.length;
      yield batch;
    }
    if (ending?.error) throw ending.error;
    if (ending) return;
    body.resume();
    await new Promise<void>((resolve) => (sleeper = resolve));
  }
}

function takeBatch(chunks: Buffer[]): Buffer {
  let bytes = 0;
  const excess = chunks.findIndex((chunk) => (bytes += chunk.length) > BATCH_BYTES);
  const taken = chunks.splice(0, excess < 0 ? chunks.length : Math.max(excess, 1));
  return taken.length === 1 ? (taken[0] as Buffer) : Buffer.concat(taken);
}
