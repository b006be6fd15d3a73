import { type Clock, systemClock } from "../clock.js";
import { checkOptions } from "../../core/index.js";
import { hasBuiltins } from "../rest/node/builtins.js";
import type { InformerErrorListener, InformerFactoryOptions, Transform } from "./options.js";

/** A factory's options, checked and with the defaults filled in. */
export interface Settings {
  readonly transform: Transform | undefined;
  readonly freeze: boolean;
  readonly resyncPeriodMs: number;
  readonly maxBacklog: number;
  readonly slowHandlerMs: number;
  readonly streamingLists: boolean;
  readonly pageSize: number;
  readonly silenceTimeoutMs: number;
  readonly initialBackoffMs: number;
  readonly maxBackoffMs: number;
  readonly onError: InformerErrorListener | undefined;
  readonly clock: Clock;
}

export function settingsFrom(options: InformerFactoryOptions): Settings {
  checkOptions("backoff", options.backoff ?? {}, ["initialMs", "maxMs"]);
  return {
    transform: options.transform,
    freeze: options.freeze ?? true,
    resyncPeriodMs: atLeast(0, "resyncPeriodMs", options.resyncPeriodMs ?? 0),
    maxBacklog: atLeast(0, "maxBacklog", options.maxBacklog ?? 10_000),
    slowHandlerMs: atLeast(0, "slowHandlerMs", options.slowHandlerMs ?? 30_000),
    streamingLists: (options.streamingLists ?? true) && suitsStreamingLists(),
    pageSize: Math.ceil(atLeast(0, "pageSize", options.pageSize ?? 500)),
    silenceTimeoutMs: atLeast(2000, "silenceTimeoutMs", options.silenceTimeoutMs ?? 25_000),
    initialBackoffMs: atLeast(1, "backoff.initialMs", options.backoff?.initialMs ?? 250),
    maxBackoffMs: atLeast(1, "backoff.maxMs", options.backoff?.maxMs ?? 15_000),
    onError: options.onError,
    clock: options.clock ?? systemClock,
  };
}

/**
 * Under Node, Deno and Bun. In a browser, pages are compressed, which a WebSocket is not, and need not wait for one
 * to open. Elsewhere, `fetch` may read only the first gzip member of a streaming list, and from 1.37 it has many.
 */
function suitsStreamingLists(): boolean {
  // Node 20 has no navigator. Electron's pages and some edge workers have Node's modules, but not its fetch.
  const agent = (globalThis as { navigator?: { userAgent?: string } }).navigator?.userAgent ?? "Node.js/";
  return hasBuiltins() && /^(?:Node\.js|Deno|Bun)\//.test(agent);
}

export function atLeast(minimum: number, option: string, value: number): number {
  if (Number.isFinite(value) && value >= minimum) return value;
  throw new RangeError(`${option} must be a finite number of at least ${minimum}, not ${value}`);
}
